#include "parquet/thrift.h"

#include <utility>

#include "base/error.h"

namespace lakelet::parquet {
namespace {

using enum ThriftReader::Wire;

constexpr int kMaxDepth = 32;  // the format's own structs nest 8 deep
constexpr unsigned kLongList = 15;

// Skipping is nearly all the work on a large footer, so these functions keep the position in a
// register. Each returns the position after the value, or null if the bytes are malformed.

const char* ReadVarint(const char* at, const char* end, uint64_t& value) {
  value = 0;
  for (int shift = 0; shift < 64 && at != end; shift += 7) {
    const auto byte = static_cast<uint8_t>(*at++);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return at;
  }
  return nullptr;
}

const char* Advance(const char* at, const char* end, uint64_t bytes) {
  return std::cmp_less_equal(bytes, end - at) ? at + bytes : nullptr;
}

// A boolean takes a byte in a list or map, where in a struct it is part of the field's header.
unsigned ItemWire(unsigned wire) {
  return wire == kTrue || wire == kFalse ? unsigned{kByte} : wire;
}

const char* SkipStruct(const char* at, const char* end, int depth);
const char* SkipList(const char* at, const char* end, int depth);
const char* SkipRare(const char* at, const char* end, unsigned wire, int depth);

[[gnu::always_inline]] inline const char* SkipValue(const char* at, const char* end, unsigned wire,
                                                    int depth) {
  if (wire >= kI16 && wire <= kI64) {
    while (at != end) {
      if (static_cast<uint8_t>(*at++) < 0x80) return at;
    }
    return nullptr;
  }
  if (wire == kBinary) {
    if (at != end && static_cast<uint8_t>(*at) < 0x80) return Advance(at + 1, end, *at);
    uint64_t length = 0;
    at = ReadVarint(at, end, length);
    return at == nullptr ? nullptr : Advance(at, end, length);
  }
  if (wire == kStruct) return SkipStruct(at, end, depth + 1);
  if (wire == kList) return SkipList(at, end, depth + 1);
  if (wire == kTrue || wire == kFalse) return at;
  return SkipRare(at, end, wire, depth + 1);
}

const char* SkipStruct(const char* at, const char* end, int depth) {
  if (depth > kMaxDepth) return nullptr;
  while (at != nullptr && at != end) {
    const auto header = static_cast<uint8_t>(*at++);
    if (header < 0x10) {  // the end, or a field whose id follows in full
      if (header == kStop) return at;
      at = SkipValue(at, end, kI16, depth);
      if (at == nullptr) break;
    }
    at = SkipValue(at, end, header & 0x0FU, depth);
  }
  return nullptr;
}

const char* SkipList(const char* at, const char* end, int depth) {
  if (depth > kMaxDepth || at == end) return nullptr;
  const auto header = static_cast<uint8_t>(*at++);
  const unsigned wire = ItemWire(header & 0x0FU);
  uint64_t size = header >> 4U;
  if (size == kLongList) at = ReadVarint(at, end, size);
  for (; size > 0 && at != nullptr; --size) at = SkipValue(at, end, wire, depth);
  return at;
}

const char* SkipMap(const char* at, const char* end, int depth) {
  uint64_t size = 0;
  at = ReadVarint(at, end, size);
  if (at == nullptr || size == 0) return at;
  if (depth > kMaxDepth || at == end) return nullptr;
  const auto wires = static_cast<uint8_t>(*at++);
  for (; size > 0 && at != nullptr; --size) {
    at = SkipValue(at, end, ItemWire(wires >> 4U), depth);
    if (at != nullptr) at = SkipValue(at, end, ItemWire(wires & 0x0FU), depth);
  }
  return at;
}

const char* SkipRare(const char* at, const char* end, unsigned wire, int depth) {
  switch (wire) {
    case kByte:
      return Advance(at, end, 1);
    case kDouble:
      return Advance(at, end, 8);
    case kUuid:
      return Advance(at, end, 16);
    case kSet:
      return SkipList(at, end, depth);
    case kMap:
      return SkipMap(at, end, depth);
    default:
      return nullptr;
  }
}

}  // namespace

void ThrowDamaged(std::string_view path, std::string_view fault) {
  throw Error(ErrorKind::kInvalidData,
              "'{}' has a damaged Parquet footer: {}. Copy or write the file again", path, fault);
}

bool ThriftReader::Bool() {
  const bool value = wire_ == kTrue;
  Consume(value ? kTrue : kFalse);
  return value;
}

int32_t ThriftReader::Int32() {
  const int64_t value = Int64();
  if (!std::in_range<int32_t>(value)) Fail("a number is out of range");
  return static_cast<int32_t>(value);
}

int64_t ThriftReader::Int64() {
  if (wire_ == kByte) {
    Consume(kByte);
    return static_cast<int8_t>(Byte());
  }
  Consume(wire_ == kI16 || wire_ == kI32 ? wire_ : kI64);
  return Zigzag();
}

std::string_view ThriftReader::Binary() {
  Consume(kBinary);
  const uint64_t length = Varint();
  const char* after = Advance(next_, end_, length);
  if (after == nullptr) Fail("a text is longer than the footer");
  return {std::exchange(next_, after), after};
}

std::string_view ThriftReader::Skip() {
  const char* after = SkipValue(next_, end_, std::exchange(wire_, kStop), 0);
  if (after == nullptr) Fail("a value is malformed or runs past the end");
  return {std::exchange(next_, after), after};
}

void ThriftReader::Consume(Wire expected) {
  if (std::exchange(wire_, kStop) != expected) Fail("a field has the wrong type");
}

bool ThriftReader::NextField(int& id) {
  const uint8_t header = Byte();
  if (header == kStop) return false;
  wire_ = static_cast<Wire>(header & 0x0FU);
  if (wire_ == kStop) Fail("a field has no type");
  id = static_cast<int16_t>(header < 0x10 ? Zigzag() : id + (header >> 4U));
  return true;
}

ThriftReader::ListHeader ThriftReader::BeginList() {
  Consume(kList);
  const uint8_t header = Byte();
  const uint64_t size = header >> 4U == kLongList ? Varint() : header >> 4U;
  const auto items = static_cast<Wire>(ItemWire(header & 0x0FU));
  if (size > Rest().size()) Fail("a list is longer than the footer");
  if (size > 0 && items == kStop) Fail("a list has no type");
  return {.size = size, .items = items};
}

uint8_t ThriftReader::Byte() {
  if (next_ == end_) Fail("it ends too soon");
  return static_cast<uint8_t>(*next_++);
}

uint64_t ThriftReader::Varint() {
  uint64_t value = 0;
  next_ = ReadVarint(next_, end_, value);
  if (next_ == nullptr) Fail("a number is malformed");
  return value;
}

int64_t ThriftReader::Zigzag() {
  const uint64_t value = Varint();
  return static_cast<int64_t>((value >> 1U) ^ (0 - (value & 1U)));
}

}  // namespace lakelet::parquet
