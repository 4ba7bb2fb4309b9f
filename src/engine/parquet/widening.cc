#include "engine/parquet/widening.h"

#include <algorithm>
#include <duckdb/common/type_visitor.hpp>
#include <duckdb/storage/statistics/list_stats.hpp>
#include <duckdb/storage/statistics/struct_stats.hpp>

#include "base/error.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalType;
using Id = duckdb::LogicalTypeId;

constexpr int64_t kExactInDouble = int64_t{1} << 53;
constexpr int kDigitsInDouble = 15;

bool IsLongInteger(const LogicalType& type) {
  return type.id() == Id::BIGINT || type.id() == Id::UBIGINT;
}

bool FitsInDouble(const FileColumn& column) {
  const LogicalType& type = column.type;
  if (type.id() == Id::DECIMAL) return duckdb::DecimalType::GetWidth(type) <= kDigitsInDouble;
  if (!IsLongInteger(type)) return true;
  const duckdb::BaseStatistics* statistics = column.statistics;
  if (statistics == nullptr) return false;
  if (!statistics->CanHaveNoNull()) return true;
  return duckdb::NumericStats::HasMinMax(*statistics) &&
         duckdb::NumericStats::Min(*statistics).GetValue<duckdb::hugeint_t>() >= -kExactInDouble &&
         duckdb::NumericStats::Max(*statistics).GetValue<duckdb::hugeint_t>() <= kExactInDouble;
}

int ScaleOf(const LogicalType& type) {
  return type.id() == Id::DECIMAL ? duckdb::DecimalType::GetScale(type) : 0;
}

// The later of two types in a list that runs from coarse to fine, if both are in it.
std::optional<LogicalType> Finer(std::initializer_list<Id> family, const LogicalType& left,
                                 const LogicalType& right) {
  const auto* left_place = std::ranges::find(family, left.id());
  const auto* right_place = std::ranges::find(family, right.id());
  if (left_place == family.end() || right_place == family.end()) return std::nullopt;
  return LogicalType(*std::max(left_place, right_place));
}

// A value too large for the result fails its cast, with an error that names the file. So only
// what a cast would round or reinterpret in silence is refused here.
std::optional<LogicalType> WidenLeaf(const LogicalType& common, const FileColumn& column) {
  const LogicalType& type = column.type;
  if (common.IsNumeric() && type.IsNumeric()) {
    if (common.IsFloating() && FitsInDouble(column)) return LogicalType::DOUBLE;
    if (common.IsFloating() || type.IsFloating() || ScaleOf(type) > ScaleOf(common)) {
      return std::nullopt;
    }
    return common;
  }
  for (const std::initializer_list<Id> family :
       {std::initializer_list<Id>{Id::DATE, Id::TIMESTAMP_SEC, Id::TIMESTAMP_MS, Id::TIMESTAMP,
                                  Id::TIMESTAMP_NS},
        {Id::TIMESTAMP_TZ, Id::TIMESTAMP_TZ_NS},
        {Id::TIME, Id::TIME_NS},
        {Id::VARCHAR}}) {  // of which JSON is a kind
    if (std::optional<LogicalType> finer = Finer(family, common, type)) return finer;
  }
  return std::nullopt;
}

LogicalType WidenStruct(const LogicalType& common, const FileColumn& column) {
  auto fields = duckdb::StructType::GetChildTypes(common);
  const auto& own = duckdb::StructType::GetChildTypes(column.type);
  for (size_t index = 0; index < own.size(); ++index) {
    const auto& [name, type] = own[index];
    auto field = std::ranges::find_if(
        fields, [&](const auto& each) { return each.first == own[index].first; });
    if (field == fields.end()) field = fields.insert(field, own[index]);
    field->second = WidenToHold(
        field->second,
        {.file = column.file,
         .name = column.name + '.' + name.GetIdentifierName(),
         .type = type,
         .statistics = column.statistics == nullptr
                           ? nullptr
                           : &duckdb::StructStats::GetChildStats(*column.statistics, index)});
  }
  return LogicalType::STRUCT(std::move(fields));
}

// A map is a list of structs.
LogicalType WidenList(const LogicalType& common, const FileColumn& column) {
  const LogicalType item =
      WidenToHold(duckdb::ListType::GetChildType(common),
                  {.file = column.file,
                   .name = column.name + "[]",
                   .type = duckdb::ListType::GetChildType(column.type),
                   .statistics = column.statistics == nullptr
                                     ? nullptr
                                     : &duckdb::ListStats::GetChildStats(*column.statistics)});
  return common.id() == Id::MAP ? LogicalType::MAP(item) : LogicalType::LIST(item);
}

}  // namespace

bool HasLongIntegers(const LogicalType& type) {
  return duckdb::TypeVisitor::Contains(type, IsLongInteger);
}

LogicalType WidenToHold(const LogicalType& common, const FileColumn& column) {
  const LogicalType& type = column.type;
  if (type == common || type.id() == Id::SQLNULL) return common;
  if (type.id() == common.id() && type.id() == Id::STRUCT) return WidenStruct(common, column);
  if (type.id() == common.id() && (type.id() == Id::LIST || type.id() == Id::MAP)) {
    return WidenList(common, column);
  }
  if (std::optional<LogicalType> wide = WidenLeaf(common, column)) return *wide;
  throw Error(ErrorKind::kInvalidData,
              "The column '{}' is {} in '{}', but other files make it {}, which could change its "
              "values. `lakelet inspect` shows which files differ. Read them apart, or pass "
              "union_by_name = true to convert regardless",
              column.name, type.ToString(), column.file, common.ToString());
}

}  // namespace lakelet::engine
