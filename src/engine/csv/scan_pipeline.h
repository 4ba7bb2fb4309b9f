#pragma once

#include <duckdb/planner/column_binding_map.hpp>

#include <vector>

#include "engine/csv/scan_state.h"
#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// Filters and projections over a CSV scan, with every expression in terms of the relation's
// columns: the index of a BoundReferenceExpression is a column of the relation.
class CsvScanPipeline {
 public:
  using Expression = duckdb::unique_ptr<duckdb::Expression>;

  // Takes in `op` and all below it, which stay as they are. Returns false if they are anything
  // else.
  bool Absorb(duckdb::LogicalOperator& op);

  // An expression over the pipeline's output. Null if it must be left where it is.
  Expression Inline(const duckdb::Expression& expression) const;

  const CsvScanData& Scan() const { return *scan_; }
  const std::vector<size_t>& Columns() const { return columns_; }
  std::vector<Expression>& Filters() { return filters_; }

 private:
  bool AbsorbScan(const duckdb::LogicalGet& get, const CsvScanData& data);

  const CsvScanData* scan_ = nullptr;
  std::vector<size_t> columns_;
  std::vector<Expression> filters_;
  duckdb::column_binding_map_t<Expression> meanings_;
};

}  // namespace lakelet::engine
