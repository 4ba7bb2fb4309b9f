#pragma once

#include <span>
#include <string_view>

// https://github.com/google/snappy/blob/main/format_description.txt
// Most of the time of reading a page is spent here, and the packaged library takes twice as long.

namespace lakelet::parquet {

// False unless `stored` is well formed and fills `out` exactly.
bool DecompressSnappy(std::string_view stored, std::span<char> out);

}  // namespace lakelet::parquet
