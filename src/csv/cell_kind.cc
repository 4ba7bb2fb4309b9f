#include "csv/cell_kind.h"

#include <algorithm>
#include <array>
#include <string>

#include "csv/column_type.h"
#include "csv/dialect.h"

namespace lakelet::csv {
namespace {

constexpr size_t kLongestValue = 60;
constexpr size_t kLongestLabel = 40;

constexpr auto kMissingMarks = std::to_array<std::string_view>(
    {"-",    "--",      "\u2013", "\u2014", ".",     "..",    "?",
     "\\n",  "na",      "n/a",    "n.a.",   "nan",   "none",  "null",
     "#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"});
constexpr auto kUnits =
    std::to_array<std::string_view>({"$", "\u20AC", "\u00A3", "\u00A5", "\u20B9", "%"});

bool IsDigit(char byte) {
  return byte >= '0' && byte <= '9';
}

bool IsNumber(std::string_view text) {
  if (!text.empty() && std::ranges::all_of(text, IsDigit)) return true;
  std::string plain;
  return std::ranges::any_of(std::array{'.', ','}, [&](char point) {
    return Numeral::Parse(text, point) || StripMarks(text, point, {}, plain) != 0;
  });
}

bool IsAmount(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return std::ranges::any_of(kUnits, [&](std::string_view unit) {
    if (text.starts_with(unit)) return IsNumber(TrimSpaces(text.substr(unit.size())));
    return text.ends_with(unit) && IsNumber(TrimSpaces(text.substr(0, text.size() - unit.size())));
  });
}

bool IsMoment(std::string_view text, const Spelling& spelling) {
  using enum DateOrder;
  if (ParseTimeOfDay(text) || (spelling.date_format && spelling.date_format(text)) ||
      (spelling.timestamp_format && spelling.timestamp_format(text))) {
    return true;
  }
  return std::ranges::any_of(std::array{kYearFirst, kDayFirst, kMonthFirst},
                             [&](DateOrder order) { return ParseMoment(text, order).has_value(); });
}

bool IsShortDate(std::string_view text) {
  const size_t end = std::min(text.find(' '), text.size());
  if (end < 6 || IsDigit(text[end - 3])) return false;
  // 1.2.10 is more likely a version.
  if (text[end - 3] == '.' && end < 8) return false;
  return IsMoment(std::string(text).insert(end - 2, "20"), {});
}

}  // namespace

CellKind KindOf(std::string_view text, const Spelling& spelling) {
  using enum CellKind;
  if (text.empty()) return kEmpty;
  if (IsNullText(text, false, spelling)) return kMissing;
  if (text.size() > kLongestValue) return kText;
  if (std::ranges::none_of(text, IsDigit) || text[0] == '#') {
    if (std::ranges::count(kMissingMarks, FoldCase(text)) > 0) return kMissing;
    return ParseAsInteger(text, {.id = TypeId::kBoolean}, spelling) ? kBoolean : kText;
  }
  if (IsNumber(text)) return kNumber;
  if (IsMoment(text, spelling)) return kMoment;
  if (IsAmount(text)) return kAmount;
  return IsShortDate(text) ? kShortDate : kText;
}

bool IsRemark(std::string_view text) {
  for (const std::string_view start : {"# ", "## ", "// ", "-- ", "*", "```", "\u00A9", "\u2020"}) {
    if (text.starts_with(start)) return true;
  }
  // DOS programs end a file with this byte.
  if (text == "\x1A") return true;
  // A database's shell ends its output so.
  if (text.starts_with('(') && text.ends_with(')') && text.find(" row") != text.npos) return true;
  const size_t colon = text.substr(0, kLongestLabel).find(':');
  return colon != text.npos && colon > 0 && !IsDigit(text[0]) &&
         (colon + 1 == text.size() || text[colon + 1] == ' ');
}

size_t CountWords(std::string_view text) {
  size_t words = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    words += text[at] != ' ' && (at == 0 || text[at - 1] == ' ') ? 1 : 0;
  }
  return words;
}

}  // namespace lakelet::csv
