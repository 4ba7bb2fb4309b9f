#include "delta/vacuum.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <unordered_set>

#include "base/clock.h"
#include "base/parallel.h"
#include "delta/features.h"
#include "delta/log_upkeep.h"
#include "delta/transaction.h"
#include "delta/upkeep_settings.h"
#include "delta/vacuum_fence.h"

namespace lakelet::delta {
namespace {

constexpr double kLongestHours = 1e9;
constexpr size_t kFilesBetweenLooks = 1024;

// A deletion mostly waits for the disk, so there are more threads than cores.
constexpr size_t kDeletingThreads = 16;
constexpr size_t kFilesPerThread = 8;

int64_t RetentionMs(const VacuumOptions& options, const Definition& table) {
  if (!options.retain_hours) return FileRetentionMs(table);
  return std::llround(std::min(*options.retain_hours, kLongestHours) * kHourMs);
}

void CheckRetention(const VacuumOptions& options, const Snapshot& snapshot) {
  if (!(options.retain_hours.value_or(0) >= 0)) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_VACUUM_RETENTION_PERIOD_NEGATIVE] The hours to retain cannot be negative");
  }
  const int64_t asked = RetentionMs(options, *snapshot.definition);
  const int64_t least = FileRetentionMs(*snapshot.definition);
  if (!options.check_retention || asked >= least) return;
  throw Error(ErrorKind::kQuery,
              "[DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT] A retention of {} is shorter than the {} "
              "that '{}' keeps, so it could delete files that queries and time travel still need. "
              "If you are sure, first SET spark.databricks.delta.retentionDurationCheck.enabled = "
              "false, or give lakelet vacuum --force",
              DurationText(asked), DurationText(least), snapshot.root);
}

void SpareSharedFiles(storage::Storage& storage, VacuumPlan& plan, const UpkeepHost& host) {
  if (plan.doomed.empty()) return;
  std::unordered_set<std::string> paths;
  std::set<std::pair<uint64_t, int64_t>> named_otherwise;  // as through a link
  for (std::string& path : host.shared_files()) {
    if (!std::ranges::binary_search(plan.inventory.files, path, {}, &TableFile::path)) {
      if (const auto found = storage.Examine(path)) {
        named_otherwise.emplace(found->id, found->modified_ns);
      }
    }
    paths.insert(std::move(path));
  }
  std::erase_if(plan.doomed, [&](const TableFile& file) {
    const bool shared = paths.contains(file.path) ||
                        named_otherwise.contains({file.on_disk.id, file.on_disk.modified_ns});
    if (shared) plan.shared.Add(file.Size());
    return shared;
  });
}

Error Refusal(std::string_view problem) {
  return {ErrorKind::kInvalidData,
          "Nothing was vacuumed, because the table is damaged and its older files may be the way "
          "to repair it. Run lakelet doctor. The first fault: {}",
          problem};
}

// Reads the live files that took the place of doomed ones, which are the last other copy of their
// rows. Any that has since been replaced in its turn was read then.
void CheckSuccessors(const VacuumPlan& plan, const UpkeepHost& host) {
  std::set<int64_t> removals;
  for (const TableFile& file : plan.doomed) {
    if (file.state != FileState::kTombstoned || file.kind != FileKind::kData) continue;
    const std::vector<Versions>& needed = file.logged->needed_by;
    removals.insert(needed.empty() ? plan.inventory.history->versions.first
                                   : needed.back().last + 1);
  }
  const std::vector<TableFile>& files = plan.inventory.files;
  ParallelFor(removals.empty() ? 0 : files.size(), host.threads, [&](size_t i, size_t /*worker*/) {
    const TableFile& file = files[i];
    if (file.state != FileState::kLive || file.kind != FileKind::kData || !file.own ||
        !removals.contains(file.logged->needed_by.front().first)) {
      return;
    }
    host.progress(static_cast<double>(i) / static_cast<double>(files.size()));
    try {
      host.check_pages(file.path);
    } catch (const Error& error) {
      if (error.Kind() == ErrorKind::kInvalidData) throw Refusal(error.what());
      if (error.Kind() != ErrorKind::kNotFound) throw;  // others have replaced and vacuumed it
    }
  });
}

// The paths that commits have brought into the table since a version.
class Arrivals {
 public:
  Arrivals(const Log& log, int64_t seen) : log_(log), seen_(seen) {}

  // Reads the commits up to `version`, which must be there, and any after it.
  void CatchUp(int64_t version) {
    while (seen_ < version || log_.Storage().Examine(log_.CommitPath(seen_ + 1))) {
      const Actions commit = log_.ReadCommit(++seen_);
      for (const Files* files : {&commit.adds, &commit.change_files}) {
        for (const FilePtr& file : *files) {
          for (std::string& path : PathsOf(log_.Root(), *file)) paths_.insert(std::move(path));
        }
      }
    }
  }

  bool Has(const std::string& path) const { return paths_.contains(path); }

 private:
  const Log& log_;
  int64_t seen_;
  std::unordered_set<std::string> paths_;
};

int64_t CommitStart(const std::shared_ptr<Table>& table, const VacuumPlan& plan) {
  VacuumReach reach{.oldest_version = plan.LostAfterwards().OldestReadable()};
  for (const TableFile& file : plan.doomed) {
    if (file.state != FileState::kOrphan) continue;
    reach.newest_orphan_ms = std::max(reach.newest_orphan_ms, file.ModifiedMs());
  }
  const Tally doomed = plan.Doomed();
  Operation start{std::string(kVacuumStart),
                  reach.Parameters(),
                  {{"numFilesToDelete", doomed.files}, {"sizeOfDataToDelete", doomed.bytes}}};
  start.parameters["retentionCheckEnabled"] = fmt::to_string(plan.options.check_retention);
  start.parameters["defaultRetentionMillis"] = fmt::to_string(plan.table_retention_ms);
  if (plan.options.retain_hours) {
    start.parameters["specifiedRetentionMillis"] = fmt::to_string(plan.retention_ms);
  }
  return Transaction(table, plan.inventory.snapshot).Commit(start);
}

void CommitEnd(const std::shared_ptr<Table>& table, const Operation& end) {
  while (true) {
    try {
      Transaction(table, table->Latest()).Commit(end);
      return;
    } catch (const Conflict&) {
      continue;  // a record holds whatever the table has become
    }
  }
}

void DeleteFiles(const Log& log, const VacuumPlan& plan, const UpkeepHost& host, int64_t start,
                 Tally& deleted) {
  Arrivals arrivals(log, plan.inventory.snapshot->version);
  std::mutex mutex;
  const size_t count = plan.doomed.size();
  for (size_t first = 0; first < count; first += kFilesBetweenLooks) {
    host.progress(static_cast<double>(first) / static_cast<double>(count));
    // Lakelet's writers stop at VACUUM START, but others' do not.
    arrivals.CatchUp(start);
    const size_t batch = std::min(kFilesBetweenLooks, count - first);
    ParallelFor(batch, std::min(kDeletingThreads, (batch / kFilesPerThread) + 1),
                [&](size_t i, size_t /*worker*/) {
                  const TableFile& file = plan.doomed[first + i];
                  if (arrivals.Has(file.path) || !log.Storage().Delete(file.path)) return;
                  if (file.has_checksum) log.Storage().Delete(ChecksumPath(file.path));
                  const std::scoped_lock lock(mutex);
                  deleted.Add(file.Size());
                });
  }
  for (const std::string& folder : plan.idle_folders) log.Storage().Delete(folder);
}

}  // namespace

Tally VacuumPlan::Doomed(std::optional<FileState> state) const {
  Tally tally;
  for (const TableFile& file : doomed) {
    if (file.state == state.value_or(file.state)) tally.Add(file.Size());
  }
  return tally;
}

LostVersions VacuumPlan::LostAfterwards() const {
  LostVersions lost = inventory.lost;
  for (const TableFile& file : doomed) {
    if (file.logged != nullptr) lost.Lose(*file.logged);
  }
  return lost;
}

void VacuumPlan::LimitTo(const VacuumPlan& agreed) {
  std::erase_if(doomed, [&](const TableFile& file) {
    return !std::ranges::binary_search(agreed.doomed, file.path, {}, &TableFile::path);
  });
}

VacuumPlan JudgeFiles(storage::Storage& storage, Inventory inventory, const VacuumOptions& options,
                      const UpkeepHost& host) {
  VacuumPlan plan{.options = options, .inventory = std::move(inventory)};
  const Definition& table = *plan.inventory.snapshot->definition;
  plan.retention_ms = RetentionMs(options, table);
  plan.table_retention_ms = FileRetentionMs(table);
  const int64_t cutoff = NowMs() - plan.retention_ms;
  const int64_t orphan_cutoff = std::min(cutoff, NowMs() - plan.table_retention_ms);

  for (const TableFile& file : plan.inventory.files) {
    const auto judge = [&](bool expired, Tally& kept) {
      expired ? plan.doomed.push_back(file) : kept.Add(file.Size());
    };
    if (file.state == FileState::kForeign) plan.foreign.Add(file.Size());
    if (!file.own) continue;
    if (file.state == FileState::kTombstoned) {
      // A tombstone with no time at all comes from a checkpoint whose commits are gone.
      const int64_t removed = file.logged->removed_ms;
      judge((removed > 0 ? removed : file.ModifiedMs()) <= cutoff, plan.retained);
    } else if (file.state == FileState::kChangeFeed) {
      judge(file.ModifiedMs() <= cutoff, plan.retained);
    } else if (file.state == FileState::kOrphan && !options.lite) {
      judge(file.ModifiedMs() <= orphan_cutoff, plan.young_orphans);
    }
  }
  // A writer makes a folder before it makes the file in it.
  for (const TableFile& folder : std::views::reverse(plan.inventory.folders)) {
    if (folder.ModifiedMs() <= std::min(orphan_cutoff, NowMs() - kHourMs)) {
      plan.idle_folders.push_back(folder.path);
    }
  }
  SpareSharedFiles(storage, plan, host);
  return plan;
}

VacuumPlan PlanVacuum(Table& table, const VacuumOptions& options, const UpkeepHost& host) {
  CheckRetention(options, *table.Latest());
  Inventory inventory = TakeInventory(table, host, Scrutiny::kFooters);
  CheckRetention(options, *inventory.snapshot);
  CheckWritable(*inventory.snapshot->definition);
  if (!inventory.damage.empty()) throw Refusal(inventory.damage.front().problem);
  VacuumPlan plan = JudgeFiles(table.GetLog().Storage(), std::move(inventory), options, host);
  CheckSuccessors(plan, host);
  return plan;
}

Tally Vacuum(const std::shared_ptr<Table>& table, const VacuumPlan& plan, const UpkeepHost& host) {
  const int64_t start = CommitStart(table, plan);
  Tally deleted;
  const auto finish = [&](const char* status) {
    CommitEnd(table, {std::string(kVacuumEnd),
                      {{"status", status}, {kVacuumStartVersion, std::to_string(start)}},
                      {{"numDeletedFiles", deleted.files},
                       {"numVacuumedDirectories", std::ssize(plan.inventory.folders) + 1}}});
  };
  try {
    DeleteFiles(table->GetLog(), plan, host, start, deleted);
  } catch (const Error&) {
    finish("FAILED");
    throw;
  }
  finish("COMPLETED");
  CheckpointIfBehind(*table);
  return deleted;
}

}  // namespace lakelet::delta
