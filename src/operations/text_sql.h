#pragma once

#include <string>

#include "contract/measure.h"

// Reads a CSV column as the type that a contract gives it. The target's field must have the type
// that the scanner settles on for the whole file.
namespace lakelet::operations {

// The scanner converts faster than a cast from text, so a column keeps the type it found, unless
// the contract wants another kind of thing or has its own format.
bool NeedsRawText(const contract::Target& target);

// SQL for the value of the column `field`, which is null where it is not of the target's type.
std::string FromText(const std::string& field, const contract::Target& target);

}  // namespace lakelet::operations
