#include "delta/scalar.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "base/error.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

constexpr int64_t kSecond = 1'000'000;
constexpr int64_t kDay = 86'400 * kSecond;

bool Skip(std::string_view& text, std::string_view any_of) {
  if (text.empty() || any_of.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view TakeDigits(std::string_view& text, size_t most = std::string_view::npos) {
  const std::string_view digits =
      text.substr(0, std::min(most, text.find_first_not_of("0123456789")));
  text.remove_prefix(digits.size());
  return digits;
}

// Takes up to `most` digits. Gives -1 if there are none.
int TakeNumber(std::string_view& text, size_t most) {
  return static_cast<int>(ParseInteger(TakeDigits(text, most)).value_or(-1));
}

int TakeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  Skip(text, "+-");
  return negative ? -1 : 1;
}

std::optional<Int128> ParseDecimal(std::string_view text, int scale) {
  const int sign = TakeSign(text);
  std::string digits(TakeDigits(text));
  int64_t shift = scale;
  if (Skip(text, ".")) {
    const std::string_view fraction = TakeDigits(text);
    digits += fraction;
    shift -= static_cast<int64_t>(fraction.size());
  }
  if (Skip(text, "eE")) {
    const int64_t exponent_sign = TakeSign(text);
    const int exponent = TakeNumber(text, 3);
    if (exponent < 0) return std::nullopt;
    shift += exponent_sign * exponent;
  }
  if (digits.empty() || !text.empty()) return std::nullopt;
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return 0;
  for (; shift < 0 && digits.back() == '0'; ++shift) digits.pop_back();
  if (shift < 0 || std::ssize(digits) + shift > 38) return std::nullopt;
  digits.append(static_cast<size_t>(shift), '0');
  Int128 unscaled = 0;
  for (const char digit : digits) unscaled = (unscaled * 10) + (digit - '0');
  return sign * unscaled;
}

template <class Float>
std::optional<double> ParseFloat(std::string_view text) {
  Float number = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, error] = fast_float::from_chars(std::to_address(text.begin()), last, number);
  if (error != std::errc() || end != last) return std::nullopt;
  return number;
}

std::optional<int64_t> TakeDate(std::string_view& text) {
  const int sign = TakeSign(text);
  const int year = TakeNumber(text, 5);
  const int month = Skip(text, "-") ? TakeNumber(text, 2) : -1;
  const int day = Skip(text, "-") ? TakeNumber(text, 2) : -1;
  if (year < 0 || year > 32'767 || month < 0 || day < 0) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(sign * year) / month / day;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

// Takes "HH[:MM[:SS]]", as microseconds.
std::optional<int64_t> TakeClock(std::string_view& text) {
  const int64_t hour = TakeNumber(text, 2);
  const int64_t minute = Skip(text, ":") ? TakeNumber(text, 2) : 0;
  const int64_t second = Skip(text, ":") ? TakeNumber(text, 2) : 0;
  if (std::min({hour, minute, second}) < 0) return std::nullopt;
  return ((hour * 3600) + (minute * 60) + second) * kSecond;
}

std::optional<Int128> ParseTimestamp(std::string_view text) {
  const std::optional<int64_t> days = TakeDate(text);
  const std::optional<int64_t> clock = Skip(text, " T") ? TakeClock(text) : 0;
  if (!days || !clock) return std::nullopt;
  int64_t micros = (*days * kDay) + *clock;
  if (Skip(text, ".")) {
    std::string fraction(TakeDigits(text));
    fraction.resize(6, '0');
    micros += ParseInteger(fraction).value_or(0);
  }
  if (!Skip(text, "Z") && text.find_first_of("+-") == 0) {
    const int sign = TakeSign(text);
    const std::optional<int64_t> offset = TakeClock(text);
    if (!offset) return std::nullopt;
    micros -= sign * *offset;
  }
  if (!text.empty()) return std::nullopt;
  return micros;
}

std::string DateText(int64_t days) {
  if (std::abs(days) > 11'000'000) {
    throw Error(ErrorKind::kUnsupported,
                "A date beyond the year 32000 cannot be a partition value");
  }
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  const int year = static_cast<int>(date.year());
  return fmt::format("{}{:04}-{:02}-{:02}", year < 0 ? "-" : (year > 9999 ? "+" : ""),
                     std::abs(year), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::string TimestampText(int64_t micros, char separator) {
  const int64_t time = ((micros % kDay) + kDay) % kDay;
  const int64_t seconds = time / kSecond;
  const int64_t days = (micros / kDay) - (micros % kDay < 0 ? 1 : 0);
  return fmt::format("{}{}{:02}:{:02}:{:02}.{:06}", DateText(days), separator, seconds / 3600,
                     seconds / 60 % 60, seconds % 60, time % kSecond);
}

std::string FloatText(double number, const Type& type) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  const std::string text = type.id == TypeId::kFloat ? fmt::to_string(static_cast<float>(number))
                                                     : fmt::to_string(number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::optional<Scalar> ParseScalar(std::string_view text, const Type& type) {
  if (type.IsInteger() || type.id == TypeId::kDecimal) return ParseDecimal(text, type.scale);
  switch (type.id) {
    case TypeId::kFloat:
      return ParseFloat<float>(text);
    case TypeId::kDouble:
      return ParseFloat<double>(text);
    case TypeId::kBoolean:
      if (!SameName(text, "true") && !SameName(text, "false")) return std::nullopt;
      return Int128{SameName(text, "true")};
    case TypeId::kString:
    case TypeId::kBinary:
      return std::string(text);
    case TypeId::kDate: {
      const std::optional<int64_t> days = TakeDate(text);
      if (!days || !text.empty()) return std::nullopt;
      return Int128{*days};
    }
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      return ParseTimestamp(text);
    default:
      return std::nullopt;
  }
}

std::string ScalarText(const Scalar& value, const Type& type) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* real = std::get_if<double>(&value)) return FloatText(*real, type);
  const Int128 number = std::get<Int128>(value);
  switch (type.id) {
    case TypeId::kBoolean:
      return number != 0 ? "true" : "false";
    case TypeId::kDate:
      return DateText(static_cast<int64_t>(number));
    case TypeId::kTimestamp:
      return TimestampText(static_cast<int64_t>(number), 'T') + "Z";
    case TypeId::kTimestampNtz:
      return TimestampText(static_cast<int64_t>(number), ' ');
    default: {
      std::string digits = fmt::format("{:0{}}", number < 0 ? -number : number, type.scale + 1);
      if (type.scale > 0) digits.insert(digits.end() - type.scale, '.');
      return number < 0 ? "-" + digits : digits;
    }
  }
}

std::string TimeText(int64_t milliseconds) {
  constexpr int64_t kLimit = 900'000'000'000'000;
  const std::string text = TimestampText(std::clamp(milliseconds, -kLimit, kLimit) * 1000, ' ');
  return text.substr(0, text.size() - 3) + " UTC";
}

}  // namespace lakelet::delta
