#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace lakelet::parquet {

// Memory for pages, which is used again unless someone still holds it.
class Buffer {
 public:
  // Decoders load whole words, so this many bytes after the end can be read too.
  static constexpr size_t kSlack = 16;

  // The contents are undefined.
  std::span<char> Renew(size_t size) {
    if (bytes_.use_count() != 1 || size > capacity_) {
      capacity_ = size + (size / 8);
      bytes_.reset(static_cast<char*>(::operator new(capacity_ + kSlack)),
                   [](char* bytes) { ::operator delete(bytes); });
    }
    return {bytes_.get(), size};
  }

  std::shared_ptr<const char> Hold() const { return bytes_; }

 private:
  std::shared_ptr<char> bytes_;
  size_t capacity_ = 0;
};

}  // namespace lakelet::parquet
