#include "parquet/footer.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "parquet/arrow_hints.h"
#include "parquet/footer_bytes.h"
#include "parquet/schema_decoder.h"
#include "parquet/thrift.h"

namespace lakelet::parquet {
namespace {

// What reading the file's own fields leaves for the steps that need the schema.
struct Deferred {
  std::optional<size_t> chunks_per_group;
  std::string_view last_chunk;
  bool has_row_groups = false;
};

void CheckCount(size_t count, size_t limit, std::string_view what, const Footer& footer) {
  if (count == limit) {
    throw Error(ErrorKind::kLimit, "'{}' has more than {} {}", footer.path, limit, what);
  }
}

void ReadRowGroup(ThriftReader& in, Footer& footer, Deferred& deferred) {
  CheckCount(footer.row_groups.size(), limits::kParquetRowGroups, "row groups", footer);
  RowGroup group{.rows = -1};
  size_t chunks = 0;
  in.Struct([&](int id) {
    if (id == 1) {
      group.encoded_chunks = in.Rest();
      chunks = 0;
      in.List([&] {
        deferred.last_chunk = in.Skip();
        ++chunks;
      });
    }
    if (id == 3) group.rows = in.Int64();
  });
  if (group.encoded_chunks.empty() || chunks != deferred.chunks_per_group.value_or(chunks)) {
    in.Fail("a row group lacks some columns");
  }
  if (group.rows < 0 || __builtin_add_overflow(footer.rows, group.rows, &footer.rows)) {
    in.Fail("a row group has an impossible number of rows");
  }
  deferred.chunks_per_group = chunks;
  footer.row_groups.push_back(group);
}

void ReadKeyValue(ThriftReader& in, Footer& footer) {
  CheckCount(footer.metadata.size(), limits::kParquetFields, "metadata keys", footer);
  KeyValue& entry = footer.metadata.emplace_back();
  in.Struct([&](int id) {
    if (id == 1) entry.key = in.Binary();
    if (id == 2) entry.value = in.Binary();
  });
}

void ReadColumnOrder(ThriftReader& in, Footer& footer) {
  CheckCount(footer.orders.size(), limits::kParquetFields, "fields", footer);
  BoundsOrder& order = footer.orders.emplace_back(BoundsOrder::kUnusable);
  in.Struct([&](int id) {
    // The second is IEEE 754's total order, which differs from the first only in NaNs and zeros.
    if (id == 1 || id == 2) order = BoundsOrder::kByType;
  });
}

Deferred ReadFileMetadata(std::string_view encoded, Footer& footer) {
  Deferred deferred;
  ThriftReader in(encoded, ThriftReader::kStruct, footer.path);
  in.Struct([&](int id) {
    if (id == 2 && in.IsAt(ThriftReader::kList)) footer.encoded_schema = in.Skip();
    if (id == 3) footer.declared_rows = in.Int64();
    if (id == 4) {
      deferred.has_row_groups = true;
      in.List([&] { ReadRowGroup(in, footer, deferred); });
    }
    if (id == 5) in.List([&] { ReadKeyValue(in, footer); });
    if (id == 6) footer.writer = in.Binary();
    if (id == 7) in.List([&] { ReadColumnOrder(in, footer); });
    if (id == 8) footer.has_encrypted_columns = true;
  });
  if (footer.encoded_schema.empty()) in.Fail("it has no schema");
  if (!deferred.has_row_groups) in.Fail("it has no list of row groups");
  return deferred;
}

void SettleOrders(Footer& footer) {
  const std::vector<Column>& columns = footer.schema->columns;
  if (footer.orders.size() != columns.size()) {
    footer.orders.assign(columns.size(), BoundsOrder::kUnstated);
  }
  // Arrow's writer compared decimals held as bytes wrongly until 4.0 (PARQUET-1655), which is also
  // when it took the name parquet-cpp-arrow.
  if (!footer.writer.starts_with("parquet-cpp version")) return;
  for (size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].type.kind == Kind::kDecimal) footer.orders[index] = BoundsOrder::kUnusable;
  }
}

// A file that lost bytes before its footer shows it in the last chunk, which no longer fits.
void CheckLastChunkFits(std::string_view encoded, const Footer& footer) {
  ThriftReader in(encoded, ThriftReader::kStruct, footer.path);
  const ColumnChunk chunk =
      ReadColumnChunk(in, footer.schema->columns.back(), BoundsOrder::kUnusable);
  if (chunk.is_elsewhere || chunk.values == 0) return;
  const Int128 data_end = footer.version.size - footer.size - 8;
  const int64_t start = std::min(chunk.dictionary_offset, chunk.data_offset);
  if (chunk.data_offset >= data_end || Int128{start} + chunk.compressed_bytes > data_end) {
    throw Error(ErrorKind::kInvalidData,
                "'{}' is truncated: its footer describes more data than it holds. Copy it again",
                footer.path);
  }
}

}  // namespace

std::vector<ColumnChunk> Footer::Chunks(const RowGroup& group) const {
  std::vector<ColumnChunk> chunks;
  chunks.reserve(schema->columns.size());
  ThriftReader in(group.encoded_chunks, ThriftReader::kList, path);
  in.List([&] {
    const size_t index = chunks.size();
    chunks.push_back(ReadColumnChunk(in, schema->columns[index], orders[index]));
  });
  return chunks;
}

std::vector<std::string> Footer::Notes() const {
  std::vector<std::string> notes = schema->notes;
  if (declared_rows != rows) {
    notes.push_back(fmt::format("the footer's total says {} rows, but its row groups hold {}",
                                declared_rows, rows));
  }
  if (has_encrypted_columns) notes.emplace_back("some columns are encrypted; the footer is not");
  return notes;
}

Footer FooterReader::Read(const storage::InputFile& file) {
  FooterBytes bytes = ReadFooterBytes(file);
  Footer footer{.path = file.Path(),
                .version = file.Version(),
                .size = static_cast<uint32_t>(bytes.encoded.size()),
                .is_sealed = bytes.is_sealed,
                .bytes = std::move(bytes.owner)};
  const Deferred deferred = ReadFileMetadata(bytes.encoded, footer);
  footer.schema = SchemaOf(footer);
  const size_t columns = footer.schema->columns.size();
  if (deferred.chunks_per_group.value_or(columns) != columns) {
    ThrowDamaged(footer.path, "its row groups and its schema have different columns");
  }
  SettleOrders(footer);
  if (columns > 0 && !footer.row_groups.empty()) CheckLastChunkFits(deferred.last_chunk, footer);
  return footer;
}

std::shared_ptr<const Schema> FooterReader::SchemaOf(const Footer& footer) {
  const std::string_view encoded = footer.encoded_schema;
  const auto entry = std::ranges::find(footer.metadata, kArrowSchemaKey, &KeyValue::key);
  const std::string_view hints = entry == footer.metadata.end() ? "" : entry->value.value_or("");
  if (encoded != last_encoded_ || hints != last_hints_) {
    Schema schema = DecodeSchema(encoded, footer.path);
    if (!hints.empty()) ApplyArrowHints(hints, schema);
    // The hints may differ in nothing that matters: pandas keeps the number of rows among them.
    if (!last_schema_ || schema != *last_schema_) {
      last_schema_ = std::make_shared<const Schema>(std::move(schema));
    }
    last_encoded_ = encoded;
    last_hints_ = hints;
  }
  return last_schema_;
}

}  // namespace lakelet::parquet
