#pragma once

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

 private:
  duckdb::Vector vector_;
  spark::TypeId kind_;
  duckdb::PhysicalType physical_;
  duckdb::UnifiedVectorFormat format_;
  std::vector<std::unique_ptr<VectorReader>> children_;
};

// Into a flat vector of the DuckDbType.
void Write(const spark::Datum& value, const spark::Type& type, duckdb::Vector& vector,
           duckdb::idx_t row);

duckdb::Value ToValue(const spark::Datum& value, const spark::Type& type);

}  // namespace lakelet::engine
