#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/csv/scan_state.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// A grouping that each thread does inside the scan, for the rows that it reads. It gives a row of
// keys and partial results for each group, perhaps several times, and DuckDB merges those.
struct CsvAggregation {
  // What is aggregated: a column of the relation, or else an expression over the inputs.
  struct Measure {
    std::optional<size_t> column;
    duckdb::unique_ptr<duckdb::Expression> expression;
    duckdb::LogicalType type;
    bool needs_bounds = false;
  };

  // Short decimals in a column of doubles are summed exactly, as integers times a power of ten.
  // Counts are doubles, which are exact to 2^53 and cheaper to merge than integers that may
  // overflow.
  enum class Statistic : uint8_t { kRows, kCount, kScaledSum, kSum, kMin, kMax };

  struct Partial {
    Statistic statistic;
    size_t measure = 0;  // unless it counts rows
    duckdb::LogicalType type;
  };

  std::vector<size_t> keys;    // columns of the relation
  std::vector<size_t> inputs;  // those that become vectors, for the filters and expressions
  std::vector<duckdb::unique_ptr<duckdb::Expression>> filters;  // applied in order
  std::vector<Measure> measures;
  std::vector<Partial> partials;
  // Whether the query groups by values computed from the keys, and so may have far fewer groups.
  bool has_computed_keys = false;
};

struct CsvAggregationData : CsvScanData {
  CsvAggregationData(const CsvScanData& scan, std::shared_ptr<const CsvAggregation> planned)
      : CsvScanData(scan), aggregation(std::move(planned)) {}

  duckdb::unique_ptr<duckdb::FunctionData> Copy() const override {
    return duckdb::make_uniq<CsvAggregationData>(*this);
  }
  bool Equals(const duckdb::FunctionData& other) const override { return this == &other; }

  std::shared_ptr<const CsvAggregation> aggregation;
};

// The table function that carries it out.
duckdb::TableFunction CsvAggregationFunction();

}  // namespace lakelet::engine
