// Turns the columns, constraints and clustering that a statement declares into a table's own.

#include <fmt/ranges.h>

#include <duckdb/execution/expression_executor.hpp>

#include "delta/features.h"
#include "delta/text.h"
#include "engine/delta/handlers.h"
#include "engine/delta/spark_sql.h"
#include "engine/delta/table_writer.h"
#include "engine/delta/types.h"

namespace lakelet::engine {

delta::Field FieldOf(const Queries& queries, const command::Column& column) {
  const std::string& name = column.path.back();
  if (!column.type) throw Error(ErrorKind::kQuery, "The column '{}' needs a type", name);
  LogicalType type = *column.type;
  InTransaction(queries.Context(),
                [&] { duckdb::Binder::CreateBinder(queries.Context())->BindLogicalType(type); });
  delta::Field field = delta::PlainField(name, ToDeltaType(type, name));
  field.nullable = column.nullable;
  if (type.GetAlias().starts_with("varchar("))
    field.Set(delta::key::kDeclaredText, delta::JsonString(type.GetAlias()));
  if (column.comment) field.Set(delta::key::kComment, delta::JsonString(*column.comment));
  if (column.default_value) {
    field.Set(delta::key::kDefault,
              delta::JsonString(ToSparkSql(*column.default_value, "the default of " + name)));
  }
  if (column.generated) {
    field.Set(delta::key::kGenerated,
              delta::JsonString(ToSparkSql(*column.generated, "the generated column " + name)));
  }
  if (column.identity) {
    if (field.type.id != delta::TypeId::kLong || column.identity->step == 0 ||
        column.default_value) {
      throw Error(
          ErrorKind::kQuery,
          "The identity column '{}' must be BIGINT, with a step other than 0 and no default", name);
    }
    field.Set(delta::key::kIdentityStart, std::to_string(column.identity->start));
    field.Set(delta::key::kIdentityStep, std::to_string(column.identity->step));
    field.Set(delta::key::kIdentityExplicit, column.identity->allows_explicit ? "true" : "false");
  }
  return field;
}

void CheckExpressions(const Queries& queries, const delta::Definition& table) {
  ClientContext& context = queries.Context();
  InTransaction(context, [&] {
    Columns plain;  // a generated column may not depend on another, nor on an identity column
    for (const delta::Field& field : table.schema.fields) {
      if (!field.metadata.contains(delta::key::kGenerated) &&
          !field.metadata.contains(delta::key::kIdentityStep)) {
        plain.push_back({field.name, ToDuckDbType(field.type)});
      }
    }
    for (const delta::Field& field : table.schema.fields) {
      const LogicalType type = ToDuckDbType(field.type);
      if (const auto sql = field.Text(delta::key::kDefault)) {
        duckdb::ExpressionExecutor::EvaluateScalar(
            context, *BindOver(context, {}, FromSparkSql(*sql, field.name), type), true);
      }
      if (const auto sql = field.Text(delta::key::kGenerated)) {
        const auto value =
            BindOver(context, plain, FromSparkSql(*sql, field.name), LogicalType::INVALID);
        const LogicalType& given = value->GetReturnType();
        if (!value->IsConsistent() || (type.IsIntegral() && !given.IsIntegral())) {
          throw Error(ErrorKind::kQuery,
                      "[DELTA_GENERATED_COLUMNS_EXPR_TYPE_MISMATCH] '{}' must always be the same "
                      "{} for the same row, which {} is not",
                      field.name, type.ToString(), *sql);
        }
      }
    }
    for (const auto& [name, sql] : table.Constraints()) {
      BindOver(context, ColumnsOf(table.schema), FromSparkSql(sql, name), LogicalType::BOOLEAN);
    }
  });
}

std::string AddConstraint(delta::Definition& table, const command::Check& check) {
  if (!check.condition) {
    throw Error(
        ErrorKind::kUnsupported,
        "A Delta table cannot enforce PRIMARY KEY, UNIQUE, FOREIGN KEY or COLLATE. Leave it "
        "out, or use a temporary table");
  }
  std::string name = delta::Lower(check.name);
  const delta::StringMap existing = table.Constraints();
  for (size_t i = existing.size() + 1;
       check.name.empty() && (name.empty() || existing.contains(name)); ++i) {
    name = fmt::format("check_{}", i);
  }
  if (existing.contains(name)) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_CONSTRAINT_ALREADY_EXISTS] There is a constraint named {} already", name);
  }
  table.metadata.configuration[std::string(delta::property::kConstraintPrefix) + name] =
      ToSparkSql(*check.condition, "the constraint " + name);
  return name;
}

void SetClustering(TableWriter& writer, const std::vector<command::Name>& columns) {
  const delta::Definition& table = writer.Definition();
  if (columns.empty() && writer.Transaction().ClusteringColumns().empty()) return;
  if (columns.size() > 4 || (!columns.empty() && !table.metadata.partition_columns.empty())) {
    throw Error(ErrorKind::kQuery,
                "CLUSTER BY takes up to 4 columns, of a table that is not partitioned");
  }
  std::vector<std::string> paths;
  for (const command::Name& column : columns) {
    const std::optional<delta::Leaf> leaf = delta::FindLeaf(table.schema, column);
    if (!leaf || leaf->field->type.IsNested()) {
      throw Error(ErrorKind::kQuery, "The table has no column '{}' of a simple type to cluster by",
                  fmt::join(column, "."));
    }
    paths.push_back(delta::JsonList(leaf->path));
  }
  writer.Transaction().SetDomain(
      delta::kClusteringDomain,
      fmt::format(R"({{"clusteringColumns":[{}]}})", fmt::join(paths, ",")));
}

delta::SnapshotPtr SnapshotAsOf(const Queries& queries, delta::Table& table,
                                const command::AsOf& as_of) {
  if (!as_of.value) return table.Latest();
  const Value value = queries.Evaluate(
      as_of.by_time ? CastTo(LogicalType::TIMESTAMP_TZ, as_of.value->Copy()) : as_of.value->Copy());
  return table.At(VersionAsOf(queries.Context(), table, as_of.by_time, value));
}

}  // namespace lakelet::engine
