#pragma once

#include <duckdb/planner/expression.hpp>

#include "base/error.h"
#include "engine/internal/duckdb.h"
#include "spark/functions/term.h"

// Runs Spark's kernels over DuckDB's vectors. One function of DuckDB's serves them all.
namespace lakelet::engine {

using BoundExpr = duckdb::unique_ptr<duckdb::Expression>;
using BoundExprs = duckdb::vector<BoundExpr>;

void RegisterKernels(duckdb::ExtensionLoader& loader);

struct KernelCall {
  spark::Kernel kernel = nullptr;  // null for the product of two decimals, which needs no rounding
  unsigned traits = 0;
  const spark::Zone* zone = nullptr;
  duckdb::QueryLocation place;
};

BoundExpr BindKernel(duckdb::ClientContext& context, const KernelCall& call,
                     const duckdb::LogicalType& type, BoundExprs arguments);

// An error that DuckDB shows with its place in the statement.
duckdb::Exception ToDuckDb(const Error& error, duckdb::QueryLocation place);

}  // namespace lakelet::engine
