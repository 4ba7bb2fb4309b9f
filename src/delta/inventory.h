#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "delta/file_history.h"

// Lays a table's log over what is in its folder.
namespace lakelet::delta {

// What upkeep needs from the layers above. The functions are callable from any thread.
struct UpkeepHost {
  size_t threads = 1;
  // By its Parquet footer. Throws if that is damaged.
  std::function<int64_t(const std::string& path)> count_rows;
  // Reads a whole Parquet file, and throws if it fails a checksum.
  std::function<void(const std::string& path)> check_pages = [](const std::string& /*path*/) {};
  // The paths that other tables use, of those that could be this table's.
  std::function<std::vector<std::string>()> shared_files = [] {
    return std::vector<std::string>();
  };
  // Told the fraction that is done. Throws to stop the work.
  std::function<void(double)> progress = [](double /*fraction*/) {};
};

enum class FileState : uint8_t {
  kLive,
  kTombstoned,  // a commit removed it, and older versions may need it
  kChangeFeed,
  kOrphan,   // no commit names it: its writer failed, or has yet to commit
  kForeign,  // no Delta writer makes such a file, or puts one there
  kMissing,  // live, but not on disk
};

struct TableFile {
  std::string path;  // a folder that was not entered ends in a slash
  FileKind kind = FileKind::kOther;
  FileState state = FileState::kForeign;
  storage::FileVersion on_disk;
  const LoggedFile* logged = nullptr;
  // Whether it was reached from the root without a link or another table on the way. No other file
  // may be deleted.
  bool own = false;
  bool has_checksum = false;  // whether Hadoop's `.NAME.crc` lies beside it

  int64_t Size() const { return static_cast<int64_t>(on_disk.size); }
  int64_t ModifiedMs() const { return on_disk.modified_ns / 1'000'000; }
};

struct Damage {
  std::string path;
  std::string problem;  // a sentence that names the file
};

struct Inventory {
  SnapshotPtr snapshot;
  std::shared_ptr<const FileHistory> history;
  std::vector<TableFile> files;    // by path
  std::vector<TableFile> folders;  // those entered below the root, each before those inside it
  std::vector<Damage> damage;      // of live files
  LostVersions lost;
};

// How much of each live file is read, beside its deletion vector.
enum class Scrutiny : uint8_t { kNone, kFooters, kPages };

// Changes nothing. Throws if there is no table, or if its log cannot be read in full.
Inventory TakeInventory(Table& table, const UpkeepHost& host, Scrutiny scrutiny);

struct Tally {
  int64_t files = 0;
  int64_t bytes = 0;

  void Add(int64_t size) {
    ++files;
    bytes += size;
  }
};

// Where Hadoop keeps the checksum of a local file.
std::string ChecksumPath(const std::string& path);

}  // namespace lakelet::delta
