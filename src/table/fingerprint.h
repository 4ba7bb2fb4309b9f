#pragma once

#include <cstdint>
#include <string_view>

#include "table/arguments.h"

namespace lakelet::table {

// Stands for how some rows came about. It is the same in any process.
using Fingerprint = uint64_t;

Fingerprint Mix(Fingerprint so_far, std::string_view text);
Fingerprint Mix(Fingerprint so_far, uint64_t number);
Fingerprint MixDatum(Fingerprint so_far, const Datum& datum);

}  // namespace lakelet::table
