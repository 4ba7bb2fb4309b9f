#include "csv/number_marks.h"

#include <algorithm>
#include <array>

namespace lakelet::csv {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00A0";
constexpr std::string_view kMinusSign = "\u2212";
constexpr std::array<std::string_view, 8> kGroupMarks = {",",      ".",      " ", kNoBreakSpace,
                                                         "\u202F", "\u2009", "'", "\u2019"};

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool TakeSuffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

size_t MoveDigits(std::string_view& text, std::string& plain) {
  size_t count = 0;
  for (; count < text.size() && text[count] >= '0' && text[count] <= '9'; ++count) {
    plain += text[count];
  }
  text.remove_prefix(count);
  return count;
}

// Empty if `text` starts with none.
std::string_view GroupMarkAt(std::string_view text, char point,
                             const std::optional<std::string>& thousands) {
  if (thousands && text.starts_with(*thousands)) return *thousands;
  for (const std::string_view mark : kGroupMarks) {
    // Whoever asks for spaces means those that only look the same, too.
    const bool is_allowed = !thousands || (thousands == " " && mark.size() > 1);
    if (mark[0] != point && is_allowed && text.starts_with(mark)) return mark;
  }
  return {};
}

// Groups have three digits, except that in India all but the last have two: 12,34,567.
bool MoveGroups(std::string_view& text, std::string_view mark, size_t first_digits,
                std::string& plain) {
  size_t pairs = 0;
  size_t threes = 0;
  while (TakePrefix(text, mark)) {
    const size_t digits = MoveDigits(text, plain);
    if (digits != 3 && (digits != 2 || threes > 0)) return false;
    ++(digits == 3 ? threes : pairs);
  }
  return pairs == 0 ? first_digits <= 3 : mark == "," && first_digits <= 2 && threes == 1;
}

}  // namespace

Marks StripMarks(std::string_view text, char point, const std::optional<std::string>& thousands,
                 std::string& plain) {
  plain.clear();
  Marks marks = 0;
  while (TakePrefix(text, kNoBreakSpace) || TakeSuffix(text, kNoBreakSpace)) marks = kClearMarks;
  const bool in_brackets = text.ends_with(')') && TakePrefix(text, "(") && TakeSuffix(text, ")");
  const bool is_accounting = in_brackets || TakeSuffix(text, "-");
  if (is_accounting || TakePrefix(text, kMinusSign)) {
    marks = kClearMarks;
    plain += '-';
  } else if (text.starts_with('-') || text.starts_with('+')) {
    plain += text[0];
    text.remove_prefix(1);
  }

  const bool starts_with_zero = text.starts_with('0');
  const size_t first_digits = MoveDigits(text, plain);
  if (first_digits == 0) return 0;
  const std::string_view mark = GroupMarkAt(text, point, thousands);
  if (!mark.empty()) {
    if (starts_with_zero || !MoveGroups(text, mark, first_digits, plain)) return 0;
    if (mark == " " && plain[0] == '+' && text.empty()) return 0;
    marks |= mark == " " ? kSpaceGroups : (mark == "." || mark == "," ? kPointGroups : kClearMarks);
  }
  // `(1)` and `12-` are more often labels than sums.
  if (text.empty()) return is_accounting && mark.empty() ? 0 : marks;
  if (!TakePrefix(text, {&point, 1})) return 0;
  plain += point;
  return MoveDigits(text, plain) > 0 && text.empty() ? marks : 0;
}

}  // namespace lakelet::csv
