#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "csv/column_type.h"
#include "csv/dialect.h"
#include "csv/fields.h"
#include "csv/options.h"

namespace lakelet::csv {

// What a table as a whole says about the spellings that one column may leave open.
struct Conventions {
  // The decimal point that an option gives, or else that every column with a clear one has.
  std::optional<char> DecimalPoint() const;
  // The same for dates.
  std::optional<DateOrder> Order() const;

  std::optional<char> given_point;
  std::optional<DateOrder> given_order;
  bool thousands_are_given = false;

  // Whether some column can be read only with these.
  bool has_decimal_points = false;
  bool has_decimal_commas = false;
  bool has_day_first = false;
  bool has_month_first = false;

  bool comma_separated = false;      // so a decimal comma is the exception
  bool semicolon_separated = false;  // as where the comma is the decimal point
  bool has_several_writers = false;  // so one value's `2,5` says nothing of another's `1.234`
  bool points_are_sure = false;      // `1.234` is a fraction whatever other columns have
};

// What the user should hear about the type that a column got.
enum class Doubt : uint8_t {
  kNone,
  // With these, the column is text.
  kDayOrMonth,
  kPointOrThousands,
  kThousandsOrCode,
  kListOrDecimal,
  // With these, it is numbers.
  kThousandsByOtherColumns,
  kDecimalCommasAmongCommas,
};

// The types that hold every value seen so far in a column. The order of the values does not matter.
class Evidence {
 public:
  struct Verdict {
    ColumnType type;
    Doubt doubt = Doubt::kNone;
  };

  // Evidence that no value changes.
  static Evidence ForText();

  // `text` is trimmed and is not NULL.
  void Observe(std::string_view text, const Spelling& spelling);
  void Observe(const Fields& fields, const Dialect& dialect, const Spelling& spelling);
  void Merge(const Evidence& other);

  // Adds what the column shows of the table's conventions.
  void Vote(Conventions& conventions) const;

  // The narrowest type that loses nothing. It is text also while the values decide nothing: there
  // are none, or they can be read in two ways.
  Verdict Judge(const Conventions& conventions) const;
  ColumnType Type(const Conventions& conventions = {}) const { return Judge(conventions).type; }

  // Whether the column is text whatever follows.
  bool IsSurelyText() const { return candidates_ == 0; }

  // For messages: the value that made the column text, or else one that shows how it is written.
  const std::string& Witness() const { return witness_; }

 private:
  // The values as numbers, with one of the two decimal points.
  struct Reading {
    int whole_digits = 0;
    int decimals = 0;
    Marks marks = 0;
  };

  void ObserveNumber(std::string_view text, const Spelling& spelling);
  void Count(const std::optional<Numeral>& numeral, int point);
  Verdict JudgeNumbers(const Conventions& conventions) const;
  ColumnType NumberType(int point) const;
  bool CanBe(TypeId id, DateOrder order = DateOrder::kYearFirst) const;
  bool CanBeNumbers(int point) const;
  bool HasMarks() const { return (readings_[0].marks | readings_[1].marks) != 0; }

  uint32_t candidates_ = ~uint32_t{0};  // a bit for each type, and date order or decimal point
  bool has_values_ = false;
  bool has_finite_number_ = false;
  std::array<Reading, 2> readings_;
  std::string witness_;
};

}  // namespace lakelet::csv
