#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "parquet/thrift.h"

namespace lakelet::parquet {

inline void AppendVarint(uint64_t number, std::string& out) {
  for (; number >= 0x80; number >>= 7) out.push_back(static_cast<char>(number | 0x80));
  out.push_back(static_cast<char>(number));
}

// Writes Thrift's compact protocol. Each call takes the id of a field, in rising order within a
// struct, or kItem for an item of a list and for the outermost struct.
class ThriftWriter {
 public:
  using Wire = ThriftReader::Wire;
  static constexpr int kItem = 0;

  explicit ThriftWriter(std::string& out) : out_(out) {}

  // Only as a field.
  void Bool(int id, bool value) { Begin(id, value ? Wire::kTrue : Wire::kFalse); }

  void Byte(int id, int value) {
    Begin(id, Wire::kByte);
    out_.push_back(static_cast<char>(value));
  }

  void Int32(int id, int64_t value) {
    Begin(id, Wire::kI32);
    Zigzag(value);
  }

  void Int64(int id, int64_t value) {
    Begin(id, Wire::kI64);
    Zigzag(value);
  }

  void Binary(int id, std::string_view bytes) {
    Begin(id, Wire::kBinary);
    AppendVarint(bytes.size(), out_);
    out_.append(bytes);
  }

  template <class Fields>
  void Struct(int id, const Fields& fields) {
    Begin(id, Wire::kStruct);
    const int outer = std::exchange(last_id_, 0);
    fields();
    out_.push_back(Wire::kStop);
    last_id_ = outer;
  }

  void EmptyStruct(int id) {
    Struct(id, [] {});
  }

  // The caller then writes that many items.
  void BeginList(int id, Wire items, size_t size) {
    Begin(id, Wire::kList);
    out_.push_back(static_cast<char>((size < 15 ? size << 4 : 0xF0) | items));
    if (size >= 15) AppendVarint(size, out_);
  }

 private:
  void Begin(int id, Wire wire) {
    if (id == kItem) return;
    const int step = id - std::exchange(last_id_, id);
    out_.push_back(static_cast<char>((step <= 15 ? step << 4 : 0) | wire));
    if (step > 15) Zigzag(id);
  }

  void Zigzag(int64_t value) {
    AppendVarint((static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63), out_);
  }

  std::string& out_;
  int last_id_ = 0;
};

}  // namespace lakelet::parquet
