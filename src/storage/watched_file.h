#pragma once

#include <memory>
#include <string>

#include "base/error.h"
#include "storage/storage.h"

namespace lakelet::storage {

// Opens a local file whose CheckUnchanged also tells an append from a rewrite that made it longer.
std::unique_ptr<InputFile> OpenWatched(const std::string& path);

Error ChangedWhileRead(const std::string& path);

}  // namespace lakelet::storage
