#include "contract/yaml_source.h"

#include <set>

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

}  // namespace

YamlSource::YamlSource(const std::string& text, std::string path) : path_(std::move(path)) {
  try {
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (document.IsNull()) continue;
      if (!root_.IsNull()) Fail(document, "a second document starts here. Give each its own file");
      root_.reset(document);
    }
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
