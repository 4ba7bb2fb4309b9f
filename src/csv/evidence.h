#pragma once

#include <cstdint>
#include <string_view>

#include "csv/column_type.h"
#include "csv/dialect.h"
#include "csv/fields.h"
#include "csv/options.h"

namespace lakelet::csv {

// The types that hold every value seen so far in a column. The order of the values does not matter.
class Evidence {
 public:
  // Evidence that no value changes.
  static Evidence ForText();

  // `text` is trimmed and is not NULL.
  void Observe(std::string_view text, const Spelling& spelling);
  void Observe(const Fields& fields, const Dialect& dialect, const Spelling& spelling);
  void Merge(const Evidence& other);

  // The narrowest type that loses nothing. It is text also while the values decide nothing: there
  // are none, or they are dates whose day may be their month.
  ColumnType Type() const;

  bool HasValues() const { return has_values_; }
  // Whether the column is text whatever follows.
  bool IsSurelyText() const { return candidates_ == 0; }

 private:
  void ObserveNumber(std::string_view text, const Spelling& spelling);
  bool CanBe(TypeId id, DateOrder order = DateOrder::kYearFirst) const;

  uint32_t candidates_ = ~uint32_t{0};  // a bit for each type and date order
  bool has_values_ = false;
  bool has_finite_number_ = false;
  int whole_digits_ = 0;
  int decimals_ = 0;
};

}  // namespace lakelet::csv
