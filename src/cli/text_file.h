#pragma once

#include <string>

namespace lakelet::cli {

// All of a file or a pipe of UTF-8, without a byte order mark. The path "-" is standard input.
std::string ReadTextFile(const std::string& path);

}  // namespace lakelet::cli
