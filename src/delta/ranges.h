#pragma once

#include <algorithm>
#include <cstdint>

#include "base/error.h"
#include "delta/actions.h"

// The numbers of a log come from whoever wrote it. Within these bounds, sums of them cannot
// overflow.
namespace lakelet::delta {

inline constexpr int64_t kMostInFile = int64_t{1} << 44;  // bytes or rows
inline constexpr int64_t kMostInLog = int64_t{1} << 62;   // a time, a version or an id

inline int64_t Within(int64_t most, int64_t number, std::string_view name) {
  if (number >= -most && number <= most) return number;
  throw Error(ErrorKind::kInvalidData, "The log has {} as a {}, which no table can have", number,
              name);
}

inline void CheckNumbers(DataFile& file) {
  Within(kMostInFile, file.size, "file's size");
  Within(kMostInFile, file.DeletedRows(), "number of deleted rows");
  Within(kMostInLog, file.base_row_id.value_or(0), "row id");
  file.time = std::clamp(file.time, -kMostInLog, kMostInLog);
}

}  // namespace lakelet::delta
