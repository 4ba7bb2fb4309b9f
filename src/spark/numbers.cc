#include "spark/numbers.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "spark/short_numbers.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

constexpr int kMaxDigits = 38;

// The size of a number, in 256 bits.
struct Wide {
  UInt128 high = 0;
  UInt128 low = 0;

  bool operator<(const Wide& other) const {
    return high != other.high ? high < other.high : low < other.low;
  }
  Wide operator+(const Wide& other) const {
    return {high + other.high + (low + other.low < low), low + other.low};
  }
  Wide operator-(const Wide& other) const {
    return {high - other.high - (low < other.low), low - other.low};
  }
};

Wide Product(UInt128 a, UInt128 b) {
  constexpr UInt128 kHalf = UINT64_MAX;
  const UInt128 outer = (a >> 64) * (b & kHalf);
  const UInt128 inner = (a & kHalf) * (b >> 64);
  return Wide{(a >> 64) * (b >> 64), (a & kHalf) * (b & kHalf)} + Wide{outer >> 64, outer << 64} +
         Wide{inner >> 64, inner << 64};
}

// Times a power of ten. Nothing if that takes more than 255 bits.
std::optional<Wide> Shifted(Wide value, int exponent) {
  for (; exponent > 0; exponent -= kMaxDigits) {
    const UInt128 factor = Pow10(std::min(exponent, kMaxDigits));
    const Wide upper = Product(value.high, factor);
    value = Product(value.low, factor) + Wide{upper.low, 0};
    if (upper.high != 0 || ((upper.low | value.high) >> 127) != 0) return std::nullopt;
  }
  return value;
}

// The quotient and the remainder.
std::pair<Wide, Wide> Divide(const Wide& dividend, const Wide& divisor) {
  if (dividend.high == 0 && divisor.high == 0) {
    return {{0, dividend.low / divisor.low}, {0, dividend.low % divisor.low}};
  }
  Wide quotient;
  Wide rest;
  for (int bit = 255; bit >= 0; --bit) {
    rest =
        rest + rest + Wide{0, (bit < 128 ? dividend.low >> bit : dividend.high >> (bit - 128)) & 1};
    const bool goes = !(rest < divisor);
    if (goes) rest = rest - divisor;
    quotient = quotient + quotient + Wide{0, goes};
  }
  return {quotient, rest};
}

// `size` times ten to the `exponent`, over `divisor`.
std::optional<Int128> Quotient(bool negative, Wide size, Wide divisor, int exponent, int precision,
                               Rounding rounding) {
  const std::optional<Wide> above = Shifted(size, exponent);
  if (!above) return std::nullopt;
  const Wide below = Shifted(divisor, -exponent).value_or(Wide{UInt128{1} << 126, 0});
  auto [quotient, rest] = Divide(*above, below);
  const Wide other = below - rest;
  if (Wide() < rest &&
      RoundsAway(rounding, negative, (quotient.low & 1) != 0, (other < rest) - (rest < other))) {
    quotient = quotient + Wide{0, 1};
  }
  if (!(quotient < Wide{0, static_cast<UInt128>(Pow10(precision))})) return std::nullopt;
  return negative ? -static_cast<Int128>(quotient.low) : static_cast<Int128>(quotient.low);
}

Wide SizeOf(Decimal value) {
  return {0, static_cast<UInt128>(Abs(value.digits))};
}

Numeral Normalized(Numeral number) {
  const size_t zeros = std::min(number.digits.find_first_not_of('0'), number.digits.size());
  number.digits.erase(0, zeros);
  number.digits.erase(number.digits.find_last_not_of('0') + 1);
  number.point = number.digits.empty() ? 0 : number.point - static_cast<int>(zeros);
  return number;
}

bool TakeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

inline char* WriteUpToEight(uint32_t value, size_t least, char* out) {
  // Halves the digits three times over, until each has a byte. No branch depends on their number.
  uint64_t digits = (value / 10'000) | (uint64_t{value % 10'000} << 32);
  uint64_t high = ((digits * 10'486) >> 20) & 0x0000007F0000007F;  // over 100
  digits = high | ((digits - (high * 100)) << 16);
  high = ((digits * 103) >> 10) & 0x000F000F000F000F;  // over 10
  digits = high | ((digits - (high * 10)) << 8);
  const size_t count =
      std::max<size_t>(least, 8 - (std::countr_zero(digits | (uint64_t{1} << 56)) / 8));
  digits = (digits + (kEachByte * '0')) >> (8 * (8 - count));
  std::memcpy(out, &digits, sizeof digits);
  return out + count;
}

// The shortest digits of a number from 0.001 to ten million. fmt finds them in less time than it
// takes to lay them out.
template <class Real>
char* WritePlain(Real value, char* out) {
  const auto [digits, exponent] = fmt::detail::dragonbox::to_decimal(value);
  const auto whole = static_cast<uint32_t>(value);
  out = WriteUpToEight(whole, 1, out);
  if (exponent >= 0) return WriteText(".0", out);
  *out = '.';
  return WriteDigits(digits - (whole * static_cast<uint64_t>(Pow10(-exponent))), -exponent,
                     out + 1);
}

}  // namespace

std::optional<Int128> Rescale(Decimal value, int precision, int scale, Rounding rounding) {
  if (value.scale == scale && Abs(value.digits) < Pow10(precision)) return value.digits;
  return Quotient(value.digits < 0, SizeOf(value), {0, 1}, scale - value.scale, precision,
                  rounding);
}

std::optional<Int128> Calculate(char operation, Decimal left, Decimal right, int precision,
                                int scale) {
  const Rounding rounding = operation == 'd' ? Rounding::kDown : Rounding::kHalfUp;
  const bool opposite = (left.digits < 0) != ((right.digits < 0) != (operation == '-'));
  if (operation == '*') {
    return Quotient(opposite, Product(Abs(left.digits), Abs(right.digits)), {0, 1},
                    scale - left.scale - right.scale, precision, rounding);
  }
  if (operation == '/' || operation == 'd') {
    return Quotient(opposite, SizeOf(left), SizeOf(right), scale - left.scale + right.scale,
                    precision, rounding);
  }
  const int common = std::max(left.scale, right.scale);
  const Wide a = *Shifted(SizeOf(left), common - left.scale);
  const Wide b = *Shifted(SizeOf(right), common - right.scale);
  bool negative = left.digits < 0;
  Wide size = a + b;
  if (operation == '%') {
    size = Divide(a, b).second;
  } else if (opposite) {
    size = a < b ? b - a : a - b;
    negative = negative != (a < b);
  }
  return Quotient(negative, size, {0, 1}, scale - common, precision, rounding);
}

double ToDouble(Decimal value) {
  if (!FitsBits(value.digits, 54) || value.scale > 22) return Numeral::Of(value).ToDouble();
  return static_cast<double>(static_cast<int64_t>(value.digits)) /
         static_cast<double>(Pow10(value.scale));
}

Numeral Numeral::Of(Decimal value) {
  const std::string digits = fmt::format("{}", Abs(value.digits));
  return Normalized({value.digits < 0, digits, static_cast<int>(digits.size()) - value.scale});
}

Numeral Numeral::Of(double value, bool is_float) {
  // Java 17 writes a large whole number with up to two digits more than the shortest.
  const int spare_bits = value == 0 ? 0 : std::ilogb(value) - (is_float ? 24 : 53);
  if (spare_bits >= 0 && std::abs(value) >= 1 && std::abs(value) < 0x1p63) {
    const int noise = std::max(spare_bits - 1, 0) * 30103 / 100000;
    return Of(Decimal{static_cast<int64_t>(value), 0}).Rounded(-noise);
  }
  std::array<char, 32> text{};
  const auto written =
      is_float ? std::to_chars(text.begin(), text.end(), static_cast<float>(value),
                               std::chars_format::scientific)
               : std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific);
  return *Parse(std::string_view(text.begin(), written.ptr));
}

std::optional<Numeral> Numeral::Parse(std::string_view text) {
  Numeral number{.negative = TakeSign(text)};
  bool fraction = false;
  for (; !text.empty() && (IsDigit(text[0]) || (text[0] == '.' && !fraction));
       text.remove_prefix(1)) {
    fraction = fraction || text[0] == '.';
    if (text[0] != '.') number.digits += text[0];
    if (!fraction) ++number.point;
  }
  if (number.digits.empty()) return std::nullopt;
  if (!text.empty()) {
    const std::optional<int64_t> exponent = ParseInteger(text.substr(1));
    if ((text[0] | 0x20) != 'e' || !exponent) return std::nullopt;
    number.point += static_cast<int>(std::clamp<int64_t>(*exponent, -100'000, 100'000));
  }
  return Normalized(std::move(number));
}

Numeral Numeral::Rounded(int scale, Rounding rounding) const {
  const int64_t kept = int64_t{point} + scale;
  if (digits.empty() || kept >= std::ssize(digits)) return *this;
  const int half = kept < 0 ? -1 : digits.compare(kept, std::string::npos, "5");
  Numeral number{negative, "0" + digits.substr(0, std::max<int64_t>(kept, 0)),
                 (kept < 0 ? -scale : point) + 1};
  if (RoundsAway(rounding, negative, (number.digits.back() & 1) != 0, half)) {
    number.digits.erase(number.digits.find_last_not_of('9') + 1);
    ++number.digits.back();
  }
  return Normalized(std::move(number));
}

std::string Numeral::Plain(int scale) const {
  std::string text = negative && !digits.empty() ? "-" : "";
  for (int at = std::min(point - 1, 0); at < point + scale; ++at) {
    if (at == point) text += '.';
    text += at >= 0 && at < std::ssize(digits) ? digits[at] : '0';
  }
  return text;
}

int Numeral::Scale() const {
  return std::max(static_cast<int>(digits.size()) - point, 0);
}

double Numeral::ToDouble() const {
  return *ParseDouble(
      fmt::format("{}0.{}0e{}", negative && !digits.empty() ? "-" : "", digits, point));
}

std::optional<Int128> Numeral::ToDecimal(int precision, int scale) const {
  const Numeral number = Rounded(scale);
  if (number.digits.empty()) return 0;
  if (number.point > precision - scale) return std::nullopt;
  Int128 whole = 0;
  for (const char digit : number.digits) whole = (whole * 10) + (digit - '0');
  whole *= Pow10(number.point + scale - static_cast<int>(number.digits.size()));
  return negative ? -whole : whole;
}

char* WriteDigits(uint64_t value, size_t least, char* out) {
  constexpr uint64_t kEightDigits = 100'000'000;
  if (value < kEightDigits && least <= 8) return WriteUpToEight(value, least, out);
  const uint64_t high = value / kEightDigits;
  out = high < kEightDigits && least <= 16
            ? WriteUpToEight(high, std::max<size_t>(least, 8) - 8, out)
            : WriteDigits(high, std::max<size_t>(least, 8) - 8, out);
  return WriteUpToEight(value % kEightDigits, 8, out);
}

char* WriteDecimal(const Decimal& value, char* out) {
  if (!FitsBits(value.digits, 63) || value.scale > kShortDigits)
    return WriteText(Numeral::Of(value).Plain(value.scale), out);
  if (value.digits < 0) *out++ = '-';
  out = WriteDigits(static_cast<uint64_t>(Abs(value.digits)), value.scale + 1, out);
  if (value.scale == 0) return out;
  char* point = out - value.scale;
  std::array<char, kShortDigits> fraction;  // a copy of one size needs no call
  std::memcpy(fraction.data(), point, fraction.size());
  std::memcpy(point + 1, fraction.data(), fraction.size());
  *point = '.';
  return out + 1;
}

char* WriteDouble(double value, bool is_float, char* out) {
  if (std::isnan(value)) return WriteText("NaN", out);
  if (std::signbit(value)) *out++ = '-';
  value = std::abs(value);
  if (value >= 1e-3 && value < 1e7)
    return is_float ? WritePlain(static_cast<float>(value), out) : WritePlain(value, out);
  if (std::isinf(value)) return WriteText("Infinity", out);
  if (value == (is_float ? 0x1p-149 : 0x1p-1074))
    return WriteText(is_float ? "1.4E-45" : "4.9E-324", out);
  Numeral number = Numeral::Of(value, is_float);
  const int exponent = number.point - 1;
  const bool plain = exponent >= -3 && exponent < 7;
  if (!plain) number.point = 1;
  out = WriteText(number.Plain(std::max(number.Scale(), 1)), out);
  return plain ? out : WriteText("E" + std::to_string(exponent), out);
}

std::string DecimalText(Decimal value) {
  std::array<char, kNumberBytes> text{};
  return {text.data(), WriteDecimal(value, text.data())};
}

std::string DoubleText(double value, bool is_float) {
  std::array<char, kNumberBytes> text{};
  return {text.data(), WriteDouble(value, is_float, text.data())};
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<double> ParseDouble(std::string_view text, bool is_float) {
  const std::string_view whole = text;
  const double sign = TakeSign(text) ? -1 : 1;
  if (text.empty() || (!IsDigit(text[0]) && text[0] != '.')) {
    if (SameWord(text, "inf") || SameWord(text, "infinity")) return sign * INFINITY;
    return SameWord(whole, "nan") || text == "NaN" ? std::optional<double>(NAN) : std::nullopt;
  }
  if (const char last = LowerLetter(text.back()); last == 'd' || last == 'f') text.remove_suffix(1);
  double wide = 0;
  float narrow = 0;
  const auto [end, error] = is_float ? fast_float::from_chars(text.begin(), text.end(), narrow)
                                     : fast_float::from_chars(text.begin(), text.end(), wide);
  if (end != text.end()) return std::nullopt;
  if (error != std::errc())
    return sign * (Numeral::Parse(text).value_or(Numeral()).point > 0 ? INFINITY : 0);
  return sign * (is_float ? narrow : wide);
}

int64_t SaturatedLong(double value) {
  if (std::isnan(value)) return 0;
  return value >= 0x1p63 ? INT64_MAX : static_cast<int64_t>(std::max(value, -0x1p63));
}

std::string Grouped(std::string plain, size_t group) {
  const size_t first = plain.starts_with('-') ? 1 : 0;
  for (size_t at = std::min(plain.find('.'), plain.size()); at > first + group;) {
    plain.insert(at -= group, 1, ',');
  }
  return plain;
}

}  // namespace lakelet::spark
