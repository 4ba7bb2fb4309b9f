#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers as they are written for people: `1,250.75`, `1.250,75`, `1 250,75`, `(80.10)`, `80,10-`.
namespace lakelet::csv {

// What a number has besides its digits, its plain sign and its decimal point. A bit for each.
using Marks = uint8_t;
inline constexpr Marks kClearMarks = 1;   // that no code and no other number has
inline constexpr Marks kPointGroups = 2;  // thousands set off by the other of `.` and `,`
inline constexpr Marks kSpaceGroups = 4;  // by plain spaces, as in a telephone number too
inline constexpr Marks kAllMarks = kClearMarks | kPointGroups | kSpaceGroups;

// Writes `text` to `plain` without its marks, and returns those. Gives none, and leaves `plain`
// unspecified, if `text` is no such number. If `thousands` is set, no other mark may make groups.
Marks StripMarks(std::string_view text, char point, const std::optional<std::string>& thousands,
                 std::string& plain);

}  // namespace lakelet::csv
