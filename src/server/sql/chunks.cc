#include "server/sql/chunks.h"

#include <fcntl.h>
#include <lz4frame.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "server/limits.h"
#include "server/sql/column_types.h"

namespace lakelet::server {
namespace {

constexpr uint64_t kChunkBytes = uint64_t{4} << 20;
constexpr size_t kBufferBytes = size_t{128} << 10;
constexpr size_t kSmallBytes = size_t{8} << 10;

std::string Lz4Frame(std::string_view bytes) {
  std::string frame(LZ4F_compressFrameBound(bytes.size(), nullptr), '\0');
  const size_t size =
      LZ4F_compressFrame(frame.data(), frame.size(), bytes.data(), bytes.size(), nullptr);
  if (LZ4F_isError(size) != 0)
    throw Error(ErrorKind::kLimit, "Cannot compress a result: {}", LZ4F_getErrorName(size));
  frame.resize(size);
  return frame;
}

}  // namespace

Chunks::Chunks(ResultOptions options, std::string path, const std::atomic<bool>& cancelled)
    : options_(std::move(options)), path_(std::move(path)), cancelled_(cancelled) {}

Chunks::~Chunks() {
  if (file_) unlink(path_.c_str());
}

uint64_t Chunks::BytesLeft() const {
  const uint64_t limit = std::min(options_.byte_limit, limits::kLinkedResultBytes);
  return limit - std::min(limit, bytes_);
}

void Chunks::Add(std::string_view bytes, uint64_t rows) {
  if (cancelled_) throw Error(ErrorKind::kInterrupted, "Interrupted");
  rows_ += rows;
  bytes_ += bytes.size();
  // Clients look for the first words, and then ask for links.
  if (!options_.linked && rows != 0 && bytes_ > limits::kInlineResultBytes) {
    throw Error(ErrorKind::kLimit,
                "Inline byte limit exceeded. An INLINE result can have at most {} bytes: use the "
                "disposition EXTERNAL_LINKS, or a row_limit",
                limits::kInlineResultBytes);
  }
  buffer_ += bytes;
  if (!options_.lz4 && buffer_.size() >= kBufferBytes) Flush();
}

void Chunks::Flush() {
  if (!file_ && small_.size() + buffer_.size() <= kSmallBytes) {
    small_ += buffer_;
  } else {
    if (!file_) {
      file_.emplace(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
      if (file_->Number() < 0) throw SystemError(errno, "create", path_);
      file_->WriteAt(0, std::exchange(small_, ""), path_);
    }
    file_->WriteAt(stored_bytes_, buffer_, path_);
  }
  stored_bytes_ += buffer_.size();
  buffer_.clear();
}

bool Chunks::IsFull() const {
  return options_.linked && bytes_ - closed_bytes_ >= kChunkBytes;
}

void Chunks::Close() {
  if (options_.lz4) buffer_ = Lz4Frame(buffer_);
  Flush();
  Json chunk;
  chunk["chunk_index"] = closed_.size();
  chunk["row_offset"] = closed_rows_;
  chunk["row_count"] = OpenRows();
  chunk["byte_count"] = stored_bytes_ - closed_stored_bytes_;
  closed_.push_back(std::move(chunk));
  closed_rows_ = rows_;
  closed_bytes_ = bytes_;
  closed_stored_bytes_ = stored_bytes_;
}

void Chunks::Finish(const std::vector<render::Column>& columns, Statement& statement) {
  Json& manifest = statement.manifest;
  Json& schema = manifest["schema"];
  schema["column_count"] = columns.size();
  for (size_t i = 0; i < columns.size(); ++i) {
    Json& column = schema["columns"].emplace_back(DescribeType(columns[i].type));
    column["name"] = columns[i].name;
    column["position"] = i;
  }
  manifest["format"] = options_.format;
  manifest["total_chunk_count"] = closed_.size();
  manifest["total_row_count"] = rows_;
  manifest["truncated"] = truncated_;
  if (options_.linked) manifest["total_byte_count"] = stored_bytes_;
  if (options_.lz4) manifest["result_compression"] = "LZ4_FRAME";
  if (!closed_.empty()) manifest["chunks"] = std::move(closed_);
  statement.rows = rows_;
  statement.linked = options_.linked;
  statement.data = std::move(small_);
  file_.reset();
}

}  // namespace lakelet::server
