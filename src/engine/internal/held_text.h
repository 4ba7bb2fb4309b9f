#pragma once

#include <algorithm>
#include <array>
#include <bit>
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

// Stores what string_t's constructor makes, without its branches. It reads the 4 bytes before the
// start of `text`, and the 12 from there on.
inline void ViewPadded(std::string_view text, duckdb::string_t& out) {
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
  const auto* const in = duckdb::const_data_ptr_cast(std::to_address(text.begin()));
  const auto& mask = kMasks[std::min(text.size(), kInline)];
  const uint64_t is_inline = 0 - static_cast<uint64_t>(text.size() <= kInline);
  const uint64_t head = (duckdb::Load<uint64_t>(in - 4) & mask[0]) | text.size();
  const uint64_t tail = (duckdb::Load<uint64_t>(in + 4) & mask[1] & is_inline) |
                        (std::bit_cast<uint64_t>(in) & ~is_inline);
  // A word at a time: a string_t made on the stack is loaded whole, which waits for both stores.
  duckdb::Store(head, duckdb::data_ptr_cast(&out));
  duckdb::Store(tail, duckdb::data_ptr_cast(&out) + sizeof(head));
}

}  // namespace lakelet::engine
