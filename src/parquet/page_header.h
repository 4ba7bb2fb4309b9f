#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "parquet/column_chunk.h"

// https://parquet.apache.org/docs/file-format/data-pages/

namespace lakelet::parquet {

// The numbers are the format's.
enum Encoding : uint8_t {
  kPlainEncoding = 0,
  kOldDictionaryEncoding = 2,
  kRleEncoding = 3,
  kBitPackedEncoding = 4,
  kDictionaryEncoding = 8,
};
enum PageType : uint8_t { kDataPage = 0, kDictionaryPage = 2, kDataPageV2 = 3 };

struct PageHeader {
  size_t bytes = 0;  // of the header, or zero if it could not be read to its end
  int type = -1;
  size_t stored_bytes = 0;
  size_t unpacked_bytes = 0;
  std::optional<uint32_t> checksum;
  bool lacks_checksum = false;
  size_t entries = 0;
  int encoding = kPlainEncoding;
  int level_encoding = kRleEncoding;

  // A V2 page starts with its levels, which are never compressed.
  size_t repetition_bytes = 0;
  size_t definition_bytes = 0;
  bool is_compressed = true;
};

PageHeader ReadPageHeader(std::string_view bytes);

// Where in its file the first page of a chunk is.
uint64_t FirstPageOf(const ColumnChunk& chunk);

}  // namespace lakelet::parquet
