#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "delta/table.h"

// Which versions of a table need which files, by the log alone.
namespace lakelet::delta {

// Both ends are included.
struct Versions {
  int64_t first = 0;
  int64_t last = 0;

  bool operator==(const Versions&) const = default;
};

enum class FileKind : uint8_t { kData, kDeletionVector, kChanges, kOther };

struct LoggedFile {
  FileKind kind = FileKind::kData;
  bool live = false;
  int64_t removed_ms = 0;  // when a commit last took it out of the table
  FilePtr action;          // the newest that names it
  std::vector<Versions> needed_by;
};

struct FileHistory {
  Versions versions;                                  // those that the log can rebuild
  std::unordered_map<std::string, LoggedFile> files;  // by resolved path
};

// Reads every commit up to `latest`, since checkpoints forget tombstones that a long retention
// still needs. Throws if one cannot be read.
FileHistory ReadFileHistory(const Log& log, const Snapshot& latest);

// The resolved paths of an action's data file and, if it has one, of its deletion vector's.
std::vector<std::string> PathsOf(std::string_view root, const DataFile& file);

// The files that a table needs now, or for time travel within its retention. If it cannot be read,
// they are all that the sound parts of its log name; it throws if the log has no sound beginning.
std::vector<std::string> FilesInUse(Table& table);

// The versions that lack a file.
class LostVersions {
 public:
  LostVersions() = default;
  explicit LostVersions(Versions all);

  void Lose(const LoggedFile& file);

  // The oldest from which every version reads. Past the newest, if that is lost.
  int64_t OldestReadable() const;
  std::optional<int64_t> NewestReadable() const;

  // Those that are lost here, but not in `before`.
  std::vector<Versions> Since(const LostVersions& before) const;

 private:
  std::vector<bool> Lost() const;

  int64_t first_ = 0;
  std::vector<int64_t> steps_;  // how many more files each version lacks than the one before
};

// Throws, naming the oldest version that reads, if a file of `snapshot` is gone.
void CheckNotVacuumed(Table& table, const Snapshot& snapshot);

}  // namespace lakelet::delta
