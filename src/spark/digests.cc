// MD5 is that of RFC 1321, and the others are those of FIPS 180-4.

#include "spark/digests.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "spark/text.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spark/digests.cc"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lakelet::spark::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<uint32_t, 16>;
using Words = hn::Vec<Tag>;  // one of each text

constexpr size_t kLanes = hn::MaxLanes(Tag());
constexpr size_t kBlockBytes = 64;

struct Block {
  HWY_INLINE Words operator[](size_t i) const { return hn::LoadU(Tag(), words[i].data()); }
  HWY_INLINE void Set(size_t i, Words value) { hn::StoreU(value, Tag(), words[i].data()); }

  std::array<std::array<uint32_t, kLanes>, 16> words;
};

HWY_INLINE Words All(uint32_t word) {
  return hn::Set(Tag(), word);
}
HWY_INLINE Words Choice(Words mask, Words set, Words clear) {
  return clear ^ (mask & (set ^ clear));
}
HWY_INLINE Words Majority(Words a, Words b, Words c) {
  return (a & b) | (c & (a | b));
}

// The constants are the first 32 bits of fractions.
uint32_t FractionBits(double number) {
  return static_cast<uint32_t>((number - std::floor(number)) * 0x1p32);
}

struct Md5 {
  static constexpr bool kBigEndian = false;

  Md5() {
    for (size_t i = 0; i < sines.size(); ++i) sines[i] = FractionBits(std::abs(std::sin(i + 1)));
  }

  // Its steps take the words from `first` on, by `stride`.
  template <size_t round, size_t first, size_t stride, int... turns>
  HWY_INLINE void Round(std::array<Words, 4>& state, const Block& block) const {
    auto& [a, b, c, d] = state;
    for (size_t step = 0; step < 16;) {
      const auto mixed = [](Words x, Words y, Words z) HWY_ATTR {
        if constexpr (round < 2) return round == 0 ? Choice(x, y, z) : Choice(z, x, y);
        return round == 2 ? x ^ (y ^ z) : y ^ (x | hn::Not(z));
      };
      Words sum;
      ((sum = a + All(sines[(16 * round) + step]) + block[(first + (stride * step)) % 16],
        state = {d, b + hn::RotateLeft<turns>(sum + mixed(b, c, d)), b, c}, ++step),
       ...);
    }
  }

  HWY_INLINE void Mix(std::array<Words, 4>& state, Block& block) const {
    Round<0, 0, 1, 7, 12, 17, 22>(state, block);
    Round<1, 1, 5, 5, 9, 14, 20>(state, block);
    Round<2, 5, 3, 4, 11, 16, 23>(state, block);
    Round<3, 0, 7, 6, 10, 15, 21>(state, block);
  }

  std::array<uint32_t, 4> start = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  std::array<uint32_t, 64> sines{};
};

struct Sha1 {
  static constexpr bool kBigEndian = true;

  HWY_INLINE static void Mix(std::array<Words, 5>& state, Block& block) {
    constexpr std::array<uint32_t, 4> kAdded = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
    auto& [a, b, c, d, e] = state;
    HWY_UNROLL(80)
    for (size_t step = 0; step < 80; ++step) {
      if (step >= 16) {
        block.Set(step % 16, hn::RotateLeft<1>(block[(step - 3) % 16] ^ block[(step - 8) % 16] ^
                                               block[(step - 14) % 16] ^ block[step % 16]));
      }
      const size_t round = step / 20;
      const Words mixed = round == 0 ? Choice(b, c, d) : round == 2 ? Majority(b, c, d) : b ^ c ^ d;
      const Words sum = e + All(kAdded[round]) + block[step % 16] + mixed + hn::RotateLeft<5>(a);
      state = {sum, a, hn::RotateLeft<30>(b), c, d};
    }
  }

  std::array<uint32_t, 5> start = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
};

struct Sha256 {
  static constexpr bool kBigEndian = true;

  Sha256() {
    for (size_t number = 2, found = 0; found < roots.size(); ++number) {
      size_t factor = 2;
      while (number % factor != 0) ++factor;
      if (factor != number) continue;
      if (found < start.size()) start[found] = FractionBits(std::sqrt(number));
      roots[found++] = FractionBits(std::cbrt(number));
    }
  }

  template <int first, int second>
  HWY_INLINE static Words Turned(Words x) {
    return hn::RotateRight<first>(x) ^ hn::RotateRight<second>(x);
  }

  HWY_INLINE void Mix(std::array<Words, 8>& state, Block& block) const {
    auto& [a, b, c, d, e, f, g, h] = state;
    for (size_t round = 0; round < 4; ++round) {
      HWY_UNROLL(16)
      for (size_t step = 0; step < 16; ++step) {
        if (round > 0) {
          const Words early = block[(step + 1) % 16];
          const Words late = block[(step + 14) % 16];
          block.Set(step, block[step] + (Turned<7, 18>(early) ^ hn::ShiftRight<3>(early)) +
                              block[(step + 9) % 16] +
                              (Turned<17, 19>(late) ^ hn::ShiftRight<10>(late)));
        }
        const Words sum = h + All(roots[(16 * round) + step]) + block[step] + Choice(e, f, g) +
                          (Turned<6, 11>(e) ^ hn::RotateRight<25>(e));
        const Words other = (Turned<2, 13>(a) ^ hn::RotateRight<22>(a)) + Majority(a, b, c);
        state = {sum + other, a, b, c, d + sum, e, f, g};
      }
    }
  }

  std::array<uint32_t, 8> start{};   // of the square roots of primes
  std::array<uint32_t, 64> roots{};  // of their cube roots
};

// A text is followed by a set bit, zeros, and its number of bits in the last eight bytes.
size_t BlockCount(std::string_view text) {
  return ((text.size() + 8) / kBlockBytes) + 1;
}

// Puts the block at `index` of each text in its lane. A text that is over leaves anything there.
template <bool big_endian>
HWY_INLINE void Fill(std::span<const std::string_view> texts, size_t index, Block& block) {
  std::array<std::array<char, kBlockBytes>, kLanes> padded{};
  for (size_t lane = 0; lane < texts.size(); ++lane) {
    const std::string_view text = texts[lane];
    char* bytes = padded[lane].data();
    if (const size_t first = index * kBlockBytes; first <= text.size()) {
      char* end = WriteText(text.substr(first, kBlockBytes), bytes);
      if (end != bytes + kBlockBytes) *end = '\x80';
    }
    if (index + 1 == BlockCount(text)) {
      const uint64_t bits = big_endian ? __builtin_bswap64(text.size() * 8) : text.size() * 8;
      std::memcpy(bytes + kBlockBytes - sizeof bits, &bits, sizeof bits);
    }
  }
  for (size_t i = 0; i < 16; ++i) {
    for (size_t lane = 0; lane < kLanes; ++lane)
      std::memcpy(&block.words[i][lane], &padded[lane][4 * i], sizeof(uint32_t));
  }
  for (size_t i = 0; i < 16 && big_endian; ++i) block.Set(i, hn::ReverseLaneBytes(block[i]));
}

template <class Algorithm>
void WriteAll(std::span<const std::string_view> texts, char* out) {
  static const Algorithm algorithm;
  constexpr size_t kWords = std::tuple_size_v<decltype(algorithm.start)>;
  Block block{};
  for (size_t first = 0; first < texts.size(); first += kLanes) {
    const auto group = texts.subspan(first, std::min(kLanes, texts.size() - first));
    // Without the braces, std::array's constructor makes the vectors, which GCC refuses on Arm.
    std::array<Words, kWords> state{};
    for (size_t i = 0; i < kWords; ++i) state[i] = All(algorithm.start[i]);
    const size_t blocks = BlockCount(std::ranges::max(group, {}, &std::string_view::size));
    for (size_t index = 0; index < blocks; ++index) {
      Fill<Algorithm::kBigEndian>(group, index, block);
      std::array<Words, kWords> mixed = state;
      algorithm.Mix(mixed, block);
      for (size_t i = 0; i < kWords; ++i) {
        state[i] += mixed[i];
        block.Set(i, Algorithm::kBigEndian ? hn::ReverseLaneBytes(state[i]) : state[i]);
      }
      for (size_t lane = 0; lane < group.size(); ++lane) {
        if (index + 1 != BlockCount(group[lane])) continue;
        char* digest = out + ((first + lane) * kWords * sizeof(uint32_t));
        for (size_t i = 0; i < kWords; ++i)
          std::memcpy(digest + (i * sizeof(uint32_t)), &block.words[i][lane], sizeof(uint32_t));
      }
    }
  }
}

void WriteByKind(Digest kind, std::span<const std::string_view> texts, char* out) {
  if (kind == Digest::kMd5) WriteAll<Md5>(texts, out);
  if (kind == Digest::kSha1) WriteAll<Sha1>(texts, out);
  if (kind == Digest::kSha256) WriteAll<Sha256>(texts, out);
}

}  // namespace
}  // namespace lakelet::spark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lakelet::spark {

HWY_EXPORT(WriteByKind);

void WriteDigests(Digest kind, std::span<const std::string_view> texts, char* out) {
  HWY_DYNAMIC_DISPATCH(WriteByKind)(kind, texts, out);
}

}  // namespace lakelet::spark
#endif
