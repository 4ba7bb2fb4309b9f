#pragma once

#include <cstdint>

#include "csv/fields.h"

// Plain numbers (`-12.5`, `7`; not `+7`, `007`, `.5`, `1e3` or `-0`) as integers, times a power of
// ten. Both decoders take fields without quotes and write up to `kBatchRows` values. A field that
// they cannot take is added to `doubts`, and its value is unspecified.
namespace lakelet::csv {

struct ScaledFormat {
  int scale = 0;    // values are multiplied by 10 to this power, and may have no more decimals
  int digits = 18;  // the most digits that a value may then have; at most 18
  char point = '.';
};

// Several rows at a time. Takes up to 8 bytes with exactly `scale` decimals, and needs
// `scale <= 6` and `digits >= 8`.
void DecodeShortScaled(const Fields& fields, ScaledFormat format, int64_t* values, RowList& doubts);

// A row at a time. Takes a sign and up to 16 more bytes.
void DecodeLongScaled(const Fields& fields, ScaledFormat format, int64_t* values, RowList& doubts);

// The double nearest to each value divided by 10 to the power `scale`, for values of up to 15
// digits: both sides of the division are exact.
void ScaledToDoubles(const int64_t* scaled, size_t count, int scale, double* values);

}  // namespace lakelet::csv
