#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "csv/column_type.h"
#include "csv/dialect.h"
#include "csv/fields.h"
#include "csv/kernels/numbers.h"
#include "csv/options.h"

namespace lakelet::csv {

// The rows of a batch that got no value.
struct Gaps {
  RowList nulls;    // in any order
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
  // Whether those values all fit 32 bits.
  bool WereShort() const { return were_short_; }
  bool CanScale() const { return can_scale_; }
  int Scale() const { return type_.scale.value_or(0); }

  // The rows whose fields are not empty, if enough are for leaving them out to pay. Otherwise null.
  const RowList* WrittenRows(const Fields& fields);

  // As `double`, as `Int128` for a decimal, or as `int64_t` for the types of `ParseAsInteger`.
  template <class T>
  const Gaps& Decode(const Fields& fields, const Dialect& dialect, T* values);

  // The text of a field without quotes or spaces round it, or nothing for NULL.
  std::optional<std::string_view> ValueText(std::string_view field, const Dialect& dialect);

 private:
  Fields WithoutQuotes(const Fields& fields, const Dialect& dialect);
  void DoubtAll(size_t count);
  // Each leaves in `doubts_` the rows that no kernel took.
  void DecodeQuickly(const Fields& fields, const Dialect& dialect, int64_t* values);
  void DecodeQuickly(const Fields& fields, const Dialect& dialect, double* values);
  void DecodeQuickly(const Fields& fields, const Dialect& dialect, Int128* values);
  template <class T>
  std::optional<T> Parse(std::string_view text);
  template <class T>
  void DecodeEach(const Fields& fields, const Dialect& dialect, T* values);

  ColumnType type_;
  const Spelling& spelling_;
  bool uses_kernels_;
  bool can_scale_;
  bool has_null_words_;
  std::optional<ShortShape> shape_;  // of most values lately
  int batches_until_probe_ = 0;
  bool were_short_ = false;
  FieldViews written_fields_;
  FieldViews bare_;
  FieldViews selected_;
  RowList written_;
  RowList not_short_;
  RowList doubts_;
  Gaps gaps_;
  std::string scratch_;
  std::string plain_;
};

}  // namespace lakelet::csv
