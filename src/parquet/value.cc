#include "parquet/value.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <chrono>

namespace lakelet::parquet {
namespace {

constexpr int kSecondsPerDay = 86'400;
constexpr int kCalendarDays = 11'000'000;  // about as far from 1970 as std::chrono's years reach

std::string FormatDecimal(Int128 unscaled, int scale) {
  std::string text = fmt::format("{:0{}}", unscaled, scale + (unscaled < 0 ? 2 : 1));
  if (scale > 0) text.insert(text.size() - static_cast<size_t>(scale), 1, '.');
  return text;
}

std::string FormatDate(Int128 days) {
  if (days < -kCalendarDays || days > kCalendarDays) return fmt::format("day {}", days);
  const std::chrono::year_month_day date(
      std::chrono::sys_days(std::chrono::days(static_cast<int>(days))));
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string FormatTime(Int128 ticks, int scale) {
  const Int128 seconds = ticks / PowerOfTen(scale);
  const Int128 fraction = ticks % PowerOfTen(scale);
  return fmt::format("{:02}:{:02}:{:02}{}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                     fraction == 0 ? "" : fmt::format(".{:0{}}", fraction, scale));
}

std::string FormatTimestamp(Int128 ticks, const Type& type) {
  const Int128 per_day = PowerOfTen(type.scale) * kSecondsPerDay;
  const Int128 days = (ticks / per_day) - (ticks % per_day < 0 ? 1 : 0);
  return fmt::format("{} {}{}", FormatDate(days), FormatTime(ticks - (days * per_day), type.scale),
                     type.is_utc ? "Z" : "");
}

std::string EscapeBytes(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '\\') {
      text += byte;
    } else {
      text += fmt::format("\\x{:02X}", static_cast<uint8_t>(byte));
    }
  }
  return text;
}

std::string FormatUuid(std::string_view bytes) {
  std::string text;
  for (size_t index = 0; index < bytes.size(); ++index) {
    if (index == 4 || index == 6 || index == 8 || index == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<uint8_t>(bytes[index]));
  }
  return text;
}

}  // namespace

Int128 PowerOfTen(int exponent) {
  Int128 power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

std::string TextOrEscapedBytes(std::string_view bytes) {
  return simdutf::validate_utf8(bytes.data(), bytes.size()) ? std::string(bytes)
                                                            : EscapeBytes(bytes);
}

std::string FormatValue(const Value& value, const Type& type) {
  if (const auto* bytes = std::get_if<std::string>(&value)) {
    if (type.kind == Kind::kUuid) return FormatUuid(*bytes);
    const bool is_text = type.kind == Kind::kString || type.kind == Kind::kJson;
    return is_text ? TextOrEscapedBytes(*bytes) : EscapeBytes(*bytes);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return type.width == 64 ? fmt::to_string(*real) : fmt::to_string(static_cast<float>(*real));
  }
  const Int128 number = std::get<Int128>(value);
  switch (type.kind) {
    case Kind::kBool:
      return number == 0 ? "false" : "true";
    case Kind::kDate:
      return FormatDate(number);
    case Kind::kTime:
      return FormatTime(number, type.scale);
    case Kind::kTimestamp:
      return FormatTimestamp(number, type);
    default:
      return FormatDecimal(number, type.scale);
  }
}

}  // namespace lakelet::parquet
