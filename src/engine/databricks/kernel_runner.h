#pragma once

#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <optional>
#include <string>
#include <vector>

#include "engine/databricks/kernels.h"
#include "engine/databricks/values.h"

namespace lakelet::engine {

// Runs one call of a kernel over vector after vector, on one thread.
class KernelRunner {
 public:
  KernelRunner(const KernelCall& call, const duckdb::BoundFunctionExpression& expression,
               spark::Environment environment);

  spark::Row& Row() { return row_; }

  // Throws Error.
  void Run(duckdb::DataChunk& input, duckdb::Vector& result);

 private:
  using Readers = std::vector<VectorReader>;

  Readers ReadersOf(const duckdb::DataChunk& input, const duckdb::Vector* dictionary) const;
  bool RunBatches(const Readers& readers, size_t count, duckdb::Vector& result, size_t most_bytes);
  std::span<const spark::Datum> RunBatch(const Readers& readers, size_t first, size_t count);
  bool RunWords(const Readers& readers, size_t first, size_t count, duckdb::Vector& result);
  std::optional<duckdb::Vector> AsDictionary(const duckdb::Vector& dates, size_t count);
  bool RunOverDictionary(duckdb::DataChunk& input, const duckdb::Vector& column,
                         duckdb::Vector& result);

  const KernelCall call_;
  std::vector<spark::Type> types_;
  spark::Row row_;
  spark::Datums arguments_;  // of a batch, row after row
  std::vector<int64_t> words_;
  size_t batch_rows_ = 1;
  size_t constant_rows_ = 0;  // of `arguments_`, in which this vector's constants are in place

  std::optional<size_t> varying_;                        // the one argument that is no constant
  std::string dictionary_id_;                            // of its last dictionary
  duckdb::buffer_ptr<duckdb::DictionaryEntry> results_;  // for that, unless they could not be had

  duckdb::buffer_ptr<duckdb::DictionaryEntry> days_;  // each from the first to the last, then NULL
  int64_t first_day_ = INT64_MAX;
  int64_t last_day_ = INT64_MIN;
};

}  // namespace lakelet::engine
