#include "engine/delta/row_tracking.h"

namespace lakelet::engine {
namespace {

constexpr const char* kBaseRowId = "lakelet:base_row_id";
constexpr const char* kFileVersion = "lakelet:file_version";

}  // namespace

std::vector<delta::Field> RowTrackingFields(const delta::Definition& table) {
  const auto id = table.Property(delta::property::kRowIdColumn);
  const auto version = table.Property(delta::property::kRowVersionColumn);
  if (!table.Enabled(delta::property::kRowTracking) || !id || !version) return {};
  return {delta::PlainField(*id, {delta::TypeId::kLong}),
          delta::PlainField(*version, {delta::TypeId::kLong})};
}

void AddRowTracking(ScanSpec& scan) {
  const std::vector<delta::Field> stored = RowTrackingFields(*scan.definition);
  if (stored.empty()) return;
  for (const delta::Field& field : stored) scan.extras.push_back({field});
  for (const auto& [name, member] :
       {std::pair(kBaseRowId, &delta::DataFile::base_row_id),
        std::pair(kFileVersion, &delta::DataFile::default_row_commit_version)}) {
    scan.extras.push_back({delta::PlainField(name, {delta::TypeId::kLong}),
                           [files = scan.files, member = member](size_t i) {
                             const std::optional<int64_t>& number = *(*files)[i].*member;
                             return number ? Value::BIGINT(*number) : Value(LogicalType::BIGINT);
                           }});
  }
}

Exprs RowTrackingValues(const delta::Definition& table, const std::string& alias) {
  const std::vector<delta::Field> stored = RowTrackingFields(table);
  if (stored.empty()) return {};
  const auto column = [&](const std::string& name) {
    return alias.empty() ? ColumnRef({name}) : ColumnRef({alias, name});
  };
  Expr fresh_id = Call("+", ListOf(column(kBaseRowId), column(kRowColumn)));
  return ListOf(
      Operator(ExpressionType::OPERATOR_COALESCE, column(stored[0].name), std::move(fresh_id)),
      Operator(ExpressionType::OPERATOR_COALESCE, column(stored[1].name), column(kFileVersion)));
}

}  // namespace lakelet::engine
