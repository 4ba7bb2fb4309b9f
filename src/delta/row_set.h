#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace roaring::api {
struct roaring64_bitmap_s;
}  // namespace roaring::api

namespace lakelet::delta {

// Positions of rows in one data file. Its const members are callable from many threads at once.
class RowSet {
 public:
  RowSet();

  // Reads what Serialize writes, which is the portable 64-bit Roaring format. Nothing if damaged.
  static std::optional<RowSet> Parse(std::string_view bytes);
  std::string Serialize();

  int64_t Size() const;

  // Returns false if it was there already.
  bool Add(uint64_t row);
  void Add(const RowSet& other);
  void Remove(const RowSet& other);

  // Writes, in order, each `i` below `count` for which Contains(first + i) equals `members`.
  // Returns how many it wrote. `out` must have room for `count`.
  size_t Select(uint64_t first, size_t count, bool members, uint32_t* out) const;

 private:
  using Bitmap = roaring::api::roaring64_bitmap_s;
  explicit RowSet(Bitmap* bitmap);

  std::unique_ptr<Bitmap, void (*)(Bitmap*)> bitmap_;
};

}  // namespace lakelet::delta
