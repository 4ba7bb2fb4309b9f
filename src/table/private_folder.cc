#include "table/private_folder.h"

#include <unistd.h>

#include <cstdlib>

#include "base/error.h"
#include "storage/storage.h"

namespace lakelet::table {

PrivateFolder::PrivateFolder(const std::filesystem::path& parent) {
  storage::LocalStorage().CreateFolders(parent);
  std::string name = std::filesystem::absolute(parent / ".lakelet-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) throw SystemError(errno, "write in", parent.string());
  path_ = name;
}

PrivateFolder::~PrivateFolder() {
  std::error_code nobody_to_tell;
  std::filesystem::remove_all(path_, nobody_to_tell);
}

}  // namespace lakelet::table
