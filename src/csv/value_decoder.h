#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "csv/column_type.h"
#include "csv/dialect.h"
#include "csv/fields.h"
#include "csv/options.h"

namespace lakelet::csv {

// The rows of a batch that got no value.
struct Gaps {
  RowList nulls;
  RowList misfits;  // not of the column's type
};

// Decodes a column of any type but text, checking every value. Each method writes up to
// `kBatchRows` values, and what it returns lasts until the next call.
class ValueDecoder {
 public:
  ValueDecoder(ColumnType type, const Spelling& spelling);

  // The quick part of decoding a number: each value times 10 to the power `Scale()`. Returns the
  // rows that it leaves to the methods below.
  const RowList& DecodeScaled(const Fields& fields, const Dialect& dialect, int64_t* values);
  // Whether those values all have at most 8 digits.
  bool WereShort() const { return were_short_; }
  bool CanScale() const { return can_scale_; }
  int Scale() const { return type_.scale.value_or(0); }

  // For the types of `ParseAsInteger`.
  const Gaps& Decode(const Fields& fields, const Dialect& dialect, int64_t* values);
  const Gaps& Decode(const Fields& fields, const Dialect& dialect, double* values);
  const Gaps& Decode(const Fields& fields, const Dialect& dialect, Int128* values);

  // The text of a field without quotes or spaces round it, or nothing for NULL.
  std::optional<std::string_view> ValueText(std::string_view field, const Dialect& dialect);

 private:
  template <class T, class Parse>
  const Gaps& DecodeDoubts(const Fields& fields, const Dialect& dialect, T* values, Parse parse);

  ColumnType type_;
  const Spelling& spelling_;
  bool can_scale_;
  bool has_null_words_;
  int batches_until_short_ = 0;  // how long the kernel for short numbers rests after doing badly
  bool were_short_ = false;
  FieldViews views_;
  RowList doubts_;
  Gaps gaps_;
  std::string scratch_;
  std::string plain_;
};

}  // namespace lakelet::csv
