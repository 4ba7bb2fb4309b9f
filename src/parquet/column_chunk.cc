#include "parquet/column_chunk.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <span>

namespace lakelet::parquet {
namespace {

static_assert(std::endian::native == std::endian::little);

struct EncodedBound {
  std::optional<std::string_view> value;
  std::optional<std::string_view> legacy;  // always ordered as if signed
  std::optional<bool> is_exact;
};

template <class Stored, class Wide>
std::optional<Value> Load(std::string_view bytes) {
  if (bytes.size() != sizeof(Stored)) return std::nullopt;
  Stored value{};
  std::memcpy(&value, bytes.data(), bytes.size());
  return static_cast<Wide>(value);
}

std::optional<Value> LoadHalfFloat(std::string_view bytes) {
  const std::optional<Value> loaded = Load<uint16_t, Int128>(bytes);
  if (!loaded) return std::nullopt;
  const auto bits = static_cast<int>(std::get<Int128>(*loaded));
  const int exponent = (bits >> 10) & 0x1F;
  const int fraction = bits & 0x3FF;
  if (exponent == 0x1F && fraction != 0) return std::nullopt;
  double magnitude = std::numeric_limits<double>::infinity();
  if (exponent == 0) magnitude = std::ldexp(fraction, -24);
  if (exponent > 0 && exponent < 0x1F) magnitude = std::ldexp(fraction + 1024, exponent - 25);
  return bits >= 0x8000 ? -magnitude : magnitude;
}

// Two's complement, with the most significant byte first.
std::optional<Value> LoadBigEndian(std::string_view bytes) {
  if (bytes.empty()) return std::nullopt;
  Int128 value = static_cast<uint8_t>(bytes[0]) < 0x80 ? 0 : -1;
  for (const char byte : bytes) {
    if (__builtin_mul_overflow(value, 256, &value)) return std::nullopt;
    value += static_cast<uint8_t>(byte);
  }
  return value;
}

std::optional<Value> DecodePlain(std::string_view bytes, const Column& column) {
  const bool is_unsigned = column.type.is_unsigned;
  switch (column.physical) {
    case Physical::kBoolean:
      return Load<uint8_t, Int128>(bytes);
    case Physical::kInt32:
      return is_unsigned ? Load<uint32_t, Int128>(bytes) : Load<int32_t, Int128>(bytes);
    case Physical::kInt64:
      return is_unsigned ? Load<uint64_t, Int128>(bytes) : Load<int64_t, Int128>(bytes);
    case Physical::kFloat:
      return Load<float, double>(bytes);
    case Physical::kDouble:
      return Load<double, double>(bytes);
    default:
      break;
  }
  if (column.type.kind == Kind::kDecimal) return LoadBigEndian(bytes);
  if (column.type.kind == Kind::kFloat) return LoadHalfFloat(bytes);
  return std::string(bytes);
}

std::optional<Bound> DecodeBound(const EncodedBound& bound, const Column& column,
                                 BoundsOrder order) {
  if (!column.has_order || order == BoundsOrder::kUnusable) return std::nullopt;
  const bool is_signed = column.physical < Physical::kByteArray && !column.type.is_unsigned;
  if (!is_signed && order == BoundsOrder::kUnstated) return std::nullopt;
  const std::optional<std::string_view> bytes =
      bound.value || !is_signed ? bound.value : bound.legacy;
  std::optional<Value> value = bytes ? DecodePlain(*bytes, column) : std::nullopt;
  if (!value) return std::nullopt;
  if (const auto* real = std::get_if<double>(&*value); real != nullptr && std::isnan(*real)) {
    return std::nullopt;
  }
  // Writers shortened text and bytes before there was a flag to say so, but never numbers.
  const bool is_exact = bound.is_exact.value_or(!std::holds_alternative<std::string>(*value));
  return Bound{.value = std::move(*value), .is_exact = is_exact};
}

void ReadStatistics(ThriftReader& in, const Column& column, BoundsOrder order, ColumnChunk& chunk) {
  EncodedBound min;
  EncodedBound max;
  in.Struct([&](int id) {
    if (id == 1) max.legacy = in.Binary();
    if (id == 2) min.legacy = in.Binary();
    if (id == 3) chunk.nulls = in.Int64();
    if (id == 5) max.value = in.Binary();
    if (id == 6) min.value = in.Binary();
    if (id == 7) max.is_exact = in.Bool();
    if (id == 8) min.is_exact = in.Bool();
    if (id == 9 && in.IsAt(ThriftReader::kI64)) chunk.nans = in.Int64();
  });
  chunk.min = DecodeBound(min, column, order);
  chunk.max = DecodeBound(max, column, order);
}

void ReadSizeStatistics(ThriftReader& in, const Column& column, ColumnChunk& chunk) {
  in.Struct([&](int id) {
    if (id != 3) return;
    in.List([&] {
      // One too many is enough to see that the histogram is wrong.
      if (std::ssize(chunk.definition_levels) > column.definition_level + 1) return;
      chunk.definition_levels.push_back(in.Int64());
    });
  });
}

void ReadColumnMetadata(ThriftReader& in, const Column& column, BoundsOrder order,
                        ColumnChunk& chunk) {
  in.Struct([&](int id) {
    if (id == 2) in.List([&] { chunk.encodings |= 1U << std::clamp(in.Int32(), 0, 31); });
    if (id == 4) chunk.codec = in.Int32();
    if (id == 5) chunk.values = in.Int64();
    if (id == 6) chunk.uncompressed_bytes = in.Int64();
    if (id == 7) chunk.compressed_bytes = in.Int64();
    if (id == 9) chunk.data_offset = in.Int64();
    if (id == 11) chunk.dictionary_offset = in.Int64();
    if (id == 12) ReadStatistics(in, column, order, chunk);
    if (id == 16 && in.IsAt(ThriftReader::kStruct)) ReadSizeStatistics(in, column, chunk);
  });
}

void DropImpossibleStatistics(const Column& column, ColumnChunk& chunk) {
  const auto is_impossible = [&](int64_t count) { return count < 0 || count > chunk.values; };
  if (chunk.nulls && is_impossible(*chunk.nulls)) chunk.nulls.reset();
  if (chunk.nans && is_impossible(*chunk.nans)) chunk.nans.reset();
  if (chunk.nulls == chunk.values ||
      (chunk.min && chunk.max && chunk.max->value < chunk.min->value)) {
    chunk.min.reset();
    chunk.max.reset();
  }
  std::vector<int64_t>& levels = chunk.definition_levels;
  if (std::ssize(levels) != column.definition_level + 1 ||
      std::ranges::any_of(levels, is_impossible) ||
      std::accumulate(levels.begin(), levels.end(), Int128{0}) != chunk.values) {
    levels.clear();
  }
}

std::string NameOrNumber(std::span<const char* const> names, int32_t number) {
  if (number >= 0 && number < std::ssize(names)) return names[static_cast<size_t>(number)];
  return fmt::format("UNKNOWN_{}", number);
}

}  // namespace

ColumnChunk ReadColumnChunk(ThriftReader& in, const Column& column, BoundsOrder order) {
  ColumnChunk chunk;
  in.Struct([&](int id) {
    if (id == 1) chunk.is_elsewhere = !in.Binary().empty();
    if (id == 3) ReadColumnMetadata(in, column, order, chunk);
    if (id == 8) chunk.is_encrypted = true;
  });
  if (chunk.values < 0 || chunk.compressed_bytes < 0 || chunk.uncompressed_bytes < 0) {
    in.Fail(fmt::format("the column '{}' has a negative size", column.path));
  }
  DropImpossibleStatistics(column, chunk);
  return chunk;
}

std::string CodecName(int32_t codec) {
  constexpr std::array kNames{"UNCOMPRESSED", "SNAPPY", "GZIP", "LZO",
                              "BROTLI",       "LZ4",    "ZSTD", "LZ4_RAW"};
  return NameOrNumber(kNames, codec);
}

std::vector<std::string> EncodingNames(uint32_t encodings) {
  constexpr std::array kNames{
      "PLAIN",          "GROUP_VAR_INT",       "PLAIN_DICTIONARY",        "RLE",
      "BIT_PACKED",     "DELTA_BINARY_PACKED", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY",
      "RLE_DICTIONARY", "BYTE_STREAM_SPLIT"};
  std::vector<std::string> names;
  for (; encodings != 0; encodings &= encodings - 1) {
    names.push_back(NameOrNumber(kNames, std::countr_zero(encodings)));
  }
  return names;
}

}  // namespace lakelet::parquet
