#include "csv/kernels/index.h"

#include <algorithm>
#include <array>

#include "csv/kernels/byte_scanner.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "csv/kernels/index.cc"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

#include "csv/kernels/positions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lakelet::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<uint8_t, 64>;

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

// Finds the ends of fields as bits, a chunk of blocks at a time, and then turns those into marks.
// Where a method stops short, the block needs a more general one.
class BlockIndexer {
 public:
  BlockIndexer(const char* text, uint32_t begin, const Dialect& dialect, uint32_t* marks)
      : text_(text), at_(begin), dialect_(dialect), marks_(marks) {}

  IndexSummary Run(uint32_t end) {
    const bool by_bytes = dialect_.separator.size() > 1 || dialect_.comment != 0;
    const uint32_t blocks_end = by_bytes ? at_ : end - ((end - at_) % kBlock);
    while (at_ < blocks_end) {
      stuck_ = state_ == QuoteState::kEscaped;
      IndexChunk(std::min(blocks_end, at_ + (kChunkBlocks * kBlock)));
      if (stuck_) ScanTo(at_ + kBlock);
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
  }

  void IndexChunk(uint32_t end) {
    const uint32_t begin = at_;
    while (at_ < end && !stuck_) {
      if (state_ <= QuoteState::kUnquoted)
        FindPlain(end, ends_.Blocks() + ((at_ - begin) / kBlock));
      if (at_ < end) FindQuoted(end, ends_.Blocks() + ((at_ - begin) / kBlock));
    }
    ends_.Finish((at_ - begin) / kBlock);
    summary_.marks += ends_.WritePositions(begin, marks_ + summary_.marks);
  }

  Is Separator() const { return Byte(dialect_.separator.empty() ? '\n' : dialect_.separator[0]); }

  // Stops at any quote.
  HWY_NOINLINE void FindPlain(uint32_t end, uint64_t* const first) {
    // So that a byte can count the line breaks in its lane.
    static_assert(kChunkBlocks * (kBlock / kLanes) <= UINT8_MAX);
    const Is separator = Separator();
    const IsEither line_break{Byte('\n'), Byte('\r')};
    const Is quote = Byte(dialect_.quote);
    auto line_breaks = hn::Zero(Bytes());
    uint64_t* out = first;
    const auto* block = reinterpret_cast<const uint8_t*>(text_) + at_;
    HWY_UNROLL(2)
    for (const uint64_t* last = first + ((end - at_) / kBlock); out != last; block += kBlock) {
      auto quotes = quote(hn::LoadU(Bytes(), block));
      HWY_UNROLL(4)
      for (uint32_t at = kLanes; at < kBlock; at += kLanes)
        quotes = hn::Or(quotes, quote(hn::LoadU(Bytes(), block + at)));
      if (HWY_UNLIKELY(!hn::AllFalse(Bytes(), quotes))) break;
      uint64_t ends = 0;
      HWY_UNROLL(4)
      for (uint32_t at = 0; at < kBlock; at += kLanes) {
        const auto bytes = hn::LoadU(Bytes(), block + at);
        const auto breaks = line_break(bytes);
        line_breaks = hn::Sub(line_breaks, hn::VecFromMask(Bytes(), breaks));
        ends |= hn::BitsFromMask(Bytes(), hn::Or(breaks, separator(bytes))) << at;
      }
      *out++ = ends;
    }
    if (out == first) return;
    at_ += (out - first) * kBlock;
    summary_.line_breaks +=
        hn::ReduceSum(hn::Repartition<uint64_t, Bytes>(), hn::SumsOf8(line_breaks));
    state_ = (out[-1] >> 63) != 0 ? QuoteState::kFieldStart : QuoteState::kUnquoted;
  }

  // Is stuck at a quote or an escape that RFC 4180 lacks.
  HWY_NOINLINE void FindQuoted(uint32_t end, uint64_t* out) {
    const char* const text = text_;
    const Is separator = Separator();
    const IsEither line_break{Byte('\n'), Byte('\r')};
    const Is quote = Byte(dialect_.quote);
    const Is escape = Byte(dialect_.escape);
    const uint64_t quote_is_special = dialect_.quote != 0 ? ~uint64_t{0} : 0;
    const bool escape_is_special = dialect_.escape != dialect_.quote;

    size_t line_breaks = 0;
    uint64_t was_quoted = state_ == QuoteState::kQuoted ? ~uint64_t{0} : 0;
    uint64_t was_closed = state_ == QuoteState::kClosed ? 1 : 0;
    uint64_t was_mark = state_ == QuoteState::kFieldStart ? 1 : 0;
    uint64_t any_quotes = 0;
    uint64_t any_doubled = 0;
    uint32_t at = at_;
    for (uint32_t calm = 0; at < end && calm < kCalmBlocks; at += kBlock) {
      const uint64_t quotes = Bits(text + at, quote) & quote_is_special;
      const uint64_t quoted = PrefixXor(quotes) ^ was_quoted;
      const uint64_t breaks = Bits(text + at, line_break) & ~quoted;
      const uint64_t ends = (Bits(text + at, separator) & ~quoted) | breaks;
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
      was_mark = ends >> 63;
      calm = (quotes | was_quoted) != 0 ? 0 : calm + 1;
      line_breaks += hwy::PopCount(breaks);
      *out++ = ends;
    }

    at_ = at;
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
  ChunkBits ends_;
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
