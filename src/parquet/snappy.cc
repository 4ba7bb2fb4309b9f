#include "parquet/snappy.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace lakelet::parquet {
namespace {

// The low two bits of an element's first byte, its tag.
enum Element : uint8_t { kLiteral, kNearCopy, kCopy, kFarCopy };

constexpr size_t kLongestShortLiteral = 60;  // whose length is in its tag
constexpr size_t kLongestCopy = 64;
constexpr size_t kStride = 32;  // short elements are moved as this many bytes

template <class Word>
Word Load(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
}

// The two may overlap.
void MoveStride(const char* from, char* to) {
  using Half [[gnu::vector_size(kStride / 2)]] = char;
  Half low;
  Half high;
  std::memcpy(&low, from, sizeof(Half));
  std::memcpy(&high, from + sizeof(Half), sizeof(Half));
  std::memcpy(to, &low, sizeof(Half));
  std::memcpy(to + sizeof(Half), &high, sizeof(Half));
}

struct Tag {
  uint8_t length = 0;
  uint8_t trailing_bytes = 0;  // of the offset, or of a long literal's length
  uint16_t offset = 0;         // the bits of it that are in the tag
  uint16_t offset_mask = 0;    // for the two bytes after the tag
  uint16_t least_offset = 0;   // of a short element. Others have one that they cannot reach
};

constexpr std::array<Tag, 256> kTags = [] {
  std::array<Tag, 256> tags;
  for (unsigned byte = 0; byte < tags.size(); ++byte) {
    Tag& tag = tags[byte];
    tag.length = (byte >> 2) + 1;
    const unsigned element = byte & 3;
    if (element == kNearCopy) {
      tag.length = 4 + ((byte >> 2) & 7);
      tag.offset = (byte >> 5) << 8;
    }
    if (element != kLiteral) {
      tag.trailing_bytes = element == kFarCopy ? 4 : element;
    } else if (tag.length > kLongestShortLiteral) {
      tag.trailing_bytes = tag.length - kLongestShortLiteral;
    }
    if (tag.length > kStride || element == kFarCopy) {
      tag.least_offset = 1;
    } else if (element != kLiteral) {
      tag.offset_mask = element == kNearCopy ? 0xFF : 0xFFFF;
      tag.least_offset = tag.length;
    }
  }
  return tags;
}();

class Decoder {
 public:
  Decoder(std::string_view elements, std::span<char> out)
      : in_(elements.data()),
        in_end_(in_ + elements.size()),
        start_(out.data()),
        out_(start_),
        out_end_(start_ + out.size()) {}

  bool Run() {
    for (TakeShortElements(); in_ < in_end_; TakeShortElements()) {
      if (!TakeElement()) return false;
    }
    return out_ == out_end_;
  }

 private:
  // Literals and copies come in no order that a branch could predict, so both take the same steps.
  // It stops near either end, and at an element that is long, repeats itself or is wrong.
  void TakeShortElements() {
    constexpr ptrdiff_t kMargin = 2 + kLongestCopy;
    if (in_end_ - in_ <= kMargin || out_end_ - out_ <= kMargin) return;
    const char* const in_limit = in_end_ - kMargin;
    const char* const out_limit = out_end_ - kMargin;
    const char* in = in_;
    char* out = out_;
    size_t byte = Load<uint8_t>(in);
    while (in < in_limit && out < out_limit) {
      const Tag& tag = kTags[byte];
      const size_t offset = tag.offset | (Load<uint16_t>(in + 1) & tag.offset_mask);
      if (offset < tag.least_offset || offset > static_cast<size_t>(out - start_)) break;
      // Loading both candidates for the next tag is sooner done than choosing where to load from.
      const size_t element = byte & 3;
      const char* from = out - offset;
      const char* next = in + 1 + element;
      const char* const after_literal = in + 2 + (byte >> 2);
      const size_t byte_after_literal = Load<uint8_t>(after_literal);
      byte = Load<uint8_t>(next);
      const char* const literal = in + 1;
      // The compiler would otherwise put these off, and branch.
      asm("" : "+r"(byte), "+r"(from), "+r"(next) : "r"(byte_after_literal), "r"(literal));
      const bool is_literal = __builtin_expect_with_probability(element == kLiteral, true, 0.5);
      from = is_literal ? literal : from;
      in = is_literal ? after_literal : next;
      byte = is_literal ? byte_after_literal : byte;
      if (tag.length <= sizeof(uint64_t)) {  // as in a page of numbers
        std::memmove(out, from, sizeof(uint64_t));
      } else {
        MoveStride(from, out);
      }
      out += tag.length;
    }
    in_ = in;
    out_ = out;
  }

  bool TakeElement() {
    const auto byte = Load<uint8_t>(in_++);
    const Tag& tag = kTags[byte];
    if (tag.trailing_bytes > in_end_ - in_) return false;
    size_t trailer = 0;
    for (int i = 0; i < tag.trailing_bytes; ++i) trailer |= size_t{Load<uint8_t>(in_++)} << (8 * i);
    if ((byte & 3) != kLiteral) return Repeat(tag.offset | trailer, tag.length);
    const size_t length = tag.trailing_bytes == 0 ? tag.length : trailer + 1;
    if (length > static_cast<size_t>(std::min(in_end_ - in_, out_end_ - out_))) return false;
    out_ = std::copy_n(in_, length, out_);
    in_ += length;
    return true;
  }

  bool Repeat(size_t offset, size_t length) {
    const auto room = static_cast<size_t>(out_end_ - out_);
    if (offset == 0 || offset > static_cast<size_t>(out_ - start_) || length > room) return false;
    const char* const from = out_ - offset;
    char* const end = out_ + length;
    if (room < length + kStride) {
      for (size_t i = 0; i < length; ++i) out_[i] = from[i];
    } else {
      // Each move doubles the pattern, until that is longer than a stride.
      for (; out_ < end && offset < kStride; out_ += offset, offset *= 2) MoveStride(from, out_);
      for (; out_ < end; out_ += kStride) MoveStride(out_ - offset, out_);
    }
    out_ = end;
    return true;
  }

  const char* in_;
  const char* const in_end_;
  char* const start_;
  char* out_;
  char* const out_end_;
};

}  // namespace

bool DecompressSnappy(std::string_view stored, std::span<char> out) {
  size_t size = 0;
  for (size_t i = 0; i < std::min<size_t>(stored.size(), 5); ++i) {
    size |= size_t{stored[i] & 0x7FU} << (7 * i);
    if ((stored[i] & 0x80) == 0)
      return size == out.size() && Decoder(stored.substr(i + 1), out).Run();
  }
  return false;
}

}  // namespace lakelet::parquet
