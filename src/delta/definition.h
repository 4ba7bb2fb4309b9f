#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "delta/actions.h"
#include "delta/schema.h"

namespace lakelet::delta {

// Table properties.
namespace property {
inline constexpr std::string_view kAppendOnly = "delta.appendOnly";
inline constexpr std::string_view kChangeFeed = "delta.enableChangeDataFeed";
inline constexpr std::string_view kCheckpointInterval = "delta.checkpointInterval";
inline constexpr std::string_view kCheckpointPolicy = "delta.checkpointPolicy";
inline constexpr std::string_view kCommitTimes = "delta.enableInCommitTimestamps";
inline constexpr std::string_view kCommitTimesSince = "delta.inCommitTimestampEnablementTimestamp";
inline constexpr std::string_view kCommitTimesVersion = "delta.inCommitTimestampEnablementVersion";
inline constexpr std::string_view kCompression = "delta.parquet.compression.codec";
inline constexpr std::string_view kConstraintPrefix = "delta.constraints.";
inline constexpr std::string_view kDeletionVectors = "delta.enableDeletionVectors";
inline constexpr std::string_view kFileRetention = "delta.deletedFileRetentionDuration";
inline constexpr std::string_view kIsolation = "delta.isolationLevel";
inline constexpr std::string_view kMappingMode = "delta.columnMapping.mode";
inline constexpr std::string_view kMaxColumnId = "delta.columnMapping.maxColumnId";
inline constexpr std::string_view kRowIdColumn = "delta.rowTracking.materializedRowIdColumnName";
inline constexpr std::string_view kRowTracking = "delta.enableRowTracking";
inline constexpr std::string_view kRowVersionColumn =
    "delta.rowTracking.materializedRowCommitVersionColumnName";
inline constexpr std::string_view kStatsColumnCount = "delta.dataSkippingNumIndexedCols";
inline constexpr std::string_view kStatsColumns = "delta.dataSkippingStatsColumns";
inline constexpr std::string_view kTargetFileSize = "delta.targetFileSize";
inline constexpr std::string_view kTransactionRetention = "delta.setTransactionRetentionDuration";
inline constexpr std::string_view kTypeWidening = "delta.enableTypeWidening";
}  // namespace property

enum class ColumnMapping : uint8_t { kNone, kName, kId };

// What a table is apart from its rows: protocol, properties and schema. To change one, edit a copy
// and call Settle.
struct Definition {
  Protocol protocol;
  Metadata metadata;
  Type schema;

  // Reads what a log holds. Throws unless Lakelet can read such a table.
  static Definition Load(Protocol protocol, Metadata metadata);

  // A new table with no columns yet.
  static Definition Empty();

  // Checks the schema, gives new columns their physical names, raises the protocol just as far as
  // the table needs, and brings `metadata` up to date. `before` is null for a new table.
  void Settle(const Definition* before);

  // Sets a property as a user asks: it is checked, and those that stand for the protocol change
  // that.
  void SetProperty(std::string_view name, const std::string& value);

  std::optional<std::string> Property(std::string_view name) const;

  // Whether a property is true and the protocol has the feature that it switches on.
  bool Enabled(std::string_view name) const;

  ColumnMapping Mapping() const;
  bool IsPartitionColumn(std::string_view name) const;

  // The positions in the schema of the partition columns, in the order of their folders.
  std::vector<size_t> PartitionFields() const;

  // Each CHECK constraint's name and Spark SQL.
  StringMap Constraints() const;
};

// Reads "interval 7 days" and the like, as milliseconds.
std::optional<int64_t> ParseDuration(std::string_view text);

// Reads "134217728", "128mb" and the like.
std::optional<int64_t> ParseByteSize(std::string_view text);

// Reads a list such as "a, s.b, `x y`".
std::vector<ColumnPath> ParseColumnList(std::string_view text);

}  // namespace lakelet::delta
