#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "csv/powers_of_ten.h"

namespace lakelet::csv {

// Text that is a number and not a code: `02134`, `12E3`, `0x1F` and `+4915112345678` are codes.
// Each conversion gives nothing if it would lose a digit.
class Numeral {
 public:
  static constexpr int kMaxDecimalDigits = 38;

  // The numeral keeps a view of `text`.
  static std::optional<Numeral> Parse(std::string_view text, char point);

  // False for `NaN`, `inf` and their like.
  bool IsFinite() const { return finite_; }
  // Digits before and after the point, once any exponent is applied.
  int WholeDigits() const { return digits_ > scale_ ? digits_ - scale_ : 0; }
  int Decimals() const { return scale_ > 0 ? scale_ : 0; }

  // Only for a numeral with no point and no exponent.
  std::optional<int64_t> ToInteger() const;
  // A digit is lost if the double, printed to the numeral's length, reads differently.
  std::optional<double> ToDouble() const;
  // The value times 10 to the power `scale`, in at most `digits` digits.
  std::optional<Int128> ToDecimal(int digits, int scale) const;

 private:
  bool IsPrintedBy(double magnitude) const;

  std::string_view unsigned_text_;
  char point_ = '.';
  bool negative_ = false;
  bool finite_ = true;
  bool plain_integer_ = true;
  uint64_t mantissa_ = 0;  // meaningful for up to 19 digits
  int digits_ = 0;         // from the first that is not zero
  int scale_ = 0;          // the value is the digits divided by 10 to this power
};

}  // namespace lakelet::csv
