#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "generate/stations.h"

namespace lakelet::generate {

struct MeasurementOptions {
  uint64_t rows = 0;
  uint64_t seed = 0;
  char separator = ';';
  int decimals = 1;  // from 1 to 3
  bool header = true;
  bool crlf = false;
  bool quote_all = false;  // otherwise only the names that need it are quoted
  size_t threads = 1;
};

// Takes the next piece of the file, and the number of rows up to its end.
using PieceSink = std::function<void(std::string_view bytes, uint64_t rows)>;

// Writes a file by the rules of the One Billion Row Challenge: each row is a station picked at
// random, and a temperature that is normal around that station's mean with a deviation of 10 and
// lies strictly between -100 and 100. The bytes do not depend on the number of threads.
void WriteMeasurements(std::span<const Station> stations, const MeasurementOptions& options,
                       const PieceSink& sink);

}  // namespace lakelet::generate
