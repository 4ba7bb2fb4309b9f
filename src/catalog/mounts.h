#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "catalog/catalog.h"

// Paths that stand for files in a volume, as /Volumes/catalog/schema/volume/file does, or in the
// home folder's DBFS, as dbfs:/file does.
namespace lakelet::catalog {

struct Mount {
  std::string root;  // a local folder
  std::string rest;  // empty, or starts with a slash
};

// Nothing for an ordinary path, which costs no I/O. Throws if there is no such volume, unless the
// machine has a folder of that name, as a Mac does for each disk.
std::optional<Mount> FindMount(Catalog& catalog, std::string_view path);

// An ordinary path stays as it is.
std::string LocalPath(Catalog& catalog, std::string_view path);

}  // namespace lakelet::catalog
