// Checks the table properties that users set, and reads their values.

#include <array>
#include <sstream>

#include "base/error.h"
#include "delta/definition.h"
#include "delta/features.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

// A property and its values: "a|b" lists them, and the others are described for the user.
struct Setting {
  std::string_view name;
  std::string_view values;
};

constexpr std::string_view kFlag = "true|false";
constexpr std::string_view kCount = "a whole number above 0";
constexpr std::string_view kCountOrAll = "a whole number, or -1 for all";
constexpr std::string_view kDuration = "a duration such as 'interval 7 days'";
constexpr std::string_view kSize = "a size such as '128mb'";
constexpr std::string_view kText = "text";

constexpr auto kSettings = std::to_array<Setting>({
    {property::kAppendOnly, kFlag},
    {property::kChangeFeed, kFlag},
    {property::kCheckpointInterval, kCount},
    {property::kCheckpointPolicy, "classic|v2"},
    {property::kCommitTimes, kFlag},
    {property::kCompression, "snappy|zstd|gzip|lz4_raw|uncompressed"},
    {property::kDeletionVectors, kFlag},
    {property::kFileRetention, kDuration},
    {property::kIsolation, "Serializable|WriteSerializable"},
    {property::kMappingMode, "none|name|id"},
    {property::kRowTracking, kFlag},
    {property::kStatsColumnCount, kCountOrAll},
    {property::kStatsColumns, kText},
    {property::kTargetFileSize, kSize},
    {property::kTransactionRetention, kDuration},
    {property::kTypeWidening, kFlag},
    {"delta.autoOptimize.autoCompact", kFlag},
    {"delta.autoOptimize.optimizeWrite", kFlag},
    {"delta.checkpoint.writeStatsAsJson", "true"},
    {"delta.checkpoint.writeStatsAsStruct", "false"},
    {"delta.enableExpiredLogCleanup", kFlag},
    {"delta.logRetentionDuration", kDuration},
    {"delta.tuneFileSizesForRewrites", kFlag},
});

// The value as it is stored. Nothing if it is not one of `values`.
std::optional<std::string> Accept(std::string_view values, const std::string& value) {
  const int64_t number = ParseInteger(value).value_or(-2);
  if (values == kText || (values == kCount && number > 0 && number <= INT32_MAX) ||
      (values == kCountOrAll && number >= -1 && number <= INT32_MAX) ||
      (values == kDuration && ParseDuration(value)) || (values == kSize && ParseByteSize(value))) {
    return value;
  }
  if (values.find(' ') != std::string_view::npos) return std::nullopt;
  std::istringstream choices{std::string(values)};
  for (std::string choice; std::getline(choices, choice, '|');) {
    if (SameName(choice, value)) return choice;
  }
  return std::nullopt;
}

// Handles the properties that stand for the protocol. Returns false for any other.
bool SetProtocol(Protocol& protocol, std::string_view name, const std::string& value) {
  constexpr std::string_view kFeaturePrefix = "delta.feature.";
  if (Lower(name).starts_with(kFeaturePrefix)) {
    if (!SameName(value, "supported") && !SameName(value, "enabled")) {
      throw Error(ErrorKind::kQuery, "The property '{}' can only be set to 'supported'", name);
    }
    AddFeature(protocol, name.substr(kFeaturePrefix.size()));
    return true;
  }
  const bool reader = SameName(name, "delta.minReaderVersion");
  if (!reader && !SameName(name, "delta.minWriterVersion")) return false;
  const int64_t version = ParseInteger(value).value_or(0);
  if (version < 1 || version > (reader ? 3 : 7)) {
    throw Error(ErrorKind::kQuery, "There is no version '{}' for '{}'", value, name);
  }
  Protocol wanted{.reader = 1, .writer = 1};
  (reader ? wanted.reader : wanted.writer) = static_cast<int>(version);
  MergeProtocol(protocol, wanted);
  return true;
}

}  // namespace

void Definition::SetProperty(std::string_view name, const std::string& value) {
  if (!Lower(name).starts_with("delta.")) {
    metadata.configuration[std::string(name)] = value;
    return;
  }
  if (SetProtocol(protocol, name, value)) return;
  for (const Setting& setting : kSettings) {
    if (!SameName(setting.name, name)) continue;
    const std::optional<std::string> accepted = Accept(setting.values, value);
    if (!accepted) {
      throw Error(ErrorKind::kQuery, "The property '{}' takes {}, not '{}'", setting.name,
                  setting.values, value);
    }
    metadata.configuration[std::string(setting.name)] = *accepted;
    return;
  }
  throw Error(ErrorKind::kUnsupported,
              "[DELTA_UNKNOWN_CONFIGURATION] '{}' is not a table property that Lakelet can set{}",
              name, name.starts_with(property::kConstraintPrefix) ? ". Use ADD CONSTRAINT" : "");
}

std::optional<int64_t> ParseDuration(std::string_view text) {
  static const std::map<std::string, int64_t> kUnits = {{"millisecond", 1},  {"second", 1000},
                                                        {"minute", 60'000},  {"hour", 3'600'000},
                                                        {"day", 86'400'000}, {"week", 604'800'000}};
  std::istringstream words(Lower(text));
  std::optional<int64_t> total;
  for (std::string count, unit; words >> count;) {
    if (count == "interval" && !total) continue;
    if (!(words >> unit)) return std::nullopt;
    if (unit.ends_with('s')) unit.pop_back();
    const int64_t number = ParseInteger(count).value_or(-1);
    if (number < 0 || number > INT32_MAX || !kUnits.contains(unit) || total > INT64_MAX / 2) {
      return std::nullopt;
    }
    total = total.value_or(0) + (number * kUnits.at(unit));
  }
  return total;
}

std::optional<int64_t> ParseByteSize(std::string_view text) {
  std::string digits = Lower(text);
  if (digits.ends_with('b')) digits.pop_back();
  int shift = 0;
  if (const size_t unit = std::string_view("kmg").find(digits.empty() ? ' ' : digits.back());
      unit != std::string_view::npos) {
    shift = 10 * static_cast<int>(unit + 1);
    digits.pop_back();
  }
  const int64_t number = ParseInteger(digits).value_or(0);
  if (number <= 0 || number > (INT64_MAX >> shift)) return std::nullopt;
  return number << shift;
}

std::vector<ColumnPath> ParseColumnList(std::string_view text) {
  std::vector<ColumnPath> columns = {{""}};
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quoted && text.substr(i).starts_with("``")) {
      columns.back().back() += text[++i];
    } else if (c == '`') {
      quoted = !quoted;
    } else if (!quoted && c == ',') {
      columns.push_back({""});
    } else if (!quoted && c == '.') {
      columns.back().emplace_back();
    } else if (quoted || c != ' ') {
      columns.back().back() += c;
    }
  }
  return columns;
}

}  // namespace lakelet::delta
