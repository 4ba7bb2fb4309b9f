// ARROW_STREAM, in which each chunk is a whole stream in Arrow's IPC format.

#include <algorithm>
#include <cerrno>
#include <nanoarrow/nanoarrow.hpp>
#include <nanoarrow/nanoarrow_ipc.hpp>

#include "base/error.h"
#include "engine/arrow.h"
#include "server/sql/chunks.h"

namespace lakelet::server {
namespace {

// Small enough to stay in the cache on its way to the file.
constexpr size_t kBatchRows = 8192;

class ArrowWriter {
 public:
  ArrowWriter(engine::Result result, Chunks& chunks) : chunks_(chunks) {
    const std::vector<render::Column> columns = result.Columns();
    engine::ExportArrow(std::move(result), *stream_.get(), kBatchRows);
    nanoarrow::UniqueSchema exported;
    Check(ArrowArrayStreamGetSchema(stream_.get(), exported.get(), &error_));
    Check(ArrowSchemaDeepCopy(exported.get(), schema_.get()));
    for (size_t i = 0; i < columns.size(); ++i) NameType(*schema_->children[i], columns[i].type);
    Check(ArrowArrayViewInitFromSchema(view_.get(), schema_.get(), &error_));

    nanoarrow::ipc::UniqueOutputStream output;
    Check(ArrowIpcOutputStreamInitBuffer(output.get(), encoded_.get()));
    Check(ArrowIpcWriterInit(writer_.get(), output.get()));
  }

  void WriteAll() {
    while (!chunks_.Truncated()) {
      nanoarrow::UniqueArray batch;
      // Not through nanoarrow, which cuts a message short.
      if (const int status = stream_->get_next(stream_.get(), batch.get()); status != 0) {
        throw Error(status == ECANCELED ? ErrorKind::kInterrupted : ErrorKind::kQuery, "{}",
                    stream_->get_last_error(stream_.get()));
      }
      if (batch->release == nullptr) break;
      Add(*batch.get());
      if (chunks_.IsFull()) Close();
    }
    if (chunks_.OpenRows() != 0) Close();
  }

 private:
  void Check(int status) const {
    if (status == NANOARROW_OK) return;
    throw Error(ErrorKind::kUnsupported, "Cannot write the result as Arrow: {}. Use JSON_ARRAY",
                error_.message);
  }

  // The drivers read a column's SQL type from here.
  void NameType(ArrowSchema& field, const std::string& type) const {
    nanoarrow::UniqueBuffer metadata;
    Check(ArrowMetadataBuilderInit(metadata.get(), field.metadata));
    Check(ArrowMetadataBuilderAppend(metadata.get(), ArrowCharView("Spark:DataType:SqlName"),
                                     ArrowCharView(type.c_str())));
    Check(ArrowSchemaSetMetadata(&field, reinterpret_cast<const char*>(metadata->data)));
  }

  // Encodes the first rows of a batch, after the schema if they open a chunk.
  std::string_view Encode(ArrowArray& batch, int64_t rows) {
    for (int64_t i = 0; rows < batch.length && i < batch.n_children; ++i) {
      batch.children[i]->length = rows;
      batch.children[i]->null_count = -1;
    }
    batch.length = rows;
    encoded_->size_bytes = 0;
    if (chunks_.OpenRows() == 0)
      Check(ArrowIpcWriterWriteSchema(writer_.get(), schema_.get(), &error_));
    Check(ArrowArrayViewSetArray(view_.get(), &batch, &error_));
    Check(ArrowIpcWriterWriteArrayView(writer_.get(), view_.get(), &error_));
    return Encoded();
  }

  std::string_view Encoded() const {
    return {reinterpret_cast<const char*>(encoded_->data),
            static_cast<size_t>(encoded_->size_bytes)};
  }

  void Add(ArrowArray& batch) {
    const uint64_t all = batch.length;
    uint64_t rows = std::min(all, chunks_.RowsLeft());
    while (rows != 0) {
      const std::string_view bytes = Encode(batch, rows);
      if (bytes.size() <= chunks_.BytesLeft()) {
        chunks_.Add(bytes, rows);
        break;
      }
      rows = rows * chunks_.BytesLeft() / bytes.size();
    }
    if (rows < all) chunks_.Truncate();
  }

  void Close() {
    encoded_->size_bytes = 0;
    Check(ArrowIpcWriterWriteArrayView(writer_.get(), nullptr, &error_));
    chunks_.Add(Encoded(), 0);
    chunks_.Close();
  }

  Chunks& chunks_;
  ArrowError error_{};
  nanoarrow::UniqueArrayStream stream_;
  nanoarrow::UniqueSchema schema_;
  nanoarrow::UniqueArrayView view_;
  nanoarrow::UniqueBuffer encoded_;
  nanoarrow::ipc::UniqueWriter writer_;
};

}  // namespace

void WriteArrowChunks(engine::Result result, Chunks& chunks) {
  ArrowWriter(std::move(result), chunks).WriteAll();
}

}  // namespace lakelet::server
