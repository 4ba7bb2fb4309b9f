#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "delta/inventory.h"

namespace lakelet::delta {

// The upper ends of all but the last class of file sizes.
inline constexpr std::array<int64_t, 5> kSizeClasses = {100'000, 1'000'000, 10'000'000, 100'000'000,
                                                        1'000'000'000};

// What `lakelet doctor` finds.
struct Health {
  std::vector<Damage> damage;
  // Nothing if the log cannot be read, and then only `damage` is known.
  std::optional<int64_t> version;

  Tally live;     // data files
  Tally on_disk;  // data files in the table's folder, in any state
  Tally tombstoned;
  Tally orphans;
  Tally change_feed;
  Tally foreign;
  std::array<Tally, kSizeClasses.size() + 1> by_size;  // the live files
  int64_t target_bytes = 0;
  std::optional<int64_t> rows;  // deleted ones included, if the log has every count
  int64_t deleted_rows = 0;

  int64_t commits = 0;
  int64_t commits_since_checkpoint = 0;
  int64_t oldest_version = 0;            // from which every one reads
  std::optional<int64_t> sound_version;  // the newest that reads
  int64_t missing_data_files = 0;
  std::vector<std::string> spare_checkpoints;  // files that are damaged, and not needed

  // What upkeep would do. All are zero for a table that Lakelet cannot write.
  Tally to_optimize;
  Tally to_purge;  // with deleted rows, but too few for OPTIMIZE
  Tally to_vacuum;
  bool needs_checkpoint = false;
  int64_t retention_ms = 0;

  // Each number under its name in results.
  std::vector<std::pair<std::string, std::optional<int64_t>>> Figures() const;
};

// Changes nothing. Throws only if there is no table, or one that Lakelet cannot read.
Health CheckHealth(Table& table, const UpkeepHost& host);

}  // namespace lakelet::delta
