#pragma once

#include <cstdint>
#include <string_view>

namespace lakelet::parquet {

// Throws the error for a footer that breaks the format's rules.
[[noreturn]] void ThrowDamaged(std::string_view path, std::string_view fault);

// Reads Thrift's compact protocol, in which footers are written:
// https://github.com/apache/thrift/blob/master/doc/specs/thrift-compact-protocol.md
//
// The reader stands at one value, and each accessor checks the value's type and consumes it. It
// allocates nothing, and throws on any length, count or depth that the bytes cannot hold.
class ThriftReader {
 public:
  enum Wire : uint8_t {
    kStop,
    kTrue,
    kFalse,
    kByte,
    kI16,
    kI32,
    kI64,
    kDouble,
    kBinary,
    kList,
    kSet,
    kMap,
    kStruct,
    kUuid
  };

  // Both views must outlive the reader. `path` is for error messages.
  ThriftReader(std::string_view bytes, Wire first, std::string_view path)
      : next_(bytes.data()), end_(bytes.data() + bytes.size()), wire_(first), path_(path) {}

  // Calls `field(id)` at each field of a struct. A field that the call leaves unread is skipped.
  template <class Visit>
  void Struct(Visit field) {
    Consume(kStruct);
    int id = 0;
    while (NextField(id)) {
      field(id);
      if (wire_ != kStop) Skip();
    }
  }

  // Calls `item()` at each item of a list. An item that the call leaves unread is skipped.
  template <class Visit>
  void List(Visit item) {
    const ListHeader header = BeginList();
    for (uint64_t index = 0; index < header.size; ++index) {
      wire_ = header.items;
      item();
      if (wire_ != kStop) Skip();
    }
  }

  bool IsAt(Wire wire) const { return wire_ == wire; }
  bool Bool();
  int32_t Int32();
  int64_t Int64();
  std::string_view Binary();

  // Passes over the value, and returns its bytes for another reader to decode.
  std::string_view Skip();

  // The bytes from the value to the end.
  std::string_view Rest() const { return {next_, end_}; }

  [[noreturn]] void Fail(std::string_view fault) const { ThrowDamaged(path_, fault); }

 private:
  struct ListHeader {
    uint64_t size;
    Wire items;
  };

  void Consume(Wire expected);
  bool NextField(int& id);
  ListHeader BeginList();
  uint8_t Byte();
  uint64_t Varint();
  int64_t Zigzag();

  const char* next_;
  const char* end_;
  Wire wire_;  // kStop once the value is consumed
  std::string_view path_;
};

}  // namespace lakelet::parquet
