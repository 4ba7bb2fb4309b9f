#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/session.h"
#include "operations/csv_options.h"
#include "parquet/footer.h"
#include "storage/find_files.h"
#include "storage/storage.h"

// What inspecting and checking files have in common.
namespace lakelet::operations {

// What the caller lends to an operation on files.
struct FileHost {
  // Called only if some data must be read, so that footers alone never wait for the engine to
  // start. From any thread, one at a time.
  std::function<const engine::Database&()> database;
  size_t threads = 1;
  std::function<void(std::string_view)> on_notice;  // from any thread
  std::function<void()> throw_if_stopped;           // called before each file, if set
  storage::Storage* storage = &storage::LocalStorage();
  CsvOptions csv;  // for every CSV file
};

// For a session that reads a file in several statements, each of which gives the same notices.
std::function<void(std::string_view)> WithoutRepeats(std::function<void(std::string_view)> notify);

// One thread's tools.
class FileWorker {
 public:
  explicit FileWorker(FileHost host, size_t number = 0) : host_(std::move(host)), number_(number) {}

  // Below the host's number of threads.
  size_t Number() const { return number_; }

  parquet::Footer ReadFooter(const std::string& path);
  storage::FileVersion VersionOf(const std::string& path) const;
  engine::Session& Session();
  const CsvOptions& Csv() const { return host_.csv; }

 private:
  FileHost host_;
  size_t number_;
  parquet::FooterReader footers_;
  std::optional<engine::Session> session_;
};

// Whether the CSV scanner reads it, by its name: .csv, .tsv or .txt, with or without .gz or .zst,
// or a workbook. Any other is taken for Parquet.
bool IsCsv(std::string_view path);

// By its name: .json, .jsonl or .ndjson, with or without .gz or .zst.
bool IsJson(std::string_view path);

// A folder gives its files named .parquet, .parq, .pq, .csv, .tsv or .xlsx.
std::vector<storage::FoundFile> FindDataFiles(std::span<const std::string> patterns);

// Calls `work(index, worker)` for each file, in parallel. Returns an error for each file, empty if
// there was none: one file's failure does not stop the others. An interruption does.
std::vector<std::string> ForEachFile(std::span<const storage::FoundFile> files,
                                     const FileHost& host,
                                     const std::function<void(size_t, FileWorker&)>& work);

}  // namespace lakelet::operations
