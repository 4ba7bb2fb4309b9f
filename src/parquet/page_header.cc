#include "parquet/page_header.h"

#include "base/error.h"
#include "parquet/thrift.h"

namespace lakelet::parquet {
namespace {

// The fields of PageHeader that hold what is particular to a type of page.
constexpr int kDataFields = 5;
constexpr int kDictionaryFields = 7;
constexpr int kDataV2Fields = 8;

size_t ReadSize(ThriftReader& in) {
  return static_cast<uint32_t>(in.Int32());
}

void ReadParticulars(ThriftReader& in, int fields, PageHeader& header) {
  in.Struct([&](int id) {
    if (id == 1) header.entries = ReadSize(in);
    if (id == (fields == kDataV2Fields ? 4 : 2)) header.encoding = in.Int32();
    if (fields == kDataFields && id == 3) header.level_encoding = in.Int32();
    if (fields != kDataV2Fields) return;
    if (id == 5) header.definition_bytes = ReadSize(in);
    if (id == 6) header.repetition_bytes = ReadSize(in);
    if (id == 7) header.is_compressed = in.Bool();
  });
}

}  // namespace

PageHeader ReadPageHeader(std::string_view bytes) {
  PageHeader header;
  ThriftReader in(bytes, ThriftReader::kStruct, "");
  try {
    in.Struct([&](int id) {
      if (id == 1) header.type = in.Int32();
      if (id == 2) header.unpacked_bytes = ReadSize(in);
      if (id == 3) header.stored_bytes = ReadSize(in);
      if (id == 4) header.checksum = static_cast<uint32_t>(in.Int32());
      if (id > 4) header.lacks_checksum = header.stored_bytes > 0 && !header.checksum;
      if (id == kDataFields || id == kDictionaryFields || id == kDataV2Fields) {
        ReadParticulars(in, id, header);
      }
    });
    header.bytes = bytes.size() - in.Rest().size();
  } catch (const Error&) {
    return header;
  }
  return header;
}

uint64_t FirstPageOf(const ColumnChunk& chunk) {
  const bool has_dictionary =
      chunk.dictionary_offset > 0 && chunk.dictionary_offset < chunk.data_offset;
  return static_cast<uint64_t>(has_dictionary ? chunk.dictionary_offset : chunk.data_offset);
}

}  // namespace lakelet::parquet
