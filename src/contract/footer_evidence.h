#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "contract/measure.h"
#include "parquet/footer.h"

namespace lakelet::contract {

// What a footer proves about one measure.
struct FooterEvidence {
  Tally tally;                   // over the whole file
  int64_t certain = 0;           // the count over the row groups that are not in doubt
  std::vector<size_t> in_doubt;  // the row groups whose data would make the count exact
};

// One for each measure, which must have been planned on this footer's schema. Missing statistics
// prove nothing, an inexact bound proves no failure, and bounds say nothing about NaN.
std::vector<FooterEvidence> WeighFooter(std::span<const Measure> measures,
                                        const parquet::Footer& footer);

}  // namespace lakelet::contract
