#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

// Decimal arithmetic, and numbers as Java writes and reads them.
namespace lakelet::spark {

using Int128 = __int128;
using UInt128 = unsigned __int128;

enum class Rounding : uint8_t { kHalfUp, kHalfEven, kDown, kFloor, kCeiling };

// For an exponent from 0 to 38.
inline Int128 Pow10(int exponent) {
  static constexpr auto kPowers = [] {
    std::array<Int128, 39> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
  }();
  return kPowers[exponent];
}

inline Int128 Abs(Int128 value) {
  return value < 0 ? -value : value;
}

inline bool FitsBits(Int128 value, int bits) {
  const auto low = static_cast<int64_t>(value);
  if (bits <= 64) return low == value && (low >> (bits - 1)) == (low >> 63);
  return (value >> (bits - 1)) == (value < 0 ? -1 : 0);
}

struct Decimal {
  Int128 digits = 0;
  int scale = 0;
};

// Each gives the digits of a DECIMAL(precision, scale), or nothing if the result does not fit.
// `operation` is one of + - * / % and d, which is a division without the fraction.
std::optional<Int128> Rescale(Decimal value, int precision, int scale,
                              Rounding rounding = Rounding::kHalfUp);
std::optional<Int128> Calculate(char operation, Decimal left, Decimal right, int precision,
                                int scale);

double ToDouble(Decimal value);

// A finite number as decimal digits of any length: 0.`digits` times ten to the power of `point`.
struct Numeral {
  bool negative = false;
  std::string digits;  // without zeros at either end
  int point = 0;

  static Numeral Of(Decimal value);
  static Numeral Of(double value, bool is_float = false);

  // Digits with a sign, a point and an exponent, each optional.
  static std::optional<Numeral> Parse(std::string_view text);

  Numeral Rounded(int scale, Rounding rounding = Rounding::kHalfUp) const;

  // With `scale` digits after the point, of which it has no more. Zero has no sign.
  std::string Plain(int scale) const;
  int Scale() const;

  double ToDouble() const;
  std::optional<Int128> ToDecimal(int precision, int scale) const;
};

// Of a number below 100.
inline char* WriteTwoDigits(uint32_t value, char* out) {
  static constexpr auto kPairs = [] {
    std::array<char, 200> pairs{};
    for (size_t i = 0; i < pairs.size(); ++i)
      pairs[i] = static_cast<char>('0' + (i % 2 == 0 ? i / 20 : i / 2 % 10));
    return pairs;
  }();
  std::memcpy(out, &kPairs[size_t{2} * value], 2);
  return out + 2;
}

// With zeros before it, if it has fewer than `least` digits. It may spoil 7 bytes past its end.
char* WriteDigits(uint64_t value, size_t least, char* out);

// Neither writes more than kNumberBytes.
inline constexpr size_t kNumberBytes = 48;
char* WriteDecimal(const Decimal& value, char* out);
char* WriteDouble(double value, bool is_float, char* out);
std::string DecimalText(Decimal value);
std::string DoubleText(double value, bool is_float = false);

std::optional<int64_t> ParseInteger(std::string_view text);
std::optional<double> ParseDouble(std::string_view text, bool is_float = false);

// As Java casts: NaN gives 0, and what is out of range gives the nearest that is not.
int64_t SaturatedLong(double value);

// With a comma between each three digits of the whole part.
std::string Grouped(std::string plain, size_t group = 3);

}  // namespace lakelet::spark
