#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "spark/datum.h"
#include "spark/types.h"

// A year-month interval counts months, and a day-time interval microseconds.
namespace lakelet::spark {

// What any kind of interval adds to a time. A calendar interval is one, packed into a number.
struct Span {
  int64_t months = 0;
  int64_t days = 0;
  int64_t micros = 0;

  static Span Of(const Datum& value, TypeId kind);
  Datum Packed() const;
  Span Times(int64_t factor) const;
};

// Months and days pass on the calendar, and the rest on the clock.
int64_t AddSpan(int64_t instant, const Span& span, const Zone& zone);

// In months or microseconds.
int64_t UnitSize(int unit);

std::string IntervalText(const Datum& value, const Type& type);

// The quoted part of a literal of this type, such as 1-2 or -1 02:03:04.5.
std::optional<int64_t> ParseIntervalFields(std::string_view text, const Type& type);

// Amounts with their units, such as "1 day -2 hours".
struct WrittenSpan {
  Span span;
  int first_unit = kSecond;
  int last_unit = kYear;
};
std::optional<WrittenSpan> ParseSpan(std::string_view text);

}  // namespace lakelet::spark
