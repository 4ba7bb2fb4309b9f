#pragma once

#include <cstddef>

// Sizes past which input is refused. Each is above what people really bring, and is stated in the
// manual.
namespace lakelet::limits {

// One CSV record, quoted line breaks included. The option `max_line_size` changes it.
inline constexpr size_t kCsvRecordBytes = size_t{64} << 20;
inline constexpr size_t kCsvColumns = 100'000;

// A script of SQL or a list of stations, each of which is read whole.
inline constexpr size_t kTextFileBytes = size_t{256} << 20;
inline constexpr size_t kMadeUpStations = 100'000'000;

}  // namespace lakelet::limits
