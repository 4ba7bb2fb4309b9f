// Turns bits into their positions. Included once for each instruction set.
#if defined(LAKELET_CSV_POSITIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAKELET_CSV_POSITIONS_INL_H
#undef LAKELET_CSV_POSITIONS_INL_H
#else
#define LAKELET_CSV_POSITIONS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace lakelet::csv::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr uint32_t kBlock = 64;
inline constexpr uint32_t kChunkBlocks = 60;

// A bit for each byte in up to `kChunkBlocks` blocks.
class ChunkBits {
 public:
  // The caller writes these, and then tells their number.
  uint64_t* Blocks() { return bits_.data(); }
  void Finish(size_t blocks) {
    count_ = blocks;
    std::fill_n(Blocks() + blocks, kGroupBlocks, 0);
  }

  // Writes `base` plus the position of each set bit, and up to 64 values more. Returns the number.
  size_t WritePositions(uint32_t base, uint32_t* const first) {
    uint32_t* out = first;
    if (by_lanes_) {
      out = WriteByLanes(base, out);
    } else {
      for (size_t at = 0; at < count_; ++at)
        out = WriteBlock(Blocks()[at], base + (at * kBlock), out);
    }
    // The next chunk is likely to be as dense as this one.
    const auto written = static_cast<size_t>(out - first);
    by_lanes_ = !kCanCompressBytes && written * 2 > count_ && written < count_ * 14;
    return written;
  }

 private:
  using Words = hn::CappedTag<uint32_t, 8>;
  static constexpr size_t kWords = hn::MaxLanes(Words());
  static constexpr size_t kGroupBlocks = kWords / 2;
  static constexpr size_t kMostInWord = 8;
  static_assert(kChunkBlocks % kGroupBlocks == 0);

  // Clears the lowest bit of each word. Returns it as a float, whose exponent is then its position.
  HWY_INLINE static hn::Vec<Words> TakeLowest(hn::Vec<Words>& bits) {
    const auto less_one = hn::Add(bits, hn::Set(Words(), UINT32_MAX));
    const auto lowest = hn::BitCast(hn::RebindToSigned<Words>(), hn::AndNot(less_one, bits));
    bits = hn::And(bits, less_one);
    return hn::BitCast(Words(), hn::ConvertTo(hn::RebindToFloat<Words>(), lowest));
  }

  // The exponents of the next four bits, as bytes. The sign that comes with bit 31 lands in the
  // byte after it, which is then not in use.
  HWY_INLINE static hn::Vec<Words> TakeFour(hn::Vec<Words>& bits) {
    auto bytes = hn::ShiftRight<23>(TakeLowest(bits));
    bytes = hn::Or(bytes, hn::ShiftRight<15>(TakeLowest(bits)));
    bytes = hn::Or(bytes, hn::ShiftRight<7>(TakeLowest(bits)));
    return hn::Or(bytes, hn::ShiftLeft<1>(TakeLowest(bits)));
  }

  // Takes the first eight bits of many words at once. A group that has more in a word goes block
  // by block.
  HWY_NOINLINE uint32_t* WriteByLanes(uint32_t base, uint32_t* out) {
    const hn::Repartition<uint8_t, Words> bytes;
    const hn::Rebind<uint8_t, Words> few_bytes;
    constexpr uint8_t kExponentBias = 127;
    const auto word_starts = hn::Mul(hn::Iota(Words(), 0), hn::Set(Words(), 0x20202020));
    const auto offsets = hn::Sub(hn::BitCast(bytes, word_starts), hn::Set(bytes, kExponentBias));
    const auto* const words = reinterpret_cast<const uint8_t*>(Blocks());
    const size_t groups = (count_ + kGroupBlocks - 1) / kGroupBlocks;

    alignas(32) std::array<uint32_t, 2 * size_t{2} * kChunkBlocks> positions;  // in the group
    std::array<bool, kChunkBlocks / kGroupBlocks> is_whole;
    for (size_t group = 0; group < groups; ++group) {
      auto bits = hn::BitCast(Words(), hn::Load(bytes, words + (group * 4 * kWords)));
      const auto first = hn::BitCast(Words(), hn::Add(hn::BitCast(bytes, TakeFour(bits)), offsets));
      const auto second =
          hn::BitCast(Words(), hn::Add(hn::BitCast(bytes, TakeFour(bits)), offsets));
      hn::StoreInterleaved2(first, second, Words(), &positions[group * 2 * kWords]);
      is_whole[group] = hn::AllBits0(Words(), bits);
    }

    const auto* from = reinterpret_cast<const uint8_t*>(positions.data());
    for (size_t group = 0; group < groups; ++group, from += kWords * kMostInWord) {
      const uint32_t start = base + (group * kGroupBlocks * kBlock);
      if (HWY_UNLIKELY(!is_whole[group])) {
        for (size_t at = 0; at < kGroupBlocks; ++at)
          out = WriteBlock(Blocks()[(group * kGroupBlocks) + at], start + (at * kBlock), out);
        continue;
      }
      const auto starts = hn::Set(Words(), start);
      HWY_UNROLL(8)
      for (size_t word = 0; word < kWords; ++word) {
        HWY_UNROLL(2)
        for (size_t i = 0; i < kMostInWord; i += kWords) {
          const auto some = hn::LoadU(few_bytes, from + (word * kMostInWord) + i);
          hn::StoreU(hn::Add(hn::PromoteTo(Words(), some), starts), Words(), out + i);
        }
        uint32_t bits = 0;
        std::memcpy(&bits, words + (4 * ((group * kWords) + word)), sizeof bits);
        out += std::popcount(bits);
      }
    }
    return out;
  }

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  static constexpr bool kCanCompressBytes = true;

  HWY_INLINE static uint32_t* WriteBlock(uint64_t bits, uint32_t base, uint32_t* out) {
    const hn::ScalableTag<uint8_t> bytes;
    const hn::ScalableTag<uint32_t> words;
    const hn::Rebind<uint8_t, decltype(words)> quarter;
    const auto each = hn::Iota(bytes, 0);
    // Not hn::Compress: on AMD's Zen, the form that fills with zeros waits for its register.
    hn::Vec<decltype(bytes)> positions{_mm512_mask_compress_epi8(each.raw, bits, each.raw)};
    const size_t count = hwy::PopCount(bits);
    for (size_t done = 0;; positions = hn::SlideDownBlocks<1>(bytes, positions)) {
      const auto some = hn::PromoteTo(words, hn::ResizeBitCast(quarter, positions));
      hn::StoreU(hn::Add(some, hn::Set(words, base)), words, out + done);
      done += hn::Lanes(words);
      if (HWY_LIKELY(done >= count)) return out + count;
    }
  }
#else
  static constexpr bool kCanCompressBytes = false;

  // By a table, and without a branch on the number of bits, which cannot be predicted.
  HWY_INLINE static uint32_t* WriteBlock(uint64_t bits, uint32_t base, uint32_t* out) {
    alignas(64) static constexpr auto kPositions = [] {
      std::array<std::array<uint32_t, 8>, 256> table{};
      for (unsigned byte = 0; byte < table.size(); ++byte) {
        for (unsigned rest = byte, i = 0; rest != 0; rest &= rest - 1) {
          table[byte][i++] = std::countr_zero(rest);
        }
      }
      return table;
    }();
    if (bits == 0) return out;
    auto start = hn::Set(Words(), base);
    // Opaque, because from a constant GCC builds seven multiples anew for each block.
    uint32_t eight = 8;
    asm("" : "+r"(eight));
    const auto step = hn::Set(Words(), eight);
    HWY_UNROLL(8)
    for (int eighth = 0; eighth < 8; ++eighth, bits >>= 8) {
      const size_t byte = bits & 0xFF;
      for (size_t i = 0; i < 8; i += kWords) {
        hn::StoreU(hn::Add(hn::Load(Words(), kPositions[byte].data() + i), start), Words(),
                   out + i);
      }
      out += hwy::PopCount(byte);
      start = hn::Add(start, step);
    }
    return out;
  }
#endif

  alignas(32) std::array<uint64_t, kChunkBlocks + kGroupBlocks> bits_;
  size_t count_ = 0;
  bool by_lanes_ = !kCanCompressBytes;
};

}  // namespace lakelet::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
