#include "delta/file_history.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "delta/deletion_vector.h"
#include "delta/history.h"
#include "delta/paths.h"
#include "delta/upkeep_settings.h"

namespace lakelet::delta {
namespace {

// Follows files into and out of the table. One file of deletion vectors can serve many data files,
// so each path counts its users.
class Tracker {
 public:
  Tracker(const Log& log, const Snapshot& latest) : log_(log), latest_(latest) {}

  void Add(const FilePtr& file, int64_t version) {
    if (!current_.emplace(FileKey(log_.Root(), *file), file).second) return;
    for (LoggedFile* logged : Note(file, FileKind::kData)) {
      if (users_[logged]++ == 0) logged->needed_by.push_back({version, latest_.version});
    }
  }

  void Tombstone(const FilePtr& file, int64_t time) {
    for (LoggedFile* logged : Note(file, FileKind::kData)) {
      logged->removed_ms = std::max(logged->removed_ms, time);
    }
  }

  // A commit from before the oldest version that can be rebuilt only says what was removed.
  void Apply(int64_t version, bool replay) {
    const Actions commit = log_.ReadCommit(version);
    for (const FilePtr& file : commit.change_files) Note(file, FileKind::kChanges);
    for (const FilePtr& file : commit.removes) {
      Tombstone(file, file->time > 0 ? file->time : CommitTime(log_, *latest_.definition, version));
      if (!replay || current_.erase(FileKey(log_.Root(), *file)) == 0) continue;
      for (LoggedFile* logged : Note(file, FileKind::kData)) {
        if (--users_[logged] == 0) logged->needed_by.back().last = version - 1;
      }
    }
    if (!replay) return;
    for (const FilePtr& file : commit.adds) Add(file, version);
  }

  // Should the commits and the newest checkpoint disagree, a file that either has is live.
  std::unordered_map<std::string, LoggedFile> Finish() && {
    for (const FilePtr& file : latest_.tombstones) Tombstone(file, file->time);
    for (const FilePtr& file : latest_.files) Add(file, latest_.version);
    for (const auto& [key, file] : current_) {
      for (LoggedFile* logged : Note(file, FileKind::kData)) logged->live = true;
    }
    return std::move(files_);
  }

 private:
  std::vector<LoggedFile*> Note(const FilePtr& file, FileKind kind) {
    std::vector<LoggedFile*> noted;
    for (std::string& path : PathsOf(log_.Root(), *file)) {
      const auto [entry, is_new] = files_.try_emplace(std::move(path));
      // What was ever part of the table must not expire as a change file does.
      if (is_new || kind != FileKind::kChanges) {
        entry->second.kind = noted.empty() ? kind : FileKind::kDeletionVector;
      }
      entry->second.action = file;
      noted.push_back(&entry->second);
    }
    return noted;
  }

  const Log& log_;
  const Snapshot& latest_;
  std::unordered_map<std::string, LoggedFile> files_;
  std::unordered_map<std::string, FilePtr> current_;  // by FileKey
  std::unordered_map<const LoggedFile*, int64_t> users_;
};

bool IsGone(storage::Storage& storage, const std::string& path) {
  return path.starts_with('/') && !storage.Examine(path);
}

}  // namespace

std::vector<std::string> PathsOf(std::string_view root, const DataFile& file) {
  std::vector<std::string> paths = {ResolveUri(root, file.path)};
  if (!file.deletion_vector) return paths;
  if (auto vector = DeletionVectorPath(root, *file.deletion_vector)) {
    paths.push_back(std::move(*vector));
  }
  return paths;
}

FileHistory ReadFileHistory(const Log& log, const Snapshot& latest) {
  const LogListing listing = log.List();
  int64_t first = std::min(listing.Earliest(), latest.version);
  const bool from_the_start = first == 0 && listing.commits.contains(0);
  Tracker tracker(log, latest);
  if (!from_the_start) {
    const auto checkpoint =
        std::ranges::find(listing.checkpoints, first, &LogListing::Checkpoint::version);
    if (checkpoint == listing.checkpoints.end()) first = latest.version;
    const Actions start =
        first == latest.version ? Actions{.adds = latest.files} : log.ReadCheckpoint(*checkpoint);
    for (const FilePtr& file : start.removes) tracker.Tombstone(file, file->time);
    for (const FilePtr& file : start.adds) tracker.Add(file, first);
  }
  for (const int64_t version : listing.commits) {
    if (version <= first) tracker.Apply(version, from_the_start);
  }
  for (int64_t version = first + 1; version <= latest.version; ++version) {
    tracker.Apply(version, true);
  }
  return {.versions = {first, latest.version}, .files = std::move(tracker).Finish()};
}

std::vector<std::string> FilesInUse(Table& table) {
  std::vector<std::string> paths;
  const auto note = [&](const Files& files, int64_t since = INT64_MIN) {
    for (const FilePtr& file : files) {
      if (file->time < since) continue;
      std::ranges::move(PathsOf(table.Root(), *file), std::back_inserter(paths));
    }
  };
  try {
    if (const SnapshotPtr snapshot = table.Find()) {
      note(snapshot->files);
      note(snapshot->tombstones, NowMs() - FileRetentionMs(*snapshot->definition));
    }
  } catch (const Error&) {
    const Log& log = table.GetLog();
    const auto note_if_sound = [&](const std::function<Actions()>& read) {
      try {
        note(read().adds);
        return true;
      } catch (const Error& error) {
        if (error.Kind() == ErrorKind::kIo) throw;  // it may be sound, and name files
        return false;
      }
    };
    const LogListing listing = log.List();
    bool has_beginning = false;
    for (const int64_t version : listing.commits) {
      has_beginning |= note_if_sound([&] { return log.ReadCommit(version); }) && version == 0;
    }
    for (const LogListing::Checkpoint& checkpoint : listing.checkpoints) {
      has_beginning |= note_if_sound([&] { return log.ReadCheckpoint(checkpoint); });
    }
    if (!has_beginning) throw;
  }
  return paths;
}

LostVersions::LostVersions(Versions all) : first_(all.first), steps_(all.last - all.first + 2) {}

void LostVersions::Lose(const LoggedFile& file) {
  for (const auto& [first, last] : file.needed_by) {
    ++steps_[first - first_];
    --steps_[last + 1 - first_];
  }
}

std::vector<bool> LostVersions::Lost() const {
  std::vector<bool> lost;
  int64_t lacking = 0;
  for (size_t i = 0; i + 1 < steps_.size(); ++i) {
    lacking += steps_[i];
    lost.push_back(lacking > 0);
  }
  return lost;
}

int64_t LostVersions::OldestReadable() const {
  const std::vector<bool> lost = Lost();
  return first_ + (lost.rend() - std::find(lost.rbegin(), lost.rend(), true));
}

std::optional<int64_t> LostVersions::NewestReadable() const {
  const std::vector<bool> lost = Lost();
  const int64_t count = lost.rend() - std::find(lost.rbegin(), lost.rend(), false);
  if (count == 0) return std::nullopt;
  return first_ + count - 1;
}

std::vector<Versions> LostVersions::Since(const LostVersions& before) const {
  const std::vector<bool> now = Lost();
  const std::vector<bool> already = before.Lost();
  std::vector<Versions> ranges;
  for (int64_t i = 0; i < std::ssize(now); ++i) {
    if (!now[i] || already[i]) continue;
    if (ranges.empty() || ranges.back().last != first_ + i - 1) ranges.push_back({first_ + i});
    ranges.back().last = first_ + i;
  }
  return ranges;
}

void CheckNotVacuumed(Table& table, const Snapshot& snapshot) {
  storage::Storage& storage = table.GetLog().Storage();
  for (const FilePtr& file : snapshot.files) {
    for (const std::string& path : PathsOf(snapshot.root, *file)) {
      if (!IsGone(storage, path)) continue;
      const FileHistory history = ReadFileHistory(table.GetLog(), *table.Latest());
      LostVersions lost(history.versions);
      for (const auto& [other, logged] : history.files) {
        if (IsGone(storage, other)) lost.Lose(logged);
      }
      const int64_t oldest = lost.OldestReadable();
      throw Error(ErrorKind::kNotFound,
                  "[DELTA_FILE_NOT_FOUND] Version {} of '{}' can no longer be read, because its "
                  "files were vacuumed or deleted, such as '{}'. {}",
                  snapshot.version, snapshot.root, path,
                  oldest > history.versions.last
                      ? "The newest version lacks files too: run lakelet doctor"
                      : fmt::format("The oldest version that still reads is {}", oldest));
    }
  }
}

}  // namespace lakelet::delta
