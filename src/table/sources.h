#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "table/plan.h"

namespace lakelet::table {

// Rows of up to this size are read when they are loaded, and so depend on nothing afterwards.
inline constexpr uint64_t kReadEarlyBytes = 1 << 20;

enum class FileKind : uint8_t { kCsv, kJson, kParquet, kExcel };

// By its extension, or CSV for a pipe.
std::optional<FileKind> KindOfFile(const std::string& path);

// The files that a name, a folder or a glob gives. Throws if there are none.
Names FindFiles(const std::string& pattern);

// Of the names, sizes and times of those files. It does not throw.
Fingerprint FingerprintOfFiles(const std::string& pattern);

struct FileReading {
  Names paths;
  Names labels;  // for the column `filename`, if they are not the paths
  FileKind kind = FileKind::kCsv;
  std::string options;  // of the SQL function, each after a comma
  bool adds_filename = false;
  bool is_all_text = false;
  bool is_temporary = false;  // the files will soon be gone
  std::string temp_dir;
};

// Holds the files open, so that they can be read after they are deleted or replaced.
std::unique_ptr<Source> OpenFiles(FileReading reading);

// SQL for a Delta table that the user gave by name or by path.
std::string DeltaTableSql(const std::string& table);

// Of a table's identity and newest version. It does not throw.
Fingerprint FingerprintOfDelta(engine::Session& session, const std::string& table);

// Stays at one version: the newest, unless another is given.
std::unique_ptr<Source> OpenDelta(engine::Session& session, const std::string& table,
                                  std::optional<int64_t> version);

}  // namespace lakelet::table
