#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parquet/schema.h"

namespace lakelet::parquet {

// Numbers the distinct values of a column chunk in the order that they come. Values are told apart
// by their bytes, so the two zeros and the many NaNs all come back as they were.
class Dictionary {
 public:
  explicit Dictionary(Physical physical);

  // Stores the code of each value. `Bits` is the unsigned integer of the values' width.
  template <class Bits>
  void Encode(std::span<const Bits> values, uint32_t* codes);
  uint32_t Encode(std::string_view value);

  size_t Size() const { return keys_.size(); }

  // All the values, as a dictionary page stores them, and one of them.
  std::string_view Plain() const { return plain_; }
  std::string_view Plain(uint32_t code) const;

  void Clear();

 private:
  size_t FirstSlot(uint64_t key) const { return (key * 0x9E3779B97F4A7C15) >> shift_; }
  uint32_t Insert(size_t slot, uint64_t key);

  Physical physical_;
  int shift_ = 0;
  std::vector<uint32_t> slots_;  // a code plus one, or zero
  std::vector<uint64_t> keys_;   // by code: what stands for a number, or the hash of bytes
  std::vector<size_t> ends_;     // of each value in `plain_`, after a zero
  std::string plain_;
};

}  // namespace lakelet::parquet
