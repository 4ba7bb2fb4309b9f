#include "storage/scratch_folder.h"

#include <sys/stat.h>

#include <map>
#include <set>

#include "base/error.h"
#include "base/uuid.h"
#include "storage/folder_lock.h"
#include "storage/storage.h"

namespace lakelet::storage {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = ".lakelet-";
constexpr size_t kUuidCharacters = 36;
constexpr size_t kRememberedParents = 256;

struct Registry {
  std::mutex mutex;
  std::map<fs::path, Descriptor> locks;
  std::set<fs::path> swept;  // listing a large folder for each file written to it would be slow
  bool is_closed = false;
};

// Never destroyed, since a host's own statics may hold a folder.
Registry& TheRegistry() {
  static auto* const registry = new Registry;
  return *registry;
}

void Remove(const fs::path& folder) {
  // Another thread may still be adding files.
  constexpr int kAttempts = 5;
  try {
    for (int attempt = 0; attempt < kAttempts && LocalStorage().Examine(folder); ++attempt) {
      DeleteTree(folder);
    }
  } catch (const Error&) {
    return;  // left for whoever next finds it abandoned
  }
}

}  // namespace

void DeleteTree(const std::string& folder) {
  for (const auto& [name, kind] : LocalStorage().List(folder)) {
    const std::string path = fmt::format("{}/{}", folder, name);
    if (kind == EntryKind::kFolder) {
      DeleteTree(path);
    } else {
      LocalStorage().Delete(path);
    }
  }
  LocalStorage().Delete(folder);
}

ScratchFolder::ScratchFolder(const fs::path& parent, const std::string& name)
    : path_(fs::absolute(parent / name)) {
  LocalStorage().CreateFolders(path_.parent_path());
  RemoveAbandoned(path_.parent_path());
  const std::scoped_lock lock(TheRegistry().mutex);
  if (TheRegistry().is_closed) throw Error(ErrorKind::kInterrupted, "Interrupted");
  TheRegistry().locks.emplace(path_, CreateLockedFolder(path_));
}

ScratchFolder::~ScratchFolder() {
  const std::scoped_lock lock(TheRegistry().mutex);
  TheRegistry().locks.erase(path_);  // first, since its descriptor may be the only one to be had
  Remove(path_);
}

void ScratchFolder::RemoveAbandoned(const fs::path& parent) {
  {
    Registry& registry = TheRegistry();
    const std::scoped_lock lock(registry.mutex);
    if (registry.swept.size() == kRememberedParents) registry.swept.clear();
    if (!registry.swept.insert(parent).second) return;
  }
  try {
    for (const FolderEntry& entry : LocalStorage().List(parent)) {
      if (entry.kind != EntryKind::kFolder || !IsName(entry.name)) continue;
      const fs::path folder = parent / entry.name;
      struct stat status{};
      if (lstat(folder.c_str(), &status) != 0 || status.st_uid != geteuid()) continue;
      if (const auto lock = TryLockFolder(folder)) Remove(folder);
    }
  } catch (const Error&) {
    return;  // a folder can be open to writers and closed to readers
  }
}

std::string ScratchFolder::NewName() {
  return std::string(kPrefix) + UuidText(RandomUuid());
}

bool ScratchFolder::IsName(std::string_view name) {
  return name.starts_with(kPrefix) && name.size() == kPrefix.size() + kUuidCharacters &&
         name.find_first_not_of("0123456789abcdef-", kPrefix.size()) == std::string_view::npos;
}

void ScratchFolder::RemoveAll() {
  const std::scoped_lock lock(TheRegistry().mutex);
  TheRegistry().is_closed = true;
  for (auto& locks = TheRegistry().locks; !locks.empty();) {
    const fs::path folder = locks.extract(locks.begin()).key();
    Remove(folder);
  }
}

std::unique_lock<std::mutex> ScratchFolder::DelayRemoval() {
  return std::unique_lock(TheRegistry().mutex);
}

}  // namespace lakelet::storage
