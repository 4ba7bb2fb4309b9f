#include "engine/packed.h"

#include <algorithm>
#include <duckdb/common/types/hash.hpp>

#include "engine/internal/contexts.h"
#include "engine/internal/errors.h"
#include "engine/internal/values.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalTypeId;
using duckdb::Vector;
using Moment = Datum::Moment;
using Tag = PackedColumn::Tag;

// Enough for texts to repeat, and few enough to stay in the cache.
constexpr size_t kBatchRows = 8 * STANDARD_VECTOR_SIZE;
constexpr size_t kBatchTextBytes = size_t{8} << 20;

// Adds DuckDB's vectors to a column. The commonest types do without a `Value` for each row.
class Packer {
 public:
  void Add(Vector& vector, size_t rows) {
    switch (vector.GetType().id()) {
      case LogicalTypeId::BOOLEAN:
        return AddCounts<bool>(vector, rows, Tag::kBoolean);
      case LogicalTypeId::TINYINT:
        return AddCounts<int8_t>(vector, rows, Tag::kInteger);
      case LogicalTypeId::SMALLINT:
        return AddCounts<int16_t>(vector, rows, Tag::kInteger);
      case LogicalTypeId::INTEGER:
        return AddCounts<int32_t>(vector, rows, Tag::kInteger);
      case LogicalTypeId::BIGINT:
        return AddCounts<int64_t>(vector, rows, Tag::kInteger);
      case LogicalTypeId::FLOAT:
        return AddEach<float>(vector, rows, [&](float real, size_t) { column.AddReal(real); });
      case LogicalTypeId::DOUBLE:
        return AddEach<double>(vector, rows, [&](double real, size_t) { column.AddReal(real); });
      case LogicalTypeId::DATE:
        return AddMoments<int32_t>(vector, rows, Tag::kDate);
      case LogicalTypeId::TIMESTAMP:
        return AddMoments<int64_t>(vector, rows, Tag::kTimestamp);
      case LogicalTypeId::TIMESTAMP_TZ:
        return AddMoments<int64_t>(vector, rows, Tag::kInstant);
      case LogicalTypeId::VARCHAR:
        return AddTexts(vector, rows);
      case LogicalTypeId::ENUM:
        return AddCast(vector, rows, duckdb::LogicalType::VARCHAR);
      case LogicalTypeId::UTINYINT:
      case LogicalTypeId::USMALLINT:
      case LogicalTypeId::UINTEGER:
        return AddCast(vector, rows, duckdb::LogicalType::BIGINT);
      case LogicalTypeId::DECIMAL:
        return AddSpelled(vector, rows, Datum::Spelled::Kind::kDecimal);
      case LogicalTypeId::UUID:
        return AddSpelled(vector, rows, Datum::Spelled::Kind::kUuid);
      case LogicalTypeId::LIST:
        return AddLists(vector, rows);
      default:
        for (size_t row = 0; row < rows; ++row) column.Add(DatumOf(vector.GetValue(row)));
    }
  }

  PackedColumn column;

 private:
  template <class Stored, class AddOne>
  void AddEach(const Vector& vector, size_t rows, AddOne add) {
    const auto values = vector.Values<Stored>();
    for (size_t row = 0; row < rows; ++row) {
      if (const auto value = values[row]; value.IsValid()) {
        add(value.GetValue(), row);
      } else {
        column.Add(Tag::kNull, 0);
      }
    }
  }

  template <class Stored>
  void AddCounts(const Vector& vector, size_t rows, Tag tag) {
    AddEach<Stored>(vector, rows, [&](Stored count, size_t) { column.Add(tag, count); });
  }

  template <class Stored>
  void AddMoments(const Vector& vector, size_t rows, Tag tag) {
    constexpr Stored kInfinity = std::numeric_limits<Stored>::max();
    AddEach<Stored>(vector, rows, [&](Stored count, size_t row) {
      if (count != kInfinity && count != -kInfinity) return column.Add(tag, count);
      column.Add(DatumOf(vector.GetValue(row)));
    });
  }

  void AddCast(Vector& vector, size_t rows, const duckdb::LogicalType& type) {
    Vector cast(type, rows);
    duckdb::VectorOperations::DefaultCast(vector, cast, rows);
    Add(cast, rows);
  }

  void AddSpelled(Vector& vector, size_t rows, Datum::Spelled::Kind kind) {
    Vector texts(duckdb::LogicalType::VARCHAR, rows);
    duckdb::VectorOperations::DefaultCast(vector, texts, rows);
    AddEach<duckdb::string_t>(texts, rows, [&](const duckdb::string_t& text, size_t) {
      column.Add({Datum::Spelled{kind, text.GetString()}});
    });
  }

  void AddLists(Vector& vector, size_t rows) {
    vector.Flatten();
    Packer items;
    if (const size_t count = duckdb::ListVector::GetListSize(vector); count > 0) {
      items.Add(duckdb::ListVector::GetChildMutable(vector), count);
    }
    AddEach<duckdb::list_entry_t>(vector, rows, [&](const duckdb::list_entry_t& entry, size_t) {
      Datum::List list;
      list.reserve(entry.length);
      for (size_t at = 0; at < entry.length; ++at)
        list.push_back(items.column.At(entry.offset + at));
      column.Add({std::move(list)});
    });
  }

  // Looks for repeats until a vector has hardly any.
  void AddTexts(const Vector& vector, size_t rows) {
    if (seen_.empty()) seen_.resize(std::bit_ceil(2 * std::min(rows, kBatchRows)));
    size_t repeats = 0;
    AddEach<duckdb::string_t>(vector, rows, [&](const duckdb::string_t& stored, size_t) {
      const std::string_view text(stored.GetData(), stored.GetSize());
      if (seeks_repeats_) {
        size_t& earlier = seen_[duckdb::Hash(stored) & (seen_.size() - 1)];
        if (earlier < column.Size() && column.TagAt(earlier) == Tag::kText &&
            column.TextAt(earlier) == text) {
          ++repeats;
          return column.Add(Tag::kRepeat, static_cast<int64_t>(earlier));
        }
        earlier = column.Size();
      }
      column.AddText(text);
    });
    seeks_repeats_ = repeats >= rows / 10 && seeks_repeats_;
  }

  std::vector<size_t> seen_;  // rows, by the hash of their text
  bool seeks_repeats_ = true;
};

// `next` gives batches, and null after the last.
PackedBatch PackSome(const std::function<const render::Batch*()>& next) {
  std::vector<Packer> packers;
  for (size_t rows = 0, bytes = 0; rows < kBatchRows && bytes < kBatchTextBytes;) {
    const render::Batch* batch = next();
    if (batch == nullptr) break;
    duckdb::DataChunk& chunk = ChunkOf(*batch);
    packers.resize(chunk.ColumnCount());
    bytes = 0;
    for (size_t index = 0; index < packers.size(); ++index) {
      Packer& packer = packers[index];
      if (rows == 0)
        packer.column.Reserve(chunk.size() < STANDARD_VECTOR_SIZE ? chunk.size() : kBatchRows);
      Translated([&] { packer.Add(chunk.data[index], chunk.size()); });
      bytes += packer.column.TextBytes();
    }
    rows += chunk.size();
  }
  PackedBatch columns;
  for (Packer& packer : packers) columns.push_back(std::move(packer.column));
  return columns;
}

}  // namespace

Datum PackedColumn::At(size_t row) const {
  const int64_t cell = cells_[row];
  switch (tags_[row]) {
    case Tag::kNull:
      return {};
    case Tag::kBoolean:
      return {cell != 0};
    case Tag::kInteger:
      return {cell};
    case Tag::kReal:
      return {RealAt(row)};
    case Tag::kDate:
      return {Moment{Moment::Kind::kDate, cell}};
    case Tag::kTimestamp:
      return {Moment{Moment::Kind::kTimestamp, cell}};
    case Tag::kInstant:
      return {Moment{Moment::Kind::kInstant, cell}};
    case Tag::kText:
      return {std::string(TextAt(row))};
    case Tag::kRepeat:
      return At(cell);
    default:
      return OtherAt(row);
  }
}

bool PackedColumn::Has(Tag tag) const {
  return Buffers()[0].find(static_cast<char>(tag)) != std::string_view::npos;
}

bool PackedColumn::IsAllNull() const {
  return std::ranges::all_of(tags_, [](Tag tag) { return tag == Tag::kNull; });
}

std::vector<std::string_view> PackedColumn::Buffers() const {
  return {{reinterpret_cast<const char*>(tags_.data()), tags_.size()},
          {reinterpret_cast<const char*>(cells_.data()), cells_.size() * sizeof(int64_t)},
          text_};
}

void PackedColumn::AddText(std::string_view text) {
  if (std::ssize(text) > kLongest) {
    Add(Tag::kOther, std::ssize(others_));
    others_.push_back({std::string(text)});
    return;
  }
  Add(Tag::kText, static_cast<int64_t>((text_.size() << kSizeBits) | text.size()));
  text_ += text;
}

void PackedColumn::Add(Datum value) {
  if (value.IsNull()) return Add(Tag::kNull, 0);
  if (const auto* flag = value.If<bool>()) return Add(Tag::kBoolean, *flag ? 1 : 0);
  if (const auto* integer = value.If<int64_t>()) return Add(Tag::kInteger, *integer);
  if (const auto* real = value.If<double>()) return AddReal(*real);
  if (const auto* text = value.If<std::string>()) return AddText(*text);
  if (const auto* moment = value.If<Moment>()) {
    if (moment->kind == Moment::Kind::kDate) return Add(Tag::kDate, moment->count);
    if (moment->kind == Moment::Kind::kTimestamp) return Add(Tag::kTimestamp, moment->count);
    if (moment->kind == Moment::Kind::kInstant) return Add(Tag::kInstant, moment->count);
  }
  Add(Tag::kOther, std::ssize(others_));
  others_.push_back(std::move(value));
}

PackedBatch Pack(const render::Batch& batch) {
  const render::Batch* only = &batch;
  return PackSome([&] { return std::exchange(only, nullptr); });
}

PackedBatch ReadPacked(Result& result) {
  std::unique_ptr<render::Batch> batch;
  return PackSome([&] { return (batch = result.Next()).get(); });
}

}  // namespace lakelet::engine
