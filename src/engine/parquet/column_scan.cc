#include "engine/parquet/column_scan.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <duckdb/storage/table/column_segment.hpp>

#include "engine/internal/held_text.h"

namespace lakelet::engine {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;
using duckdb::LogicalType;
using duckdb::PhysicalType;
using duckdb::Vector;

constexpr size_t kBatchRows = parquet::ChunkDecoder::kBatchRows;
static_assert(kBatchRows == STANDARD_VECTOR_SIZE);

// Calls `work` with the values of a flat vector, as integers of their size.
template <class Work>
void WithValues(Vector& vector, const Work& work) {
  switch (duckdb::GetTypeIdSize(vector.GetType().InternalType())) {
    case 1:
      return work(FlatVector::GetDataMutableUnsafe<int8_t>(vector));
    case 2:
      return work(FlatVector::GetDataMutableUnsafe<int16_t>(vector));
    case 4:
      return work(FlatVector::GetDataMutableUnsafe<int32_t>(vector));
    case 8:
      return work(FlatVector::GetDataMutableUnsafe<int64_t>(vector));
    default:
      return work(FlatVector::GetDataMutableUnsafe<duckdb::hugeint_t>(vector));
  }
}

// Of up to eight bytes, with the most significant first. It loads a whole word.
int64_t BigEndian(const char* bytes, size_t width) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return static_cast<int64_t>(__builtin_bswap64(word)) >> (64 - (8 * width));
}

template <class Number>
void DecodeBigEndian(const char* bytes, size_t width, std::span<Number> out) {
  for (Number& number : out) {
    if (width <= 8) {
      number = static_cast<Number>(BigEndian(bytes, width));
    } else if constexpr (std::is_same_v<Number, duckdb::hugeint_t>) {
      number.upper = BigEndian(bytes, width - 8);
      number.lower = static_cast<uint64_t>(BigEndian(bytes + width - 8, 8));
    } else {
      number = static_cast<Number>(BigEndian(bytes + width - 8, 8));
    }
    bytes += width;
  }
}

template <class Number>
void DecodeLittleEndian(const char* bytes, size_t width, std::span<Number> out) {
  if (width == sizeof(Number)) {
    std::memcpy(static_cast<void*>(out.data()), bytes, out.size_bytes());
    return;
  }
  for (Number& number : out) {
    const auto* stored = duckdb::const_data_ptr_cast(std::exchange(bytes, bytes + width));
    number = static_cast<Number>(width == 4 ? duckdb::Load<int32_t>(stored)
                                            : duckdb::Load<int64_t>(stored));
  }
}

// Moves the first `count` values to the rows that have one, and fills in the others.
template <class Value>
void Spread(std::span<const uint32_t> present, size_t count, Value* values, Value absent) {
  for (size_t row = present.size(); row-- > 0;) {
    count -= present[row];
    const std::array choices = {absent, values[count]};  // a branch would be mispredicted
    values[row] = choices[present[row]];
  }
}

template <class IsValid>
void SetValidity(Vector& vector, size_t count, const IsValid& is_valid) {
  constexpr size_t kBits = duckdb::ValidityMask::BITS_PER_VALUE;
  duckdb::ValidityMask& mask = FlatVector::ValidityMutable(vector);
  mask.EnsureWritable();
  for (size_t first = 0; first < count; first += kBits) {
    duckdb::validity_t nulls = 0;
    for (size_t bit = 0; bit < std::min(kBits, count - first); ++bit) {
      nulls |= duckdb::validity_t{!is_valid(first + bit)} << bit;
    }
    mask.GetData()[first / kBits] = ~nulls;
  }
}

// Calls `visit(place, row)` for each selected row.
template <class Visit>
void ForEach(const Selection& selection, const Visit& visit) {
  const size_t count = selection.count;
  if (const duckdb::sel_t* rows = selection.rows.data()) {
    for (size_t i = 0; i < count; ++i) visit(i, rows[i]);
  } else {
    for (size_t i = 0; i < count; ++i) visit(i, i);
  }
}

}  // namespace

ColumnScan::ColumnScan(parquet::ChunkDecoder pages, LogicalType type,
                       duckdb::unique_ptr<duckdb::TableFilterState> filter)
    : pages_(std::move(pages)),
      type_(std::move(type)),
      filter_(std::move(filter)),
      codes_(kBatchRows),
      passed_(kBatchRows) {}

std::span<char> ColumnScan::Begin(const parquet::ColumnChunk& chunk) {
  dictionary_ = nullptr;
  verdicts_.clear();
  stage_ = Stage::kUnread;
  return pages_.Begin(chunk);
}

void ColumnScan::Decode(parquet::PlainValues& values, size_t count, Vector& out) {
  if (count == 0) return;
  if (type_.InternalType() != PhysicalType::VARCHAR) {
    const char* bytes = pages_.TakeFixed(values, count);
    return WithValues(out, [&](auto* numbers) {
      if (pages_.IsBigEndian()) {
        DecodeBigEndian(bytes, pages_.Width(), std::span(numbers, count));
      } else {
        DecodeLittleEndian(bytes, pages_.Width(), std::span(numbers, count));
      }
    });
  }
  thread_local std::vector<std::string_view> views(kBatchRows);
  auto* next = FlatVector::GetDataMutableUnsafe<duckdb::string_t>(out);
  for (size_t done = 0; done < count; done += kBatchRows) {
    const std::span texts(views.data(), std::min(kBatchRows, count - done));
    pages_.TakeByteArrays(values, texts);
    for (const std::string_view text : texts) ViewPadded(text, *next++);
  }
  HoldBytes(out, values.owner);
}

// A dictionary that has a null slows down all who read it, so it gets one only once that is needed.
void ColumnScan::LoadDictionary(bool with_null) {
  if (dictionary_ && (dictionary_has_null_ || !with_null)) return;
  const size_t size = pages_.DictionarySize();
  const size_t slots = size + (with_null || size == 0 ? 1 : 0);
  dictionary_ = duckdb::DictionaryVector::CreateReusableDictionary(type_, slots);
  dictionary_has_null_ = slots > size;
  parquet::PlainValues values = pages_.Dictionary();
  Decode(values, size, dictionary_->data);
  if (!dictionary_has_null_) return;
  WithValues(dictionary_->data, [&](auto* entries) { entries[size] = 0; });
  FlatVector::SetNull(dictionary_->data, size, true);
}

void ColumnScan::JudgeDictionary() {
  LoadDictionary(/*with_null=*/false);
  const size_t size = pages_.DictionarySize();
  verdicts_.assign(size + 1, 0);
  passing_codes_ = 0;
  const auto judge = [&](Vector values, size_t first, size_t count) {
    Selection passed{.count = count};
    duckdb::ColumnSegment::FilterSelection(passed.rows, values, *filter_, count, passed.count);
    ForEach(passed, [&](size_t /*place*/, size_t row) { verdicts_[first + row] = 1; });
    passing_codes_ += passed.count;
  };
  for (size_t first = 0; first < size; first += kBatchRows) {
    const size_t count = std::min(kBatchRows, size - first);
    judge(Vector(dictionary_->data, first, first + count), first, count);
  }
  judge(Vector(duckdb::Value(type_), duckdb::count_t(1)), size, 1);
}

void ColumnScan::Read(size_t rows, Vector& out) {
  std::array<uint32_t, kBatchRows> levels;
  const std::span present(levels.data(), rows);
  const size_t count = pages_.BeginBatch(present);
  has_nulls_ = count < rows;
  if (pages_.IsCoded()) {
    LoadDictionary(has_nulls_);
    pages_.ReadCodes({codes_.data(), count});
    const auto null_code = static_cast<uint32_t>(pages_.DictionarySize());
    if (has_nulls_) Spread(present, count, codes_.data(), null_code);
    stage_ = Stage::kCodes;
    return;
  }
  if (type_.InternalType() == PhysicalType::BOOL) {
    pages_.ReadBooleans({codes_.data(), count});
    std::copy_n(codes_.data(), count, FlatVector::GetDataMutableUnsafe<bool>(out));
  } else {
    Decode(pages_.Plain(), count, out);
  }
  if (has_nulls_) {
    WithValues(out, [&]<class Value>(Value* values) { Spread(present, count, values, Value(0)); });
    SetValidity(out, rows, [&](size_t row) { return present[row] != 0; });
  }
  FlatVector::SetSize(out, rows);
  stage_ = Stage::kInVector;
}

// Text stays coded, which spares DuckDB from hashing and comparing it again for each row.
void ColumnScan::LookUp(const Selection& selection, Vector& out) {
  const uint32_t* codes = codes_.data();
  if (type_.InternalType() == PhysicalType::VARCHAR) {
    const duckdb::SelectionVector chosen =
        selection.rows.IsSet()
            ? duckdb::SelectionVector(codes_.Slice(selection.rows, selection.count))
            : duckdb::SelectionVector(codes_);
    return out.Dictionary(dictionary_, chosen, selection.count);
  }
  WithValues(out, [&]<class Value>(Value* values) {
    const auto* entries = FlatVector::GetDataUnsafe<Value>(dictionary_->data);
    ForEach(selection, [=](size_t place, size_t row) { values[place] = entries[codes[row]]; });
  });
  if (has_nulls_) {
    const size_t null_code = pages_.DictionarySize();
    SetValidity(out, selection.count,
                [&](size_t place) { return codes[selection.rows.get_index(place)] != null_code; });
  }
  FlatVector::SetSize(out, selection.count);
}

void ColumnScan::Filter(size_t rows, Vector& out, Selection& selection) {
  // A filter that can fail must not see the values of rows that are not wanted.
  if (!pages_.IsCoded() || filter_->can_throw) {
    Read(rows, out);
    if (stage_ == Stage::kCodes) LookUp({.count = rows}, out);
    stage_ = Stage::kInVector;
    duckdb::ColumnSegment::FilterSelection(selection.rows, out, *filter_, rows, selection.count);
    return;
  }
  if (verdicts_.empty()) JudgeDictionary();
  if (passing_codes_ == 0) selection.count = 0;
  if (passing_codes_ == 0 || passing_codes_ == verdicts_.size()) return;
  Read(rows, out);
  const uint32_t* codes = codes_.data();
  const uint8_t* verdicts = verdicts_.data();
  uint32_t* const passed = passed_.data();
  size_t count = 0;
  ForEach(selection, [&](size_t /*place*/, size_t row) {
    passed[count] = static_cast<uint32_t>(row);
    count += verdicts[codes[row]];
  });
  if (count == selection.count) return;
  selection.rows.Initialize(passed_);
  selection.count = count;
}

void ColumnScan::Finish(size_t rows, Vector& out, const Selection& selection) {
  if (selection.count == 0) {
    if (stage_ == Stage::kUnread) pages_.Skip(rows);
  } else {
    if (stage_ == Stage::kUnread) Read(rows, out);
    if (stage_ == Stage::kCodes) {
      LookUp(selection, out);
    } else if (selection.count < rows) {
      out.Slice(selection.rows, selection.count);
    }
  }
  stage_ = Stage::kUnread;
}

}  // namespace lakelet::engine
