#include "parquet/read/hybrid_decoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <utility>

namespace lakelet::parquet {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kGroup = 8;

uint32_t NumberAt(const char* bytes, size_t index, size_t width) {
  uint64_t word = 0;
  std::memcpy(&word, bytes + (index * width / 8), sizeof(word));
  return static_cast<uint32_t>((word >> (index * width % 8)) & ((uint64_t{1} << width) - 1));
}

// With the width known, each number of a group is one load, shift and mask.
template <size_t width>
void UnpackGroups(const char* bytes, size_t groups, uint32_t* out) {
  for (; groups > 0; --groups, bytes += width, out += kGroup) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kGroup; ++i) out[i] = NumberAt(bytes, i, width);
  }
}

constexpr auto kUnpackers = []<size_t... width>(std::index_sequence<width...>) {
  return std::array{&UnpackGroups<width>...};
}(std::make_index_sequence<HybridDecoder::kWidestNumber + 1>());

}  // namespace

HybridDecoder HybridDecoder::OfBits(std::string_view bytes) {
  HybridDecoder decoder({}, 1);
  decoder.packed_ = bytes.data();
  decoder.left_ = bytes.size() * 8;
  return decoder;
}

bool HybridDecoder::NextRun() {
  uint64_t header = 0;
  for (int shift = 0;; shift += 7) {
    if (rest_.empty() || shift > 28) return false;
    const auto byte = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    header |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  const auto width = static_cast<size_t>(width_);
  const size_t count = header >> 1;
  if ((header & 1) == 0) {
    const size_t bytes = (width + 7) / 8;
    if (bytes > rest_.size()) return false;
    repeated_ = NumberAt(std::to_address(rest_.begin()), 0, width);
    packed_ = nullptr;
    left_ = count;
    rest_.remove_prefix(bytes);
    return true;
  }
  // Some writers leave out the padding of the last group.
  const size_t bytes = std::min(count * width, rest_.size());
  packed_ = rest_.data();
  unpacked_ = 0;
  left_ = width == 0 ? count * kGroup : bytes * 8 / width;
  rest_.remove_prefix(bytes);
  return true;
}

void HybridDecoder::Unpack(std::span<uint32_t> out) {
  const auto width = static_cast<size_t>(width_);
  size_t done = 0;
  while (done < out.size() && unpacked_ % kGroup != 0) {
    out[done++] = NumberAt(packed_, unpacked_++, width);
  }
  const size_t groups = (out.size() - done) / kGroup;
  kUnpackers[width](packed_ + (unpacked_ / kGroup * width), groups, out.data() + done);
  unpacked_ += groups * kGroup;
  for (done += groups * kGroup; done < out.size(); ++done) {
    out[done] = NumberAt(packed_, unpacked_++, width);
  }
}

bool HybridDecoder::Read(std::span<uint32_t> out) {
  while (!out.empty()) {
    if (left_ == 0 && !NextRun()) return false;
    const std::span<uint32_t> part = out.first(std::min(left_, out.size()));
    if (packed_ == nullptr) {
      std::ranges::fill(part, repeated_);
    } else {
      Unpack(part);
    }
    left_ -= part.size();
    out = out.subspan(part.size());
  }
  return true;
}

bool HybridDecoder::SkipRunOf(uint32_t number, size_t count) {
  if (left_ == 0 && !NextRun()) return false;
  if (packed_ != nullptr || repeated_ != number || left_ < count) return false;
  left_ -= count;
  return true;
}

}  // namespace lakelet::parquet
