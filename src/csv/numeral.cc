#include "csv/numeral.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

namespace lakelet::csv {
namespace {

constexpr int kAlwaysExactDigits = std::numeric_limits<double>::digits10;
constexpr int kMantissaDigits = std::numeric_limits<uint64_t>::digits10;
constexpr size_t kPhoneNumberDigits = 8;
constexpr size_t kMaxBytes = 1100;  // more than any double needs in full

bool IsDigit(char byte) {
  return byte >= '0' && byte <= '9';
}

// Moves `at` past the digits there, adds them to `value`, and returns how many they were.
size_t TakeDigits(const char*& at, const char* end, uint64_t& value) {
  const char* const start = at;
  for (; end - at >= 8 && fast_float::is_made_of_eight_digits_fast(fast_float::read8_to_u64(at));
       at += 8) {
    value = (value * 100'000'000) + fast_float::parse_eight_digits_unrolled(at);
  }
  for (; at != end && IsDigit(*at); ++at) value = (value * 10) + (*at - '0');
  return at - start;
}

// The digits before any exponent, without zeros at their start.
std::string SignificantDigits(std::string_view text) {
  std::string digits;
  for (const char byte : text.substr(0, text.find_first_of("eE"))) {
    if (IsDigit(byte) && (byte != '0' || !digits.empty())) digits.push_back(byte);
  }
  return digits;
}

std::optional<double> ParseDouble(std::string_view text, char point) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars_advanced(
      text.data(), text.data() + text.size(), value,
      fast_float::parse_options(fast_float::chars_format::general, point));
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

[[gnu::flatten]] std::optional<Numeral> Numeral::Parse(std::string_view text, char point) {
  if (text.empty() || text.size() > kMaxBytes) return std::nullopt;
  Numeral numeral;
  const bool plus = text[0] == '+';
  numeral.negative_ = text[0] == '-';
  text.remove_prefix(plus || numeral.negative_ ? 1 : 0);
  numeral.unsigned_text_ = text;
  numeral.point_ = point;

  const char* at = text.data();
  const char* const end = at + text.size();
  const size_t whole = TakeDigits(at, end, numeral.mantissa_);
  const bool has_point = at != end && *at == point;
  const size_t decimals = has_point ? TakeDigits(++at, end, numeral.mantissa_) : 0;
  if (whole + decimals == 0) {
    numeral.finite_ = numeral.plain_integer_ = false;
    const bool is_word = !text.empty() && text[0] != '-' && !text.ends_with(')');
    return is_word && ParseDouble(text, point) ? std::optional(numeral) : std::nullopt;
  }
  if (whole > 1 && text[0] == '0') return std::nullopt;
  if (plus && at == end && !has_point && whole >= kPhoneNumberDigits) return std::nullopt;

  numeral.plain_integer_ = !has_point && at == end;
  numeral.scale_ = static_cast<int>(decimals);
  numeral.digits_ = static_cast<int>(whole + decimals);
  for (const char* digit = text.data(); digit != at && (*digit == '0' || *digit == point);
       ++digit) {
    numeral.digits_ -= *digit == '0' ? 1 : 0;
  }
  if (at == end) return numeral;

  const char letter = *at++;
  const bool has_sign = at != end && (*at == '-' || *at == '+');
  if (letter != 'e' && (letter != 'E' || (!has_point && !has_sign))) return std::nullopt;
  const bool is_negative = has_sign && *at++ == '-';
  uint64_t exponent = 0;
  const size_t exponent_digits = TakeDigits(at, end, exponent);
  if (exponent_digits == 0 || exponent_digits > 4 || at != end) return std::nullopt;
  numeral.scale_ += is_negative ? static_cast<int>(exponent) : -static_cast<int>(exponent);
  return numeral;
}

std::optional<int64_t> Numeral::ToInteger() const {
  const uint64_t most = uint64_t{std::numeric_limits<int64_t>::max()} + (negative_ ? 1 : 0);
  if (!plain_integer_ || digits_ > kMantissaDigits || mantissa_ > most) return std::nullopt;
  return static_cast<int64_t>(negative_ ? 0 - mantissa_ : mantissa_);
}

std::optional<double> Numeral::ToDouble() const {
  // Digits alone that overflow an integer are an id, even where a double happens to hold them.
  if (plain_integer_ && !ToInteger()) return std::nullopt;
  constexpr int kFarFromOverflow = 250;
  const bool is_usual =
      finite_ && digits_ <= kMantissaDigits && std::abs(scale_) < kFarFromOverflow;
  const std::optional<double> magnitude = is_usual
                                              ? fast_float::integer_times_pow10(mantissa_, -scale_)
                                              : ParseDouble(unsigned_text_, point_);
  if (!magnitude || (digits_ > kAlwaysExactDigits && !IsPrintedBy(*magnitude))) return std::nullopt;
  return negative_ ? -*magnitude : *magnitude;
}

bool Numeral::IsPrintedBy(double magnitude) const {
  if (digits_ < kMantissaDigits && scale_ >= 0 && scale_ < static_cast<int>(kDoublePowers.size())) {
    // The product is exact as a rounded part plus a remainder, and must round to the digits.
    const double rounded = magnitude * kDoublePowers[scale_];
    const double remainder = std::fma(magnitude, kDoublePowers[scale_], -rounded);
    const auto whole = static_cast<int64_t>(rounded);
    const double distance = static_cast<double>(whole - static_cast<int64_t>(mantissa_)) +
                            (rounded - static_cast<double>(whole)) + remainder;
    if (std::abs(distance) <= 0.5) return true;
  }
  const auto without_last_zeros = [](std::string digits) {
    return digits.erase(digits.find_last_not_of('0') + 1);
  };
  const std::string digits = SignificantDigits(unsigned_text_);
  return digits == SignificantDigits(fmt::format("{:.{}e}", magnitude, digits_ - 1)) ||
         without_last_zeros(digits) ==
             without_last_zeros(SignificantDigits(fmt::format("{}", magnitude)));
}

std::optional<Int128> Numeral::ToDecimal(int digits, int scale) const {
  if (!finite_ || scale_ > scale || WholeDigits() > digits - scale) return std::nullopt;
  Int128 value = mantissa_;
  if (digits_ > kMantissaDigits) {
    value = 0;
    for (const char digit : SignificantDigits(unsigned_text_)) value = (value * 10) + (digit - '0');
  }
  value *= kWidePowers[scale - scale_];
  return negative_ ? -value : value;
}

}  // namespace lakelet::csv
