#include "parquet/read/chunk_decoder.h"

#include <simdutf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "base/error.h"
#include "parquet/schema_decoder.h"
#include "parquet/write/plain.h"

namespace lakelet::parquet {
namespace {

constexpr size_t kLargestChunk = size_t{256} << 20;  // unpacked
constexpr size_t kLengthBytes = sizeof(uint32_t);

bool IsUtf8(std::string_view text) {
  return simdutf::validate_utf8(text.data(), text.size());
}

}  // namespace

std::vector<size_t> StoredWidths(const Footer& footer) {
  std::vector<size_t> lengths;
  std::vector<size_t> widths;
  for (const Column& column : footer.schema->columns) {
    if (column.physical == Physical::kFixedLenByteArray) {
      if (lengths.empty()) lengths = FixedLengths(footer.encoded_schema);
      widths.push_back(lengths[widths.size()]);
    } else {
      widths.push_back(column.physical == Physical::kBoolean ? 0 : WidthOf(column.physical));
    }
  }
  return widths;
}

bool ChunkDecoder::CanDecode(const Footer& footer, const RowGroup& group, size_t column,
                             const ColumnChunk& chunk) {
  // Old writers list BIT_PACKED for levels that the column does not have.
  uint32_t known = (1U << kPlainEncoding) | (1U << kRleEncoding) | (1U << kBitPackedEncoding);
  if (footer.schema->columns[column].physical != Physical::kBoolean) {
    known |= (1U << kOldDictionaryEncoding) | (1U << kDictionaryEncoding);
  }
  const uint64_t start = FirstPageOf(chunk);
  return CanDecompress(chunk.codec) && chunk.encodings != 0 && (chunk.encodings & ~known) == 0 &&
         !chunk.is_encrypted && !chunk.is_elsewhere && chunk.values == group.rows &&
         std::cmp_less_equal(chunk.uncompressed_bytes, kLargestChunk) &&
         start <= footer.version.size &&
         std::cmp_less_equal(chunk.compressed_bytes, footer.version.size - start);
}

ChunkDecoder::ChunkDecoder(const Footer& footer, size_t column, size_t width)
    : footer_(footer), column_(footer.schema->columns[column]), width_(width) {}

void ChunkDecoder::Fail(std::string_view fault) const {
  throw Error(ErrorKind::kInvalidData,
              "'{}' is damaged: in the column '{}', {}. Restore the file from a copy", footer_.path,
              column_.path, fault);
}

std::span<char> ChunkDecoder::Begin(const ColumnChunk& chunk) {
  codec_ = static_cast<Codec>(chunk.codec);
  plain_ = {};
  const std::span<char> bytes = chunk_.Renew(static_cast<size_t>(chunk.compressed_bytes));
  later_pages_ = {bytes.data(), bytes.size()};
  dictionary_page_ = {};
  stored_dictionary_ = {};
  rows_left_ = 0;
  page_ = {};
  return bytes;
}

size_t ChunkDecoder::RowsInPage() {
  while (rows_left_ == 0) {
    const PageHeader header = ReadPageHeader(later_pages_);
    Require(header.bytes > 0 && header.stored_bytes <= later_pages_.size() - header.bytes,
            "the pages end too soon");
    const std::string_view stored = later_pages_.substr(header.bytes, header.stored_bytes);
    later_pages_.remove_prefix(header.bytes + header.stored_bytes);
    if (header.type == kDictionaryPage) {
      Require(dictionary_page_.bytes == 0 && page_.bytes == 0, "a dictionary is out of place");
      Require(column_.physical != Physical::kBoolean, "the footer omits a dictionary");
      Require(header.entries <= std::min(header.unpacked_bytes, kLargestChunk) /
                                    (width_ == 0 ? kLengthBytes : width_),
              "the dictionary has too many values for its size");
      dictionary_page_ = header;
      stored_dictionary_ = stored;
    } else if (header.type == kDataPage || header.type == kDataPageV2) {
      page_ = header;
      stored_page_ = stored;
      rows_left_ = header.entries;
      rows_to_skip_ = 0;
      is_open_ = false;
    }
  }
  return rows_left_;
}

PlainValues ChunkDecoder::Unpack(std::string_view stored, size_t bytes, Buffer& buffer) const {
  if (codec_ == Codec::kUncompressed) {
    Require(stored.size() == bytes, "a page that is not compressed has two sizes");
    return {stored, chunk_.Hold()};
  }
  Require(bytes <= kLargestChunk, "a page is larger than its chunk");
  const std::span<char> out = buffer.Renew(bytes);
  Require(bytes == 0 || Decompress(codec_, stored, out), "a page cannot be decompressed");
  return {{out.data(), out.size()}, buffer.Hold()};
}

PlainValues ChunkDecoder::Dictionary() {
  Buffer buffer;
  return Unpack(stored_dictionary_, dictionary_page_.unpacked_bytes, buffer);
}

inline std::string_view ChunkDecoder::TakeSized(std::string_view& rest) const {
  uint32_t size = 0;
  std::memcpy(&size, rest.data(), sizeof(size));
  Require(kLengthBytes + size <= rest.size(), "a length runs past the end of its page");
  return TakeByteArray(rest);
}

void ChunkDecoder::OpenPage() {
  is_open_ = true;
  plain_ = {};
  if (page_.type == kDataPageV2) {
    const size_t levels = page_.repetition_bytes + page_.definition_bytes;
    Require(levels <= std::min(stored_page_.size(), page_.unpacked_bytes),
            "the levels run past the end of their page");
    levels_ = {stored_page_.substr(page_.repetition_bytes, page_.definition_bytes), 1};
    const std::string_view values = stored_page_.substr(levels);
    // Arrow before 3.0 said of every such page that it was not compressed (ARROW-10353).
    const bool is_compressed = page_.is_compressed || page_.stored_bytes != page_.unpacked_bytes;
    plain_ = is_compressed ? Unpack(values, page_.unpacked_bytes - levels, unpacked_page_)
                           : PlainValues{values, chunk_.Hold()};
  } else {
    plain_ = Unpack(stored_page_, page_.unpacked_bytes, unpacked_page_);
    if (column_.definition_level > 0) {
      Require(page_.level_encoding == kRleEncoding, "the levels have an obsolete encoding");
      levels_ = {TakeSized(plain_.rest), 1};
    }
  }

  const std::string_view values = plain_.rest;
  if (IsCoded()) {
    // A page of nulls may lack even the width.
    const int width = values.empty() ? 0 : static_cast<uint8_t>(values.front());
    Require(width <= HybridDecoder::kWidestNumber, "the codes are too wide");
    numbers_ = {values.substr(values.empty() ? 0 : 1), width};
  } else if (column_.physical == Physical::kBoolean && page_.encoding == kRleEncoding) {
    numbers_ = {values.empty() ? values : TakeSized(plain_.rest), 1};
  } else {
    Require(page_.encoding == kPlainEncoding, "a page has an encoding that the footer omits");
    numbers_ = HybridDecoder::OfBits(values);
  }
}

size_t ChunkDecoder::ReadLevels(std::span<uint32_t> present) {
  if (column_.definition_level == 0 || levels_.SkipRunOf(1, present.size())) return present.size();
  Require(levels_.Read(present), "the levels end too soon");
  return std::accumulate(present.begin(), present.end(), uint32_t{0});
}

void ChunkDecoder::Skip(size_t rows) {
  while (rows > 0) {
    const size_t count = std::min(rows, RowsInPage());
    rows_left_ -= count;
    rows_to_skip_ += count;
    rows -= count;
  }
}

void ChunkDecoder::CatchUp() {
  std::array<uint32_t, kBatchRows> unused;
  while (rows_to_skip_ > 0) {
    const std::span<uint32_t> rows(unused.data(), std::min(rows_to_skip_, kBatchRows));
    rows_to_skip_ -= rows.size();
    const size_t count = ReadLevels(rows);
    if (IsCoded() || column_.physical == Physical::kBoolean) {
      Require(numbers_.Read(rows.first(count)), "the values end too soon");
    } else if (column_.physical != Physical::kByteArray) {
      TakeFixed(plain_, count);
    } else {
      for (size_t i = 0; i < count; ++i) TakeSized(plain_.rest);
    }
  }
}

size_t ChunkDecoder::BeginBatch(std::span<uint32_t> present) {
  if (!is_open_) OpenPage();
  if (rows_to_skip_ > 0) CatchUp();
  rows_left_ -= present.size();
  return ReadLevels(present);
}

void ChunkDecoder::ReadCodes(std::span<uint32_t> codes) {
  Require(numbers_.Read(codes), "the codes end too soon");
  const auto size = static_cast<uint32_t>(DictionarySize());
  uint32_t outside = 0;
  for (const uint32_t code : codes) outside |= static_cast<uint32_t>(code >= size);
  Require(outside == 0, "a code is not in the dictionary");
}

void ChunkDecoder::ReadBooleans(std::span<uint32_t> flags) {
  Require(numbers_.Read(flags), "the values end too soon");
}

const char* ChunkDecoder::TakeFixed(PlainValues& values, size_t count) const {
  Require(count * width_ <= values.rest.size(), "the values end too soon");
  const char* first = std::to_address(values.rest.begin());
  values.rest.remove_prefix(count * width_);
  return first;
}

void ChunkDecoder::TakeByteArrays(PlainValues& values, std::span<std::string_view> out) const {
  std::string_view rest = values.rest;
  size_t lengths = 0;
  for (std::string_view& value : out) {
    value = TakeSized(rest);
    lengths |= value.size();
  }
  const std::string_view taken = values.rest.substr(0, values.rest.size() - rest.size());
  values.rest = rest;
  if (column_.type.kind != Kind::kString) return;
  // Short lengths are ASCII themselves, so then one pass checks every value.
  Require(lengths < 0x80 ? IsUtf8(taken) : std::ranges::all_of(out, IsUtf8), "a text is not UTF-8");
}

}  // namespace lakelet::parquet
