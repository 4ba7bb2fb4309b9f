#include "spark/digit_layout.h"

#include <algorithm>

#include "spark/calendar.h"
#include "spark/numbers.h"
#include "spark/text.h"

namespace lakelet::spark {

DigitLayout::DigitLayout(std::string_view picture) {
  if (picture.size() < 8 || picture.size() > kMostBytes) return;
  for (size_t at = 0; at < picture.size(); ++at) {
    const size_t field = kLetters.find(picture[at]);
    const bool is_digit = field < kLetters.size();
    least_[at] = is_digit ? '0' : picture[at];
    slack_[at] = is_digit ? 127 - 9 : 127;
    if (!is_digit) continue;
    if (widths_[field] == 0) places_[field] = at;
    if (places_[field] + size_t{widths_[field]++} != at) return;
  }
  for (size_t field = 0; field < kLetters.size(); ++field) {
    const int width = widths_[field];
    if (kLetters[field] == 'S' ? width > 6 : width != 0 && width != (field == 0 ? 4 : 2)) return;
  }
  size_ = picture.size();
}

int64_t DigitLayout::Check(std::string_view text) const {
  const auto faults_at = [&](size_t at) {
    const uint64_t above = EightBytes(&text[at]) ^ EightBytes(&least_[at]);
    return above | (above + EightBytes(&slack_[at]));
  };
  uint64_t faults = faults_at(size_ - 8);
  for (size_t at = 0; at + 8 < size_; at += 8) faults |= faults_at(at);
  if ((faults & (kEachByte * 0x80)) != 0) return kNoMatch;

  const auto pair = [&](size_t at) { return ((text[at] - '0') * 10) + (text[at + 1] - '0'); };
  const auto field = [&](size_t i, int otherwise) -> int64_t {
    return widths_[i] == 0 ? otherwise : pair(places_[i]);
  };
  const int64_t year = widths_[0] == 0 ? 1970 : (pair(places_[0]) * 100) + pair(places_[0] + 2);
  const Date date{year, field(1, 1), field(2, 1)};
  const int64_t hour = field(3, 0);
  const int64_t minute = field(4, 0);
  const int64_t second = field(5, 0);
  if (!IsValid(date) || hour > 23 || minute > 59 || second > 59) return kNoMatch;
  int64_t fraction = 0;
  for (size_t i = 0; i < widths_[6]; ++i) fraction = (fraction * 10) + (text[places_[6] + i] - '0');
  return (DaysOf(date) * kDayMicros) + (hour * kHourMicros) + (minute * kMinuteMicros) +
         (second * kSecondMicros) + (fraction * static_cast<int64_t>(Pow10(6 - widths_[6])));
}

}  // namespace lakelet::spark
