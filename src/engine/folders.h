#pragma once

#include "engine/database.h"

namespace lakelet::engine {

// With `home` and `temp_dir` filled in and made absolute, as a Database would have them.
DatabaseOptions WithDefaultFolders(DatabaseOptions options);

}  // namespace lakelet::engine
