#include "engine/database.h"

#include <sys/resource.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <cstdlib>
#include <duckdb/parser/keyword_helper.hpp>
#include <duckdb/parser/parser.hpp>
#include <filesystem>
#include <future>

#include "engine/folders.h"
#include "engine/internal/adapters.h"
#include "engine/internal/database_impl.h"
#include "engine/internal/database_manager.h"
#include "engine/internal/errors.h"
#include "engine/internal/mounted_file_system.h"
#include "storage/scratch_folder.h"

namespace lakelet::engine {
namespace {

namespace fs = std::filesystem;

fs::path FromEnvironment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets it
  return value == nullptr ? "" : value;
}

fs::path DefaultHome() {
  if (fs::path home = FromEnvironment("LAKELET_HOME"); !home.empty()) return home;
  if (fs::path data = FromEnvironment("XDG_DATA_HOME"); data.is_absolute()) return data / "lakelet";
  return FromEnvironment("HOME") / ".local/share/lakelet";
}

fs::path DefaultTempDir() {
  const fs::path folder = FromEnvironment("TMPDIR");
  return folder.empty() ? "/tmp" : folder;
}

// DuckDB creates the spill folder when it first spills, and would let every user read it. A killed
// process would leave it for good.
class PrivateSpillFileSystem : public MountedFileSystem {
 public:
  PrivateSpillFileSystem(std::string home, std::string spill_folder)
      : MountedFileSystem(std::move(home)), spill_folder_(std::move(spill_folder)) {}

  bool CreateDirectoryExtended(const std::string& path,
                               const duckdb::CreateDirectoryOptions& options,
                               duckdb::optional_ptr<duckdb::FileOpener> opener) override {
    if (path != spill_folder_)
      return MountedFileSystem::CreateDirectoryExtended(path, options, opener);
    const std::scoped_lock lock(mutex_);
    try {
      created_.emplace(fs::path(path).parent_path(), fs::path(path).filename());
    } catch (const Error& error) {
      throw ToDuckDb(Error(error.Kind(), "Cannot spill. {}. Choose another folder with --temp-dir",
                           error.what()));
    }
    return true;
  }

 private:
  std::string spill_folder_;
  std::mutex mutex_;
  std::optional<storage::ScratchFolder> created_;
};

void SetMemoryLimit(const std::string& limit, duckdb::DBConfig& config) {
  try {
    config.SetOptionByName("memory_limit", duckdb::Value(limit));
  } catch (const std::exception&) {
    throw Error(ErrorKind::kUsage, "The memory limit '{}' is not a size such as 500MB or 4GB",
                limit);
  }
}

// Under `ulimit -v` or `-d`, queries spill at half of the cap. Nothing if there is none.
std::optional<rlim_t> FitUnderCap() {
  rlimit space{};
  rlimit data{};
  getrlimit(RLIMIT_AS, &space);
  getrlimit(RLIMIT_DATA, &data);
#ifdef __GLIBC__
  // Each thread's arena would reserve 64 MiB of it.
  if (space.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe)
#endif
  const rlim_t cap = std::min(space.rlim_cur, data.rlim_cur);
  const auto machine = static_cast<rlim_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return cap < machine ? std::optional(cap / 2) : std::nullopt;
}

}  // namespace

DatabaseOptions WithDefaultFolders(DatabaseOptions options) {
  options.home = fs::absolute(options.home.empty() ? DefaultHome() : fs::path(options.home));
  options.temp_dir =
      fs::absolute(options.temp_dir.empty() ? DefaultTempDir() : fs::path(options.temp_dir));
  return options;
}

Database::Database(DatabaseOptions options) : impl_(std::make_shared<Impl>()) {
  Translated([&] {
    options = WithDefaultFolders(std::move(options));
    const std::string spill_folder = fs::path(options.temp_dir) / storage::ScratchFolder::NewName();

    duckdb::DBConfig config;
    config.SetOptionByName("autoinstall_known_extensions", duckdb::Value::BOOLEAN(false));
    config.SetOptionByName("autoload_known_extensions", duckdb::Value::BOOLEAN(false));
    config.options.temporary_directory = spill_folder;
    config.file_system = duckdb::make_uniq<PrivateSpillFileSystem>(options.home, spill_folder);
    if (options.threads != 0) config.options.maximum_threads = options.threads;
    if (const auto bytes = FitUnderCap()) SetMemoryLimit(fmt::format("{}B", *bytes), config);
    if (!options.memory_limit.empty()) SetMemoryLimit(options.memory_limit, config);

    // Loading the built-in functions needs the grammar, which takes a quarter of the start to
    // compile. The list of keywords, which the first query needs, is another reading of it.
    const auto grammar = std::async(std::launch::async, [] {
      duckdb::Parser::GetBuiltinParser();
      duckdb::KeywordHelper::IsKeyword("select");
    });
    impl_->duckdb = std::make_unique<duckdb::DuckDB>(nullptr, &config);
    grammar.wait();
    options.threads = impl_->duckdb->NumberOfThreads();
    impl_->options = std::move(options);
    RegisterAdapters(*impl_->duckdb->instance, impl_->options);
  });
}

void Database::CloseForExit() {
  Translated([&] {
    for (const auto& attached : impl_->duckdb->instance->GetDatabaseManager().GetDatabases()) {
      if (!attached->IsSystem()) attached->Close(duckdb::DatabaseCloseAction::TRY_CHECKPOINT);
    }
  });
}

const DatabaseOptions& Database::Options() const {
  return impl_->options;
}

}  // namespace lakelet::engine
