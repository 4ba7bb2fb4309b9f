#include "catalog/mounts.h"

#include <algorithm>

#include "base/error.h"
#include "storage/storage.h"

namespace lakelet::catalog {
namespace {

Mount Inside(std::string root, std::string_view rest) {
  std::string path(rest);
  if ((path + "/").find("/../") != std::string::npos || path.find('\0') != std::string::npos) {
    throw Error(ErrorKind::kQuery, "A path in a volume or in DBFS cannot have '..' or a NUL: {:?}",
                rest);
  }
  return {std::move(root), std::move(path)};
}

}  // namespace

std::optional<Mount> FindMount(Catalog& catalog, std::string_view path) {
  constexpr std::string_view kVolumes = "/Volumes/";
  const bool in_dbfs = path.starts_with("dbfs:/");
  if (in_dbfs) path.remove_prefix(std::min(path.find_first_not_of('/', 5), path.size()) - 1);
  if (!path.starts_with(kVolumes)) {
    if (!in_dbfs) return std::nullopt;
    catalog.Find({std::string(kDefaultCatalog)});  // which refuses a newer home
    return Inside(catalog.Home() + "/dbfs", path);
  }

  Name name;
  std::string_view rest = path.substr(kVolumes.size() - 1);
  while (name.size() < 3 && rest.size() > 1) {
    rest.remove_prefix(name.emplace_back(rest.substr(1, rest.find('/', 1) - 1)).size() + 1);
  }
  if (name.size() == 3) {
    if (const std::optional<Entry> volume = catalog.Find(name, Space::kVolumes)) {
      if (volume->location.starts_with('/')) return Inside(volume->location, rest);
      throw Error(ErrorKind::kUnsupported, "The volume {} is at '{}', which is not on this machine",
                  NameText(name), volume->location);
    }
  }
  if (!in_dbfs && !name.empty() && storage::LocalStorage().Examine(std::string(kVolumes) + name[0]))
    return std::nullopt;
  throw Error(ErrorKind::kNotFound,
              "[UC_VOLUME_NOT_FOUND] '{}' is in no volume. Such a path starts with "
              "/Volumes/catalog/schema/volume, and CREATE VOLUME makes one",
              path);
}

std::string LocalPath(Catalog& catalog, std::string_view path) {
  const std::optional<Mount> mount = FindMount(catalog, path);
  return mount ? mount->root + mount->rest : std::string(path);
}

}  // namespace lakelet::catalog
