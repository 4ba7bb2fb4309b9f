#include "engine/parquet/row_group_encoder.h"

#include <bit>
#include <duckdb/common/types/variant/parquet_variant_iterator.hpp>
#include <duckdb/common/vector/dictionary_vector.hpp>
#include <numeric>

namespace lakelet::engine {
namespace {

using duckdb::PhysicalType;
using duckdb::UnifiedVectorFormat;
using duckdb::Vector;
using parquet::Kind;

constexpr idx_t kRowGroupRows = 122'880;
constexpr idx_t kRowGroupBytes = idx_t{64} << 20;
constexpr idx_t kLargestSourceDictionary = 100'000;

// The definition level of an entry that has met no null and no empty list so far.
constexpr uint8_t kOpen = 0xFF;

std::string_view ViewOf(const duckdb::string_t& text) {
  return {text.GetData(), text.GetSize()};
}

template <class Source, class Convert>
void AddEach(const UnifiedVectorFormat& format, std::span<const uint32_t> places,
             parquet::ColumnEncoder& encoder, const Convert& convert) {
  const auto* source = UnifiedVectorFormat::GetDataUnsafe<Source>(format);
  using Stored = decltype(convert(*source));
  thread_local std::vector<Stored> values;
  values.resize(places.size());
  Stored* next = values.data();
  for (const uint32_t place : places) *next++ = convert(source[place]);
  encoder.AddValues(std::span<const Stored>(values));
}

void AddWideDecimals(const UnifiedVectorFormat& format, std::span<const uint32_t> places,
                     parquet::ColumnEncoder& encoder) {
  constexpr size_t kWidth = sizeof(parquet::Int128);
  std::string bytes(places.size() * kWidth, '\0');
  char* next = bytes.data();
  AddEach<duckdb::hugeint_t>(format, places, encoder, [&](const duckdb::hugeint_t& number) {
    parquet::StoreBigEndian((parquet::Int128{number.upper} << 64) | number.lower, next);
    return std::string_view(std::exchange(next, next + kWidth), kWidth);
  });
}

void AddValues(const UnifiedVectorFormat& format, std::span<const uint32_t> places,
               parquet::ColumnEncoder& encoder) {
  const auto word = [](auto number) { return static_cast<uint32_t>(int32_t{number}); };
  const auto double_word = [](auto number) { return std::bit_cast<uint64_t>(number); };
  switch (format.physical_type) {
    case PhysicalType::BOOL:
    case PhysicalType::INT8:
      return AddEach<int8_t>(format, places, encoder, word);
    case PhysicalType::INT16:
      return AddEach<int16_t>(format, places, encoder, word);
    case PhysicalType::INT32:
      return AddEach<int32_t>(format, places, encoder, word);
    case PhysicalType::INT64:
      return AddEach<int64_t>(format, places, encoder, double_word);
    case PhysicalType::INT128:
      return AddWideDecimals(format, places, encoder);
    case PhysicalType::FLOAT:
      return AddEach<float>(format, places, encoder,
                            [](float number) { return std::bit_cast<uint32_t>(number); });
    case PhysicalType::DOUBLE:
      return AddEach<double>(format, places, encoder, double_word);
    default:
      return AddEach<duckdb::string_t>(format, places, encoder,
                                       [](const duckdb::string_t& text) { return ViewOf(text); });
  }
}

}  // namespace

// The entries that a batch of rows has at some depth of the schema.
struct RowGroupEncoder::Entries {
  std::vector<uint32_t> places;      // of the open entries, in the vector at that depth
  std::vector<uint8_t> repetitions;  // of all entries; empty outside lists
  std::vector<uint8_t> definitions;  // of all entries; empty if all are open

  size_t Count() const { return definitions.empty() ? places.size() : definitions.size(); }

  // Ends, at `level`, the entries whose value is null.
  void CloseNulls(const duckdb::ValidityMask& validity, int level) {
    const auto is_valid = [&](uint32_t place) { return validity.RowIsValidUnsafe(place); };
    if (validity.CannotHaveNull() || std::ranges::all_of(places, is_valid)) return;
    if (definitions.empty()) definitions.assign(places.size(), kOpen);
    size_t next = 0;
    size_t kept = 0;
    for (uint8_t& definition : definitions) {
      if (definition != kOpen) continue;
      const uint32_t place = places[next++];
      const bool valid = is_valid(place);
      places[kept] = place;
      kept += static_cast<size_t>(valid);
      definition = valid ? kOpen : static_cast<uint8_t>(level);
    }
    places.resize(kept);
  }

  // The entries of the items of these lists or maps.
  Entries Items(const parquet::Field& field, const duckdb::list_entry_t* lists) const {
    Entries items;
    size_t next = 0;
    for (size_t i = 0; i < Count(); ++i) {
      items.repetitions.push_back(repetitions.empty() ? 0 : repetitions[i]);
      items.definitions.push_back(definitions.empty() ? kOpen : definitions[i]);
      if (items.definitions.back() != kOpen) continue;
      const duckdb::list_entry_t& list = lists[places[next++]];
      if (list.length == 0) items.definitions.back() = static_cast<uint8_t>(field.definition_level);
      for (idx_t item = 0; item < list.length; ++item) {
        items.places.push_back(static_cast<uint32_t>(list.offset + item));
        if (item == 0) continue;
        items.repetitions.push_back(static_cast<uint8_t>(field.repetition_level + 1));
        items.definitions.push_back(kOpen);
      }
    }
    return items;
  }
};

void RowGroupEncoder::ShortTexts::Encode(const duckdb::string_t* texts,
                                         std::span<const uint32_t> places,
                                         parquet::Dictionary& dictionary, uint32_t* codes) {
  constexpr int kHashBits = 13;
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
  guesses_.resize(size_t{1} << kHashBits);
  for (const uint32_t place : places) {
    const duckdb::string_t& text = texts[place];
    const auto [first, second] = std::bit_cast<std::array<uint64_t, 2>>(text);
    uint16_t& guess = guesses_[(((first * kOdd) + second) * kOdd) >> (64 - kHashBits)];
    if (guess < by_code_.size() && by_code_[guess] == std::pair(first, second)) {
      *codes++ = guess;
      continue;
    }
    const uint32_t code = *codes++ = dictionary.Encode(ViewOf(text));
    if (!text.IsInlined() || code >= guesses_.size()) continue;
    if (code >= by_code_.size()) by_code_.resize(code + 1, {UINT64_MAX, UINT64_MAX});
    by_code_[code] = {first, second};
    guess = static_cast<uint16_t>(code);
  }
}

RowGroupEncoder::RowGroupEncoder(const parquet::Layout& layout, parquet::Codec codec)
    : layout_(layout) {
  for (const parquet::Column& column : layout.Columns()) leaves_.push_back({{column, codec}});
}

void RowGroupEncoder::Append(DataChunk& rows) {
  if (rows.size() == 0) return;
  Entries entries{.places = std::vector<uint32_t>(rows.size())};
  std::iota(entries.places.begin(), entries.places.end(), 0);
  for (size_t i = 0; i < layout_.Fields().size(); ++i)
    Add(layout_.Fields()[i], rows.data[i], entries);
  rows_ += static_cast<int64_t>(rows.size());
}

void RowGroupEncoder::Append(const duckdb::ColumnDataCollection& rows) {
  duckdb::ColumnDataScanState state;
  rows.InitializeScan(state, duckdb::ColumnDataScanProperties::ALLOW_ZERO_COPY);
  DataChunk chunk;
  rows.InitializeScanChunk(state, chunk);
  while (rows.Scan(state, chunk)) Append(chunk);
}

void RowGroupEncoder::Add(const parquet::Field& field, const Vector& vector, Entries entries) {
  if (!field.IsNested()) return AddLeaf(field, vector, std::move(entries));
  const Vector flat = Vector::Ref(vector);
  flat.Flatten();
  entries.CloseNulls(duckdb::FlatVector::Validity(flat), field.definition_level - 1);
  if (flat.GetType().id() == LogicalTypeId::VARIANT)
    return AddVariant(field, flat, std::move(entries));
  const Vector* inside = &flat;
  if (field.type.kind != Kind::kStruct) {
    entries = entries.Items(field, duckdb::FlatVector::GetData<duckdb::list_entry_t>(flat));
    inside = &duckdb::ListVector::GetChild(flat);
  }
  if (field.type.kind == Kind::kList) return Add(field.children[0], *inside, std::move(entries));
  const Vector members = Vector::Ref(*inside);
  members.Flatten();
  for (size_t i = 0; i < field.children.size(); ++i)
    Add(field.children[i], duckdb::StructVector::GetEntries(members)[i], entries);
}

void RowGroupEncoder::AddVariant(const parquet::Field& field, const Vector& vector,
                                 Entries entries) {
  const idx_t count = entries.places.size();
  Vector parts(LogicalType::STRUCT({{"metadata", LogicalType::BLOB}, {"value", LogicalType::BLOB}}),
               std::max<idx_t>(count, 1));
  if (count > 0) {
    const Vector present(vector, duckdb::SelectionVector(entries.places.data(), count), count);
    present.Flatten();
    duckdb::ParquetVariantConversion::ToParquetVariant(present, count, parts);
  }
  std::iota(entries.places.begin(), entries.places.end(), 0);
  for (size_t i = 0; i < field.children.size(); ++i)
    AddLeaf(field.children[i], duckdb::StructVector::GetEntries(parts)[i], entries);
}

void RowGroupEncoder::AddLeaf(const parquet::Field& field, const Vector& vector, Entries entries) {
  UnifiedVectorFormat format;
  vector.ToUnifiedFormat(format);
  if (format.sel->IsSet()) {
    for (uint32_t& place : entries.places) place = format.sel->data()[place];
  }
  if (field.nullable) entries.CloseNulls(format.validity, field.definition_level - 1);
  const auto top = static_cast<uint8_t>(field.definition_level);
  for (uint8_t& definition : entries.definitions) definition = std::min(definition, top);

  Leaf& leaf = leaves_[field.column];
  leaf.encoder.AddLevels(entries.Count(), entries.repetitions, entries.definitions);
  if (AddByDictionary(leaf, vector, entries.places)) return;
  parquet::Dictionary* const dictionary = leaf.encoder.OpenDictionary();
  if (dictionary != nullptr && format.physical_type == PhysicalType::VARCHAR) {
    leaf.short_texts.Encode(UnifiedVectorFormat::GetDataUnsafe<duckdb::string_t>(format),
                            entries.places, *dictionary,
                            leaf.encoder.AddCodes(entries.places.size()));
  } else {
    AddValues(format, entries.places, leaf.encoder);
  }
}

// Scans give repeated text as a dictionary that lasts, so each entry need be looked up only once.
bool RowGroupEncoder::AddByDictionary(Leaf& leaf, const Vector& vector,
                                      std::span<const uint32_t> places) {
  using duckdb::DictionaryVector;
  parquet::Dictionary* const dictionary = leaf.encoder.OpenDictionary();
  if (dictionary == nullptr || vector.GetVectorType() != duckdb::VectorType::DICTIONARY_VECTOR ||
      !DictionaryVector::CanCacheHashes(vector))
    return false;
  const idx_t size = DictionaryVector::DictionarySize(vector).GetIndex();
  const Vector& source = DictionaryVector::Child(vector);
  if (size > kLargestSourceDictionary || source.GetVectorType() != duckdb::VectorType::FLAT_VECTOR)
    return false;
  if (leaf.dictionary_id != DictionaryVector::DictionaryId(vector)) {
    leaf.dictionary_id = DictionaryVector::DictionaryId(vector);
    leaf.codes.assign(size, 0);
  }
  const auto* texts = duckdb::FlatVector::GetData<duckdb::string_t>(source);
  uint32_t* const known = leaf.codes.data();
  uint32_t* next = leaf.encoder.AddCodes(places.size());
  for (const uint32_t place : places) {
    if (known[place] == 0) known[place] = dictionary->Encode(ViewOf(texts[place])) + 1;
    *next++ = known[place] - 1;
  }
  return true;
}

bool RowGroupEncoder::IsFull(idx_t rows, idx_t bytes) {
  return rows >= kRowGroupRows || bytes >= kRowGroupBytes;
}

bool RowGroupEncoder::IsFull() const {
  idx_t bytes = 0;
  for (const Leaf& leaf : leaves_) bytes += leaf.encoder.Bytes();
  return IsFull(rows_, bytes);
}

EncodedRowGroup RowGroupEncoder::Finish() {
  EncodedRowGroup group{.rows = std::exchange(rows_, 0)};
  group.pages.reserve(last_size_ + (last_size_ / 8));
  for (Leaf& leaf : leaves_) {
    group.chunks.push_back(leaf.encoder.Finish(group.pages));
    leaf.dictionary_id.clear();
    leaf.short_texts.Clear();
  }
  last_size_ = group.pages.size();
  return group;
}

EncodedRowGroup EncoderPool::Encode(duckdb::unique_ptr<duckdb::ColumnDataCollection> rows) {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(std::make_unique<RowGroupEncoder>(layout_, codec_));
  std::unique_ptr<RowGroupEncoder> encoder = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();

  encoder->Append(*rows);
  rows.reset();
  EncodedRowGroup group = encoder->Finish();
  lock.lock();
  idle_.push_back(std::move(encoder));
  return group;
}

}  // namespace lakelet::engine
