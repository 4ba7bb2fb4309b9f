#include "spark/hashing.h"

#include <xxhash.h>

#include <cmath>
#include <cstring>

#include "spark/errors.h"

namespace lakelet::spark {
namespace {

template <class Number, class HashBytes>
uint64_t HashNumber(Number number, uint64_t seed, HashBytes hash) {
  return hash({reinterpret_cast<const char*>(&number), sizeof number}, seed);
}

// The fewest bytes that hold it with its sign, the highest first.
std::string BigEndian(Int128 number) {
  std::string bytes(1, static_cast<char>(number));
  for (int bits = 8; !FitsBits(number, bits); bits += 8)
    bytes.insert(0, 1, static_cast<char>(number >> bits));
  return bytes;
}

template <class HashBytes>
uint64_t Hash(const Datum& value, const Type& type, uint64_t seed, HashBytes hash) {
  if (value.IsNull()) return seed;
  if (type.IsNested()) {
    for (size_t i = 0; i < value.Items().size(); ++i) {
      seed = Hash(value[i], type.Child(type == kStruct ? i : 0), seed, hash);
    }
    return seed;
  }
  if (type == kCalendar) Refuse("the hash of a calendar interval");
  if (value.Kind() == Datum::Form::kText) return hash(value.Text(), seed);
  if (type.IsFloating()) {
    const double real = std::isnan(value.Real()) ? NAN : value.Real() + 0.0;
    return type == kFloat ? HashNumber(static_cast<float>(real), seed, hash)
                          : HashNumber(real, seed, hash);
  }
  if (type.precision > 18) return hash(BigEndian(value.Whole()), seed);
  if (type == kBoolean || type.Bits() <= 32)
    return HashNumber(static_cast<int32_t>(value.Long()), seed, hash);
  return HashNumber(value.Long(), seed, hash);
}

}  // namespace

uint32_t Murmur3(std::string_view bytes, uint32_t seed) {
  uint32_t hash = seed;
  const auto mix = [&](uint32_t word) {
    hash = (std::rotl(hash ^ (std::rotl(word * 0xcc9e2d51, 15) * 0x1b873593), 13) * 5) + 0xe6546b64;
  };
  size_t at = 0;
  for (uint32_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, bytes.data() + at, sizeof word);
    mix(word);
  }
  for (const char byte : bytes.substr(at))
    mix(static_cast<uint32_t>(int32_t{static_cast<int8_t>(byte)}));
  hash ^= bytes.size();
  hash = (hash ^ (hash >> 16)) * 0x85ebca6b;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35;
  return hash ^ (hash >> 16);
}

uint32_t Murmur3(const Datum& value, const Type& type, uint32_t seed) {
  return Hash(value, type, seed, [](std::string_view bytes, uint64_t from) -> uint64_t {
    return Murmur3(bytes, from);
  });
}

uint64_t XxHash64(const Datum& value, const Type& type, uint64_t seed) {
  return Hash(value, type, seed, [](std::string_view bytes, uint64_t from) -> uint64_t {
    return XXH64(bytes.data(), bytes.size(), from);
  });
}

}  // namespace lakelet::spark
