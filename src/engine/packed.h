#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/datum.h"
#include "engine/result.h"

// Many values on their way to or from another language, a column at a time.
namespace lakelet::engine {

// Values of any types. The commonest take a tag and a cell each, and the rest are kept as Datums.
class PackedColumn {
 public:
  // What a value is, and so what its cell holds.
  enum class Tag : uint8_t {
    kNull,
    kBoolean,
    kInteger,
    kReal,       // its bits
    kDate,       // days since 1970
    kTimestamp,  // microseconds since 1970
    kInstant,    // the same, in UTC
    kText,       // where it is, and how long
    kRepeat,     // an earlier row with the same text, whose string a language can share
    kOther,      // its place among the Datums
  };

  size_t Size() const { return tags_.size(); }
  Tag TagAt(size_t row) const { return tags_[row]; }
  int64_t CellAt(size_t row) const { return cells_[row]; }
  double RealAt(size_t row) const { return std::bit_cast<double>(cells_[row]); }
  const Datum& OtherAt(size_t row) const { return others_[cells_[row]]; }
  // Of a row whose tag is kText.
  std::string_view TextAt(size_t row) const {
    return {text_.data() + (cells_[row] >> kSizeBits), static_cast<size_t>(cells_[row] & kLongest)};
  }
  // Whatever its tag.
  Datum At(size_t row) const;

  bool Has(Tag tag) const;
  bool IsAllNull() const;
  size_t TextBytes() const { return text_.size(); }
  // Together with the Datums, these are everything that it holds.
  std::vector<std::string_view> Buffers() const;
  const Datum::List& Others() const { return others_; }

  void Reserve(size_t rows) {
    tags_.reserve(rows);
    cells_.reserve(rows);
  }
  // For any tag but kText and kOther.
  void Add(Tag tag, int64_t cell) {
    tags_.push_back(tag);
    cells_.push_back(cell);
  }
  void AddReal(double real) { Add(Tag::kReal, std::bit_cast<int64_t>(real)); }
  void AddText(std::string_view text);
  void Add(Datum value);
  // Adds NULLs until it has this many rows.
  void PadTo(size_t rows) {
    while (Size() < rows) Add(Tag::kNull, 0);
  }

 private:
  static constexpr int kSizeBits = 24;
  static constexpr int64_t kLongest = (int64_t{1} << kSizeBits) - 1;

  std::vector<Tag> tags_;
  std::vector<int64_t> cells_;
  std::string text_;
  Datum::List others_;
};

// Columns of one length.
using PackedBatch = std::vector<PackedColumn>;

struct PackedRows {
  std::vector<std::string> names;
  PackedBatch columns;
};

// Of a batch that a Result gave. A value that a Datum has no form for, such as an infinite date,
// comes as text.
PackedBatch Pack(const render::Batch& batch);

// The next rows of a result, from several of its batches. It has no columns after the last row.
PackedBatch ReadPacked(Result& result);

}  // namespace lakelet::engine
