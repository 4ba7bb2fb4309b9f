#include "workbook/number_format.h"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>
#include <optional>
#include <unordered_map>

#include "workbook/xml.h"

namespace lakelet::workbook {
namespace {

using enum NumberFormat::Kind;
using std::chrono::days;
using std::chrono::milliseconds;

constexpr double kMillisPerDay = 86'400'000;
constexpr double kDaysToYear10000 = 2'957'004;  // from 1904; from 1900 it is four years more
constexpr size_t kMostCodeDigits = 30;

// The formats that a workbook names by number alone. Those from 27 on are East Asian and Thai.
NumberFormat::Kind KindOfBuiltIn(uint32_t id) {
  const auto within = [&](uint32_t first, uint32_t last) { return id >= first && id <= last; };
  if (id == 22 || id == 77) return kTimestamp;
  if (id == 46 || id == 79) return kDuration;
  if (within(18, 21) || within(32, 35) || within(45, 47) || within(75, 80)) return kTime;
  if (within(14, 17) || within(27, 36) || within(50, 58) || within(71, 81)) return kDate;
  return kNumber;
}

void WriteClock(milliseconds time, std::string& out) {
  const std::chrono::hh_mm_ss clock(time);
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:02}:{:02}:{:02}"), clock.hours().count(),
                 clock.minutes().count(), clock.seconds().count());
  if (const auto rest = clock.subseconds().count(); rest != 0) out += fmt::format(".{:03}", rest);
}

std::chrono::sys_days DayOf(days serial, bool counts_from_1904) {
  using std::chrono::year;
  // The count from 1900 includes a 29 February 1900, which never was.
  const auto zero = counts_from_1904    ? year(1904) / 1 / 1
                    : serial < days(61) ? year(1899) / 12 / 31
                                        : year(1899) / 12 / 30;
  return std::chrono::sys_days(zero) + serial;
}

void WriteMoment(std::chrono::year_month_day date, milliseconds time, NumberFormat::Kind kind,
                 std::string& out) {
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:04}-{:02}-{:02}"),
                 static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                 static_cast<unsigned>(date.day()));
  if (kind == kDate && time == milliseconds(0)) return;
  out += ' ';
  WriteClock(time, out);
}

std::optional<double> ParseNumber(std::string_view text) {
  double number = 0;
  const auto parsed = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

// Such as 18:30:00.25.
std::optional<milliseconds> ParseClock(std::string_view text) {
  if (text.size() < 8 || text[2] != ':' || text[5] != ':') return std::nullopt;
  const auto hours = WholeNumber(text.substr(0, 2));
  const auto minutes = WholeNumber(text.substr(3, 2));
  const double seconds = ParseNumber(text.substr(6)).value_or(-1);
  const bool is_sound = seconds >= 0 && seconds <= 60;
  if (!hours || !minutes || !is_sound) return std::nullopt;
  return std::chrono::minutes((*hours * 60) + *minutes) + milliseconds(std::llround(seconds * 1e3));
}

bool IsDigits(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

}  // namespace

NumberFormat NumberFormat::Parse(std::string_view code) {
  if (code.size() > 1 && code.size() <= kMostCodeDigits &&
      code.find_first_not_of('0') == std::string_view::npos) {
    return {.least_digits = code.size()};
  }
  std::string letters;  // of the first section, less what is only shown
  for (size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    const char byte = code[at];
    if (byte == '\\' || byte == '_' || byte == '*') {
      ++at;
    } else if (byte == '"' || byte == '[') {
      const size_t end = std::min(code.find(byte == '"' ? '"' : ']', at + 1), code.size());
      const std::string_view inside = code.substr(at + 1, end - at - 1);
      if (byte == '[' && !inside.empty() && inside.find_first_not_of("hmsHMS") == inside.npos) {
        return {kDuration};
      }
      at = end;
    } else {
      letters += static_cast<char>(byte | ' ');
    }
  }
  const auto has = [&](const char* any) { return letters.find_first_of(any) != letters.npos; };
  if (has("hs")) return {has("dy") ? kTimestamp : kTime};
  return {has("dmy") ? kDate : kNumber};
}

void NumberFormat::Write(std::string_view stored, bool counts_from_1904, std::string& out) const {
  if (kind == kNumber && IsDigits(stored)) {
    out.append(least_digits - std::min(least_digits, stored.size()), '0').append(stored);
    return;
  }
  const std::optional<double> parsed = ParseNumber(stored);
  if (!parsed) {
    out += stored;
    return;
  }
  const double number = *parsed;
  const bool is_moment =
      kind != kNumber && number >= 0 && number < kDaysToYear10000 + (counts_from_1904 ? 0 : 1462);
  if (!is_moment) {
    if (stored.find_first_of(".eE") == std::string_view::npos) {
      out += stored;
      return;
    }
    // Excel stores 1.1 as 1.1000000000000001, which is the same double, and others 2134 as 2134.0.
    const size_t start = out.size();
    fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"), number);
    const std::string_view written = std::string_view(out).substr(start);
    if (written.size() < least_digits && IsDigits(written)) {
      out.insert(start, least_digits - written.size(), '0');
    }
    return;
  }
  const milliseconds time(std::llround(number * kMillisPerDay));
  const days day = std::chrono::floor<days>(time);
  if (kind == kDuration || (kind == kTime && day == days(0))) return WriteClock(time, out);
  WriteMoment(DayOf(day, counts_from_1904), time - day, kind, out);
}

void NumberFormat::WriteIso(std::string_view stored, std::string& out) const {
  // A spreadsheet has no time zones, and shows the clock as it is written.
  const std::string_view text = stored.substr(0, stored.size() - (stored.ends_with('Z') ? 1 : 0));
  if (const auto time = ParseClock(text)) return WriteClock(*time, out);
  const bool has_both = text.size() > 10 && text[4] == '-' && text[7] == '-' && text[10] == 'T';
  if (const auto time = has_both ? ParseClock(text.substr(11)) : std::nullopt) {
    const auto part = [&](size_t at, size_t size) {
      return static_cast<int>(WholeNumber(text.substr(at, size)).value_or(0));
    };
    const auto date = std::chrono::year(part(0, 4)) / part(5, 2) / part(8, 2);
    const days over = std::chrono::floor<days>(*time);
    if (date.ok()) return WriteMoment(std::chrono::sys_days(date) + over, *time - over, kind, out);
  }
  out += stored;
}

std::vector<NumberFormat> ReadStyles(const Package& package, const std::string& part) {
  std::unordered_map<uint32_t, NumberFormat> custom;
  std::vector<NumberFormat> styles;
  bool in_cell_styles = false;
  ForEachElement(package, part, [&](std::string_view name, Element element) {
    const uint32_t id = WholeNumber(AttributeOf(element, "numFmtId")).value_or(0);
    if (name == "numFmt")
      custom.emplace(id, NumberFormat::Parse(AttributeOf(element, "formatCode")));
    if (name.ends_with("Xfs")) in_cell_styles = name == "cellXfs";
    if (name != "xf" || !in_cell_styles) return;
    const auto found = custom.find(id);
    styles.push_back(found != custom.end() ? found->second : NumberFormat{KindOfBuiltIn(id)});
  });
  return styles;
}

}  // namespace lakelet::workbook
