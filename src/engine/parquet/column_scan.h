#pragma once

#include <duckdb/common/vector/dictionary_vector.hpp>
#include <duckdb/planner/table_filter_state.hpp>
#include <span>
#include <vector>

#include "engine/internal/duckdb.h"
#include "parquet/read/chunk_decoder.h"

namespace lakelet::engine {

// The rows of a batch that are still wanted.
struct Selection {
  duckdb::SelectionVector rows;  // unset while they all are
  duckdb::idx_t count = 0;
};

// Turns one column of a Parquet file into vectors, a batch at a time.
class ColumnScan {
 public:
  // `type` is the column's ReadType, and `filter` may be null.
  ColumnScan(parquet::ChunkDecoder pages, duckdb::LogicalType type,
             duckdb::unique_ptr<duckdb::TableFilterState> filter);

  // As ChunkDecoder's.
  std::span<char> Begin(const parquet::ColumnChunk& chunk);
  size_t RowsInPage() { return pages_.RowsInPage(); }
  void Skip(size_t rows) { pages_.Skip(rows); }

  // For a batch of `rows`, Filter may be called once, and then Finish must be, with the same `out`.
  // That leaves the selected rows in it.
  void Filter(size_t rows, duckdb::Vector& out, Selection& selection);
  void Finish(size_t rows, duckdb::Vector& out, const Selection& selection);

 private:
  enum class Stage : uint8_t { kUnread, kCodes, kInVector };

  void Read(size_t rows, duckdb::Vector& out);
  void Decode(parquet::PlainValues& values, size_t count, duckdb::Vector& out);
  void LoadDictionary(bool with_null);
  void JudgeDictionary();
  void LookUp(const Selection& selection, duckdb::Vector& out);

  parquet::ChunkDecoder pages_;
  const duckdb::LogicalType type_;
  const duckdb::unique_ptr<duckdb::TableFilterState> filter_;

  // A null's code is the one after the dictionary's last.
  duckdb::buffer_ptr<duckdb::DictionaryEntry> dictionary_;
  bool dictionary_has_null_ = false;
  std::vector<uint8_t> verdicts_;  // whether each code passes the filter; empty until judged
  size_t passing_codes_ = 0;

  Stage stage_ = Stage::kUnread;
  bool has_nulls_ = false;
  duckdb::SelectionVector codes_;
  duckdb::SelectionVector passed_;
};

}  // namespace lakelet::engine
