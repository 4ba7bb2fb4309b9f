#include "engine/files/local_files.h"

#include <duckdb/common/file_opener.hpp>
#include <duckdb/common/local_file_system.hpp>

#include "engine/files/checked_reads.h"
#include "engine/files/outputs.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {
namespace {

using duckdb::FileFlags;
using Handle = duckdb::unique_ptr<duckdb::FileHandle>;
using Opener = duckdb::optional_ptr<duckdb::FileOpener>;

// Null for the files of DuckDB's own databases and for spills, which belong to no session.
std::shared_ptr<storage::Drafts> DraftsOf(Opener opener) {
  const auto context = duckdb::FileOpener::TryGetClientContext(opener);
  return context ? Outputs::DraftsOf(*context.get_mutable()) : nullptr;
}

class LocalFiles final : public duckdb::LocalFileSystem {
 public:
  Handle OpenFile(const std::string& path, duckdb::FileOpenFlags flags, Opener opener) override {
    return Guard([&] {
      Handle handle =
          flags.OpenForWriting() ? OpenDraft(path, flags, opener) : OpenToRead(path, flags, opener);
      return handle ? std::move(handle) : LocalFileSystem::OpenFile(path, flags, opener);
    });
  }

  void RemoveFile(const std::string& path, Opener opener) override {
    if (const auto drafts = DraftsOf(opener)) {
      Guard([&] { drafts->Delete(ExpandPath(path, opener)); });
    } else {
      LocalFileSystem::RemoveFile(path, opener);
    }
  }

  bool CreateDirectoryExtended(const std::string& path,
                               const duckdb::CreateDirectoryOptions& options,
                               Opener opener) override {
    const bool created = LocalFileSystem::CreateDirectoryExtended(path, options, opener);
    if (const auto drafts = created ? DraftsOf(opener) : nullptr) {
      Guard([&] { drafts->NoteNewFolder(ExpandPath(path, opener)); });
    }
    return created;
  }

 protected:
  bool ListFilesExtended(const std::string& folder,
                         const std::function<void(duckdb::OpenFileInfo&)>& visit,
                         Opener opener) override {
    const auto unless_scratch = [&](duckdb::OpenFileInfo& entry) {
      if (!storage::ScratchFolder::IsName(entry.path)) visit(entry);
    };
    return LocalFileSystem::ListFilesExtended(folder, unless_scratch, opener);
  }

 private:
  static Handle OpenToRead(const std::string& path, duckdb::FileOpenFlags flags, Opener opener) {
    const auto context = duckdb::FileOpener::TryGetClientContext(opener);
    if (!context || flags.Lock() != duckdb::FileLockType::NO_LOCK) return nullptr;
    return OpenChecked(*context.get_mutable(), ExpandPath(path, opener), flags);
  }

  Handle OpenDraft(const std::string& path, const duckdb::FileOpenFlags& flags, Opener opener) {
    const auto drafts = DraftsOf(opener);
    if (!drafts || !flags.OverwriteExistingFile() || flags.OpenForReading()) return nullptr;
    const std::string target = ExpandPath(path, opener);
    const std::string draft = drafts->Add(target);
    if (draft == target) return nullptr;
    Handle handle = LocalFileSystem::OpenFile(draft,
                                              FileFlags::FILE_FLAGS_WRITE |
                                                  FileFlags::FILE_FLAGS_FILE_CREATE_NEW |
                                                  FileFlags::FILE_FLAGS_PARALLEL_ACCESS,
                                              opener);
    handle->path = target;  // for errors
    return handle;
  }
};

}  // namespace

duckdb::unique_ptr<duckdb::FileSystem> MakeLocalFiles() {
  return duckdb::make_uniq<LocalFiles>();
}

}  // namespace lakelet::engine
