#include "engine/files/checked_reads.h"

#include <filesystem>
#include <mutex>
#include <unordered_map>

#include "engine/internal/errors.h"
#include "engine/internal/handoff.h"
#include "storage/watched_file.h"

namespace lakelet::engine {
namespace {

using duckdb::FileHandle;
using duckdb::idx_t;

constexpr const char* kVerifyChecksums = "verify_checksums";

// The files that a query has opened.
class OpenFiles final : public duckdb::ClientContextState {
 public:
  static OpenFiles& Of(duckdb::ClientContext& context) {
    return *context.registered_state->GetOrCreate<OpenFiles>("lakelet_open_files");
  }

  // Null unless it is still open.
  std::shared_ptr<const CheckedFile> Find(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    const auto found = files_.find(path);
    return found == files_.end() ? nullptr : found->second.file.lock();
  }

  void Add(const std::shared_ptr<const CheckedFile>& file, bool may_grow) {
    const storage::FileVersion now = file->bytes->Version();
    const std::scoped_lock lock(mutex_);
    Known& known = files_.try_emplace(file->bytes->Path(), Known{.version = now}).first->second;
    const bool grew = now.id == known.version.id && now.size > known.version.size;
    if (now != known.version && !(may_grow && grew)) {
      throw storage::ChangedWhileRead(file->bytes->Path());
    }
    known.file = file;
  }

  void QueryBegin(duckdb::ClientContext& /*context*/) override { QueryEnd(); }
  using ClientContextState::QueryEnd;
  void QueryEnd() override {
    const std::scoped_lock lock(mutex_);
    files_.clear();
  }

 private:
  struct Known {
    storage::FileVersion version;
    std::weak_ptr<const CheckedFile> file;
  };

  std::mutex mutex_;
  std::unordered_map<std::string, Known> files_;
};

struct Handle final : FileHandle {
  Handle(duckdb::FileSystem& system, std::shared_ptr<const CheckedFile> opened,
         const duckdb::FileOpenFlags& how)
      : FileHandle(system, opened->bytes->Path(), how),
        version(opened->bytes->Version()),
        file(std::move(opened)) {}

  void Close() override { file.reset(); }

  storage::FileVersion version;
  std::shared_ptr<const CheckedFile> file;
  idx_t position = 0;
  Handoff handoff;  // from the threads that read it, to the last that holds it
};

// What DuckDB calls on a Handle.
class HandleFunctions final : public duckdb::FileSystem {
 public:
  void Read(FileHandle& handle, void* buffer, int64_t size, idx_t offset) override {
    const std::span out(static_cast<char*>(buffer), static_cast<size_t>(size));
    const Handle& ours = handle.Cast<Handle>();
    Guard([&] {
      if (!ours.file || offset > ours.version.size || out.size() > ours.version.size - offset) {
        throw Error(ErrorKind::kInvalidData, "'{}' is damaged: it has no {} bytes at byte {}",
                    handle.path, size, offset);
      }
      ours.file->Read(std::array{CheckedFile::Piece{offset, out}});
    });
    ours.handoff.Give();
  }

  int64_t Read(FileHandle& handle, void* buffer, int64_t size) override {
    auto& ours = handle.Cast<Handle>();
    size = std::min(size, GetFileSize(handle) - static_cast<int64_t>(ours.position));
    if (size <= 0) return 0;
    Read(handle, buffer, size, ours.position);
    ours.position += size;
    return size;
  }

  int64_t GetFileSize(FileHandle& handle) override {
    return static_cast<int64_t>(handle.Cast<Handle>().version.size);
  }

  duckdb::timestamp_t GetLastModifiedTime(FileHandle& handle) override {
    return duckdb::Timestamp::FromEpochSeconds(handle.Cast<Handle>().version.modified_ns /
                                               1'000'000'000);
  }

  std::string GetVersionTag(FileHandle& handle) override {
    const auto& [size, modified_ns, id] = handle.Cast<Handle>().version;
    return fmt::format("{:x}-{:x}-{:x}", size, modified_ns, id);
  }

  duckdb::FileType GetFileType(FileHandle& /*handle*/) override {
    return duckdb::FileType::FILE_TYPE_REGULAR;
  }

  void Seek(FileHandle& handle, idx_t offset) override { handle.Cast<Handle>().position = offset; }
  idx_t SeekPosition(FileHandle& handle) override { return handle.Cast<Handle>().position; }
  bool CanSeek() override { return true; }
  bool OnDiskFile(FileHandle& /*handle*/) override { return true; }
  std::string GetName() const override { return "CheckedReads"; }
};

// Throws if it is damaged. DuckDB allocates whatever a footer claims to need, so a few bytes could
// take all memory.
std::optional<parquet::Footer> ReadFooter(const storage::InputFile& file, bool verify) {
  thread_local parquet::FooterReader reader;
  try {
    return reader.Read(file);
  } catch (const parquet::ChecksumMismatch&) {
    if (verify) throw;
  } catch (const Error& error) {
    if (error.Kind() != ErrorKind::kUnsupported) throw;  // DuckDB may have a key for it
  }
  return std::nullopt;
}

bool VerifiesChecksums(duckdb::ClientContext& context) {
  duckdb::Value setting;
  context.TryGetCurrentSetting(kVerifyChecksums, setting);
  return setting.IsNull() || setting.GetValue<bool>();
}

std::shared_ptr<const CheckedFile> Open(duckdb::ClientContext& context, const std::string& path,
                                        bool is_parquet) {
  OpenFiles& files = OpenFiles::Of(context);
  if (auto known = is_parquet ? files.Find(path) : nullptr) return known;
  // The files of /proc claim to be empty.
  std::error_code not_regular;
  if (std::filesystem::file_size(path, not_regular) == 0 || not_regular) return nullptr;
  const auto file = std::make_shared<CheckedFile>(CheckedFile{storage::OpenWatched(path)});
  if (is_parquet) {
    const bool verify = VerifiesChecksums(context);
    file->footer = ReadFooter(*file->bytes, verify);
    if (verify && file->footer) file->checksums.emplace(*file->bytes, &*file->footer);
  }
  files.Add(file, /*may_grow=*/!is_parquet);
  return file;
}

}  // namespace

void CheckedFile::Read(std::span<const Piece> pieces) const {
  for (const auto& [offset, out] : pieces) bytes->ReadAt(offset, out);
  bytes->CheckUnchanged();
  if (!checksums) return;
  for (const auto& [offset, out] : pieces) checksums->Check(offset, {out.data(), out.size()});
}

std::shared_ptr<const CheckedFile> OpenCheckedParquet(duckdb::ClientContext& context,
                                                      const std::string& path) {
  return Open(context, path, /*is_parquet=*/true);
}

void RegisterChecksumSetting(duckdb::DatabaseInstance& database) {
  database.config.AddExtensionOption(kVerifyChecksums,
                                     "Whether a Parquet file that fails its checksums is an error",
                                     duckdb::LogicalType::BOOLEAN, duckdb::Value::BOOLEAN(true));
}

duckdb::unique_ptr<FileHandle> OpenChecked(duckdb::ClientContext& context, const std::string& path,
                                           const duckdb::FileOpenFlags& flags) {
  static auto* const functions = new HandleFunctions;  // outlives every handle
  // Only the Parquet reader sizes its own requests.
  const bool is_parquet = flags.GetRequestSizing() == duckdb::RequestSizing::BY_READER;
  std::shared_ptr<const CheckedFile> file = Open(context, path, is_parquet);
  if (!file) return nullptr;
  return duckdb::make_uniq<Handle>(*functions, std::move(file), flags);
}

}  // namespace lakelet::engine
