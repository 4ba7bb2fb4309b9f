#include "engine/databricks/values.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/error.h"
#include "spark/intervals.h"
#include "spark/syntax/parser.h"

namespace lakelet::engine {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::PhysicalType;
using spark::Datum;
using spark::Type;

// The first row for each of Spark's types is the one that holds it.
constexpr auto kSimpleTypes = std::to_array<std::pair<spark::TypeId, LogicalTypeId>>({
    {spark::kInt, LogicalTypeId::INTEGER},
    {spark::kString, LogicalTypeId::VARCHAR},
    {spark::kLong, LogicalTypeId::BIGINT},
    {spark::kDouble, LogicalTypeId::DOUBLE},
    {spark::kBoolean, LogicalTypeId::BOOLEAN},
    {spark::kDate, LogicalTypeId::DATE},
    {spark::kVoid, LogicalTypeId::SQLNULL},
    {spark::kByte, LogicalTypeId::TINYINT},
    {spark::kShort, LogicalTypeId::SMALLINT},
    {spark::kFloat, LogicalTypeId::FLOAT},
    {spark::kBinary, LogicalTypeId::BLOB},
    {spark::kTimestamp, LogicalTypeId::TIMESTAMP_TZ},
    {spark::kTimestampNtz, LogicalTypeId::TIMESTAMP},
    {spark::kTime, LogicalTypeId::TIME},
    {spark::kCalendar, LogicalTypeId::INTERVAL},
    {spark::kVariant, LogicalTypeId::VARIANT},
    {spark::kShort, LogicalTypeId::UTINYINT},
    {spark::kInt, LogicalTypeId::USMALLINT},
    {spark::kLong, LogicalTypeId::UINTEGER},
    {spark::kTimestamp, LogicalTypeId::TIMESTAMP_TZ_NS},
    {spark::kTimestampNtz, LogicalTypeId::TIMESTAMP_SEC},
    {spark::kTimestampNtz, LogicalTypeId::TIMESTAMP_MS},
    {spark::kTimestampNtz, LogicalTypeId::TIMESTAMP_NS},
});

template <class Stored>
const Stored& At(const duckdb::UnifiedVectorFormat& format, idx_t index) {
  return reinterpret_cast<const Stored*>(format.data)[index];
}

// Calls `simple` with a null pointer to what holds a number or a text, or else `other`.
template <class Simple, class Other>
auto VisitStored(PhysicalType type, const Simple& simple, const Other& other) {
  switch (type) {
    case PhysicalType::BOOL:
    case PhysicalType::INT8:
      return simple(static_cast<int8_t*>(nullptr));
    case PhysicalType::INT16:
      return simple(static_cast<int16_t*>(nullptr));
    case PhysicalType::INT32:
      return simple(static_cast<int32_t*>(nullptr));
    case PhysicalType::INT64:
      return simple(static_cast<int64_t*>(nullptr));
    case PhysicalType::INT128:
      return simple(static_cast<duckdb::hugeint_t*>(nullptr));
    case PhysicalType::FLOAT:
      return simple(static_cast<float*>(nullptr));
    case PhysicalType::DOUBLE:
      return simple(static_cast<double*>(nullptr));
    case PhysicalType::VARCHAR:
      return simple(static_cast<duckdb::string_t*>(nullptr));
    default:
      return other();
  }
}

template <class Stored>
Datum DatumOf(const Stored& value) {
  if constexpr (std::is_same_v<Stored, duckdb::string_t>) {
    return std::string_view(value.GetData(), value.GetSize());
  } else if constexpr (std::is_same_v<Stored, duckdb::hugeint_t>) {
    return (spark::Int128{value.upper} << 64) | value.lower;
  } else {
    return value;
  }
}

template <class Stored>
bool IsWord(const Stored& value) {
  if constexpr (std::is_same_v<Stored, duckdb::hugeint_t>) {
    return value.upper == static_cast<int64_t>(value.lower) >> 63;
  } else {
    return true;
  }
}

// Both return whether each value is a word.
template <class Stored>
bool CopyWords(const Stored* values, std::span<int64_t> words) {
  bool fit = true;
  if constexpr (sizeof(Stored) == sizeof(int64_t)) {
    std::memcpy(words.data(), values, words.size_bytes());
  } else {
    for (size_t i = 0; i < words.size(); ++i) {
      fit &= IsWord(values[i]);
      words[i] = DatumOf(values[i]).Long();
    }
  }
  return fit;
}

template <class Stored>
bool GatherWords(const duckdb::UnifiedVectorFormat& format, idx_t first, std::span<int64_t> words,
                 duckdb::ValidityMask& validity) {
  const auto* values = reinterpret_cast<const Stored*>(format.data);
  const duckdb::sel_t* indexes = format.sel->data();
  const duckdb::validity_t* bits = format.validity.GetData();
  bool fit = true;
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t index = indexes == nullptr ? first + i : indexes[first + i];
    const bool is_null = bits != nullptr && ((bits[index / 64] >> (index % 64)) & 1) == 0;
    if (is_null) [[unlikely]] {
      validity.SetInvalid(first + i);
    }
    const Stored value = is_null ? Stored{1} : values[index];
    fit &= IsWord(value);
    words[i] = DatumOf(value).Long();
  }
  return fit;
}

using Values = std::span<const Datum>;

// Calls `put` with each value that is not NULL, and its place.
template <class Stored, class Put>
void PutEach(Values values, duckdb::Vector& vector, idx_t first, const Put& put) {
  auto* out = reinterpret_cast<Stored*>(FlatVector::GetDataMutableUnsafe(vector)) + first;
  duckdb::ValidityMask& validity = FlatVector::ValidityMutable(vector);
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].IsNull()) [[unlikely]] {
      validity.SetInvalid(first + i);
    } else {
      put(values[i], out[i]);
    }
  }
}

template <class Stored>
void WriteSimple(Values values, duckdb::Vector& vector, idx_t first) {
  PutEach<Stored>(values, vector, first, [](const Datum& value, Stored& out) {
    if constexpr (std::is_same_v<Stored, duckdb::hugeint_t>) {
      out = duckdb::hugeint_t(static_cast<int64_t>(value.Whole() >> 64), value.Long());
    } else if constexpr (std::is_floating_point_v<Stored>) {
      out = static_cast<Stored>(value.Real());
    } else {
      out = static_cast<Stored>(value.Long());
    }
  });
}

template <>
void WriteSimple<duckdb::string_t>(Values values, duckdb::Vector& vector, idx_t first) {
  using duckdb::string_t;
  size_t bytes = 0;
  size_t longest = 0;
  for (const Datum& value : values) {
    const size_t size = value.Text().size();
    bytes += size > string_t::INLINE_LENGTH ? size : 0;
    longest = std::max(longest, size);
  }
  if (longest > string_t::MAX_STRING_SIZE)
    throw Error(ErrorKind::kLimit, "A string would have {} bytes, which is too many", longest);
  char* heap = bytes == 0 ? nullptr
                          : reinterpret_cast<char*>(
                                duckdb::StringVector::GetStringAllocator(vector).Allocate(bytes));
  PutEach<string_t>(values, vector, first, [&](const Datum& value, string_t& out) {
    const std::string_view text = value.Text();
    const auto size = static_cast<uint32_t>(text.size());
    if (size <= string_t::INLINE_LENGTH) {
      spark::WriteText(text, std::construct_at(&out, size)->GetPrefixWriteable());
    } else {
      std::construct_at(&out, text.data(), size)->SetPointer(heap);
      heap = spark::WriteText(text, heap);
    }
  });
}

void WriteIntervals(Values values, const Type& type, duckdb::Vector& vector, idx_t first) {
  PutEach<duckdb::interval_t>(values, vector, first, [&](const Datum& value, auto& out) {
    const spark::Span span = spark::Span::Of(value, type.id);
    out.months = static_cast<int32_t>(span.months);
    out.days = static_cast<int32_t>(span.days);
    out.micros = span.micros;
  });
}

void WriteStructs(Values values, const Type& type, duckdb::Vector& vector, idx_t first) {
  auto& children = duckdb::StructVector::GetEntries(vector);
  spark::Datums fields(values.size());
  for (size_t child = 0; child < children.size(); ++child) {
    for (size_t i = 0; i < values.size(); ++i)
      fields[i] = values[i].IsNull() ? Datum() : values[i][child];
    Write(fields, type.Child(child), children[child], first);
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].IsNull()) FlatVector::ValidityMutable(vector).SetInvalid(first + i);
  }
}

void WriteLists(Values values, const Type& type, duckdb::Vector& vector, idx_t first) {
  const idx_t start = duckdb::ListVector::GetListSize(vector);
  idx_t end = start;
  PutEach<duckdb::list_entry_t>(values, vector, first, [&](const Datum& list, auto& out) {
    out = duckdb::list_entry_t(end, list.Items().size());
    end += out.length;
  });
  spark::Datums joined;  // a list that comes alone may be large, and is not copied
  if (values.size() > 1) {
    joined.reserve(end - start);
    for (const Datum& list : values) std::ranges::copy(list.Items(), std::back_inserter(joined));
  }
  duckdb::ListVector::Reserve(vector, end);
  // The entries of a map have its two children as their fields.
  Write(values.size() == 1 ? values[0].Items() : joined, type == spark::kMap ? type : type.Child(0),
        duckdb::ListVector::GetChildMutable(vector), start);
  duckdb::ListVector::SetListSize(vector, end);
}

}  // namespace

Type SparkType(const LogicalType& type) {
  if (type.HasAlias()) {
    const std::string alias = type.GetAlias();
    if (alias == "variant" || alias.starts_with("interval ")) return spark::ParseType(alias);
  }
  for (const auto& [ours, theirs] : kSimpleTypes) {
    if (theirs == type.id()) return ours;
  }
  switch (type.id()) {
    case LogicalTypeId::DECIMAL:
      return Type::Decimal(duckdb::DecimalType::GetWidth(type),
                           duckdb::DecimalType::GetScale(type));
    case LogicalTypeId::UBIGINT:
      return Type::Decimal(20, 0);
    case LogicalTypeId::HUGEINT:
    case LogicalTypeId::UHUGEINT:
      return Type::Decimal(spark::kMaxPrecision, 0);
    case LogicalTypeId::LIST:
      return Type::Array(SparkType(duckdb::ListType::GetChildType(type)));
    case LogicalTypeId::ARRAY:
      return Type::Array(SparkType(duckdb::ArrayType::GetChildType(type)));
    case LogicalTypeId::MAP:
      return Type::Map(SparkType(duckdb::MapType::KeyType(type)),
                       SparkType(duckdb::MapType::ValueType(type)));
    case LogicalTypeId::STRUCT: {
      std::vector<spark::Field> fields;
      for (const auto& [name, child] : duckdb::StructType::GetChildTypes(type)) {
        fields.push_back({name.GetIdentifierName(), SparkType(child)});
      }
      return Type::Struct(std::move(fields));
    }
    default:
      return spark::kString;
  }
}

LogicalType DuckDbType(const Type& type) {
  static const LogicalType variant = LogicalType(LogicalTypeId::VARCHAR).WithAlias("variant");
  return DuckDbType(type, variant);
}

LogicalType DuckDbType(const Type& type, const LogicalType& variant) {
  duckdb::child_list_t<LogicalType> children;
  for (const auto& [name, child] : type.Fields())
    children.emplace_back(duckdb::Identifier(name), DuckDbType(child, variant));
  switch (type.id) {
    case spark::kDecimal:
      return LogicalType::DECIMAL(type.precision, type.scale);
    case spark::kYearMonth:
    case spark::kDayTime:
      return LogicalType(LogicalTypeId::INTERVAL).WithAlias(type.Name());
    case spark::kVariant:
      return variant;
    case spark::kArray:
      return LogicalType::LIST(children[0].second);
    case spark::kMap:
      return LogicalType::MAP(children[0].second, children[1].second);
    case spark::kStruct:
      return LogicalType::STRUCT(std::move(children));
    default:
      return std::ranges::find(kSimpleTypes, type.id,
                               &std::pair<spark::TypeId, LogicalTypeId>::first)
          ->second;
  }
}

VectorReader::VectorReader(const duckdb::Vector& vector, const Type& type)
    : vector_(duckdb::Vector::Ref(vector)),
      kind_(type.id),
      physical_(vector.GetType().InternalType()) {
  if (type.IsNested()) vector_.Flatten();
  vector_.ToUnifiedFormat(format_);
  // Files' readers make a mask even where nothing is NULL.
  const bool is_flat = vector_.GetVectorType() == duckdb::VectorType::FLAT_VECTOR;
  may_have_nulls_ = format_.validity.CanHaveNull() &&
                    !(is_flat && format_.validity.CheckAllValid(vector_.size()));
  if (physical_ == PhysicalType::LIST) {
    const Type element = type == spark::kMap ? Type::Struct(type.Fields()) : type.Child(0);
    children_.push_back(
        std::make_unique<VectorReader>(duckdb::ListVector::GetChild(vector_), element));
  } else if (physical_ == PhysicalType::STRUCT) {
    for (const duckdb::Vector& child : duckdb::StructVector::GetEntries(vector_)) {
      children_.push_back(std::make_unique<VectorReader>(child, type.Child(children_.size())));
    }
  }
}

Datum VectorReader::Get(idx_t row, spark::Context& context) const {
  if (IsNull(row)) return {};
  const idx_t index = format_.sel->get_index(row);
  const auto simple = [&]<class Stored>(Stored*) { return DatumOf(At<Stored>(format_, index)); };
  return VisitStored(physical_, simple, [&] { return GetOther(index, context); });
}

Datum VectorReader::GetOther(idx_t index, spark::Context& context) const {
  if (physical_ == PhysicalType::INTERVAL) {
    const auto& span = At<duckdb::interval_t>(format_, index);
    if (kind_ == spark::kCalendar) return spark::Span{span.months, span.days, span.micros}.Packed();
    return kind_ == spark::kYearMonth ? span.months : spark::LocalTime(span.days, span.micros);
  }
  const bool is_list = physical_ == PhysicalType::LIST;
  const auto list = is_list ? At<duckdb::list_entry_t>(format_, index)
                            : duckdb::list_entry_t(0, children_.size());
  auto* items = context.Allocate<Datum>(list.length);
  for (size_t i = 0; i < list.length; ++i) {
    new (items + i) Datum(is_list ? children_[0]->Get(list.offset + i, context)
                                  : children_[i]->Get(index, context));
  }
  return {Values(items, list.length)};
}

bool VectorReader::IsNull(idx_t row) const {
  return !format_.validity.RowIsValid(format_.sel->get_index(row)) || kind_ == spark::kVoid;
}

void VectorReader::KeepValid(std::span<duckdb::sel_t>& rows) const {
  if (IsConstant() || kind_ == spark::kVoid) {
    if (IsNull(0)) rows = {};
    return;
  }
  if (!may_have_nulls_) return;
  const duckdb::sel_t* indexes = format_.sel->data();
  const duckdb::validity_t* bits = format_.validity.GetData();
  size_t kept = 0;
  for (const duckdb::sel_t row : rows) {
    const size_t index = indexes == nullptr ? row : indexes[row];
    rows[kept] = row;
    kept += (bits[index / 64] >> (index % 64)) & 1;
  }
  rows = rows.first(kept);
}

void VectorReader::Read(std::span<const duckdb::sel_t> rows, bool all_valid, Datum* out,
                        size_t stride, spark::Context& context) const {
  const auto read_simple = [&]<class Stored>(Stored*) {
    const auto* values = reinterpret_cast<const Stored*>(format_.data);
    const duckdb::sel_t* indexes = format_.sel->data();
    Datum* place = out;
    for (const size_t step = stride; const duckdb::sel_t row : rows) {
      new (place) Datum(DatumOf(values[indexes == nullptr ? row : indexes[row]]));
      place += step;
    }
  };
  const auto read_each = [&] {
    for (size_t i = 0; i < rows.size(); ++i) new (out + (i * stride)) Datum(Get(rows[i], context));
  };
  if (kind_ == spark::kVoid || (may_have_nulls_ && !all_valid)) return read_each();
  if (physical_ != PhysicalType::STRUCT) return VisitStored(physical_, read_simple, read_each);
  const size_t width = children_.size();
  auto* fields = context.Allocate<Datum>(rows.size() * width);
  for (size_t i = 0; i < width; ++i) children_[i]->Read(rows, false, fields + i, width, context);
  for (size_t i = 0; i < rows.size(); ++i)
    new (out + (i * stride)) Datum(Values(fields + (i * width), width));
}

bool VectorReader::ReadWords(idx_t first, std::span<int64_t> words,
                             duckdb::ValidityMask& validity) const {
  const auto read = [&]<class Stored>(Stored*) {
    if constexpr (std::is_same_v<Stored, duckdb::string_t>) {
      return false;
    } else if (IsConstant()) {
      if (IsNull(0) || !IsWord(At<Stored>(format_, 0))) return false;
      std::ranges::fill(words, DatumOf(At<Stored>(format_, 0)).Long());
      return true;
    } else if (format_.sel->data() == nullptr && !may_have_nulls_) {
      return CopyWords(&At<Stored>(format_, first), words);
    } else {
      return GatherWords<Stored>(format_, first, words, validity);
    }
  };
  return VisitStored(physical_, read, [] { return false; });
}

void WriteWords(std::span<const int64_t> words, duckdb::Vector& vector, idx_t first) {
  const auto write = [&]<class Stored>(Stored*) {
    auto* out = reinterpret_cast<Stored*>(FlatVector::GetDataMutableUnsafe(vector)) + first;
    if constexpr (sizeof(Stored) == sizeof(int64_t)) {
      std::memcpy(out, words.data(), words.size_bytes());
      return;
    }
    for (size_t i = 0; i < words.size(); ++i) {
      if constexpr (std::is_same_v<Stored, duckdb::hugeint_t>) {
        out[i] = duckdb::hugeint_t(words[i] >> 63, words[i]);
      } else if constexpr (std::is_floating_point_v<Stored>) {
        out[i] = static_cast<Stored>(std::bit_cast<double>(words[i]));
      } else if constexpr (std::is_integral_v<Stored>) {
        out[i] = static_cast<Stored>(words[i]);
      }
    }
  };
  VisitStored(vector.GetType().InternalType(), write, [] {});
}

void Write(Values values, const Type& type, duckdb::Vector& vector, idx_t first) {
  const PhysicalType physical = vector.GetType().InternalType();
  const auto simple = [&]<class Stored>(Stored*) { WriteSimple<Stored>(values, vector, first); };
  VisitStored(physical, simple, [&] {
    const auto write = physical == PhysicalType::LIST       ? WriteLists
                       : physical == PhysicalType::INTERVAL ? WriteIntervals
                                                            : WriteStructs;
    write(values, type, vector, first);
  });
}

duckdb::Value ToValue(const Datum& value, const Type& type) {
  const LogicalType target = DuckDbType(type);
  if (value.IsNull()) return duckdb::Value(target);
  duckdb::Vector vector(target, 1);
  Write({&value, 1}, type, vector, 0);
  FlatVector::SetSize(vector, 1);
  return vector.GetValue(0).WithType(target);
}

}  // namespace lakelet::engine
