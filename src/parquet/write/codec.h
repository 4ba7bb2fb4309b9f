#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lakelet::parquet {

// The numbers are the format's.
enum class Codec : uint8_t { kUncompressed = 0, kSnappy = 1, kGzip = 2, kZstd = 6, kLz4Raw = 7 };

// The result points into `scratch`, or is `bytes` itself.
std::string_view Compress(Codec codec, std::string_view bytes, std::string& scratch);

}  // namespace lakelet::parquet
