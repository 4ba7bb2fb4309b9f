#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "base/error.h"

namespace lakelet::parquet {

// A FlatBuffers message that is checked as it is read (https://flatbuffers.dev/internals).
class FlatBuffer {
 public:
  explicit FlatBuffer(std::string_view bytes) : bytes_(bytes), budget_(32 * bytes.size()) {}

  // Throws outside the message. Offsets may share their targets, so reading is also rationed, to
  // keep the work in proportion to the size.
  std::string_view Bytes(size_t offset, size_t size) {
    if (offset > bytes_.size() || size > bytes_.size() - offset || size > budget_) {
      throw Error(ErrorKind::kInvalidData, "an offset is out of bounds");
    }
    budget_ -= size;
    return bytes_.substr(offset, size);
  }

  template <class T>
  T Load(size_t offset) {
    T value{};
    const std::string_view bytes = Bytes(offset, sizeof(T));
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  size_t Follow(size_t offset) { return offset + Load<uint32_t>(offset); }

 private:
  std::string_view bytes_;
  size_t budget_;
};

// A table in a FlatBuffer, whose fields are read by their ids.
class FlatTable {
 public:
  static FlatTable Root(FlatBuffer& buffer) { return {buffer, buffer.Follow(0)}; }

  template <class T>
  T Scalar(int id, T absent = {}) const {
    const size_t at = Find(id);
    return at == 0 ? absent : buffer_->Load<T>(at);
  }

  std::string_view Text(int id) const {
    const size_t at = Find(id);
    return at == 0 ? "" : buffer_->Bytes(buffer_->Follow(at) + 4, Size(id));
  }

  std::optional<FlatTable> Table(int id) const {
    const size_t at = Find(id);
    if (at == 0) return std::nullopt;
    return FlatTable(*buffer_, buffer_->Follow(at));
  }

  // The length of a vector.
  size_t Size(int id) const {
    const size_t at = Find(id);
    return at == 0 ? 0 : buffer_->Load<uint32_t>(buffer_->Follow(at));
  }

  // One of a vector of tables. `index` is below `Size(id)`.
  FlatTable Item(int id, size_t index) const {
    return {*buffer_, buffer_->Follow(buffer_->Follow(Find(id)) + 4 + (4 * index))};
  }

 private:
  FlatTable(FlatBuffer& buffer, size_t start)
      : buffer_(&buffer),
        start_(start),
        vtable_(start - static_cast<size_t>(buffer.Load<int32_t>(start))),
        vtable_size_(buffer.Load<uint16_t>(vtable_)) {}

  // The position of a field, or 0 if it is absent.
  size_t Find(int id) const {
    const size_t entry = 4 + (2 * static_cast<size_t>(id));
    const size_t offset = entry < vtable_size_ ? buffer_->Load<uint16_t>(vtable_ + entry) : 0;
    return offset == 0 ? 0 : start_ + offset;
  }

  FlatBuffer* buffer_;
  size_t start_;
  size_t vtable_;
  size_t vtable_size_;
};

}  // namespace lakelet::parquet
