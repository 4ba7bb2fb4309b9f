#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// Digests of many texts at once, each in a lane of a vector. A library takes one text at a time,
// and each step of a short one then waits for the step before.
namespace lakelet::spark {

// The value is the number of bytes in a digest.
enum class Digest : uint8_t { kMd5 = 16, kSha1 = 20, kSha256 = 32 };

// Writes them end to end.
void WriteDigests(Digest kind, std::span<const std::string_view> texts, char* out);

}  // namespace lakelet::spark
