#pragma once

#include <duckdb/parser/statement/update_statement.hpp>
#include <optional>
#include <string>
#include <vector>

#include "delta/definition.h"
#include "delta/name_index.h"
#include "engine/dialect/ast.h"

// Matches the columns that a statement names with those of its table.
namespace lakelet::engine {

// The columns of a table by name. The table must outlive it.
class ColumnPositions {
 public:
  explicit ColumnPositions(const delta::Definition& table)
      : table_(table), names_(table.schema.fields, &delta::Field::name) {}

  std::optional<size_t> Find(std::string_view name) const { return names_.Find(name); }

  // Each throws if there is none.
  size_t Of(const std::string& name) const;
  const delta::Field& Column(const std::string& name) const {
    return table_.schema.fields[Of(name)];
  }

 private:
  const delta::Definition& table_;
  delta::NameIndex names_;
};

// For each column of the table, the place of its name in `names`. Throws for an unknown or a
// repeated name, and for an identity column that takes no values.
std::vector<std::optional<size_t>> MatchColumns(const delta::Definition& table,
                                                const std::vector<std::string>& names);

// The columns that a row without names fills, if it has `count` values: all of them, or else all
// but the generated and identity ones.
std::vector<std::string> PositionalColumns(const delta::Definition& table, size_t count);

// The path that a name after SET stands for: `a`, `alias.a` or `a.field`.
delta::ColumnPath AssignedPath(const ColumnPositions& table, const std::string& alias,
                               const std::string& name);

// The values of a row of `alias` after SET, as a Clause takes them.
Exprs UpdatedRow(const delta::Definition& table, const std::string& alias,
                 const duckdb::UpdateSetInfo& assignments);

// What the word DEFAULT stands for in a column.
Expr DefaultValue(const delta::Field& column);
bool IsDefault(const duckdb::ParsedExpression& value);
bool IsComputed(const delta::Field& column);

}  // namespace lakelet::engine
