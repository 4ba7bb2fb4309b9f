#include "delta/row_set.h"

#include <roaring/roaring64.h>

#include <array>

namespace lakelet::delta {

namespace api = roaring::api;

RowSet::RowSet() : RowSet(api::roaring64_bitmap_create()) {}

RowSet::RowSet(Bitmap* bitmap) : bitmap_(bitmap, api::roaring64_bitmap_free) {}

std::optional<RowSet> RowSet::Parse(std::string_view bytes) {
  RowSet rows(api::roaring64_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()));
  if (!rows.bitmap_ || !api::roaring64_bitmap_internal_validate(rows.bitmap_.get(), nullptr)) {
    return std::nullopt;
  }
  return rows;
}

std::string RowSet::Serialize() {
  api::roaring64_bitmap_run_optimize(bitmap_.get());
  std::string bytes(api::roaring64_bitmap_portable_size_in_bytes(bitmap_.get()), '\0');
  api::roaring64_bitmap_portable_serialize(bitmap_.get(), bytes.data());
  return bytes;
}

int64_t RowSet::Size() const {
  return static_cast<int64_t>(api::roaring64_bitmap_get_cardinality(bitmap_.get()));
}

bool RowSet::Add(uint64_t row) {
  return api::roaring64_bitmap_add_checked(bitmap_.get(), row);
}

void RowSet::Add(const RowSet& other) {
  api::roaring64_bitmap_or_inplace(bitmap_.get(), other.bitmap_.get());
}

void RowSet::Remove(const RowSet& other) {
  api::roaring64_bitmap_andnot_inplace(bitmap_.get(), other.bitmap_.get());
}

size_t RowSet::Select(uint64_t first, size_t count, bool members, uint32_t* out) const {
  const std::unique_ptr<api::roaring64_iterator_t, void (*)(api::roaring64_iterator_t*)> iterator(
      api::roaring64_iterator_create(bitmap_.get()), api::roaring64_iterator_free);
  api::roaring64_iterator_move_equalorlarger(iterator.get(), first);
  // `out` first says of each row whether it is wanted, so that no branch depends on that.
  std::fill_n(out, count, members ? 0 : 1);
  std::array<uint64_t, 64> rows{};
  for (size_t found = rows.size(); found == rows.size() && rows.back() < first + count;) {
    found = api::roaring64_iterator_read(iterator.get(), rows.data(), rows.size());
    for (size_t i = 0; i < found && rows[i] < first + count; ++i) {
      out[rows[i] - first] = members ? 1 : 0;
    }
  }
  size_t written = 0;
  for (uint32_t row = 0; row < count; ++row) {
    const uint32_t is_wanted = out[row];
    out[written] = row;
    written += is_wanted;
  }
  return written;
}

}  // namespace lakelet::delta
