#include "parquet/write/dictionary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "parquet/write/plain.h"

namespace lakelet::parquet {
namespace {

constexpr int kFirstSlotBits = 8;

// A table that is mostly empty is nearly always right at the first slot, which the processor
// learns. That pays for as long as the table fits its cache.
size_t SlotsForEachValue(size_t slots) {
  return slots < 65'536 ? 16 : 2;
}

}  // namespace

Dictionary::Dictionary(Physical physical) : physical_(physical) {
  Clear();
}

void Dictionary::Clear() {
  if (slots_.empty()) shift_ = 64 - kFirstSlotBits;
  slots_.assign(size_t{1} << (64 - shift_), 0);
  keys_.clear();
  ends_.assign(1, 0);
  plain_.clear();
}

std::string_view Dictionary::Plain(uint32_t code) const {
  return {plain_.data() + ends_[code], ends_[code + 1] - ends_[code]};
}

// The value is already at the end of `plain_`.
uint32_t Dictionary::Insert(size_t slot, uint64_t key) {
  const auto code = static_cast<uint32_t>(keys_.size());
  keys_.push_back(key);
  ends_.push_back(plain_.size());
  slots_[slot] = code + 1;
  if (keys_.size() * SlotsForEachValue(slots_.size()) <= slots_.size()) return code;
  shift_ -= 2;
  slots_.assign(slots_.size() * 4, 0);
  for (uint32_t each = 0; each <= code; ++each) {
    slot = FirstSlot(keys_[each]);
    while (slots_[slot] != 0) slot = (slot + 1) & (slots_.size() - 1);
    slots_[slot] = each + 1;
  }
  return code;
}

template <class Bits>
void Dictionary::Encode(std::span<const Bits> values, uint32_t* codes) {
  for (const Bits value : values) {
    // Doubles differ mostly in their top bits, which the multiplication alone would not spread.
    const uint64_t key = value ^ (uint64_t{value} >> 32);
    size_t slot = FirstSlot(key);
    uint32_t found = slots_[slot];
    while (found != 0 && keys_[found - 1] != key) {
      slot = (slot + 1) & (slots_.size() - 1);
      found = slots_[slot];
    }
    if (found == 0) [[unlikely]] {
      plain_.append(reinterpret_cast<const char*>(&value), sizeof(value));
      found = Insert(slot, key) + 1;
    }
    *codes++ = found - 1;
  }
}

template void Dictionary::Encode(std::span<const uint32_t>, uint32_t*);
template void Dictionary::Encode(std::span<const uint64_t>, uint32_t*);

uint32_t Dictionary::Encode(std::string_view value) {
  const size_t prefix = physical_ == Physical::kByteArray ? sizeof(uint32_t) : 0;
  const uint64_t key = XXH3_64bits(value.data(), value.size());
  size_t slot = FirstSlot(key);
  for (; slots_[slot] != 0; slot = (slot + 1) & (slots_.size() - 1)) {
    const uint32_t code = slots_[slot] - 1;
    if (keys_[code] == key && Plain(code).substr(prefix) == value) return code;
  }
  AppendPlain({&value, 1}, physical_, plain_);
  return Insert(slot, key);
}

}  // namespace lakelet::parquet
