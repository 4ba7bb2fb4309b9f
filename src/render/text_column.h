#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <vector>

namespace lakelet::render {

// The values of one column as text, end to end in one buffer.
class TextColumn {
 public:
  static constexpr size_t kPadding = 32;

  size_t Size() const { return starts_.size() - 1; }
  bool IsNull(size_t row) const { return row < nulls_.size() && nulls_[row]; }
  std::string_view operator[](size_t row) const {
    return {bytes_.data() + starts_[row], starts_[row + 1] - starts_[row]};
  }
  std::string_view AllBytes() const { return {bytes_.data(), starts_.back()}; }

  // Copies a value and returns its end, writing up to `kPadding` bytes beyond. Most values are
  // short, and a copy of fixed size needs neither a call nor a loop.
  char* CopyPadded(size_t row, char* out) const {
    const std::string_view text = (*this)[row];
    if (text.size() <= kPadding) {
      std::memcpy(out, text.data(), kPadding);
    } else {
      std::memcpy(out, text.data(), text.size());
    }
    return out + text.size();
  }

  // Returns room for a value of up to `size` bytes, which `End` then adds.
  char* Begin(size_t size) {
    const size_t needed = starts_.back() + size + kPadding;
    if (needed > bytes_.size()) bytes_.resize(needed * 2);
    return bytes_.data() + starts_.back();
  }
  void End(const char* end) { starts_.push_back(end - bytes_.data()); }

  void Add(std::string_view text) { End(std::ranges::copy(text, Begin(text.size())).out); }

  // Adds a NULL, which is written as `text`.
  void AddNull(std::string_view text = "") {
    nulls_.resize(Size());
    nulls_.push_back(true);
    Add(text);
  }

  void Clear() {
    starts_.resize(1);
    nulls_.clear();
  }

 private:
  fmt::basic_memory_buffer<char, kPadding> bytes_;  // grows without being zeroed
  std::vector<size_t> starts_{0};
  std::vector<bool> nulls_;  // as far as the last NULL
};

}  // namespace lakelet::render
