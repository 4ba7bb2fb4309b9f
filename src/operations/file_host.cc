#include "operations/file_host.h"

#include <algorithm>
#include <cctype>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/parallel.h"

namespace lakelet::operations {
namespace {

// In lower case, and without that of a compression after it.
std::string ExtensionOf(std::string_view path) {
  const size_t dot = path.rfind('.');
  if (dot == std::string_view::npos) return "";
  std::string extension(path.substr(dot));
  for (char& letter : extension) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return extension == ".gz" || extension == ".zst" ? ExtensionOf(path.substr(0, dot)) : extension;
}

bool IsDataFile(std::string_view name) {
  const std::string extension = ExtensionOf(name);
  return extension == ".parquet" || extension == ".parq" || extension == ".pq" ||
         extension == ".csv" || extension == ".tsv" ||
         (extension == ".xlsx" && !name.starts_with("~$"));
}

// The engine may not name the file.
std::string MessageAbout(const std::string& path, const Error& error) {
  std::string message = MessageWithoutSql(error);
  if (message.find(path) != std::string::npos) return message;
  return fmt::format("The data of '{}' cannot be read: {}", path, message);
}

}  // namespace

std::function<void(std::string_view)> WithoutRepeats(std::function<void(std::string_view)> notify) {
  return [notify = std::move(notify),
          told = std::set<std::string>()](std::string_view notice) mutable {
    if (notify && told.emplace(notice).second) notify(notice);
  };
}

parquet::Footer FileWorker::ReadFooter(const std::string& path) {
  return footers_.Read(*host_.storage->Open(path));
}

storage::FileVersion FileWorker::VersionOf(const std::string& path) const {
  return host_.storage->Open(path)->Version();
}

engine::Session& FileWorker::Session() {
  if (!session_) {
    session_.emplace(host_.database(),
                     engine::SessionOptions{.on_notice = WithoutRepeats(host_.on_notice)});
    session_->Execute("SET TimeZone = 'UTC'");
  }
  return *session_;
}

bool IsCsv(std::string_view path) {
  const std::string extension = ExtensionOf(path);
  return extension == ".csv" || extension == ".tsv" || extension == ".txt" ||
         extension == ".xlsx" || extension == ".xlsm" || extension == ".xls";
}

bool IsJson(std::string_view path) {
  const std::string extension = ExtensionOf(path);
  return extension == ".json" || extension == ".jsonl" || extension == ".ndjson";
}

std::vector<storage::FoundFile> FindDataFiles(std::span<const std::string> patterns) {
  return storage::FindFiles(patterns, IsDataFile);
}

std::vector<std::string> ForEachFile(std::span<const storage::FoundFile> files,
                                     const FileHost& host,
                                     const std::function<void(size_t, FileWorker&)>& work) {
  std::mutex database_mutex;
  FileHost shared = host;
  shared.database = [&]() -> const engine::Database& {
    const std::scoped_lock lock(database_mutex);
    return host.database();
  };
  std::vector<FileWorker> workers;
  while (workers.size() < std::max<size_t>(host.threads, 1)) {
    workers.emplace_back(shared, workers.size());
  }

  std::vector<std::string> errors(files.size());
  ParallelFor(files.size(), workers.size(), [&](size_t index, size_t worker) {
    if (host.throw_if_stopped) host.throw_if_stopped();
    errors[index] = files[index].error;
    try {
      if (errors[index].empty()) work(index, workers[worker]);
    } catch (const Error& error) {
      if (error.Kind() == ErrorKind::kInterrupted) throw;
      errors[index] = MessageAbout(files[index].path, error);
    }
  });
  return errors;
}

}  // namespace lakelet::operations
