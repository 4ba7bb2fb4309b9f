#include "delta/loaded_files.h"

#include <xxhash.h>

#include <thread>

#include "base/large_vector.h"
#include "base/parallel.h"
#include "delta/paths.h"

namespace lakelet::delta {
namespace {

// Before a file's path, these name a hash of its bytes, and one of its size, time and inode, which
// saves reading it again. Tables keep them, so neither they nor the hashes may ever change.
constexpr const char* kContentsPrefix = "lakelet.load.contents:";
constexpr const char* kStampPrefix = "lakelet.load.stamp:";
constexpr uint64_t kPieceBytes = uint64_t{1} << 18;

int64_t HashOf(const std::vector<uint64_t>& words) {
  return static_cast<int64_t>(XXH3_64bits(words.data(), words.size() * sizeof(uint64_t)) >> 1);
}

int64_t StampOf(const storage::FileVersion& version) {
  return HashOf({version.size, static_cast<uint64_t>(version.modified_ns), version.id});
}

int64_t ContentsOf(const storage::InputFile& file) {
  std::vector<uint64_t> pieces((file.Size() + kPieceBytes - 1) / kPieceBytes);
  std::vector<LargeVector<char>> buffers(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
  ParallelFor(pieces.size(), buffers.size(), [&](size_t i, size_t worker) {
    LargeVector<char>& bytes = buffers[worker];
    bytes.resize(std::min(kPieceBytes, file.Size() - (i * kPieceBytes)));
    file.ReadAt(i * kPieceBytes, bytes);
    pieces[i] = XXH3_64bits(bytes.data(), bytes.size());
  });
  return HashOf(pieces);
}

}  // namespace

int64_t StampOfFiles(const std::vector<std::string>& paths) {
  std::set<uint64_t> stamps;
  for (const std::string& path : paths) {
    stamps.insert(StampOf(storage::LocalStorage().Examine(path).value_or(storage::FileVersion())));
  }
  return HashOf({stamps.begin(), stamps.end()});
}

LoadedFiles::LoadedFiles(Transaction& transaction) : transaction_(transaction) {
  const SnapshotPtr& table = transaction.ReadSnapshot();
  if (table && table->definition->Property(property::kTransactionRetention)) {
    throw Error(ErrorKind::kUnsupported,
                "'{}' sets {}, so it would forget which files were loaded. Unset that property",
                table->root, property::kTransactionRetention);
  }
}

bool LoadedFiles::Add(const std::string& path, bool force) {
  const std::unique_ptr<storage::InputFile> file =
      transaction_.GetTable().GetLog().Storage().Open(path);
  const std::string name = CanonicalRoot(path);
  const auto recorded = [&](const char* prefix) -> std::optional<int64_t> {
    const SnapshotPtr& table = transaction_.ReadSnapshot();
    if (force || !table || !table->app_versions.contains(prefix + name)) return std::nullopt;
    return table->app_versions.at(prefix + name).version;
  };
  if (recorded(kStampPrefix) == StampOf(file->Version())) return false;
  const int64_t contents = ContentsOf(*file);
  if (!recorded(kContentsPrefix))
    return sources_.try_emplace(name, Source{file->Version(), contents}).second;
  if (recorded(kContentsPrefix) == contents) return false;
  throw Error(
      ErrorKind::kInvalidData,
      "'{}' has changed since it was loaded, and nothing was loaded now. Give it a new name "
      "if all its rows are new. Or delete its old rows and load it alone with --force, which "
      "in SQL is COPY_OPTIONS ('force' = 'true')",
      path);
}

void LoadedFiles::Record() {
  for (const auto& [path, source] : sources_) {
    if (transaction_.GetTable().GetLog().Storage().Examine(path) != source.version) {
      throw Error(ErrorKind::kIo,
                  "'{}' changed while it was being loaded. Try again when its writer has finished",
                  path);
    }
    transaction_.SetAppVersion(kContentsPrefix + path, source.contents);
    transaction_.SetAppVersion(kStampPrefix + path, StampOf(source.version));
  }
}

}  // namespace lakelet::delta
