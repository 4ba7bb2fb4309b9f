#pragma once

#include <string>
#include <vector>

#include "engine/dialect/ast.h"
#include "parquet/write/writer.h"

namespace lakelet::engine {

using parquet::EncodedRowGroup;

// Turns DuckDB's vectors into Parquet's levels and values, one row group after another.
class RowGroupEncoder {
 public:
  RowGroupEncoder(const parquet::Layout& layout, parquet::Codec codec);

  // `rows` has a vector for each field, of the type that the field's Delta type reads as.
  void Append(DataChunk& rows);

  int64_t Count() const { return rows_; }
  bool IsFull() const;
  static bool IsFull(idx_t rows, idx_t bytes);

  EncodedRowGroup Finish();

 private:
  struct Entries;
  struct Leaf {
    parquet::ColumnEncoder encoder;
    // Our code, plus one, for each entry of the DuckDB dictionary with this id. Zero if not known.
    std::string dictionary_id;
    std::vector<uint32_t> codes;
  };

  void Add(const parquet::Field& field, const duckdb::Vector& vector, Entries entries);
  void AddLeaf(const parquet::Field& field, const duckdb::Vector& vector, Entries entries);
  void AddVariant(const parquet::Field& field, const duckdb::Vector& vector, Entries entries);
  static bool AddByDictionary(Leaf& leaf, const duckdb::Vector& vector,
                              std::span<const uint32_t> places);

  const parquet::Layout& layout_;
  std::vector<Leaf> leaves_;
  int64_t rows_ = 0;
  size_t last_size_ = 0;
};

}  // namespace lakelet::engine
