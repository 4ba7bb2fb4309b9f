#pragma once

#include <duckdb/execution/expression_executor.hpp>

#include <optional>

#include "csv/totals.h"
#include "engine/csv/aggregation.h"
#include "engine/csv/column_reader.h"
#include "engine/csv/group_keys.h"

namespace lakelet::engine {

// One thread's running totals of one measure, by group.
class CsvMeasureTotals {
 public:
  // Whether values of the type can be summed or bounded here. Those of any type can be counted.
  static bool CanTotal(const duckdb::LogicalType& type);

  CsvMeasureTotals(duckdb::ClientContext& context, const CsvRelation& relation,
                   const CsvAggregation::Measure& measure);

  // `inputs` has the selected rows. `groups` is changed, and then put back as it was.
  void Add(const CsvSelection& selection, duckdb::DataChunk& inputs, uint32_t* groups,
           uint32_t group_end);

  void Emit(CsvAggregation::Statistic statistic, const csv::RowList& groups,
            duckdb::Vector& out) const;

  size_t Bytes() const { return integers_.Bytes() + doubles_.Bytes(); }
  void Clear();

 private:
  void AddFields(csv::Cursor& cursor, const csv::Fields& fields, uint32_t* groups,
                 uint32_t group_end);
  void AddScaled(csv::Cursor& cursor, const csv::Fields& fields, uint32_t* groups,
                 uint32_t group_end);
  void AddDecoded(csv::Cursor& cursor, const csv::Fields& fields, const uint32_t* groups,
                  uint32_t group_end);
  void AddVector(const duckdb::Vector& values, const uint32_t* groups, size_t count,
                 uint32_t group_end);
  void EmitDoubles(CsvAggregation::Statistic statistic, const csv::RowList& groups,
                   duckdb::Vector& out) const;
  void EmitIntegers(CsvAggregation::Statistic statistic, const csv::RowList& groups,
                    duckdb::Vector& out) const;

  const CsvAggregation::Measure& measure_;
  std::optional<CsvColumnReader> reader_;  // exactly one of these is set
  std::optional<duckdb::ExpressionExecutor> executor_;
  std::optional<csv::ValueDecoder> scaler_;  // for a column whose values are totalled as integers
  duckdb::DataChunk values_;
  csv::FieldViews selected_;
  csv::FieldViews written_;
  csv::FieldViews doubtful_;

  // A column of doubles has its short decimals in the first, and any other values in the second.
  csv::IntegerTotals integers_;
  csv::DoubleTotals doubles_;
};

}  // namespace lakelet::engine
