#include "delta/upkeep_settings.h"

#include "base/error.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

int64_t Duration(const Definition& table, std::string_view name, const char* otherwise) {
  const std::string text = table.Property(name).value_or(otherwise);
  if (const std::optional<int64_t> duration = ParseDuration(text)) return *duration;
  throw Error(ErrorKind::kInvalidData,
              "The table's property '{}' is '{}'. Set it to a duration such as 'interval 7 days'",
              name, text);
}

}  // namespace

int64_t FileRetentionMs(const Definition& table) {
  return Duration(table, property::kFileRetention, "1 week");
}

int64_t LogRetentionMs(const Definition& table) {
  return Duration(table, "delta.logRetentionDuration", "30 days");
}

int64_t TargetFileBytes(const Definition& table) {
  return ParseByteSize(table.Property(property::kTargetFileSize).value_or(""))
      .value_or(int64_t{128} << 20);
}

int64_t CheckpointInterval(const Definition& table) {
  return ParseInteger(table.Property(property::kCheckpointInterval).value_or("")).value_or(10);
}

bool CleansItsLog(const Definition& table) {
  return SameName(table.Property("delta.enableExpiredLogCleanup").value_or("true"), "true");
}

bool CompactsItself(const Definition& table) {
  const std::string value = Lower(table.Property("delta.autoOptimize.autoCompact")
                                      .value_or(table.Property("delta.autoOptimize").value_or("")));
  return value == "true" || value == "auto" || value == "legacy";
}

std::string DurationText(int64_t milliseconds) {
  const bool days = milliseconds > 0 && milliseconds % (24 * kHourMs) == 0;
  const double count = static_cast<double>(milliseconds) / (days ? 24 * kHourMs : kHourMs);
  return fmt::format("{:g} {}{}", count, days ? "day" : "hour", count == 1 ? "" : "s");
}

}  // namespace lakelet::delta
