#pragma once

#include <duckdb/common/virtual_file_system.hpp>
#include <string>

#include "catalog/catalog.h"
#include "engine/files/local_files.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// DuckDB's file system, which also takes the paths of catalog/mounts.h. A search gives local paths,
// so no reader needs to know of the others.
class MountedFileSystem : public duckdb::VirtualFileSystem {
 public:
  using Opener = duckdb::optional_ptr<duckdb::FileOpener>;

  explicit MountedFileSystem(std::string home)
      : VirtualFileSystem(MakeLocalFiles()), names_(std::move(home)) {}

  bool DirectoryExists(const std::string& path, Opener opener) override;
  bool CreateDirectoryExtended(const std::string& path,
                               const duckdb::CreateDirectoryOptions& options,
                               Opener opener) override;
  bool FileExists(const std::string& path, Opener opener) override;
  void MoveFile(const std::string& from, const std::string& to, Opener opener) override;
  void RemoveFile(const std::string& path, Opener opener) override;
  bool TryRemoveFile(const std::string& path, Opener opener) override;
  void RemoveFiles(const duckdb::vector<std::string>& paths, Opener opener) override;
  duckdb::optional<duckdb::FileMetadata> GetStatsIfExists(const duckdb::OpenFileInfo& file,
                                                          Opener opener) override;

 protected:
  duckdb::unique_ptr<duckdb::FileHandle> OpenFileExtended(const duckdb::OpenFileInfo& file,
                                                          duckdb::FileOpenFlags flags,
                                                          Opener opener) override;
  bool ListFilesExtended(const std::string& path,
                         const std::function<void(duckdb::OpenFileInfo&)>& visit,
                         Opener opener) override;
  duckdb::unique_ptr<duckdb::MultiFileList> GlobFilesExtended(const std::string& pattern,
                                                              const duckdb::FileGlobInput& input,
                                                              Opener opener) override;

 private:
  std::string Local(const std::string& path);
  duckdb::OpenFileInfo Local(duckdb::OpenFileInfo file);

  // The same, once the folders above a mounted path exist: an object store would need none.
  std::string LocalToWrite(const std::string& path);

  catalog::Catalog names_;
};

}  // namespace lakelet::engine
