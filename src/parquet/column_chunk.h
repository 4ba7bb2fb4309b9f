#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parquet/schema.h"
#include "parquet/thrift.h"
#include "parquet/value.h"

namespace lakelet::parquet {

struct Bound {
  Value value;
  bool is_exact = false;  // the chunk holds this very value; otherwise it only encloses them all
};

// One column of one row group. Statistics that are missing or cannot be trusted are absent.
struct ColumnChunk {
  int32_t codec = 0;
  uint32_t encodings = 0;  // a bit for each, by the format's numbers
  int64_t values = 0;      // nulls and empty lists included
  int64_t compressed_bytes = 0;
  int64_t uncompressed_bytes = 0;
  int64_t data_offset = 0;
  int64_t dictionary_offset = 0;
  bool is_encrypted = false;
  bool is_elsewhere = false;  // in another file, as in a summary file named `_metadata`

  std::optional<int64_t> nulls;
  std::optional<int64_t> nans;  // the bounds never cover these
  std::optional<Bound> min;
  std::optional<Bound> max;
  std::vector<int64_t> definition_levels;  // how many values have each level; may be empty
};

// How far a file's bounds for a column can be believed.
enum class BoundsOrder : uint8_t {
  kUnstated,  // the file names no order, so only those that need none: signed numbers
  kByType,
  kUnusable,  // an order that is not known, or a writer that is known to get it wrong
};

ColumnChunk ReadColumnChunk(ThriftReader& in, const Column& column, BoundsOrder order);

std::string CodecName(int32_t codec);
std::vector<std::string> EncodingNames(uint32_t encodings);

}  // namespace lakelet::parquet
