#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Weather stations to make measurements for. In each list the names are all different.
namespace lakelet::generate {

struct Station {
  std::string name;
  double mean;  // in degrees Celsius
};

// Real cities, with rough yearly means.
std::vector<Station> Cities();

// Pronounceable names of many lengths, some of them not ASCII.
std::vector<Station> MadeUpStations(size_t count, uint64_t seed);

// Names such as customer_000123, which differ only at the end.
std::vector<Station> NumberedStations(size_t count, uint64_t seed, std::string_view prefix);

// Reads lines of `name;mean`, or the same with a tab or a comma. Skips a header, blank lines, `#`
// comments and repeated names. `path` is for error messages.
std::vector<Station> ParseStations(std::string_view text, std::string_view path);

}  // namespace lakelet::generate
