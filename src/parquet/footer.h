#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parquet/column_chunk.h"
#include "parquet/schema.h"
#include "storage/storage.h"

// Parquet's footer, decoded by the field ids that parquet.thrift publishes:
// https://github.com/apache/parquet-format
namespace lakelet::parquet {

struct RowGroup {
  int64_t rows = 0;
  std::string_view encoded_chunks;  // for `Footer::Chunks`
};

struct KeyValue {
  std::string_view key;
  std::optional<std::string_view> value;
};

// A file's description of itself. The views point into `bytes`, so copies of a footer stay valid.
struct Footer {
  std::string path;
  storage::FileVersion version;
  uint32_t size = 0;  // of the footer
  std::shared_ptr<const Schema> schema;
  std::string_view encoded_schema;  // equal in two files only if their Parquet schemas are
  int64_t rows = 0;                 // the sum over the row groups
  int64_t declared_rows = 0;        // the footer's own total, which some writers get wrong
  std::vector<RowGroup> row_groups;
  std::string_view writer;
  std::vector<KeyValue> metadata;
  bool has_encrypted_columns = false;
  bool is_sealed = false;           // see checksums.h
  std::vector<BoundsOrder> orders;  // of each column
  std::shared_ptr<const char> bytes;

  // Decodes one row group's chunks, one for each of the schema's columns. Throws if damaged.
  std::vector<ColumnChunk> Chunks(const RowGroup& group) const;

  // What is irregular about the file, in words.
  std::vector<std::string> Notes() const;
};

// Reads footers, and nothing else of a file but at most 16 KiB before them. Files in a row with the
// same schema share one `Schema`, which is decoded once. For one thread at a time.
class FooterReader {
 public:
  // Throws an Error that says whether the file is empty, truncated, encrypted, damaged or not
  // Parquet. Column chunks are passed over until `Footer::Chunks` asks for them.
  Footer Read(const storage::InputFile& file);

 private:
  std::shared_ptr<const Schema> SchemaOf(const Footer& footer);

  std::string last_encoded_;
  std::string last_hints_;
  std::shared_ptr<const Schema> last_schema_;
};

}  // namespace lakelet::parquet
