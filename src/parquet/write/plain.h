#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parquet/schema.h"
#include "parquet/value.h"

// Values back to back, as pages and dictionaries store them.
namespace lakelet::parquet {

// The bytes of each value, or zero where each has its length before it.
size_t WidthOf(Physical physical);

// Takes one value with its length off the front of `values`, and returns it without the length.
inline std::string_view TakeByteArray(std::string_view& values) {
  uint32_t size = 0;
  std::memcpy(&size, values.data(), sizeof(size));
  const std::string_view value(values.data() + sizeof(size), size);
  values.remove_prefix(sizeof(size) + size);
  return value;
}

void AppendPlain(std::span<const std::string_view> values, Physical physical, std::string& out);

// What is known of some values of a column.
struct Statistics {
  std::optional<Value> min;  // of those that are not NaN
  std::optional<Value> max;
  int64_t nans = 0;
  std::vector<int64_t> definition_levels;  // how many entries have each

  void Include(const Value& low, const Value& high);
  void Include(std::string_view plain_values, Physical physical);
  void Include(const Statistics& other);

  // The entries in which the field of this level, or one around it, has no value.
  int64_t NullsAt(int definition_level) const;
};

// A bound as the footer stores it.
std::string BoundBytes(const Value& bound, Physical physical);

// Stores a wide decimal: 16 bytes, the most significant first.
void StoreBigEndian(Int128 number, char* out);

}  // namespace lakelet::parquet
