#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "parquet/write/column_encoder.h"
#include "parquet/write/layout.h"
#include "storage/storage.h"

namespace lakelet::parquet {

// It can go anywhere in any file of its layout and codec.
struct EncodedRowGroup {
  int64_t rows = 0;
  std::string pages;
  std::vector<EncodedChunk> chunks;  // one for each column
};

// Puts row groups in a file, and a footer after them. Callable from any thread.
class Writer {
 public:
  // `layout` must outlive the writer.
  Writer(std::unique_ptr<storage::OutputFile> file, const Layout& layout, Codec codec);

  void Append(const EncodedRowGroup& group);

  // A file that is never closed is not valid.
  void Close();

  uint64_t Size() const;
  int64_t Rows() const;

  // Of the whole file. Only once nothing more is appended.
  const Statistics& StatisticsOf(size_t column) const { return statistics_[column]; }

 private:
  void Describe(size_t column, const EncodedChunk& chunk, int64_t start, ThriftWriter& out) const;

  const Layout& layout_;
  const Codec codec_;
  mutable std::mutex mutex_;
  std::unique_ptr<storage::OutputFile> file_;
  int64_t size_ = 0;
  int64_t rows_ = 0;
  size_t groups_ = 0;
  std::string described_groups_;
  std::vector<uint32_t> header_checksums_;
  std::vector<Statistics> statistics_;
};

}  // namespace lakelet::parquet
