#include "engine/database.h"

#include <cstdlib>
#include <filesystem>
#include <random>

#include "engine/internal/adapters.h"
#include "engine/internal/database_impl.h"
#include "engine/internal/errors.h"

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

std::string RandomName() {
  std::random_device random;
  return fmt::format("lakelet-{:08x}{:08x}", random(), random());
}

void SetMemoryLimit(const std::string& limit, duckdb::DBConfig& config) {
  try {
    config.SetOptionByName("memory_limit", duckdb::Value(limit));
  } catch (const std::exception&) {
    throw Error(ErrorKind::kUsage, "The memory limit '{}' is not a size such as 500MB or 4GB",
                limit);
  }
}

}  // namespace

Database::Database(DatabaseOptions options) : impl_(std::make_shared<Impl>()) {
  Translated([&] {
    options.home = fs::absolute(options.home.empty() ? DefaultHome() : fs::path(options.home));
    options.temp_dir =
        fs::absolute(options.temp_dir.empty() ? DefaultTempDir() : fs::path(options.temp_dir));
    impl_->spill_folder = fs::path(options.temp_dir) / RandomName();

    duckdb::DBConfig config;
    config.SetOptionByName("autoinstall_known_extensions", duckdb::Value::BOOLEAN(false));
    config.SetOptionByName("autoload_known_extensions", duckdb::Value::BOOLEAN(false));
    config.options.temporary_directory = impl_->spill_folder;
    if (options.threads != 0) config.options.maximum_threads = options.threads;
    if (!options.memory_limit.empty()) SetMemoryLimit(options.memory_limit, config);

    impl_->duckdb = std::make_unique<duckdb::DuckDB>(nullptr, &config);
    options.threads = impl_->duckdb->NumberOfThreads();
    impl_->options = std::move(options);
    RegisterAdapters(*impl_->duckdb->instance, impl_->options);
  });
}

const DatabaseOptions& Database::Options() const {
  return impl_->options;
}

const std::string& Database::SpillFolder() const {
  return impl_->spill_folder;
}

}  // namespace lakelet::engine
