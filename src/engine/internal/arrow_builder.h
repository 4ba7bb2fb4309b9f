#pragma once

#include <duckdb/common/arrow/arrow_wrapper.hpp>
#include <memory>
#include <vector>

#include "engine/internal/duckdb.h"

namespace lakelet::engine {

// Turns chunks into Arrow's batches, as DuckDB's `ArrowAppender` does. That spends half its time
// growing buffers in new pages. This gathers plain numbers and text in buffers that it uses again,
// and moves each finished batch into huge pages. For one thread at a time.
class ArrowBuilder {
 public:
  // With `text_as_views`, each column for which `IsPlainText` holds has the format "vu".
  ArrowBuilder(const duckdb::vector<duckdb::LogicalType>& types,
               const duckdb::ClientProperties& properties, bool text_as_views = false);
  ArrowBuilder(ArrowBuilder&&) noexcept;
  ~ArrowBuilder();

  static bool IsPlainText(const duckdb::LogicalType& type) {
    return type.id() == duckdb::LogicalTypeId::VARCHAR && !type.HasAlias();
  }

  void Append(duckdb::DataChunk& chunk);

  size_t Rows() const { return rows_; }
  size_t Bytes() const;

  // Gives the rows so far, which outlive the builder, and starts another batch. Without rows the
  // array is a released one.
  duckdb::ArrowArrayWrapper Finish();

  class Column;
  class Pages;

 private:
  std::vector<std::unique_ptr<Column>> columns_;
  std::unique_ptr<Pages> pages_;
  size_t rows_ = 0;
};

}  // namespace lakelet::engine
