#include "engine/parquet/group_scan.h"

#include <algorithm>
#include <duckdb/storage/table/column_segment.hpp>

#include "engine/parquet/bounds.h"

namespace lakelet::engine {
namespace {

using duckdb::DataChunk;

// A smaller chunk costs less to read than to come back for.
constexpr int64_t kBytesToPutOff = 16 << 10;

}  // namespace

GroupScan::GroupScan(duckdb::ClientContext& context, const CheckedFile& file,
                     std::span<const size_t> widths, const duckdb::BaseFileReader& reader)
    : context_(context), file_(file), reader_(reader), outputs_(reader.column_indexes.size()) {
  if (reader.filters) {
    for (const auto& entry : *reader.filters) {
      filtered_.push_back(entry.GetIndex());
      outputs_[entry.GetIndex()].filter = &entry.Filter();
    }
    if (filtered_.size() > 1) order_.emplace(*reader.filters);
  }
  const std::vector<parquet::Field>& fields = file.footer->schema->fields;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    Output& output = outputs_[i];
    const size_t field = reader.column_indexes[i].GetPrimaryIndex();
    output.type = reader.columns[field].type;
    if (output.filter) output.state = duckdb::TableFilterState::Initialize(context, *output.filter);
    if (field >= fields.size()) continue;
    output.column = fields[field].column;
    output.scan = std::make_unique<ColumnScan>(
        parquet::ChunkDecoder(*file.footer, output.column, widths[output.column]), output.type,
        std::move(output.state));
  }
}

void GroupScan::Begin(std::span<const parquet::ColumnChunk> chunks, int64_t first_row,
                      int64_t rows) {
  chunks_ = chunks;
  first_row_ = next_row_ = first_row;
  end_row_ = first_row + rows;
  if (rows == 0 || IsRuledOut()) {
    next_row_ = end_row_;
    return;
  }
  loaded_.clear();
  put_off_.clear();
  for (size_t place = 0; place < outputs_.size(); ++place) {
    const Output& output = outputs_[place];
    if (!output.scan) continue;
    const bool can_wait = !filtered_.empty() && !output.filter &&
                          chunks[output.column].compressed_bytes >= kBytesToPutOff;
    (can_wait ? put_off_ : loaded_).push_back(place);
  }
  Load(loaded_);
}

bool GroupScan::IsRuledOut() const {
  const parquet::ColumnChunk row_numbers{.values = end_row_ - first_row_,
                                         .nulls = 0,
                                         .min = parquet::Bound{parquet::Int128{first_row_}},
                                         .max = parquet::Bound{parquet::Int128{end_row_ - 1}}};
  return std::ranges::any_of(filtered_, [&](size_t place) {
    const Output& output = outputs_[place];
    return RulesOut(context_, *output.filter, output.type,
                    output.scan ? chunks_[output.column] : row_numbers);
  });
}

// Reads their chunks, and brings them to the next row.
void GroupScan::Load(std::span<const size_t> places) {
  std::vector<CheckedFile::Piece> pieces;
  for (const size_t place : places) {
    const parquet::ColumnChunk& chunk = chunks_[outputs_[place].column];
    pieces.push_back({parquet::FirstPageOf(chunk), outputs_[place].scan->Begin(chunk)});
  }
  file_.Read(pieces);
  for (const size_t place : places) outputs_[place].scan->Skip(next_row_ - first_row_);
}

size_t GroupScan::RowsInPages(std::span<const size_t> places, size_t most) {
  for (const size_t place : places) most = std::min(most, outputs_[place].scan->RowsInPage());
  return most;
}

bool GroupScan::Next(DataChunk& out) {
  if (next_row_ == end_row_) return false;
  const size_t rows =
      RowsInPages(loaded_, std::min<size_t>(end_row_ - next_row_, STANDARD_VECTOR_SIZE));
  const Selection selection = Select(rows, out);
  if (selection.count > 0 && !put_off_.empty()) {
    Load(put_off_);
    // If one of their pages ends within the batch, the others go back for a shorter one.
    const bool fits = RowsInPages(put_off_, rows) == rows;
    if (!fits) Load(loaded_);
    loaded_.insert(loaded_.end(), put_off_.begin(), put_off_.end());
    put_off_.clear();
    if (!fits) {
      out.Reset();
      return Next(out);
    }
  }

  for (const size_t place : loaded_) outputs_[place].scan->Finish(rows, out.data[place], selection);
  for (size_t place = 0; place < outputs_.size(); ++place) {
    if (!outputs_[place].scan) NumberRows(selection, out.data[place]);
  }
  if (selection.count == 0) out.Reset();
  out.SetChildCardinality(selection.count);
  next_row_ += static_cast<int64_t>(rows);
  return true;
}

Selection GroupScan::Select(size_t rows, DataChunk& out) {
  Selection selection{.count = rows};
  if (reader_.deletion_filter) {
    selection.count = reader_.deletion_filter->Filter(next_row_, rows, selection.rows);
  }
  const auto started = order_ ? order_->BeginFilter() : duckdb::AdaptiveFilterState();
  for (size_t i = 0; i < filtered_.size() && selection.count > 0; ++i) {
    const size_t place = filtered_[order_ ? order_->GetPermutation()[i] : i];
    if (outputs_[place].scan) {
      outputs_[place].scan->Filter(rows, out.data[place], selection);
    } else {
      NumberRows({.count = rows}, out.data[place]);
      duckdb::ColumnSegment::FilterSelection(selection.rows, out.data[place],
                                             *outputs_[place].state, rows, selection.count);
    }
  }
  if (order_) order_->EndFilter(started);
  return selection;
}

void GroupScan::NumberRows(const Selection& selection, duckdb::Vector& out) const {
  auto* numbers = duckdb::FlatVector::GetDataMutable<int64_t>(out);
  for (size_t i = 0; i < selection.count; ++i) {
    numbers[i] = next_row_ + static_cast<int64_t>(selection.rows.get_index(i));
  }
  duckdb::FlatVector::SetSize(out, selection.count);
}

}  // namespace lakelet::engine
