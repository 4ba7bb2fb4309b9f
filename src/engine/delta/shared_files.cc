#include "engine/delta/shared_files.h"

#include <map>

#include "base/error.h"
#include "delta/file_history.h"

namespace lakelet::engine {
namespace {

// Empty if the path is in none.
std::string RootOf(std::string path, const std::set<std::string>& roots) {
  while (!path.empty() && !roots.contains(path)) {
    const size_t slash = path.rfind('/');
    path.resize(slash == std::string::npos ? 0 : slash);
  }
  return path;
}

}  // namespace

std::vector<std::string> FilesOfOtherTables(Lakehouse& lakehouse,
                                            const std::set<std::string>& roots) {
  std::map<std::string, std::string> names;  // by location
  for (const std::string& location : lakehouse.Names().ListClones()) names[location] = location;
  for (const catalog::Entry& entry : lakehouse.Names().ListAllTables()) {
    names[entry.location] = catalog::NameText(entry.name);
  }
  std::vector<std::string> paths;
  for (const auto& [location, name] : names) {
    std::shared_ptr<delta::Table> other;
    try {
      other = lakehouse.Open(location);
      if (roots.contains(other->Root())) continue;
      for (std::string& path : delta::FilesInUse(*other)) {
        if (!path.starts_with(other->Root() + "/") || !RootOf(path, roots).empty()) {
          paths.push_back(std::move(path));
        }
      }
    } catch (const Error& error) {
      if (!other && error.Kind() == ErrorKind::kUnsupported) continue;  // in an object store
      throw Error(error.Kind(),
                  "Nothing was deleted, because {} cannot be read, and could be a clone that uses "
                  "this table's files. Repair it, or move its folder away: {}",
                  name, error.what());
    }
  }
  return paths;
}

void SpareSourcesOfClones(Lakehouse& lakehouse, std::vector<catalog::Entry>& dropped) {
  const auto root = [&](const catalog::Entry& entry) {
    return entry.kind == catalog::Kind::kManagedTable ? lakehouse.Open(entry.location)->Root() : "";
  };
  std::set<std::string> roots;
  for (const catalog::Entry& entry : dropped) roots.insert(root(entry));
  roots.erase("");
  if (roots.empty()) return;
  std::set<std::string> used;
  for (const std::string& path : FilesOfOtherTables(lakehouse, roots)) {
    used.insert(RootOf(path, roots));
  }
  used.erase("");
  std::erase_if(dropped, [&](const catalog::Entry& entry) { return used.contains(root(entry)); });
}

}  // namespace lakelet::engine
