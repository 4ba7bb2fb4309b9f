#include "csv/kernels/index.h"

#include <algorithm>
#include <array>
#include <bit>

#include "csv/kernels/byte_scanner.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "csv/kernels/index.cc"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lakelet::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<uint8_t, 64>;

constexpr uint32_t kBlock = 64;
constexpr uint32_t kLanes = hn::MaxLanes(Bytes());

// A bit for each byte of a block for which `matches` holds.
template <class Matches>
HWY_INLINE uint64_t Bits(const char* block, const Matches& matches) {
  uint64_t bits = 0;
  HWY_UNROLL(4)
  for (uint32_t at = 0; at < kBlock; at += kLanes) {
    const auto bytes = hn::LoadU(Bytes(), reinterpret_cast<const uint8_t*>(block) + at);
    bits |= hn::BitsFromMask(Bytes(), matches(bytes)) << at;
  }
  return bits;
}

template <class Matches>
HWY_INLINE bool Any(const char* block, const Matches& matches) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(block);
  auto any = matches(hn::LoadU(Bytes(), bytes));
  HWY_UNROLL(4)
  for (uint32_t at = kLanes; at < kBlock; at += kLanes)
    any = hn::Or(any, matches(hn::LoadU(Bytes(), bytes + at)));
  return !hn::AllFalse(Bytes(), any);
}

struct Is {
  hn::Vec<Bytes> byte;
  HWY_INLINE hn::Mask<Bytes> operator()(hn::Vec<Bytes> bytes) const { return hn::Eq(bytes, byte); }
};

struct IsEither {
  Is first;
  Is second;
  HWY_INLINE hn::Mask<Bytes> operator()(hn::Vec<Bytes> bytes) const {
    return hn::Or(first(bytes), second(bytes));
  }
};

HWY_INLINE Is Byte(char byte) {
  return {hn::Set(Bytes(), static_cast<uint8_t>(byte))};
}

// Each bit becomes the parity of itself and those below it: a product with all ones, without carry.
HWY_INLINE uint64_t PrefixXor(uint64_t bits) {
  const hn::Full128<uint64_t> d;
  return hn::GetLane(hn::CLMulLower(hn::Set(d, bits), hn::Set(d, ~uint64_t{0})));
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL

// Writes `base` plus the position of each set bit, and may write up to 64 values in all.
HWY_INLINE void WritePositions(uint64_t bits, uint32_t base, uint32_t* out) {
  const hn::ScalableTag<uint32_t> words;
  const hn::Rebind<uint8_t, decltype(words)> quarter;
  const auto mask = hn::LoadMaskBits(Bytes(), reinterpret_cast<const uint8_t*>(&bits));
  alignas(kBlock) std::array<uint8_t, kBlock> positions;
  hn::Store(hn::Compress(hn::Iota(Bytes(), 0), mask), Bytes(), positions.data());
  size_t done = 0;
  do {
    const auto some = hn::PromoteTo(words, hn::Load(quarter, positions.data() + done));
    hn::StoreU(hn::Add(some, hn::Set(words, base)), words, out + done);
    done += hn::Lanes(words);
  } while (done < hwy::PopCount(bits));
}

#else

// For each byte, the positions of its set bits.
alignas(64) constexpr auto kPositions = [] {
  std::array<std::array<uint32_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned rest = byte, i = 0; rest != 0; rest &= rest - 1) {
      table[byte][i++] = std::countr_zero(rest);
    }
  }
  return table;
}();

// The same without a byte-compress instruction. It does not branch on the number of bits, which
// cannot be predicted.
HWY_INLINE void WritePositions(uint64_t bits, uint32_t base, uint32_t* out) {
  const hn::CappedTag<uint32_t, 8> words;
  if (bits == 0) return;
  auto start = hn::Set(words, base);
  // Opaque, because from a constant GCC builds seven multiples anew for each block.
  uint32_t eight = 8;
  asm("" : "+r"(eight));
  const auto step = hn::Set(words, eight);
  HWY_UNROLL(8)
  for (int eighth = 0; eighth < 8; ++eighth, bits >>= 8) {
    const size_t byte = bits & 0xFF;
    for (size_t i = 0; i < 8; i += hn::Lanes(words)) {
      hn::StoreU(hn::Add(hn::Load(words, kPositions[byte].data() + i), start), words, out + i);
    }
    out += hwy::PopCount(byte);
    start = hn::Add(start, step);
  }
}

#endif

// Indexes whole blocks. Where a method stops short, the block needs a more general one.
class BlockIndexer {
 public:
  BlockIndexer(const char* text, uint32_t begin, const Dialect& dialect, uint32_t* marks)
      : text_(text), at_(begin), dialect_(dialect), marks_(marks) {}

  IndexSummary Run(uint32_t end) {
    const bool by_bytes = dialect_.separator.size() > 1 || dialect_.comment != 0;
    const uint32_t blocks_end = by_bytes ? at_ : end - ((end - at_) % kBlock);
    while (at_ < blocks_end) {
      if (state_ <= QuoteState::kUnquoted) IndexBlocks<false>(blocks_end);
      if (state_ != QuoteState::kEscaped) IndexBlocks<true>(blocks_end);
      if (at_ < blocks_end && (stuck_ || state_ == QuoteState::kEscaped)) ScanTo(at_ + kBlock);
    }
    ScanTo(end);
    summary_.ends_in_quotes = state_ == QuoteState::kQuoted || state_ == QuoteState::kEscaped;
    return std::move(summary_);
  }

 private:
  // After this many blocks with no quote, the loop that expects none takes over again.
  static constexpr uint32_t kCalmBlocks = 4;

  void ScanTo(uint32_t end) {
    state_ = ScanBytes(text_, at_, end, state_, dialect_, marks_, summary_);
    at_ = end;
    stuck_ = false;
  }

  // Without `kQuotes`, stops at any quote. With it, at a quote or escape that RFC 4180 lacks.
  template <bool kQuotes>
  HWY_NOINLINE void IndexBlocks(uint32_t end) {
    const char* const text = text_;
    const Is separator = Byte(dialect_.separator.empty() ? '\n' : dialect_.separator[0]);
    const IsEither line_break{Byte('\n'), Byte('\r')};
    const Is quote = Byte(dialect_.quote);
    const Is escape = Byte(dialect_.escape);
    const uint64_t quote_is_special = dialect_.quote != 0 ? ~uint64_t{0} : 0;
    const bool escape_is_special = dialect_.escape != dialect_.quote;

    uint32_t* out = marks_ + summary_.marks;
    size_t line_breaks = 0;
    uint64_t was_quoted = state_ == QuoteState::kQuoted ? ~uint64_t{0} : 0;
    uint64_t was_closed = state_ == QuoteState::kClosed ? 1 : 0;
    uint64_t was_mark = state_ == QuoteState::kFieldStart ? 1 : 0;
    uint64_t any_quotes = 0;
    uint64_t any_doubled = 0;
    uint32_t at = at_;
    for (uint32_t calm = 0; at < end && calm < kCalmBlocks; at += kBlock) {
      uint64_t breaks = Bits(text + at, line_break);
      uint64_t ends = Bits(text + at, separator) | breaks;
      if constexpr (kQuotes) {
        const uint64_t quotes = Bits(text + at, quote) & quote_is_special;
        const uint64_t quoted = PrefixXor(quotes) ^ was_quoted;
        ends &= ~quoted;
        breaks &= ~quoted;
        const uint64_t opens = quotes & quoted;
        const uint64_t closes = quotes & ~quoted;
        const uint64_t after_close = (closes << 1) | was_closed;
        const uint64_t after_mark = (ends << 1) | was_mark;
        uint64_t stray = (opens & ~(after_mark | after_close)) | (after_close & ~(ends | opens));
        if (escape_is_special) stray |= Bits(text + at, escape) & quoted;
        if (HWY_UNLIKELY(stray != 0)) {
          stuck_ = true;
          break;
        }
        any_quotes |= quotes;
        any_doubled |= opens & after_close;
        was_quoted = 0 - (quoted >> 63);
        was_closed = closes >> 63;
        calm = (quotes | was_quoted) != 0 ? 0 : calm + 1;
      } else {
        if (HWY_UNLIKELY(Any(text + at, quote))) break;
      }
      was_mark = ends >> 63;
      WritePositions(ends, at, out);
      out += hwy::PopCount(ends);
      line_breaks += hwy::PopCount(breaks);
    }

    at_ = at;
    summary_.marks = static_cast<size_t>(out - marks_);
    summary_.line_breaks += line_breaks;
    summary_.has_quotes |= any_quotes != 0;
    summary_.has_escapes |= any_doubled != 0;
    state_ = was_mark != 0 ? QuoteState::kFieldStart : QuoteState::kUnquoted;
    if (was_quoted != 0) state_ = QuoteState::kQuoted;
    if (was_closed != 0) state_ = QuoteState::kClosed;
  }

  const char* text_;
  uint32_t at_;
  const Dialect& dialect_;
  uint32_t* marks_;
  QuoteState state_ = QuoteState::kFieldStart;
  bool stuck_ = false;
  IndexSummary summary_;
};

IndexSummary Index(const char* text, uint32_t begin, uint32_t end, const Dialect& dialect,
                   uint32_t* marks) {
  return BlockIndexer(text, begin, dialect, marks).Run(end);
}

}  // namespace
}  // namespace lakelet::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lakelet::csv {

HWY_EXPORT(Index);

IndexSummary IndexFields(const char* text, uint32_t begin, uint32_t end, const Dialect& dialect,
                         uint32_t* marks) {
  return HWY_DYNAMIC_DISPATCH(Index)(text, begin, end, dialect, marks);
}

}  // namespace lakelet::csv
#endif
