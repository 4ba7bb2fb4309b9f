#pragma once

#include <span>
#include <vector>

#include "engine/internal/duckdb.h"
#include "spark/datum.h"
#include "spark/types.h"

// Spark's types and values in DuckDB's. What DuckDB lacks is one of its types under an alias: the
// two kinds of interval, and a variant, which within a query is JSON.
namespace lakelet::engine {

// For a type that Spark lacks, the nearest that it has.
spark::Type SparkType(const duckdb::LogicalType& type);

duckdb::LogicalType DuckDbType(const spark::Type& type);

// With another type for each variant in it.
duckdb::LogicalType DuckDbType(const spark::Type& type, const duckdb::LogicalType& variant);

// Reads a vector of a DuckDbType. Texts point into the vector.
class VectorReader {
 public:
  VectorReader(const duckdb::Vector& vector, const spark::Type& type);

  spark::Datum Get(duckdb::idx_t row, spark::Context& context) const;

  // Drops from `rows` those that are NULL.
  void KeepValid(std::span<duckdb::sel_t>& rows) const;

  // Puts the value of each of `rows` in every `stride`th place of `out`.
  void Read(std::span<const duckdb::sel_t> rows, bool all_valid, spark::Datum* out, size_t stride,
            spark::Context& context) const;

  // The words (see spark/functions/quick.h) of the rows from `first` on. A NULL is noted in
  // `validity`, and reads as 1. False if the values have none.
  bool ReadWords(duckdb::idx_t first, std::span<int64_t> words,
                 duckdb::ValidityMask& validity) const;

  bool IsConstant() const { return vector_.GetVectorType() == duckdb::VectorType::CONSTANT_VECTOR; }

 private:
  bool IsNull(duckdb::idx_t row) const;
  spark::Datum GetOther(duckdb::idx_t index, spark::Context& context) const;

  duckdb::Vector vector_;
  spark::TypeId kind_;
  duckdb::PhysicalType physical_;
  duckdb::UnifiedVectorFormat format_;
  bool may_have_nulls_;
  std::vector<std::unique_ptr<VectorReader>> children_;
};

// Into a flat vector of the DuckDbType, from its row `first` on.
void Write(std::span<const spark::Datum> values, const spark::Type& type, duckdb::Vector& vector,
           duckdb::idx_t first);

void WriteWords(std::span<const int64_t> words, duckdb::Vector& vector, duckdb::idx_t first);

duckdb::Value ToValue(const spark::Datum& value, const spark::Type& type);

}  // namespace lakelet::engine
