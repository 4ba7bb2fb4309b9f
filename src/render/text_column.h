#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace lakelet::render {

// The values of one column as text, end to end in one buffer.
class TextColumn {
 public:
  static constexpr size_t kPadding = 32;

  size_t Size() const { return starts_.size() - 1; }
  bool IsNull(size_t row) const { return row < nulls_.size() && nulls_[row] != 0; }
  std::string_view operator[](size_t row) const {
    return {bytes_.data() + starts_[row], starts_[row + 1] - starts_[row]};
  }
  std::string_view AllBytes() const { return {bytes_.data(), starts_.back()}; }

  // The values through plain pointers, for a loop that writes bytes, which could alias the members.
  struct Values {
    const char* bytes;
    const size_t* starts;

    // Copies a value and returns its end, writing up to `kPadding` bytes beyond. Most values are
    // short, and a copy of fixed size needs neither a call nor a loop.
    char* CopyPadded(size_t row, char* out) const {
      const char* const text = bytes + starts[row];
      const size_t size = starts[row + 1] - starts[row];
      if (size <= kPadding) [[likely]] {
        std::memcpy(out, text, kPadding);
      } else {
        std::memcpy(out, text, size);
      }
      return out + size;
    }
  };
  Values View() const { return {bytes_.data(), starts_.data()}; }
  char* CopyPadded(size_t row, char* out) const { return View().CopyPadded(row, out); }

  // Returns room for a value of up to `size` bytes, which `End` then adds.
  char* Begin(size_t size) {
    const size_t needed = starts_.back() + size + kPadding;
    if (needed > bytes_.size()) bytes_.resize(needed * 2);
    return bytes_.data() + starts_.back();
  }
  void End(const char* end) { starts_.push_back(end - bytes_.data()); }

  void Add(std::string_view text) { End(std::ranges::copy(text, Begin(text.size())).out); }

  // Adds `count` values, of up to `size` bytes in all. `write(index, out)` returns the end of each,
  // and may write `kPadding` bytes beyond.
  template <class Write>
  void AddEach(size_t count, size_t size, Write write) {
    char* out = Begin(size);
    const char* const bytes = bytes_.data();
    starts_.resize(starts_.size() + count);
    size_t* const ends = starts_.data() + starts_.size() - count;
    for (size_t index = 0; index < count; ++index) {
      out = write(index, out);
      ends[index] = out - bytes;
    }
  }

  bool HasNulls() const { return !nulls_.empty(); }
  void SetNull(size_t row) {
    if (nulls_.size() <= row) nulls_.resize(std::max(row + 1, Size()));
    nulls_[row] = 1;
  }

  // Adds a NULL, which is written as `text`.
  void AddNull(std::string_view text = "") {
    SetNull(Size());
    Add(text);
  }

  // Adds each of `plain` through `write(row, out)`, which may make it `growth` bytes longer, and
  // each NULL as `null`.
  template <class Write>
  void AddEachOf(const TextColumn& plain, size_t growth, std::string_view null, Write write) {
    const size_t first = Size();
    const size_t size = plain.AllBytes().size() + (plain.Size() * std::max(growth, null.size()));
    if (!plain.HasNulls()) return AddEach(plain.Size(), size, write);
    AddEach(plain.Size(), size, [&](size_t row, char* out) {
      if (!plain.IsNull(row)) return write(row, out);
      SetNull(first + row);
      return std::ranges::copy(null, out).out;
    });
  }

  void Clear() {
    starts_.resize(1);
    nulls_.clear();
  }

 private:
  fmt::basic_memory_buffer<char, kPadding> bytes_;  // grows without being zeroed
  std::vector<size_t> starts_{0};
  std::vector<uint8_t> nulls_;  // at least as far as the last NULL
};

}  // namespace lakelet::render
