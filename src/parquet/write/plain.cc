#include "parquet/write/plain.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace lakelet::parquet {
namespace {

template <class Number>
Number Load(const char* bytes) {
  Number number{};
  std::memcpy(&number, bytes, sizeof(number));
  return number;
}

template <class Number>
std::string BytesOf(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

template <class Number>
void IncludeIntegers(std::string_view values, Statistics& statistics) {
  const auto load = [&](size_t at) {
    if constexpr (std::is_same_v<Number, Int128>) {
      const auto high = static_cast<int64_t>(__builtin_bswap64(Load<uint64_t>(&values[at])));
      return (Int128{high} << 64) | __builtin_bswap64(Load<uint64_t>(&values[at + 8]));
    } else {
      return Load<Number>(&values[at]);
    }
  };
  Number low = load(0);
  Number high = low;
  for (size_t at = 0; at < values.size(); at += sizeof(Number)) {
    low = std::min(low, load(at));
    high = std::max(high, load(at));
  }
  statistics.Include(Int128{low}, Int128{high});
}

template <class Number>
void IncludeFloats(std::string_view values, Statistics& statistics) {
  Number low = std::numeric_limits<Number>::infinity();
  Number high = -low;
  int64_t nans = 0;
  for (size_t at = 0; at < values.size(); at += sizeof(Number)) {
    const auto number = Load<Number>(&values[at]);
    low = std::min(low, number);
    high = std::max(high, number);
    nans += std::isnan(number) ? 1 : 0;
  }
  statistics.nans += nans;
  // The two zeros are equal, so a bound of zero has to cover both.
  if (low <= high) statistics.Include(low == 0 ? -0.0 : low, high == 0 ? 0.0 : high);
}

void IncludeByteArrays(std::string_view values, Statistics& statistics) {
  const auto first_byte = [](std::string_view value) {
    return value.empty() ? -1 : int{static_cast<uint8_t>(value.front())};
  };
  std::string_view low = TakeByteArray(values);
  std::string_view high = low;
  while (!values.empty()) {
    const std::string_view value = TakeByteArray(values);
    if (first_byte(value) <= first_byte(low) && value < low) low = value;
    if (first_byte(value) >= first_byte(high) && value > high) high = value;
  }
  statistics.Include(std::string(low), std::string(high));
}

}  // namespace

size_t WidthOf(Physical physical) {
  switch (physical) {
    case Physical::kInt64:
    case Physical::kDouble:
      return sizeof(int64_t);
    case Physical::kFixedLenByteArray:
      return sizeof(Int128);
    case Physical::kByteArray:
      return 0;
    default:
      return sizeof(int32_t);
  }
}

void AppendPlain(std::span<const std::string_view> values, Physical physical, std::string& out) {
  const size_t prefix = physical == Physical::kByteArray ? sizeof(uint32_t) : 0;
  size_t at = out.size();
  size_t end = at + (values.size() * prefix);
  for (const std::string_view value : values) end += value.size();
  out.resize(end);
  for (const std::string_view value : values) {
    const auto size = static_cast<uint32_t>(value.size());
    if (prefix != 0) std::memcpy(&out[at], &size, sizeof(size));
    value.copy(&out[at + prefix], size);
    at += prefix + size;
  }
}

void Statistics::Include(const Value& low, const Value& high) {
  if (!min || low < *min) min = low;
  if (!max || high > *max) max = high;
}

void Statistics::Include(std::string_view plain_values, Physical physical) {
  if (plain_values.empty()) return;
  switch (physical) {
    case Physical::kInt64:
      return IncludeIntegers<int64_t>(plain_values, *this);
    case Physical::kFixedLenByteArray:
      return IncludeIntegers<Int128>(plain_values, *this);
    case Physical::kFloat:
      return IncludeFloats<float>(plain_values, *this);
    case Physical::kDouble:
      return IncludeFloats<double>(plain_values, *this);
    case Physical::kByteArray:
      return IncludeByteArrays(plain_values, *this);
    default:
      return IncludeIntegers<int32_t>(plain_values, *this);
  }
}

void Statistics::Include(const Statistics& other) {
  if (other.min) Include(*other.min, *other.max);
  nans += other.nans;
  definition_levels.resize(other.definition_levels.size());
  std::ranges::transform(definition_levels, other.definition_levels, definition_levels.begin(),
                         std::plus());
}

int64_t Statistics::NullsAt(int definition_level) const {
  const auto levels = std::min<ptrdiff_t>(definition_level, std::ssize(definition_levels));
  return std::accumulate(definition_levels.begin(), definition_levels.begin() + levels, int64_t{0});
}

std::string BoundBytes(const Value& bound, Physical physical) {
  if (const auto* text = std::get_if<std::string>(&bound)) return *text;
  if (const auto* real = std::get_if<double>(&bound))
    return physical == Physical::kFloat ? BytesOf(static_cast<float>(*real)) : BytesOf(*real);
  std::string bytes = BytesOf(std::get<Int128>(bound));
  if (physical == Physical::kFixedLenByteArray) std::ranges::reverse(bytes);
  bytes.resize(physical == Physical::kBoolean ? 1 : WidthOf(physical));
  return bytes;
}

void StoreBigEndian(Int128 number, char* out) {
  const uint64_t high = __builtin_bswap64(static_cast<uint64_t>(number >> 64));
  const uint64_t low = __builtin_bswap64(static_cast<uint64_t>(number));
  std::memcpy(out, &high, sizeof(high));
  std::memcpy(out + sizeof(high), &low, sizeof(low));
}

}  // namespace lakelet::parquet
