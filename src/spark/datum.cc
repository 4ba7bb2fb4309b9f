#include "spark/datum.h"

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

#ifdef __SANITIZE_ADDRESS__
constexpr size_t kMostBlockBytes = 0;  // it sees no overrun inside a block
#else
constexpr size_t kMostBlockBytes = size_t{1} << 20;
#endif
constexpr size_t kFirstBlockBytes = 512;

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

void Context::AddBlock(size_t least) {
  const size_t size =
      std::max(least + 1, std::min(kFirstBlockBytes + (2 * capacity_), kMostBlockBytes));
  next_ = blocks_
              .emplace_back(std::unique_ptr<char, void (*)(void*)>(
                  static_cast<char*>(operator new(size)), operator delete))
              .get();
  end_ = next_ + size;
  capacity_ += size;
}

void Context::Forget() {
  if (scratch_items_.capacity() * sizeof(Datum) > kMostBlockBytes) Datums().swap(scratch_items_);
  // The last block is the largest, and stays unless one value needed it.
  const bool keeps_last =
      !blocks_.empty() && std::cmp_less_equal(end_ - blocks_.back().get(), kMostBlockBytes);
  blocks_.erase(blocks_.begin(), blocks_.end() - (keeps_last ? 1 : 0));
  next_ = keeps_last ? blocks_[0].get() : nullptr;
  if (!keeps_last) end_ = nullptr;
  capacity_ = end_ - next_;
}

std::span<Datum> Context::NewItems(size_t count) {
  auto* items = Allocate<Datum>(count);
  std::uninitialized_default_construct_n(items, count);
  return {items, count};
}

Datum Context::List(std::span<const Datum> items) {
  auto* copy = Allocate<Datum>(items.size());
  std::uninitialized_copy(items.begin(), items.end(), copy);
  return {std::span<const Datum>(copy, items.size())};
}

Datum Context::Pair(const Datum& first, const Datum& second) {
  return List(std::array{first, second});
}

}  // namespace lakelet::spark
