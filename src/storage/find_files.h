#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lakelet::storage {

// A file, or a pattern or folder with the reason why it gave none.
struct FoundFile {
  std::string path;
  std::string error;
};

// Turns the names of files, folders and globs into files, each once, sorted within its pattern.
//
// A name that exists is never taken as a glob. Globs have `*`, `?`, `[a-z]`, and `**` for any depth
// of folders; like a shell's, they pass over names that start with a dot. A folder gives the files
// under it that `wanted` accepts by name, without what starts with `.` or `_`, where writers keep
// their logs and unfinished work. A missing file is returned as it is, for opening it to report.
std::vector<FoundFile> FindFiles(std::span<const std::string> patterns,
                                 const std::function<bool(std::string_view)>& wanted);

// A glob that matches this path alone.
std::string EscapeGlob(std::string_view path);

}  // namespace lakelet::storage
