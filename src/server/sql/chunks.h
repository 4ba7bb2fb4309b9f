#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "engine/result.h"
#include "server/sql/statement.h"
#include "storage/descriptor.h"

// Turns a result into the chunks that clients fetch, in memory that does not grow with it.
namespace lakelet::server {

struct ResultOptions {
  std::string format = "JSON_ARRAY";  // or CSV, or ARROW_STREAM
  bool linked = false;                // otherwise it is one chunk, and fails if that is too large
  bool lz4 = false;
  uint64_t row_limit = UINT64_MAX;
  uint64_t byte_limit = UINT64_MAX;
};

// Takes chunks, and makes them a statement's result. Everything here throws Error.
class Chunks {
 public:
  // `path` is for a result that is not small. It is deleted again unless Finish is reached.
  Chunks(ResultOptions options, std::string path, const std::atomic<bool>& cancelled);
  ~Chunks();

  const ResultOptions& Options() const { return options_; }

  // What the limits still allow. Whoever leaves rows out calls Truncate.
  uint64_t RowsLeft() const { return options_.row_limit - rows_; }
  uint64_t BytesLeft() const;
  void Truncate() { truncated_ = true; }
  bool Truncated() const { return truncated_; }

  // Adds to the open chunk.
  void Add(std::string_view bytes, uint64_t rows);

  uint64_t OpenRows() const { return rows_ - closed_rows_; }
  bool IsFull() const;
  void Close();

  void Finish(const std::vector<render::Column>& columns, Statement& statement);

 private:
  void Flush();

  const ResultOptions options_;
  const std::string path_;
  const std::atomic<bool>& cancelled_;
  std::optional<storage::Descriptor> file_;
  std::string small_;
  std::string buffer_;
  Json closed_ = Json::array();
  uint64_t rows_ = 0;
  uint64_t bytes_ = 0;
  uint64_t stored_bytes_ = 0;
  uint64_t closed_rows_ = 0;
  uint64_t closed_bytes_ = 0;
  uint64_t closed_stored_bytes_ = 0;
  bool truncated_ = false;
};

// Each reads a result that has columns, as far as the limits allow.
void WriteTextChunks(engine::Result result, Chunks& chunks);
void WriteArrowChunks(engine::Result result, Chunks& chunks);

}  // namespace lakelet::server
