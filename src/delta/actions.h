#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "delta/json.h"

// The actions of the log, with the protocol's names:
// https://github.com/delta-io/delta/blob/master/PROTOCOL.md#actions
namespace lakelet::delta {

struct Protocol {
  int reader = 1;
  int writer = 2;
  std::set<std::string, std::less<>> reader_features;
  std::set<std::string, std::less<>> writer_features;

  bool operator==(const Protocol&) const = default;
};

struct Metadata {
  std::string id;
  std::optional<std::string> name;
  std::optional<std::string> description;
  std::string provider = "parquet";
  StringMap format_options;
  std::string schema;  // JSON
  std::vector<std::string> partition_columns;
  StringMap configuration;
  std::optional<int64_t> created_time;

  bool operator==(const Metadata&) const = default;
};

// Where the deleted rows of a data file are kept.
struct DeletionVector {
  std::string storage_type;
  std::string path_or_inline;
  std::optional<int64_t> offset;
  int64_t size = 0;
  int64_t cardinality = 0;
};

// Keyed by physical name.
using PartitionValues = std::vector<std::pair<std::string, std::optional<std::string>>>;

// An `add`, `remove` or `cdc` action.
struct DataFile {
  std::string path;  // a URI, exactly as the log has it
  PartitionValues partition_values;
  int64_t size = 0;
  int64_t time = 0;   // when it was written, or for a tombstone when it was removed
  std::string stats;  // JSON, or empty
  std::string tags;   // JSON, or empty
  std::shared_ptr<const DeletionVector> deletion_vector;
  std::optional<int64_t> base_row_id;
  std::optional<int64_t> default_row_commit_version;
  std::string clustering_provider;
  bool data_change = true;
  bool extended = true;            // false for a tombstone that lacks its size and partition values
  bool stats_from_struct = false;  // `stats` is loose JSON that awaits NormalizeStats

  int64_t DeletedRows() const { return deletion_vector ? deletion_vector->cardinality : 0; }
};

using FilePtr = std::shared_ptr<const DataFile>;
using Files = std::vector<FilePtr>;

// What tells one logical file from another: its resolved path, and its deletion vector.
std::string FileKey(std::string_view root, const DataFile& file);

int64_t TotalSize(const Files& files);

// A `txn` action.
struct AppVersion {
  int64_t version = 0;
  std::optional<int64_t> last_updated;
};

// The contents of one commit or checkpoint.
struct Actions {
  std::string commit_info;  // JSON, or empty
  std::optional<Protocol> protocol;
  std::optional<Metadata> metadata;
  std::map<std::string, AppVersion, std::less<>> app_versions;
  std::map<std::string, std::optional<std::string>, std::less<>> domains;  // nothing: removed
  Files removes;
  Files adds;
  Files change_files;
  std::vector<std::string> sidecars;
  std::optional<int64_t> checkpoint_version;  // present in a V2 checkpoint
};

// Adds the actions in lines of JSON to `actions`. `source` names the file in errors.
void ParseActions(std::string lines, std::string_view source, Actions& actions);

// A line of JSON for each action, `commitInfo` first.
std::vector<std::string> ActionLines(const Actions& actions);

}  // namespace lakelet::delta
