#pragma once

#include <optional>
#include <string>

#include <duckdb/common/vector/dictionary_vector.hpp>

#include "csv/dictionary.h"
#include "csv/scan.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// Turns the fields of a column into a vector of text. Throws for text that is not UTF-8.
class CsvTextReader {
 public:
  CsvTextReader(size_t column, const csv::Spelling& spelling, bool is_never_null);

  // `out` is flat, and may point into the cursor's bytes, which it then keeps alive.
  void ReadFlat(csv::Cursor& cursor, const csv::Fields& fields, duckdb::Vector& out);

  // Gives a dictionary vector for as long as the values repeat enough for that to pay.
  void Read(csv::Cursor& cursor, const csv::Fields& fields, duckdb::Vector& out);

 private:
  void CheckUtf8(csv::Cursor& cursor, const csv::Fields& fields) const;

  size_t column_;
  const csv::Spelling& spelling_;
  bool is_never_null_;
  bool only_empty_is_null_;
  csv::FieldViews bare_;
  std::string scratch_;

  struct Repeats {
    csv::Dialect dialect;
    csv::Dictionary dictionary;
    duckdb::Vector values{duckdb::LogicalType::VARCHAR};  // by code
    duckdb::buffer_ptr<duckdb::DictionaryEntry> shared;   // a copy of them, unless out of date
    size_t rows = 0;
  };
  std::optional<Repeats> repeats_;
  bool gave_up_on_repeats_ = false;
  csv::FieldViews new_fields_;
};

}  // namespace lakelet::engine
