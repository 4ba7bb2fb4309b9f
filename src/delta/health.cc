#include "delta/health.h"

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "delta/features.h"
#include "delta/log_upkeep.h"
#include "delta/optimize_plan.h"
#include "delta/statistics.h"
#include "delta/upkeep_settings.h"
#include "delta/vacuum.h"

namespace lakelet::delta {
namespace {

void CountFiles(const Inventory& inventory, Health& health) {
  health.rows = 0;
  for (const FilePtr& file : inventory.snapshot->files) {
    health.live.Add(file->size);
    health.by_size[std::ranges::upper_bound(kSizeClasses, file->size) - kSizeClasses.begin()].Add(
        file->size);
    const std::optional<int64_t> rows = PhysicalRows(*file);
    health.rows = rows && health.rows ? std::optional(*health.rows + *rows) : std::nullopt;
    health.deleted_rows += file->DeletedRows();
  }
  for (const TableFile& file : inventory.files) {
    if (file.state == FileState::kForeign) health.foreign.Add(file.Size());
    if (file.state == FileState::kMissing && file.kind == FileKind::kData) {
      ++health.missing_data_files;
    }
    if (!file.own || file.state == FileState::kMissing) continue;
    if (file.kind == FileKind::kData) health.on_disk.Add(file.Size());
    if (file.state == FileState::kTombstoned) health.tombstoned.Add(file.Size());
    if (file.state == FileState::kOrphan) health.orphans.Add(file.Size());
    if (file.state == FileState::kChangeFeed) health.change_feed.Add(file.Size());
  }
}

void CheckLog(const Log& log, Health& health) {
  const LogListing listing = log.List();
  health.commits = std::ssize(listing.commits);
  health.commits_since_checkpoint = CommitsSinceCheckpoint(listing);
  for (const LogListing::Checkpoint& checkpoint : listing.checkpoints) {
    try {
      log.ReadCheckpoint(checkpoint);
      return;
    } catch (const Error& error) {
      if (error.Kind() == ErrorKind::kInterrupted) throw;
      // Without an older start the table was just read from it, and the fault is a passing one.
      if (listing.Earliest() == checkpoint.version) throw;
      for (const std::string& name : checkpoint.names) {
        health.spare_checkpoints.push_back(log.Folder() + "/" + name);
      }
      health.damage.push_back({health.spare_checkpoints.back(), error.what()});
    }
  }
}

void ForeseeUpkeep(const Log& log, Inventory inventory, const UpkeepHost& host, Health& health) {
  const SnapshotPtr snapshot = inventory.snapshot;
  CheckWritable(*snapshot->definition);
  const std::vector<Files> partitions = SplitByPartition(*snapshot);
  const Files inputs = snapshot->ClusteringColumns().empty()
                           ? PlanCompaction(*snapshot, partitions).Inputs()
                           : PlanOrdering(*snapshot, partitions, {}, false, INT64_MAX).Inputs();
  const std::unordered_set<FilePtr> rewritten(inputs.begin(), inputs.end());
  for (const FilePtr& file : snapshot->files) {
    if (rewritten.contains(file)) {
      health.to_optimize.Add(file->size);
    } else if (file->deletion_vector) {
      health.to_purge.Add(file->size);
    }
  }
  const int64_t interval = CheckpointInterval(*snapshot->definition);
  health.needs_checkpoint = interval > 0 && health.commits_since_checkpoint > interval;
  const VacuumPlan vacuum = JudgeFiles(log.Storage(), std::move(inventory), {}, host);
  health.to_vacuum = vacuum.Doomed();
  health.retention_ms = vacuum.retention_ms;
}

}  // namespace

std::vector<std::pair<std::string, std::optional<int64_t>>> Health::Figures() const {
  std::vector<std::pair<std::string, std::optional<int64_t>>> figures = {
      {"version", version}, {"oldest_readable_version", oldest_version}};
  for (const auto& [name, tally] :
       {std::pair("live", live), std::pair("disk", on_disk), std::pair("tombstoned", tombstoned),
        std::pair("orphan", orphans), std::pair("change_feed", change_feed),
        std::pair("foreign", foreign), std::pair("optimizable", to_optimize),
        std::pair("vacuumable", to_vacuum)}) {
    figures.emplace_back(fmt::format("{}_files", name), tally.files);
    figures.emplace_back(fmt::format("{}_bytes", name), tally.bytes);
  }
  figures.emplace_back("rows", rows ? std::optional(*rows - deleted_rows) : std::nullopt);
  figures.emplace_back("deleted_rows", deleted_rows);
  figures.emplace_back("commits", commits);
  figures.emplace_back("commits_since_checkpoint", commits_since_checkpoint);
  if (!version) {
    for (auto& [name, figure] : figures) figure.reset();
  }
  return figures;
}

Health CheckHealth(Table& table, const UpkeepHost& host) {
  Health health;
  Inventory inventory;
  try {
    inventory = TakeInventory(table, host, Scrutiny::kPages);
  } catch (const Error& error) {
    if (error.Kind() == ErrorKind::kInterrupted || error.Kind() == ErrorKind::kUnsupported ||
        error.Kind() == ErrorKind::kIo || !table.GetLog().List().Latest()) {
      throw;
    }
    health.damage.push_back({table.GetLog().Folder(), error.what()});
    return health;
  }
  health.version = inventory.snapshot->version;
  health.damage = inventory.damage;
  health.oldest_version = inventory.lost.OldestReadable();
  health.sound_version = inventory.lost.NewestReadable();
  health.target_bytes = TargetFileBytes(*inventory.snapshot->definition);
  CountFiles(inventory, health);
  CheckLog(table.GetLog(), health);
  try {
    ForeseeUpkeep(table.GetLog(), std::move(inventory), host, health);
  } catch (const Error& error) {
    // What stops upkeep need not be damage, and each command tells it when it is run.
    if (error.Kind() == ErrorKind::kInterrupted) throw;
  }
  return health;
}

}  // namespace lakelet::delta
