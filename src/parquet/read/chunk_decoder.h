#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "parquet/codec.h"
#include "parquet/footer.h"
#include "parquet/page_header.h"
#include "parquet/read/buffer.h"
#include "parquet/read/hybrid_decoder.h"

namespace lakelet::parquet {

// Values back to back, as a page or a dictionary stores them.
struct PlainValues {
  std::string_view rest;
  std::shared_ptr<const char> owner;
};

// For each leaf column, the bytes of each value, or zero for byte arrays and booleans.
std::vector<size_t> StoredWidths(const Footer& footer);

// Reads the chunks of one column that is inside no list or struct, in batches that each lie within
// one page. A page whose rows are all skipped is never unpacked. Whatever does not add up throws.
class ChunkDecoder {
 public:
  static constexpr size_t kBatchRows = 2048;

  // Whether it knows the chunk's codec and encodings, and the chunk is not huge.
  static bool CanDecode(const Footer& footer, const RowGroup& group, size_t column,
                        const ColumnChunk& chunk);

  // `footer` must outlive the decoder, and `width` is from StoredWidths.
  ChunkDecoder(const Footer& footer, size_t column, size_t width);

  // Moves on to a chunk, and returns the memory that the caller must then read it into.
  std::span<char> Begin(const ColumnChunk& chunk);

  // The rows that the next batch can have. Call it only while the chunk has more.
  size_t RowsInPage();

  // Whether the next batch has codes of the dictionary, or else plain values.
  bool IsCoded() const {
    return page_.encoding == kDictionaryEncoding || page_.encoding == kOldDictionaryEncoding;
  }

  size_t DictionarySize() const { return dictionary_page_.entries; }
  PlainValues Dictionary();

  // The rows may lie in several pages.
  void Skip(size_t rows);

  // Begins a batch of up to kBatchRows, and returns how many of its rows have a value. Only if some
  // have none, it fills in `present`. Then all those values must be read, in one call.
  size_t BeginBatch(std::span<uint32_t> present);
  void ReadCodes(std::span<uint32_t> codes);
  void ReadBooleans(std::span<uint32_t> flags);
  PlainValues& Plain() { return plain_; }

  size_t Width() const { return width_; }
  bool IsBigEndian() const { return column_.physical == Physical::kFixedLenByteArray; }

  // Each takes values off the front. Text is checked to be UTF-8.
  const char* TakeFixed(PlainValues& values, size_t count) const;
  void TakeByteArrays(PlainValues& values, std::span<std::string_view> out) const;

 private:
  [[noreturn]] void Fail(std::string_view fault) const;
  void Require(bool holds, std::string_view fault) const {
    if (!holds) Fail(fault);
  }
  PlainValues Unpack(std::string_view stored, size_t bytes, Buffer& buffer) const;
  std::string_view TakeSized(std::string_view& rest) const;
  void OpenPage();
  void CatchUp();
  size_t ReadLevels(std::span<uint32_t> present);

  const Footer& footer_;
  const Column& column_;
  size_t width_;

  Codec codec_ = Codec::kUncompressed;
  Buffer chunk_;
  std::string_view later_pages_;
  PageHeader dictionary_page_;
  std::string_view stored_dictionary_;

  PageHeader page_;
  std::string_view stored_page_;
  size_t rows_left_ = 0;
  size_t rows_to_skip_ = 0;
  bool is_open_ = false;
  Buffer unpacked_page_;
  HybridDecoder levels_;
  HybridDecoder numbers_;  // codes or booleans
  PlainValues plain_;
};

}  // namespace lakelet::parquet
