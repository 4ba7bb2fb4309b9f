#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/large_vector.h"
#include "csv/fields.h"
#include "csv/kernels/lookup.h"

namespace lakelet::csv {

// Numbers the distinct fields of a column from 1, as they are written: `a` and `"a"` get different
// codes, and so may one field before different line ends.
class Dictionary {
 public:
  Dictionary();

  // Returns the rows that brought new codes, in the order of those codes. `codes` has room for
  // `kBatchRows`.
  const RowList& Encode(const Fields& fields, uint32_t* codes);

  // One more than the highest code.
  uint32_t End() const { return static_cast<uint32_t>(keys_.size()); }

  size_t Bytes() const;

 private:
  uint32_t HashOf(const PackedKey& key) const;
  uint32_t FindOrAdd(std::string_view field);
  void Rehash(size_t slots);

  RowList new_rows_;
  KeyHash hash_;
  size_t displaced_rows_ = 0;  // whose keys were not in their first slots, since the last rehash
  LargeVector<uint32_t> slots_;
  LargeVector<PackedKey> keys_;
  std::string long_fields_;  // those that do not fit a packed key, one after another
};

}  // namespace lakelet::csv
