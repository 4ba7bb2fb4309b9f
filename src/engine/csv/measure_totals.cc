#include "engine/csv/measure_totals.h"

#include <array>

#include "engine/csv/sql_types.h"

namespace lakelet::engine {
namespace {

using duckdb::FlatVector;
using duckdb::LogicalTypeId;
using duckdb::PhysicalType;
using Statistic = CsvAggregation::Statistic;

// Calls `use` with a value of the integer type that DuckDB stores `type` in.
template <class Use>
void WithIntegerType(const duckdb::LogicalType& type, Use use) {
  switch (type.InternalType()) {
    case PhysicalType::INT8:
      return use(int8_t{});
    case PhysicalType::INT16:
      return use(int16_t{});
    case PhysicalType::INT32:
      return use(int32_t{});
    default:
      return use(int64_t{});
  }
}

// Writes `value_of` each group, or NULL where it gives nothing.
template <class T, class ValueOf>
void Fill(duckdb::Vector& out, const csv::RowList& groups, ValueOf value_of) {
  T* const values = FlatVector::GetDataMutableUnsafe<T>(out);
  for (size_t i = 0; i < groups.size(); ++i) {
    if (const auto value = value_of(groups[i])) {
      values[i] = static_cast<T>(*value);
    } else {
      FlatVector::SetNull(out, i, true);
    }
  }
}

template <class T>
std::optional<T> IfAny(int64_t count, T value) {
  return count > 0 ? std::optional(value) : std::nullopt;
}

}  // namespace

bool CsvMeasureTotals::CanTotal(const duckdb::LogicalType& type) {
  switch (type.id()) {
    case LogicalTypeId::TINYINT:
    case LogicalTypeId::SMALLINT:
    case LogicalTypeId::INTEGER:
    case LogicalTypeId::BIGINT:
    case LogicalTypeId::DOUBLE:
    case LogicalTypeId::DATE:
    case LogicalTypeId::TIME:
    case LogicalTypeId::TIMESTAMP:
    case LogicalTypeId::TIMESTAMP_TZ:
      return true;
    case LogicalTypeId::DECIMAL:
      return type.InternalType() != PhysicalType::INT128;
    default:
      return false;
  }
}

CsvMeasureTotals::CsvMeasureTotals(duckdb::ClientContext& context, const CsvRelation& relation,
                                   const CsvAggregation::Measure& measure)
    : measure_(measure) {
  values_.Initialize(context, {measure.type});
  if (!measure.column) {
    executor_.emplace(context, *measure.expression);
    return;
  }
  reader_.emplace(context, relation, *measure.column);
  // A narrower integer needs its range checked.
  const LogicalTypeId id = measure.type.id();
  if (CanTotal(measure.type) && reader_->Decoder().CanScale() &&
      (id == LogicalTypeId::BIGINT || !measure.type.IsIntegral())) {
    scaler_.emplace(reader_->Decoder());
  }
}

void CsvMeasureTotals::Add(const CsvSelection& selection, duckdb::DataChunk& inputs,
                           uint32_t* groups, uint32_t group_end) {
  const size_t count = selection.Count();
  if (executor_) {
    values_.Reset();
    executor_->ExecuteExpression(inputs, values_.data[0]);
    AddVector(values_.data[0], groups, count, group_end);
  } else if (const auto fields = reader_->FieldsAt(selection.cursor)) {
    AddFields(selection.cursor, selection.Of(*fields, selected_), groups, group_end);
  } else {
    const duckdb::Vector constant(reader_->ValueForFile(selection.cursor), duckdb::count_t(count));
    AddVector(constant, groups, count, group_end);
  }
}

void CsvMeasureTotals::AddFields(csv::Cursor& cursor, const csv::Fields& fields, uint32_t* groups,
                                 uint32_t group_end) {
  if (!scaler_) return AddDecoded(cursor, fields, groups, group_end);
  const csv::RowList* rows = scaler_->WrittenRows(fields);
  if (rows == nullptr) return AddScaled(cursor, fields, groups, group_end);
  std::array<uint32_t, csv::kBatchRows> their_groups;
  for (size_t i = 0; i < rows->size(); ++i) their_groups[i] = groups[(*rows)[i]];
  AddScaled(cursor, written_.Select(fields, *rows), their_groups.data(), group_end);
}

void CsvMeasureTotals::AddScaled(csv::Cursor& cursor, const csv::Fields& fields, uint32_t* groups,
                                 uint32_t group_end) {
  alignas(64) std::array<int64_t, csv::kBatchRows> scaled;
  std::array<uint32_t, csv::kBatchRows> doubtful_groups;
  csv::ValueDecoder& scaler = *scaler_;
  const csv::RowList& doubts = scaler.DecodeScaled(fields, cursor.GetDialect(), scaled.data());
  for (size_t i = 0; i < doubts.size(); ++i) {
    doubtful_groups[i] = std::exchange(groups[doubts[i]], 0);
    scaled[doubts[i]] = 0;
  }
  integers_.Add(groups, scaled.data(), fields.count, group_end, measure_.needs_bounds,
                scaler.WereShort());
  if (doubts.empty()) return;
  for (size_t i = 0; i < doubts.size(); ++i) groups[doubts[i]] = doubtful_groups[i];
  AddDecoded(cursor, doubtful_.Select(fields, doubts), doubtful_groups.data(), group_end);
}

void CsvMeasureTotals::AddDecoded(csv::Cursor& cursor, const csv::Fields& fields,
                                  const uint32_t* groups, uint32_t group_end) {
  values_.Reset();
  reader_->ReadFlat(cursor, fields, values_.data[0]);
  AddVector(values_.data[0], groups, fields.count, group_end);
}

void CsvMeasureTotals::AddVector(const duckdb::Vector& values, const uint32_t* groups, size_t count,
                                 uint32_t group_end) {
  duckdb::UnifiedVectorFormat format;
  values.ToUnifiedFormat(format);
  std::array<uint32_t, csv::kBatchRows> kept_groups;
  // Gathers the values that are not NULL, and their groups. Returns their number.
  const auto gather = [&](auto* kept_values, auto value_at) {
    size_t kept = 0;
    for (size_t row = 0; row < count; ++row) {
      const size_t position = format.sel->get_index(row);
      kept_values[kept] = value_at(position);
      kept_groups[kept] = groups[row];
      kept += format.validity.RowIsValid(position) ? 1 : 0;
    }
    return kept;
  };

  if (measure_.type.id() == LogicalTypeId::DOUBLE) {
    std::array<double, csv::kBatchRows> doubles;
    const auto* data = reinterpret_cast<const double*>(format.data);
    if (!format.sel->IsSet() && format.validity.CannotHaveNull()) {
      return doubles_.Add(groups, data, count, group_end, measure_.needs_bounds);
    }
    const size_t kept = gather(doubles.data(), [&](size_t at) { return data[at]; });
    if (kept > 0)
      doubles_.Add(kept_groups.data(), doubles.data(), kept, group_end, measure_.needs_bounds);
    return;
  }
  std::array<int64_t, csv::kBatchRows> integers;
  size_t kept = 0;
  if (CanTotal(measure_.type)) {
    WithIntegerType(measure_.type, [&]<class T>(T /*kind*/) {
      const auto* data = reinterpret_cast<const T*>(format.data);
      kept = gather(integers.data(), [&](size_t at) { return int64_t{data[at]}; });
    });
  } else {
    kept = gather(integers.data(), [](size_t /*at*/) { return 0; });
  }
  if (kept == 0) return;
  integers_.Add(kept_groups.data(), integers.data(), kept, group_end, measure_.needs_bounds,
                /*are_short=*/false);
}

void CsvMeasureTotals::Emit(Statistic statistic, const csv::RowList& groups,
                            duckdb::Vector& out) const {
  if (statistic == Statistic::kCount) {
    Fill<double>(out, groups, [&](uint32_t group) {
      return std::optional(integers_.Of(group).count + doubles_.Of(group).count);
    });
  } else if (measure_.type.id() == LogicalTypeId::DOUBLE) {
    EmitDoubles(statistic, groups, out);
  } else {
    EmitIntegers(statistic, groups, out);
  }
}

void CsvMeasureTotals::EmitDoubles(Statistic statistic, const csv::RowList& groups,
                                   duckdb::Vector& out) const {
  const double unit = scaler_ ? csv::kDoublePowers[scaler_->Scale()] : 1;
  Fill<double>(out, groups, [&](uint32_t group) {
    const csv::IntegerTotals::Totals scaled = integers_.Of(group);
    csv::DoubleTotals::Totals rest = doubles_.Of(group);
    const int64_t count = scaled.count + rest.count;
    if (statistic == Statistic::kSum) return IfAny(count, rest.sum);
    if (statistic == Statistic::kScaledSum) return IfAny(count, integers_.RoundedSum(group));
    const bool is_min = statistic == Statistic::kMin;
    const double bound = static_cast<double>(is_min ? scaled.min : scaled.max) / unit;
    if (rest.count == 0) return IfAny(count, bound);
    if (scaled.count > 0) rest.Add({.min = bound, .max = bound});
    return IfAny(count, is_min ? rest.min : rest.max);
  });
}

void CsvMeasureTotals::EmitIntegers(Statistic statistic, const csv::RowList& groups,
                                    duckdb::Vector& out) const {
  if (statistic == Statistic::kSum) {
    Fill<duckdb::hugeint_t>(out, groups, [&](uint32_t group) {
      return IfAny(integers_.Of(group).count, ToHugeint(integers_.Sum(group)));
    });
    return;
  }
  WithIntegerType(measure_.type, [&]<class T>(T /*kind*/) {
    Fill<T>(out, groups, [&](uint32_t group) {
      const csv::IntegerTotals::Totals totals = integers_.Of(group);
      return IfAny(totals.count, statistic == Statistic::kMin ? totals.min : totals.max);
    });
  });
}

void CsvMeasureTotals::Clear() {
  integers_ = {};
  doubles_ = {};
}

}  // namespace lakelet::engine
