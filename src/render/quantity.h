#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Numbers as they are written in a sentence.
namespace lakelet::render {

// "1,200"
std::string GroupDigits(uint64_t number);

// "1 row", "1,200 rows"
std::string Quantity(uint64_t count, std::string_view noun);

// "512 bytes", "13.8 GB"
std::string ByteSize(uint64_t bytes);

}  // namespace lakelet::render
