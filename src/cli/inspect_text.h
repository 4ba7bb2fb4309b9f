#pragma once

#include <span>
#include <string>

#include "operations/inspect.h"

// Inspections for a person to read.
namespace lakelet::cli {

// The fields and counts, then whatever details the inspection holds.
std::string DescribeFile(const operations::Inspection& file,
                         const operations::InspectOptions& options);

// Each schema with its files and how it differs from the commonest, then the totals.
std::string DescribeFiles(std::span<const operations::Inspection> files);

}  // namespace lakelet::cli
