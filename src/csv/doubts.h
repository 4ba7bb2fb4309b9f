#pragma once

#include <optional>
#include <string>

#include "csv/evidence.h"
#include "csv/layout.h"

namespace lakelet::csv {

// What a user who reads a column should hear about its type, with the option that settles it.
// Nothing where the type is what anyone would expect.
std::optional<std::string> DescribeDoubt(const Evidence& evidence, const Conventions& conventions,
                                         const ColumnLook& look);

// Why a column has its type, where that is not plain to see.
std::optional<std::string> DescribeSpelling(const Evidence& evidence,
                                            const Conventions& conventions, const ColumnLook& look);

}  // namespace lakelet::csv
