#pragma once

#include <string>

namespace lakelet::catalog {

// Of all that a home folder holds. Each of its SQLite files is marked with it, and the catalog's
// mark speaks for the files beside it too. A change raises it, migrates the homes in
// tests/homes, and adds one there.
inline constexpr int kHomeFormat = 1;

// Throws if a file's mark is that of a later release.
void RefuseNewerFormat(const std::string& path, int format);

}  // namespace lakelet::catalog
