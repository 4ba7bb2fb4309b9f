#pragma once

#include <optional>
#include <string>

#include "storage/descriptor.h"

// A lock on a folder lasts as long as its descriptor, so it ends with its process however that
// ends. It binds only those who ask for it.
namespace lakelet::storage {

// Nothing if another holds it, or if the folder is gone. Throws if it cannot be locked at all.
std::optional<Descriptor> TryLockFolder(const std::string& path);

// Creates a folder that only this user can read, and locks it.
Descriptor CreateLockedFolder(const std::string& path);

}  // namespace lakelet::storage
