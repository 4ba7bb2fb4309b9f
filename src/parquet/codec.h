#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lakelet::parquet {

// The numbers are the format's.
enum class Codec : uint8_t { kUncompressed = 0, kSnappy = 1, kGzip = 2, kZstd = 6, kLz4Raw = 7 };

// By a name in lower case, such as "zstd". Nothing for a codec that Lakelet does not write.
std::optional<Codec> CodecNamed(std::string_view name);

// The result points into `scratch`, or is `bytes` itself.
std::string_view Compress(Codec codec, std::string_view bytes, std::string& scratch);

bool CanDecompress(int32_t codec);

// False unless `stored` gives exactly enough bytes to fill `out`.
[[nodiscard]] bool Decompress(Codec codec, std::string_view stored, std::span<char> out);

}  // namespace lakelet::parquet
