#include "storage/find_files.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <unordered_set>

#include "base/error.h"

namespace lakelet::storage {
namespace {

constexpr std::string_view kWildcards = "*?[";

bool HasWildcard(std::string_view text) {
  return text.find_first_of(kWildcards) != std::string_view::npos;
}

bool Exists(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0;
}

bool IsFolder(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

std::string Join(const std::string& folder, std::string_view name) {
  return fmt::format("{}{}{}", folder, folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

struct Entry {
  std::string name;
  bool is_folder = false;  // or a link to one
};

// What one pattern gives.
class Search {
 public:
  explicit Search(const std::function<bool(std::string_view)>& wanted) : wanted_(wanted) {}

  std::vector<FoundFile> Run(const std::string& pattern) && {
    const bool is_glob = HasWildcard(pattern) && !Exists(pattern);
    if (is_glob) {
      Match(pattern.starts_with('/') ? "/" : "", pattern);
    } else {
      Add(pattern, IsFolder(pattern));
    }
    if (found_.empty()) {
      const std::string error =
          is_glob ? fmt::format("No file matches '{}'", pattern)
                  : fmt::format(
                        "There are no data files in the folder '{}'. A glob takes files of "
                        "other kinds, as in '{}'",
                        pattern, Join(pattern, "*.jsonl"));
      found_.push_back({.path = pattern, .error = error});
    }
    std::ranges::sort(found_, {}, &FoundFile::path);
    return std::move(found_);
  }

 private:
  std::vector<Entry> List(const std::string& folder) {
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.empty() ? "." : folder.c_str()),
                                                     closedir);
    if (!stream) {
      if (errno == ENOENT || errno == ENOTDIR) return {};
      found_.push_back({.path = folder, .error = SystemError(errno, "list", folder).what()});
      return {};
    }
    std::vector<Entry> entries;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this thread's own
    while (const dirent* entry = readdir(stream.get())) {
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      const bool is_unsure = entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN;
      entries.push_back(
          {.name = std::string(name),
           .is_folder = is_unsure ? IsFolder(Join(folder, name)) : entry->d_type == DT_DIR});
    }
    return entries;
  }

  // Links can lead back to a folder, so each is searched for each purpose only once.
  bool IsFirstVisit(const std::string& folder, std::string_view purpose) {
    struct stat status{};
    if (stat(folder.empty() ? "." : folder.c_str(), &status) != 0) return true;
    return visited_.insert(fmt::format("{} {} {}", status.st_dev, status.st_ino, purpose)).second;
  }

  bool IsDeltaTable(const std::string& folder) {
    return std::ranges::any_of(List(Join(folder, "_delta_log")),
                               [](const Entry& entry) { return entry.name.starts_with('0'); });
  }

  void Add(std::string path, bool is_folder) {
    if (!is_folder) {
      found_.push_back({.path = std::move(path)});
    } else if (IsDeltaTable(path)) {
      found_.push_back(
          {.path = path,
           .error = fmt::format("'{0}' is a Delta table, whose folder also holds files that are no "
                                "longer in it. Query it with FROM '{0}', or run lakelet doctor",
                                path)});
    } else if (IsFirstVisit(path, "")) {
      for (const Entry& entry : List(path)) {
        if (entry.name.starts_with('.') || entry.name.starts_with('_')) continue;
        if (entry.is_folder || wanted_(entry.name)) Add(Join(path, entry.name), entry.is_folder);
      }
    }
  }

  void MatchAtAnyDepth(const std::string& folder, std::string_view rest) {
    if (!IsFirstVisit(folder, rest)) return;
    Match(folder, rest);
    for (const Entry& entry : List(folder)) {
      if (entry.is_folder && entry.name[0] != '.') MatchAtAnyDepth(Join(folder, entry.name), rest);
    }
  }

  // Adds what matches `pattern` under `path`.
  void Match(const std::string& path, std::string_view pattern) {
    while (pattern.starts_with('/')) pattern.remove_prefix(1);
    if (pattern.empty()) {
      if (Exists(path)) Add(path, IsFolder(path));
      return;
    }
    const std::string part(pattern.substr(0, pattern.find('/')));
    const std::string_view rest = pattern.substr(part.size());
    if (part == "**") {
      if (rest.empty()) return Add(path.empty() ? "." : path, true);
      return MatchAtAnyDepth(path, rest);
    }
    if (!HasWildcard(part)) return Match(Join(path, part), rest);
    for (const Entry& entry : List(path)) {
      if (fnmatch(part.c_str(), entry.name.c_str(), FNM_PERIOD) != 0) continue;
      if (rest.empty()) {
        Add(Join(path, entry.name), entry.is_folder);
      } else if (entry.is_folder) {
        Match(Join(path, entry.name), rest);
      }
    }
  }

  const std::function<bool(std::string_view)>& wanted_;
  std::vector<FoundFile> found_;
  std::unordered_set<std::string> visited_;
};

}  // namespace

std::vector<FoundFile> FindFiles(std::span<const std::string> patterns,
                                 const std::function<bool(std::string_view)>& wanted) {
  std::vector<FoundFile> files;
  std::unordered_set<std::string> seen;
  for (const std::string& pattern : patterns) {
    for (FoundFile& file : Search(wanted).Run(pattern)) {
      if (seen.insert(file.path).second) files.push_back(std::move(file));
    }
  }
  return files;
}

std::string EscapeGlob(std::string_view path) {
  std::string glob;
  for (const char character : path) {
    const bool is_wildcard = kWildcards.find(character) != std::string_view::npos;
    glob += is_wildcard ? std::string{'[', character, ']'} : std::string{character};
  }
  return glob;
}

}  // namespace lakelet::storage
