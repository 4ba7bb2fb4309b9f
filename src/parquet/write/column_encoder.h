#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parquet/codec.h"
#include "parquet/page_header.h"
#include "parquet/write/dictionary.h"
#include "parquet/write/plain.h"

namespace lakelet::parquet {

// What the footer says of the pages of one column in one row group. Sizes include page headers.
struct EncodedChunk {
  int64_t entries = 0;
  int64_t bytes = 0;
  int64_t uncompressed_bytes = 0;
  int64_t dictionary_bytes = 0;  // zero without a dictionary
  int coded_pages = 0;
  int plain_pages = 0;
  uint32_t headers_checksum = 0;
  std::optional<int64_t> distinct;
  Statistics statistics;
};

// Gathers one leaf column of a row group. Values go through a dictionary for as long as that pays.
// Only the encodings that every reader knows are used.
class ColumnEncoder {
 public:
  // A column of fixed-length arrays must hold decimals of 16 bytes.
  ColumnEncoder(const Column& column, Codec codec);

  // Begins a batch of whole rows. `repetitions` is empty outside lists, and `definitions` may be if
  // every entry has a value. Those values follow, in one call.
  void AddLevels(size_t entries, std::span<const uint8_t> repetitions,
                 std::span<const uint8_t> definitions);

  // Numbers by their bits. A boolean is a 32-bit zero or one.
  void AddValues(std::span<const uint32_t> values);
  void AddValues(std::span<const uint64_t> values);
  void AddValues(std::span<const std::string_view> values);

  // For a caller that knows which values repeat, and fills in `AddCodes` itself. Null once values
  // are stored plain. Codes hold until `Finish`.
  Dictionary* OpenDictionary() { return coded_entries_ ? nullptr : &dictionary_; }
  uint32_t* AddCodes(size_t count);

  // The memory in use.
  size_t Bytes() const;

  // Appends the pages to `out`, and is then ready for the next row group.
  EncodedChunk Finish(std::string& out);

 private:
  class Pages;

  template <class Bits>
  void AddNumbers(std::span<const Bits> values);
  bool DictionaryPays() const;
  void CloseDictionary();

  Column column_;
  Codec codec_;
  size_t entries_ = 0;
  std::vector<uint8_t> repetitions_;
  std::vector<uint8_t> definitions_;  // empty while every entry has a value
  Dictionary dictionary_;
  std::vector<uint32_t> codes_;          // of the first values
  std::optional<size_t> coded_entries_;  // how many entries those cover, once no more will come
  std::string plain_;                    // the values after them
  bool was_plain_ = false;               // the last chunk, and so this one is judged sooner
};

}  // namespace lakelet::parquet
