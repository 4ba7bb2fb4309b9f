#include "engine/csv/row_reader.h"

#include <bitset>

namespace lakelet::engine {

static_assert(csv::kBatchRows == STANDARD_VECTOR_SIZE);

CsvRowReader::CsvRowReader(duckdb::ClientContext& context, const CsvScanData& data, csv::Scan& scan,
                           const std::vector<duckdb::column_t>& ids)
    : cursor_(scan, [&context] { CheckCancelled(context); }) {
  const CsvRelation& relation = *data.relation;
  for (const duckdb::column_t id : ids) {
    std::optional<CsvColumnReader>& reader = readers_.emplace_back();
    if (const auto column = data.ColumnOf(id)) reader.emplace(context, relation, *column);
  }
  // Which rows are left out must not depend on which columns a query uses.
  for (size_t column = 0; column < relation.Columns().size(); ++column) {
    if (relation.CanRejectRows(column) && std::ranges::find(ids, column) == ids.end()) {
      readers_.emplace_back(std::in_place, context, relation, column);
      unused_types_.push_back(relation.Columns()[column].type);
    }
  }
  if (!unused_types_.empty()) unused_.Initialize(context, unused_types_);
}

void CsvRowReader::Next(duckdb::DataChunk& out) {
  while (cursor_.Next()) {
    unused_.Reset();
    for (size_t i = 0; i < readers_.size(); ++i) {
      const size_t used = out.ColumnCount();
      duckdb::Vector& vector = i < used ? out.data[i] : unused_.data[i - used];
      if (auto& reader = readers_[i]) {
        reader->Read(cursor_, vector);
      } else {
        vector.Reference(duckdb::Value(vector.GetType()), duckdb::count_t(cursor_.Count()));
      }
    }
    out.SetChildCardinality(cursor_.Count());
    DropRejectedRows(out);
    if (out.size() > 0) return;
    out.Reset();
  }
}

void CsvRowReader::DropRejectedRows(duckdb::DataChunk& out) {
  std::bitset<csv::kBatchRows> dropped;
  for (const auto& reader : readers_) {
    if (!reader) continue;
    for (const auto& [row, field] : reader->RejectedRows()) {
      if (!dropped[row]) reader->Report(cursor_, field);
      dropped[row] = true;
    }
  }
  if (dropped.none()) return;
  duckdb::SelectionVector kept(out.size());
  size_t count = 0;
  for (size_t row = 0; row < out.size(); ++row) {
    if (!dropped[row]) kept.set_index(count++, row);
  }
  out.Slice(kept, count);
}

}  // namespace lakelet::engine
