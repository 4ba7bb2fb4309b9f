#include "contract/literal.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <regex>

namespace lakelet::contract {
namespace {

using parquet::Int128;
using parquet::Kind;
using parquet::PowerOfTen;
using parquet::Type;

constexpr int kMaxDigits = 38;
constexpr size_t kMaxLiteralBytes = 200;
constexpr int kSecondsPerDay = 86'400;

using Match = std::match_results<std::string_view::const_iterator>;

bool FullMatch(std::string_view text, const std::regex& form, Match& match) {
  return text.size() <= kMaxLiteralBytes && std::regex_match(text.begin(), text.end(), match, form);
}

struct Scaled {
  Int128 floor = 0;
  bool is_exact = true;
};

// The number 0.`digits` times ten to the `point`, rounded down. It saturates at 10^38.
Scaled Scale(bool is_negative, std::string_view digits, int point) {
  Scaled scaled;
  for (int place = 0; place < std::max<int64_t>(point, std::ssize(digits)); ++place) {
    const int digit = place < std::ssize(digits) ? digits[static_cast<size_t>(place)] - '0' : 0;
    if (place >= point) {
      scaled.is_exact = scaled.is_exact && digit == 0;
    } else if (scaled.floor >= PowerOfTen(kMaxDigits - 1)) {
      scaled = {.floor = PowerOfTen(kMaxDigits), .is_exact = false};
      break;
    } else {
      scaled.floor = (scaled.floor * 10) + digit;
    }
  }
  if (is_negative) scaled.floor = -scaled.floor - (scaled.is_exact ? 0 : 1);
  return scaled;
}

std::optional<Scaled> ParseDecimal(std::string_view text, int scale) {
  static const std::regex form(R"(([+-]?)(\d*)\.?(\d*)(?:[eE]([+-]?\d{1,3}))?)");
  Match match;
  if (!FullMatch(text, form, match) || match.length(2) + match.length(3) == 0) return std::nullopt;
  const int exponent = match[4].matched ? std::stoi(match[4]) : 0;
  return Scale(match[1] == "-", match.str(2) + match.str(3),
               static_cast<int>(match.length(2)) + exponent + scale);
}

// A date, a time or both, as days or as ticks of the type's unit.
std::optional<Scaled> ParseMoment(std::string_view text, const Type& type) {
  static const std::regex form(R"((?:(\d{4})-(\d\d)-(\d\d))?(?:[T ]?([01]\d|2[0-3]):([0-5]\d))"
                               R"((?::([0-5]\d)(?:\.(\d+))?)? ?(?:Z|([+-])(\d\d):?(\d\d)?)?)?)");
  Match match;
  if (text.empty() || !FullMatch(text, form, match)) return std::nullopt;
  if (match[1].matched == (type.kind == Kind::kTime)) return std::nullopt;
  const auto part = [&](size_t index) {
    return match[index].matched ? std::stoi(match[index]) : 0;
  };
  const int offset = (match[8] == "-" ? -60 : 60) * ((part(9) * 60) + part(10));
  Int128 seconds = (part(4) * 3600) + (part(5) * 60) + part(6) - offset;
  if (match[1].matched) {
    const auto date = std::chrono::year(part(1)) / part(2) / part(3);
    if (!date.ok()) return std::nullopt;
    seconds += Int128{std::chrono::sys_days(date).time_since_epoch().count()} * kSecondsPerDay;
  }
  Scaled scaled = Scale(false, match.str(7), type.scale);
  if (type.kind != Kind::kDate) {
    scaled.floor += seconds * PowerOfTen(type.scale);
    return scaled;
  }
  const Int128 rest = seconds % kSecondsPerDay;
  return Scaled{.floor = (seconds / kSecondsPerDay) - (rest < 0 ? 1 : 0),
                .is_exact = scaled.is_exact && rest == 0};
}

std::pair<Int128, Int128> Extremes(const Type& type) {
  if (type.kind == Kind::kTime) return {0, (PowerOfTen(type.scale) * kSecondsPerDay) - 1};
  if (type.kind == Kind::kDecimal || type.width == 128) {
    const Int128 most = PowerOfTen(std::min(type.width, kMaxDigits)) - 1;
    return {type.is_unsigned ? 0 : -most, most};
  }
  if (type.kind != Kind::kInteger) {
    constexpr Int128 kMostTicks = 9'223'286'400'000'000'000;  // the last whole day of nanoseconds
    return {-kMostTicks, kMostTicks};
  }
  const Int128 half = Int128{1} << (type.width - 1);
  return type.is_unsigned ? std::pair(Int128{0}, (2 * half) - 1) : std::pair(-half, half - 1);
}

std::optional<Literal> Clamp(std::optional<Scaled> scaled, const Type& type) {
  if (!scaled) return std::nullopt;
  const auto [least, most] = Extremes(type);
  if (scaled->floor < least) return Literal{.value = least, .remainder = -1};
  if (scaled->floor > most) return Literal{.value = most, .remainder = 1};
  return Literal{.value = scaled->floor, .remainder = scaled->is_exact ? 0 : 1};
}

// A float column's 0.1 is the contract's 0.1, so the literal is rounded as the values were.
std::optional<Literal> ParseFloat(std::string_view text, const Type& type) {
  const std::optional<double> number = ParseNumber(text);
  if (!number) return std::nullopt;
  if (type.width == 64) return Literal{.value = *number};
  constexpr double kMost = std::numeric_limits<float>::max();
  const double within = std::clamp(*number, -kMost, kMost);
  if (type.width == 32) return Literal{.value = double{static_cast<float>(within)}};
  // A half has 10 bits after its first, and its smallest exponent is -14.
  const double step = std::ldexp(1, std::max(std::ilogb(within), -14) - 10);
  return Literal{.value = std::nearbyint(within / step) * step};
}

}  // namespace

std::optional<double> ParseNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) {
    return std::nullopt;
  }
  return number;
}

std::optional<Literal> ParseLiteral(std::string_view text, const Type& type) {
  switch (type.kind) {
    case Kind::kBool:
      if (text == "true" || text == "True" || text == "TRUE") return Literal{.value = Int128{1}};
      if (text == "false" || text == "False" || text == "FALSE") return Literal{.value = Int128{0}};
      return std::nullopt;
    case Kind::kInteger:
    case Kind::kDecimal:
      return Clamp(ParseDecimal(text, type.scale), type);
    case Kind::kFloat:
      return ParseFloat(text, type);
    case Kind::kDate:
    case Kind::kTime:
    case Kind::kTimestamp:
      return Clamp(ParseMoment(text, type), type);
    case Kind::kString:
    case Kind::kJson:
      return Literal{.value = std::string(text)};
    default:
      return std::nullopt;
  }
}

}  // namespace lakelet::contract
