#include "spark/time_layout.h"

#include <algorithm>
#include <string>
#include <utility>

#include "spark/calendar.h"
#include "spark/numbers.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

// In the order of the letters.
enum Part : uint8_t { kYears, kMonths, kDays, kHours, kDial, kMinutes, kSeconds, kFraction, kHalf };

bool IsField(char c) {
  return TimeLayout::kLetters.find(c) != std::string_view::npos;
}

bool MayRepeat(char letter, size_t count) {
  if (letter == 'y') return count == 4;
  return count <= (letter == 'S' ? 6 : letter == 'M' ? 3 : letter == 'a' ? 1 : 2);
}

}  // namespace

int MonthStarting(const char* letters) {
  static constexpr std::string_view kStarts = "janfebmaraprmayjunjulaugsepoctnovdec";
  // The second and third letters add up to another number for each month.
  static constexpr auto kPlaces = [] {
    std::array<uint8_t, 32> places{};
    for (size_t at = 0; at < kStarts.size(); at += 3)
      places[(kStarts[at + 1] + kStarts[at + 2]) % places.size()] = at;
    return places;
  }();
  const size_t at = kPlaces[static_cast<size_t>(letters[1] + letters[2]) % kPlaces.size()];
  int differences = 0;
  for (size_t i = 0; i < 3; ++i) differences |= (letters[i] | 0x20) ^ kStarts[at + i];
  return differences == 0 ? static_cast<int>(at / 3) + 1 : 0;
}

TimeLayout::Form::Form(std::string_view picture) : size(picture.size()) {
  const bool names_month = picture.find("MMM") != std::string_view::npos;
  for (size_t at = 0; at < size; ++at) {
    const char c = picture[at];
    if (c != 'a' && (c != 'M' || !names_month)) {
      least[at] = IsField(c) ? '0' : c;
      slack[at] = IsField(c) ? 127 - 9 : 127;
    }
    if (IsField(c) && widths[kLetters.find(c)]++ == 0) places[kLetters.find(c)] = at;
  }
}

bool TimeLayout::Form::Fits(std::string_view text) const {
  if (text.size() != size) return false;
  const auto faults_at = [&](size_t at) {
    const uint64_t above = EightBytes(&text[at]) ^ EightBytes(&least[at]);
    return above | (above + EightBytes(&slack[at]));
  };
  uint64_t faults = faults_at(size - 8);
  for (size_t at = 0; at + 8 < size; at += 8) faults |= faults_at(at);
  return (faults & (kEachByte * 0x80)) == 0;
}

TimeLayout::TimeLayout(std::string_view picture) {
  const auto has = [&](char c) { return picture.find(c) != std::string_view::npos; };
  if (picture.size() > kMostBytes || (has('h') ? has('H') : has('a'))) return;
  std::vector<std::string> pictures(1);
  for (size_t at = 0, end = 0; at < picture.size(); at = end) {
    const char c = picture[at];
    end = std::min(picture.find_first_not_of(c, at), picture.size());
    if (IsField(c) && (picture.find(c) != at || !MayRepeat(c, end - at))) return;
    const bool is_loose = IsField(c) && c != 'a' && c != 'S' && end == at + 1;
    // Nothing would tell where such a number ends.
    if (is_loose && end < picture.size() && picture[end] != 'a' &&
        (IsField(picture[end]) || IsDigit(picture[end]))) {
      return;
    }
    if (is_loose) loose_.push_back(pictures[0].size());
    for (const std::string& start : std::exchange(pictures, {})) {
      pictures.push_back(start + std::string(c == 'a' ? 2 : end - at, c));
      if (is_loose) pictures.push_back(start + std::string(2, c));
    }
  }
  if (pictures.back().size() > kMostBytes) return;
  for (const std::string& each : pictures) forms_.emplace_back(each);
  least_ = std::max<size_t>(pictures.front().size(), 8);
  most_ = pictures.back().size();
}

[[gnu::flatten]] int64_t TimeLayout::Check(std::string_view text) const {
  size_t choice = 0;
  for (size_t extra = 1; const size_t place : loose_) {
    const size_t next = place + extra;
    const size_t has_two =
        size_t{next < text.size()} & size_t{IsDigit(text[std::min(next, text.size() - 1)])};
    choice = (2 * choice) + has_two;
    extra += has_two;
  }
  const Form& form = forms_[choice];
  if (!form.Fits(text)) return kNoMatch;

  const auto at = [&](Part part) { return &text[form.places[part]]; };
  const auto pair = [](const char* tens) { return ((tens[0] - '0') * 10) + (tens[1] - '0'); };
  const auto number = [&](Part part, int otherwise) {
    const int tens = form.widths[part] - 1;  // 1 if it has any
    return tens < 0 ? otherwise : ((at(part)[0] - '0') * 10 * tens) + (at(part)[tens] - '0');
  };
  const Date date{form.widths[kYears] == 0 ? 1970 : (pair(at(kYears)) * 100) + pair(at(kYears) + 2),
                  form.widths[kMonths] == 3 ? MonthStarting(at(kMonths)) : number(kMonths, 1),
                  number(kDays, 1)};
  int hour = number(kHours, 0);
  if (form.widths[kDial] != 0) {
    const int dial = number(kDial, 0);
    const char* half = form.widths[kHalf] != 0 ? at(kHalf) : "am";
    const int is_late = (half[0] >> 4) & 1;  // a bit that P has, and A has not
    if (dial < 1 || dial > 12 || (half[0] | 0x20) != 'a' + (is_late * ('p' - 'a')) ||
        (half[1] | 0x20) != 'm') {
      return kNoMatch;
    }
    hour = (dial % 12) + (12 * is_late);
  }
  const int minute = number(kMinutes, 0);
  const int second = number(kSeconds, 0);
  if (!IsValid(date) || hour > 23 || minute > 59 || second > 59) return kNoMatch;
  const int64_t local =
      (DaysOf(date) * kDayMicros) + (((((hour * 60) + minute) * 60) + second) * kSecondMicros);
  const int digits = form.widths[kFraction];
  int64_t fraction = 0;
  for (int i = 0; i < digits; ++i) fraction = (fraction * 10) + (at(kFraction)[i] - '0');
  return local + (fraction * static_cast<int64_t>(Pow10(6 - digits)));
}

}  // namespace lakelet::spark
