#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "parquet/schema.h"
#include "parquet/write/thrift_writer.h"

namespace lakelet::parquet {

// As `arrow.extension` of a struct with the fields `metadata` and `value`, it makes a variant.
inline constexpr std::string_view kVariantExtension = "arrow.parquet.variant";

// How fields are stored: their leaf columns and levels, with lists and maps in the standard form.
class Layout {
 public:
  // Takes names, ids, types and nullability. The types are those of Delta tables: signed integers,
  // floats, decimals, booleans, text, bytes, dates, microseconds, and nestings of them.
  explicit Layout(std::vector<Field> fields);

  // With their levels and first columns filled in.
  const std::vector<Field>& Fields() const { return fields_; }
  const std::vector<Column>& Columns() const { return columns_; }
  const std::vector<std::string>& PathOf(size_t column) const { return paths_[column]; }

  // Writes the footer's list of schema elements.
  void Describe(int id, ThriftWriter& out) const;

 private:
  void Place(Field& field, std::vector<std::string> path, int definition, int repetition);

  std::vector<Field> fields_;
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> paths_;
  size_t elements_ = 1;
};

}  // namespace lakelet::parquet
