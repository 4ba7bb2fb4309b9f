#include "contract/yaml_source.h"

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/emitfromevents.h>

#include <algorithm>
#include <optional>
#include <set>
#include <sstream>

#include "base/error.h"
#include "base/limits.h"
#include "contract/literal.h"
#include "parquet/value.h"

namespace lakelet::contract {
namespace {

constexpr size_t kBytesPerNode = 16;

[[noreturn]] void ThrowAt(const std::string& path, const YAML::Mark& mark, std::string_view fault) {
  throw Error(ErrorKind::kInvalidData, "The contract '{}', line {}: {}", path,
              std::max(mark.line, 0) + 1, fault);
}

[[noreturn]] void ThrowTooDeep(const std::string& path) {
  throw Error(ErrorKind::kLimit, "The contract '{}' is nested more than {} levels deep", path,
              limits::kContractNesting);
}

// The parser takes about a kilobyte for each value and open bracket, before it checks anything.
void CheckLimits(std::string_view text, const std::string& path) {
  size_t parts = 0;
  size_t depth = 0;
  for (const char c : text) {
    const bool opens = c == '[' || c == '{';
    if (opens && ++depth > limits::kContractNesting) ThrowTooDeep(path);
    if ((c == ']' || c == '}') && depth > 0) --depth;
    if ((opens || c == ',' || c == '\n') && ++parts > limits::kContractParts) {
      throw Error(ErrorKind::kLimit,
                  "The contract '{}' has more than {} lines, commas and brackets. Give each table "
                  "its own",
                  path, limits::kContractParts);
    }
  }
}

// YAML::LoadAll never returns from a stray comma, so this asks the parser for two documents only.
std::optional<YAML::Mark> FindSecondDocument(const std::string& text) {
  struct Starts : YAML::EmitFromEvents {
    using EmitFromEvents::EmitFromEvents;
    void OnDocumentStart(const YAML::Mark& mark) override { last = mark; }
    YAML::Mark last;
  };
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  YAML::Emitter unused;
  Starts starts(unused);
  parser.HandleNextDocument(starts);
  return parser.HandleNextDocument(starts) ? std::optional(starts.last) : std::nullopt;
}

}  // namespace

YamlSource::YamlSource(const std::string& source, std::string path) : path_(std::move(path)) {
  // YAML allows lines that end in CR alone, but yaml-cpp does not.
  std::string text = source;
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  CheckLimits(text, path_);
  try {
    root_.reset(YAML::Load(text));
    if (const std::optional<YAML::Mark> mark = FindSecondDocument(text)) {
      ThrowAt(path_, *mark, "a second document starts here. Give each contract its own file");
    }
  } catch (const YAML::DeepRecursion&) {
    ThrowTooDeep(path_);
  } catch (const YAML::Exception& error) {
    ThrowAt(path_, error.mark, "this is not valid YAML: " + error.msg);
  }
}

void YamlSource::Fail(const YAML::Node& at, std::string_view fault) const {
  ThrowAt(path_, at.Mark(), fault);
}

std::string YamlSource::Text(const YAML::Node& node, std::string_view what) {
  if (!node.IsScalar()) Fail(node, fmt::format("`{}` must be a single value", what));
  const std::string& text = node.Scalar();
  Spend(text.size());
  if (parquet::TextOrEscapedBytes(text) != text) Fail(node, "this is not UTF-8. Save it as UTF-8");
  return text;
}

bool YamlSource::Flag(const YAML::Node& node, std::string_view what) const {
  bool flag = false;
  if (!YAML::convert<bool>::decode(node, flag)) {
    Fail(node, fmt::format("`{}` must be true or false", what));
  }
  return flag;
}

double YamlSource::Number(const YAML::Node& node, std::string_view what) {
  const std::optional<double> number = ParseNumber(Text(node, what));
  if (!number) Fail(node, fmt::format("`{}` must be a number, not '{}'", what, node.Scalar()));
  return *number;
}

std::vector<YAML::Node> YamlSource::Items(const YAML::Node& node, std::string_view what) {
  if (!node.IsSequence()) Fail(node, fmt::format("`{}` must be a list", what));
  Spend(node.size() * kBytesPerNode);
  return {node.begin(), node.end()};
}

std::vector<YamlSource::Entry> YamlSource::Entries(const YAML::Node& node, std::string_view what) {
  if (!node.IsMap()) Fail(node, fmt::format("`{}` must hold keys with values", what));
  Spend(node.size() * kBytesPerNode);
  std::vector<Entry> entries;
  std::set<std::string> keys;
  for (const auto& entry : node) {
    std::string key = Text(entry.first, "a key");
    if (!keys.insert(key).second) Fail(entry.first, fmt::format("`{}` is given twice", key));
    if (!entry.second.IsNull()) entries.emplace_back(std::move(key), entry.second);
  }
  return entries;
}

void YamlSource::Spend(size_t bytes) {
  spent_ += bytes;
  if (spent_ > 4 * limits::kContractBytes) {
    throw Error(ErrorKind::kLimit, "The contract '{}' is too large once its aliases are expanded",
                path_);
  }
}

bool IsAmong(std::string_view key, std::string_view keys) {
  return key.find(' ') == std::string_view::npos &&
         keys.find(fmt::format(" {} ", key)) != std::string_view::npos;
}

}  // namespace lakelet::contract
