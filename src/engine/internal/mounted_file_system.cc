#include "engine/internal/mounted_file_system.h"

#include <filesystem>

#include "catalog/mounts.h"
#include "engine/internal/errors.h"
#include "storage/find_files.h"
#include "storage/storage.h"

namespace lakelet::engine {

std::string MountedFileSystem::Local(const std::string& path) {
  return Guard([&] { return catalog::LocalPath(names_, path); });
}

duckdb::OpenFileInfo MountedFileSystem::Local(duckdb::OpenFileInfo file) {
  file.path = Local(file.path);
  return file;
}

std::string MountedFileSystem::LocalToWrite(const std::string& path) {
  std::string local = Local(path);
  if (local != path) {
    Guard(
        [&] { storage::LocalStorage().CreateFolders(std::filesystem::path(local).parent_path()); });
  }
  return local;
}

bool MountedFileSystem::DirectoryExists(const std::string& path, Opener opener) {
  return VirtualFileSystem::DirectoryExists(Local(path), opener);
}

bool MountedFileSystem::CreateDirectoryExtended(const std::string& path,
                                                const duckdb::CreateDirectoryOptions& options,
                                                Opener opener) {
  return VirtualFileSystem::CreateDirectoryExtended(LocalToWrite(path), options, opener);
}

bool MountedFileSystem::FileExists(const std::string& path, Opener opener) {
  return VirtualFileSystem::FileExists(Local(path), opener);
}

void MountedFileSystem::MoveFile(const std::string& from, const std::string& to, Opener opener) {
  VirtualFileSystem::MoveFile(Local(from), Local(to), opener);
}

void MountedFileSystem::RemoveFile(const std::string& path, Opener opener) {
  VirtualFileSystem::RemoveFile(Local(path), opener);
}

bool MountedFileSystem::TryRemoveFile(const std::string& path, Opener opener) {
  return VirtualFileSystem::TryRemoveFile(Local(path), opener);
}

void MountedFileSystem::RemoveFiles(const duckdb::vector<std::string>& paths, Opener opener) {
  duckdb::vector<std::string> local;
  for (const std::string& path : paths) local.push_back(Local(path));
  VirtualFileSystem::RemoveFiles(local, opener);
}

duckdb::optional<duckdb::FileMetadata> MountedFileSystem::GetStatsIfExists(
    const duckdb::OpenFileInfo& file, Opener opener) {
  return VirtualFileSystem::GetStatsIfExists(Local(file), opener);
}

duckdb::unique_ptr<duckdb::FileHandle> MountedFileSystem::OpenFileExtended(
    const duckdb::OpenFileInfo& file, duckdb::FileOpenFlags flags, Opener opener) {
  if (flags.OpenForWriting()) LocalToWrite(file.path);
  // The cache would call the local file system on handles that are not its own.
  if (!IsRemoteFile(file.path)) flags.SetCachingMode(duckdb::CachingMode::NO_CACHING);
  return VirtualFileSystem::OpenFileExtended(Local(file), flags, opener);
}

bool MountedFileSystem::ListFilesExtended(const std::string& path,
                                          const std::function<void(duckdb::OpenFileInfo&)>& visit,
                                          Opener opener) {
  return VirtualFileSystem::ListFilesExtended(Local(path), visit, opener);
}

duckdb::unique_ptr<duckdb::MultiFileList> MountedFileSystem::GlobFilesExtended(
    const std::string& pattern, const duckdb::FileGlobInput& input, Opener opener) {
  const auto mount = Guard([&] { return catalog::FindMount(names_, pattern); });
  // As a pattern, `a[1].csv` would match `a1.csv` and not itself.
  const std::string local = mount ? mount->root + mount->rest : pattern;
  std::error_code absent;
  if (pattern.find('[') != std::string::npos && std::filesystem::is_regular_file(local, absent)) {
    return VirtualFileSystem::GlobFilesExtended(storage::EscapeGlob(local), input, opener);
  }
  return VirtualFileSystem::GlobFilesExtended(
      mount ? storage::EscapeGlob(mount->root) + mount->rest : pattern, input, opener);
}

}  // namespace lakelet::engine
