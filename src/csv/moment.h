#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace lakelet::csv {

enum class DateOrder : uint8_t { kYearFirst, kDayFirst, kMonthFirst };

// A date, perhaps with a time of day, and then perhaps with an offset from UTC.
struct Moment {
  static constexpr int64_t kMicrosPerDay = 86'400'000'000;

  int64_t days = 0;    // since 1970
  int64_t micros = 0;  // since that day began, in UTC if there is an offset
  bool has_time = false;
  bool has_zone = false;

  int64_t Timestamp() const { return (days * kMicrosPerDay) + micros; }
};

// Takes a year of four digits, parts joined by `-`, `/` or `.`, and a time after a space or a `T`.
// `kYearFirst` also takes dates that cannot be misread because they name the month in English, such
// as `6 May 2024` and `May 6, 2024`. Gives nothing for a day that does not exist, or for a fraction
// finer than microseconds.
std::optional<Moment> ParseMoment(std::string_view text, DateOrder order);

// `HH:MM[:SS[.F]]`, perhaps with AM or PM, as microseconds.
std::optional<int64_t> ParseTimeOfDay(std::string_view text);

}  // namespace lakelet::csv
