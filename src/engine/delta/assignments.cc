#include "engine/delta/assignments.h"

#include <fmt/ranges.h>

#include <ranges>

#include "base/error.h"
#include "delta/text.h"
#include "engine/delta/spark_sql.h"
#include "engine/delta/types.h"

namespace lakelet::engine {
namespace {

bool IsIdentity(const delta::Field& column) {
  return column.metadata.contains(delta::key::kIdentityStep);
}

// `whole` with the field at `path` below it replaced.
Expr WithField(Expr whole, const delta::Type& type, std::span<const std::string> path, Expr value) {
  if (path.empty()) return value;
  const delta::Field* target =
      type.id == delta::TypeId::kStruct ? delta::FindField(type, {path.front()}) : nullptr;
  if (target == nullptr)
    throw Error(ErrorKind::kQuery, "[FIELD_NOT_FOUND] {} has no field '{}'", delta::TypeName(type),
                path.front());
  Expr inner = Call("struct_extract", ListOf(whole->Copy(), Constant(target->name)));
  Expr changed = WithField(std::move(inner), target->type, path.subspan(1), std::move(value));
  return Call("struct_update", ListOf(std::move(whole), Named(target->name, std::move(changed))));
}

}  // namespace

bool IsComputed(const delta::Field& column) {
  return IsIdentity(column) || column.metadata.contains(delta::key::kGenerated);
}

bool IsDefault(const duckdb::ParsedExpression& value) {
  return value.GetExpressionType() == ExpressionType::VALUE_DEFAULT;
}

Expr DefaultValue(const delta::Field& column) {
  if (IsComputed(column)) {
    throw Error(ErrorKind::kQuery,
                "The column '{}' is computed, so give DEFAULT for it in all rows or in none",
                column.name);
  }
  const std::optional<std::string> sql = column.Text(delta::key::kDefault);
  return sql ? FromSparkSql(*sql, "the default of " + column.name) : Constant(Value());
}

size_t ColumnPositions::Of(const std::string& name) const {
  if (const std::optional<size_t> index = names_.Find(name)) return *index;
  throw Error(ErrorKind::kQuery, "[UNRESOLVED_COLUMN] The table has no column '{}'. It has: {}",
              name,
              fmt::join(std::views::transform(table_.schema.fields, &delta::Field::name), ", "));
}

std::vector<std::optional<size_t>> MatchColumns(const delta::Definition& table,
                                                const std::vector<std::string>& names) {
  std::vector<std::optional<size_t>> sources(table.schema.fields.size());
  const ColumnPositions positions(table);
  for (size_t i = 0; i < names.size(); ++i) {
    const size_t index = positions.Of(names[i]);
    const delta::Field& column = table.schema.fields[index];
    if (std::exchange(sources[index], i)) {
      throw Error(ErrorKind::kQuery, "[COLUMN_ALREADY_EXISTS] The column '{}' is given twice",
                  column.name);
    }
    if (IsIdentity(column) && column.Text(delta::key::kIdentityExplicit) != "true") {
      throw Error(ErrorKind::kQuery,
                  "[DELTA_IDENTITY_COLUMNS_EXPLICIT_INSERT_NOT_SUPPORTED] The column '{}' is "
                  "GENERATED ALWAYS AS IDENTITY. Leave it out",
                  column.name);
    }
  }
  return sources;
}

std::vector<std::string> PositionalColumns(const delta::Definition& table, size_t count) {
  std::vector<std::string> names;
  for (const delta::Field& column : table.schema.fields) {
    if (count == table.schema.fields.size() || !IsComputed(column)) names.push_back(column.name);
  }
  if (names.size() != count) {
    throw Error(
        ErrorKind::kQuery,
        "[DELTA_INSERT_COLUMN_ARITY_MISMATCH] The table takes {} values ({}), but {} were given",
        names.size(), fmt::join(names, ", "), count);
  }
  return names;
}

delta::ColumnPath AssignedPath(const ColumnPositions& table, const std::string& alias,
                               const std::string& name) {
  if (table.Find(name)) return {name};
  delta::ColumnPath path = duckdb::StringUtil::Split(name, '.');
  if (path.size() < 2) return {name};
  if (!delta::SameName(path.front(), alias)) return path;
  return AssignedPath(table, "", name.substr(alias.size() + 1));
}

Exprs UpdatedRow(const delta::Definition& table, const std::string& alias,
                 const duckdb::UpdateSetInfo& assignments) {
  Exprs row;
  for (const delta::Field& column : table.schema.fields) {
    row.push_back(column.metadata.contains(delta::key::kGenerated)
                      ? nullptr
                      : ColumnRef({alias, column.name}));
  }
  std::set<std::string> assigned;
  const ColumnPositions positions(table);
  for (size_t i = 0; i < assignments.columns.size(); ++i) {
    const delta::ColumnPath path = AssignedPath(positions, alias, TextOf(assignments.columns[i]));
    const size_t index = positions.Of(path.front());
    const delta::Field& column = table.schema.fields[index];
    if (!assigned.insert(delta::Lower(fmt::to_string(fmt::join(path, ".")))).second) {
      throw Error(ErrorKind::kQuery, "[DELTA_CONFLICT_SET_COLUMN] The column '{}' is set twice",
                  column.name);
    }
    if (IsIdentity(column)) {
      throw Error(ErrorKind::kQuery,
                  "[DELTA_IDENTITY_COLUMNS_UPDATE_NOT_SUPPORTED] The identity column '{}' cannot "
                  "be changed",
                  column.name);
    }
    const bool is_default = IsDefault(*assignments.expressions[i]);
    if (is_default && IsComputed(column)) continue;
    Expr value = is_default ? DefaultValue(column) : assignments.expressions[i]->Copy();
    Expr old = row[index] ? std::move(row[index]) : ColumnRef({alias, column.name});
    row[index] =
        WithField(std::move(old), column.type, std::span(path).subspan(1), std::move(value));
  }
  return row;
}

}  // namespace lakelet::engine
