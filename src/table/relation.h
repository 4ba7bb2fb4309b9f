#pragma once

#include <fmt/ranges.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/quote.h"
#include "render/row_source.h"
#include "table/arguments.h"

// Rows as a verb sees them, and the pieces of SQL that verbs share.
namespace lakelet::table {

using engine::QuoteName;
using render::Column;
using Columns = std::vector<Column>;

// Columns to replace or add, each with its SQL.
using Changes = std::vector<std::pair<std::string, std::string>>;

// The position of a row, from 1, in `Relation::Numbered`.
inline constexpr std::string_view kRow = R"("lakelet:row")";

enum class Family : uint8_t { kText, kInteger, kFraction, kDate, kTimestamp, kTime, kOther };

Family FamilyOf(const Column& column);
bool IsMoment(const Column& column);

// Case is ignored in names, as in SQL.
bool SameName(std::string_view left, std::string_view right);

struct Relation {
  std::string sql;  // fit to follow FROM, and to take an alias
  Columns columns;
  uint64_t bytes = 0;  // a rough size

  // These columns, with no rows behind them.
  static Relation Stub(Columns columns, uint64_t bytes = 0);

  const Column* Look(std::string_view name) const;

  // Each throws, naming the columns that there are, unless one has this name. All but the first
  // give it quoted, and the last two throw unless it has that type.
  const Column& Find(std::string_view name) const;
  std::string Quoted(std::string_view name) const;
  Names Quoted(const Names& names) const;
  std::string Text(std::string_view name) const;
  std::string Number(std::string_view name) const;

  Names ColumnNames() const;
  std::string ColumnsSentence() const;

  // Returns the name, or throws if a column has it.
  const std::string& New(const std::string& name) const;

  // Every column, with the changes, fit to follow SELECT.
  std::string List(const Changes& changes = {}) const;

  std::string Select(const Changes& changes) const;
  std::string Numbered() const;

  // For changes that use windows, which would otherwise shuffle the rows. They may use `kRow`.
  std::string SelectInOrder(const Changes& changes) const;
};

// Throws if a name comes twice.
void CheckDistinct(const Names& names);

std::string Commas(const Names& parts);
std::string Quote(std::string_view text);
std::string Literal(const Datum& value);
std::string Rounded(const std::string& sql, std::optional<int64_t> decimals);

// SQL's name for a type that the user gave in SQL or as "number", "string" or "datetime".
std::string SqlType(std::string_view name);

}  // namespace lakelet::table
