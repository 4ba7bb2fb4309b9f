#pragma once

#include <cstdint>
#include <string_view>

#include "spark/datum.h"
#include "spark/types.h"

// Spark's hashes, bit for bit.
namespace lakelet::spark {

// Unlike the published algorithm, this mixes each byte of the tail in as a whole word.
uint32_t Murmur3(std::string_view bytes, uint32_t seed);

// A NULL leaves the seed as it is.
uint32_t Murmur3(const Datum& value, const Type& type, uint32_t seed);
uint64_t XxHash64(const Datum& value, const Type& type, uint64_t seed);

}  // namespace lakelet::spark
