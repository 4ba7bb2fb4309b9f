#pragma once

#include <unistd.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace lakelet::storage {

// Owns a POSIX file descriptor. In each call, `path` is only for the error message.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int Number() const { return number_; }

  // Returns the bytes read, which are fewer than asked for only at the end of the file.
  size_t ReadAt(uint64_t offset, std::span<char> out, std::string_view path) const;

  void WriteAt(uint64_t offset, std::string_view bytes, std::string_view path) const;

 private:
  int number_;
};

}  // namespace lakelet::storage
