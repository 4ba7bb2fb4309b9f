#pragma once

#include <string>
#include <vector>

#include "delta/health.h"
#include "delta/vacuum.h"

// What a vacuum costs and what the doctor found, in words. Whoever shows them escapes them.
namespace lakelet::operations {

// "3 files (1.2 MB)"
std::string TallyText(const delta::Tally& tally);

// "0 to 4, 7"
std::string VersionsText(const std::vector<delta::Versions>& ranges);

std::string DescribePrice(const delta::VacuumPlan& plan);

struct Remedy {
  std::string command;  // for a shell
  std::string reason;
};

// `table` is as the user gave it, and `home` is empty unless the user gave one.
std::vector<Remedy> RemediesFor(const delta::Health& health, const std::string& table,
                                const std::string& home);

std::string DescribeHealth(const std::string& root, const delta::Health& health,
                           const std::vector<Remedy>& remedies);

// The upper end of a class of Health::by_size, such as "under 1 MB".
std::string SizeClassText(size_t index);

}  // namespace lakelet::operations
