#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <string_view>

#include "engine/internal/duckdb.h"

// Vectors of texts that stay where a scan has read them.
namespace lakelet::engine {

// Keeps `bytes` for as long as the texts of `vector` point into them.
inline void HoldBytes(duckdb::Vector& vector, std::shared_ptr<const void> bytes) {
  struct Holder final : duckdb::AuxiliaryDataHolder {
    explicit Holder(std::shared_ptr<const void> held) : bytes(std::move(held)) {}
    std::shared_ptr<const void> bytes;
  };
  duckdb::StringVector::AddAuxiliaryData(vector, duckdb::make_uniq<Holder>(std::move(bytes)));
}

// What string_t's constructor makes, without its branches. It reads the 4 bytes before the start of
// `text`, and the 12 from there on.
inline duckdb::string_t ViewOfPadded(std::string_view text) {
  static_assert(std::endian::native == std::endian::little);
  constexpr size_t kInline = duckdb::string_t::INLINE_LENGTH;
  // Row `n` masks the first `n` bytes of those that a string_t holds, as a word and a half.
  static constexpr auto kMasks = [] {
    std::array<std::array<uint64_t, 2>, kInline + 1> masks{};
    for (size_t length = 0; length < masks.size(); ++length) {
      for (size_t byte = 4; byte < length + 4; ++byte) {
        masks[length][byte / 8] |= uint64_t{0xFF} << (8 * (byte % 8));
      }
    }
    return masks;
  }();
  std::array<uint64_t, 2> words;
  std::memcpy(words.data(), text.data() - 4, sizeof words);
  const auto& mask = kMasks[std::min(text.size(), kInline)];
  const uint64_t is_inline = 0 - static_cast<uint64_t>(text.size() <= kInline);
  words[0] = (words[0] & mask[0]) | text.size();
  words[1] = (words[1] & mask[1] & is_inline) | (std::bit_cast<uint64_t>(text.data()) & ~is_inline);
  return std::bit_cast<duckdb::string_t>(words);
}

}  // namespace lakelet::engine
