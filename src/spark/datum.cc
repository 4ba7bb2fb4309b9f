#include "spark/datum.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <algorithm>
#include <array>
#include <cmath>

#include "spark/errors.h"

namespace lakelet::spark {
namespace {

using Form = Datum::Form;

// A whole number with the same place in the order.
Int128 Rank(const Datum& number) {
  if (number.Kind() == Form::kWhole) return number.Whole();
  if (std::isnan(number.Real())) return INT64_MAX;
  return number.Long() < 0 ? -(number.Long() & INT64_MAX) : number.Long();
}

// AddressSanitizer sees no overrun inside an arena, unless a gap is marked.
void* Allocate(std::pmr::memory_resource& memory, size_t bytes, size_t alignment) {
#ifdef __SANITIZE_ADDRESS__
  constexpr size_t kGap = 64;
  auto* start = static_cast<char*>(memory.allocate(bytes + kGap, alignof(Datum)));
  ASAN_POISON_MEMORY_REGION(start + bytes, kGap);
  return start;
#endif
  return memory.allocate(bytes + 1, alignment);
}

}  // namespace

int Compare(const Datum& left, const Datum& right) {
  if (left.IsNull() || right.IsNull()) return right.IsNull() - left.IsNull();
  if (left.Kind() == Form::kText) return left.Text().compare(right.Text());
  if (left.Kind() != Form::kItems) return (Rank(left) > Rank(right)) - (Rank(left) < Rank(right));
  const size_t left_size = left.Items().size();
  const size_t right_size = right.Items().size();
  for (size_t i = 0; i < std::min(left_size, right_size); ++i) {
    if (const int order = Compare(left[i], right[i])) return order;
  }
  return (left_size > right_size) - (left_size < right_size);
}

void AppendSortKey(const Datum& value, std::string& key) {
  key += value.IsNull() ? '\1' : '\2';
  if (value.Kind() == Form::kText) {
    for (const char c : value.Text()) {
      key += c;
      if (c == 0) key += '\xFF';
    }
    key.append(2, '\0');
  } else if (value.Kind() == Form::kItems) {
    for (const Datum& item : value.Items()) AppendSortKey(item, key);
    key += '\0';
  } else if (!value.IsNull()) {
    const UInt128 bits = static_cast<UInt128>(Rank(value)) ^ (UInt128{1} << 127);
    for (int shift = 120; shift >= 0; shift -= 8) key += static_cast<char>(bits >> shift);
  }
}

void Sort(Datums& values, bool descending) {
  std::ranges::stable_sort(values, [&](const Datum& a, const Datum& b) {
    return descending ? Compare(b, a) < 0 : Compare(a, b) < 0;
  });
}

Context::Context(Environment environment) : environment_(std::move(environment)) {}
Context::~Context() = default;

const Zone& Context::ZoneNamed(std::string_view name) const {
  const Zone* zone = FindZone(name, environment_.rules);
  if (zone == nullptr) {
    Fail("INVALID_TIMEZONE", "'{}' is neither a zone such as Europe/Paris nor an offset", name);
  }
  return *zone;
}

Datum Context::Keep(std::string_view text) {
  auto* bytes = static_cast<char*>(Allocate(memory_, text.size(), 1));
  std::ranges::copy(text, bytes);
  return std::string_view(bytes, text.size());
}

std::span<Datum> Context::NewItems(size_t count) {
  auto* items = static_cast<Datum*>(Allocate(memory_, count * sizeof(Datum), alignof(Datum)));
  std::uninitialized_default_construct_n(items, count);
  return {items, count};
}

Datum Context::List(std::span<const Datum> items) {
  const std::span<Datum> copy = NewItems(items.size());
  std::ranges::copy(items, copy.begin());
  return {std::span<const Datum>(copy)};
}

Datum Context::Pair(const Datum& first, const Datum& second) {
  return List(std::array{first, second});
}

}  // namespace lakelet::spark
