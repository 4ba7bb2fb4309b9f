#include "engine/delta/settings.h"

#include "delta/text.h"
#include "engine/dialect/commands.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {
namespace {

using command::kOverwriteMode;

void CheckOverwriteMode(ClientContext& /*context*/, duckdb::SetScope /*scope*/, Value& value) {
  const std::string mode = value.ToString();
  if (delta::SameName(mode, "static") || delta::SameName(mode, "dynamic")) return;
  throw Error(ErrorKind::kQuery, "{} is STATIC or DYNAMIC, not '{}'", kOverwriteMode, mode);
}

Value SettingOf(ClientContext& context, const char* name) {
  Value value;
  context.TryGetCurrentSetting(name, value);
  return value;
}

}  // namespace

void RegisterDeltaSettings(duckdb::DatabaseInstance& database) {
  database.config.AddExtensionOption(command::kRetentionCheck,
                                     "Whether VACUUM refuses to retain less than its table does",
                                     LogicalType::BOOLEAN, Value::BOOLEAN(true));
  database.config.AddExtensionOption(
      kOverwriteMode, "DYNAMIC has INSERT OVERWRITE replace only the partitions that get rows",
      LogicalType::VARCHAR, Value("STATIC"), kGuarded<CheckOverwriteMode>);
}

bool ChecksRetention(ClientContext& context) {
  const Value check = SettingOf(context, command::kRetentionCheck);
  return check.IsNull() || check.GetValue<bool>();
}

bool OverwritesDynamically(ClientContext& context) {
  return delta::SameName(SettingOf(context, kOverwriteMode).ToString(), "dynamic");
}

}  // namespace lakelet::engine
