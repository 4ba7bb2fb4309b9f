#pragma once

#include <cstdint>

#include "csv/fields.h"

// Decoders of plain numbers: `-12.5` and `7`, but not `+7`, `007`, `.5`, `1e3` or `-0`. They take
// fields without quotes, and write up to `kBatchRows` values. A field that one cannot take is
// added to `doubts`, and its value is unspecified.
namespace lakelet::csv {

// Numbers as integers, times a power of ten.
struct ScaledFormat {
  int scale = 0;    // values are multiplied by 10 to this power, and may have no more decimals
  int digits = 18;  // the most digits that a value may then have; at most 18
  char point = '.';
};

// Which numbers a short decoder takes. Each is quicker than the next.
enum class ShortShape : uint8_t {
  kTiny,    // exactly `scale` decimals, in 4 bytes besides the point; needs `scale <= 3`
  kEven,    // exactly `scale` decimals, in 8 bytes
  kRagged,  // any that would be even if it were filled out with zeros
};

inline constexpr int kMostTinyScale = 3;
inline constexpr int kMostShortScale = 6;
inline constexpr int kShortDigits = 8;

// Several rows at a time. Needs `scale <= kMostShortScale` and `digits >= kShortDigits`.
void DecodeShortScaled(const Fields& fields, ScaledFormat format, ShortShape shape, int64_t* values,
                       RowList& doubts);

// A row at a time, and any that fits the format.
void DecodeLongScaled(const Fields& fields, ScaledFormat format, int64_t* values, RowList& doubts);

// The nearest double to a number of up to 18 digits and 22 decimals, if it reads back as those
// digits. A few that lie very near a tie are doubted too.
void DecodeDoubles(const Fields& fields, char point, double* values, RowList& doubts);

// The double nearest to each value divided by 10 to the power `scale`, for values of up to 15
// digits: both sides of the division are exact.
void ScaledToDoubles(const int64_t* scaled, size_t count, int scale, double* values);

}  // namespace lakelet::csv
