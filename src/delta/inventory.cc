#include "delta/inventory.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <unordered_set>

#include "base/error.h"
#include "base/parallel.h"
#include "delta/deletion_vector.h"
#include "delta/paths.h"
#include "delta/statistics.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

using storage::EntryKind;

constexpr int kAttempts = 5;

FileKind KindOf(std::string_view name, bool among_changes) {
  if (name.ends_with(".parquet")) return among_changes ? FileKind::kChanges : FileKind::kData;
  if (name.starts_with("deletion_vector_") && name.ends_with(".bin")) {
    return FileKind::kDeletionVector;
  }
  return FileKind::kOther;
}

FileState StateOf(const LoggedFile& file) {
  if (file.live) return FileState::kLive;
  return file.kind == FileKind::kChanges ? FileState::kChangeFeed : FileState::kTombstoned;
}

// Lists the folders in which a Delta writer puts files, and no others.
class Walk {
 public:
  Walk(storage::Storage& storage, const UpkeepHost& host, Inventory& inventory)
      : storage_(storage), host_(host), inventory_(inventory), root_(inventory.snapshot->root) {
    const Definition& table = *inventory.snapshot->definition;
    for (const size_t index : table.PartitionFields()) {
      partition_prefixes_.push_back(PartitionFolder(table.schema.fields[index].name, ""));
      partition_prefixes_.push_back(PartitionFolder(table.schema.fields[index].physical_name, ""));
    }
    if (table.Mapping() != ColumnMapping::kNone || table.Enabled("delta.randomizeFilePrefixes")) {
      random_length_ =
          ParseInteger(table.Property("delta.randomPrefixLength").value_or("")).value_or(2);
    }
    for (const auto& [logged, file] : inventory.history->files) {
      std::string_view path = logged;
      do {
        path = path.substr(0, path.rfind('/'));
      } while (path.size() > root_.size() && logged_folders_.insert(path).second);
    }
  }

  void Enter(const std::string& folder, bool among_changes = false) {
    host_.progress(0);
    const std::vector<storage::FolderEntry> entries = storage_.List(folder);
    std::unordered_set<std::string_view> hidden;
    for (const auto& [name, kind] : entries) {
      if (name.starts_with('.') && kind == EntryKind::kFile) hidden.insert(name);
    }
    for (const auto& [name, kind] : entries) {
      std::string path = folder + "/" + name;
      const bool changes = folder == root_ && name == "_change_data";
      if (kind == EntryKind::kFolder && (changes || IsWritersFolder(path, name)) &&
          !storage_.Examine(path + "/_delta_log")) {
        inventory_.folders.push_back({.path = path, .own = true});
        Enter(path, among_changes || changes);
      } else if (name.starts_with('.') || name.starts_with('_')) {
        continue;
      } else if (kind == EntryKind::kFile) {
        inventory_.files.push_back(
            {.path = std::move(path),
             .kind = KindOf(name, among_changes),
             .own = true,
             .has_checksum = !hidden.empty() && hidden.contains("." + name + ".crc")});
      } else if (!inventory_.history->files.contains(path)) {
        inventory_.files.push_back({.path = kind == EntryKind::kFolder ? path + "/" : path});
      }
    }
  }

 private:
  bool IsWritersFolder(const std::string& path, const std::string& name) const {
    const auto begins = [&](const std::string& prefix) { return name.starts_with(prefix); };
    if (std::ranges::any_of(partition_prefixes_, begins)) return true;
    if (name.starts_with('.') || name.starts_with('_')) return false;
    const auto is_alphanumeric = [](unsigned char c) { return std::isalnum(c) != 0; };
    return logged_folders_.contains(path) ||
           (std::ssize(name) == random_length_ && std::ranges::all_of(name, is_alphanumeric));
  }

  storage::Storage& storage_;
  const UpkeepHost& host_;
  Inventory& inventory_;
  const std::string& root_;
  std::vector<std::string> partition_prefixes_;
  int64_t random_length_ = 0;
  std::unordered_set<std::string_view> logged_folders_;
};

// Adds the files that the log names and the walk did not reach, and gives each file its state.
void MatchWithLog(Inventory& inventory) {
  std::unordered_set<const LoggedFile*> reached;
  for (TableFile& file : inventory.files) {
    if (!file.own) continue;
    const auto logged = inventory.history->files.find(file.path);
    if (logged != inventory.history->files.end()) {
      file.logged = &logged->second;
      reached.insert(file.logged);
    } else if (file.kind != FileKind::kOther) {
      file.state = FileState::kOrphan;
    }
  }
  for (const auto& [path, logged] : inventory.history->files) {
    if (!reached.contains(&logged)) inventory.files.push_back({.path = path, .logged = &logged});
  }
  for (TableFile& file : inventory.files) {
    if (file.logged == nullptr) continue;
    file.kind = file.logged->kind;
    file.state = StateOf(*file.logged);
  }
}

void ExamineFiles(storage::Storage& storage, const UpkeepHost& host, Inventory& inventory) {
  std::vector<TableFile>& files = inventory.files;
  ParallelFor(files.size(), host.threads, [&](size_t i, size_t /*worker*/) {
    TableFile& file = files[i];
    host.progress(0.5 * static_cast<double>(i) / static_cast<double>(files.size()));
    if ((!file.own && file.logged == nullptr) || !file.path.starts_with('/')) return;
    const std::optional<storage::FileVersion> found = storage.Examine(file.path);
    file.on_disk = found.value_or(storage::FileVersion());
    if (!found) file.state = FileState::kMissing;
  });
  for (TableFile& folder : inventory.folders) {
    folder.on_disk = storage.Examine(folder.path).value_or(storage::FileVersion());
  }

  // The log can reach a file through a link, through `..` or in another case of letters. Under its
  // plain name such a file would pass for an orphan.
  std::set<std::pair<uint64_t, int64_t>> named_otherwise;
  for (const TableFile& file : files) {
    if (file.logged == nullptr) continue;
    if (!file.own) named_otherwise.emplace(file.on_disk.id, file.on_disk.modified_ns);
    if (file.state == FileState::kMissing) inventory.lost.Lose(*file.logged);
  }
  std::erase_if(files, [&](const TableFile& file) {
    if (file.logged != nullptr && file.logged->live) return false;
    return file.state == FileState::kMissing ||
           (file.own && named_otherwise.contains({file.on_disk.id, file.on_disk.modified_ns}));
  });
  std::ranges::sort(files, {}, &TableFile::path);
}

// Empty if all is well.
std::string ProblemOf(const TableFile& file, const Log& log, const UpkeepHost& host,
                      Scrutiny scrutiny) {
  if (file.state == FileState::kMissing) return fmt::format("'{}' is missing", file.path);
  if (scrutiny == Scrutiny::kNone || file.state != FileState::kLive ||
      file.kind != FileKind::kData || !file.path.starts_with('/')) {
    return "";
  }
  const DataFile& action = *file.logged->action;
  try {
    const int64_t rows = host.count_rows(file.path);
    if (const int64_t logged = PhysicalRows(action).value_or(rows); logged != rows) {
      return fmt::format("'{}' has {} rows, but the log says {}", file.path, rows, logged);
    }
    if (scrutiny == Scrutiny::kPages) host.check_pages(file.path);
    // A file of deletion vectors that is missing is reported once, under its own name.
    if (action.deletion_vector && log.Storage().Examine(PathsOf(log.Root(), action).back())) {
      ReadDeletedRows(log.Storage(), log.Root(), action);
    }
  } catch (const Error& error) {
    // A lack of descriptors or of permission is no reason to repair a table.
    if (error.Kind() == ErrorKind::kInterrupted || error.Kind() == ErrorKind::kIo) throw;
    return error.what();
  }
  return "";
}

void FindDamage(const Log& log, const UpkeepHost& host, Scrutiny scrutiny, Inventory& inventory) {
  const std::vector<TableFile>& files = inventory.files;
  std::vector<std::string> problems(files.size());
  ParallelFor(files.size(), host.threads, [&](size_t i, size_t /*worker*/) {
    host.progress(0.5 + (0.5 * static_cast<double>(i) / static_cast<double>(files.size())));
    problems[i] = ProblemOf(files[i], log, host, scrutiny);
  });
  for (size_t i = 0; i < files.size(); ++i) {
    if (problems[i].empty()) continue;
    inventory.damage.push_back({files[i].path, std::move(problems[i])});
    inventory.lost.Lose(*files[i].logged);
  }
}

// A snapshot in memory is refreshed only up to the first commit that is missing.
SnapshotPtr NewestVersion(Table& table) {
  const int64_t listed = table.GetLog().List().Latest().value_or(0);
  SnapshotPtr snapshot = table.Latest();
  return snapshot->version < listed ? table.At(listed) : snapshot;
}

}  // namespace

Inventory TakeInventory(Table& table, const UpkeepHost& host, Scrutiny scrutiny) {
  const Log& log = table.GetLog();
  for (int attempt = 1;; ++attempt) {
    Inventory inventory{.snapshot = NewestVersion(table)};
    inventory.history = std::make_shared<FileHistory>(ReadFileHistory(log, *inventory.snapshot));
    inventory.lost = LostVersions(inventory.history->versions);
    Walk(log.Storage(), host, inventory).Enter(log.Root());
    MatchWithLog(inventory);
    ExamineFiles(log.Storage(), host, inventory);
    FindDamage(log, host, scrutiny, inventory);
    // Others may have removed and vacuumed a file meanwhile, which is no damage.
    if (inventory.damage.empty() || attempt == kAttempts ||
        table.Latest()->version == inventory.snapshot->version) {
      return inventory;
    }
  }
}

std::string ChecksumPath(const std::string& path) {
  const size_t name = path.rfind('/') + 1;
  return fmt::format("{}.{}.crc", path.substr(0, name), path.substr(name));
}

}  // namespace lakelet::delta
