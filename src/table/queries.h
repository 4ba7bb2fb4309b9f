#pragma once

#include <string>
#include <string_view>

#include "table/relation.h"

// Queries whose rows one verb returns and another prints.
namespace lakelet::table {

// In these, {0} is a column and {1} the table.
inline constexpr std::string_view kUniquesQuery = "SELECT {0} FROM {1} GROUP BY 1 ORDER BY 1";
inline constexpr std::string_view kExtentQuery = "SELECT min({0}) AS min, max({0}) AS max FROM {1}";

// The last rows, the very last first unless `in_order`.
inline std::string BottomQuery(const Relation& in, int64_t count, bool in_order) {
  return fmt::format("SELECT {0} FROM (FROM {1} ORDER BY {2} DESC LIMIT {3}) ORDER BY {2} {4}",
                     in.List(), in.Numbered(), kRow, count, in_order ? "ASC" : "DESC");
}

// A row for each column, with its type and how many values, distinct values and NULLs it has.
inline std::string DescriptionQuery(const Relation& in) {
  Names rows;
  for (const Column& column : in.columns) {
    rows.push_back(
        fmt::format("{{'column': {1}, 'type': {2}, 'count': count(*), "
                    "'unique': count(DISTINCT {0}), 'null': count(*) - count({0})}}",
                    QuoteName(column.name), Quote(column.name), Quote(column.type)));
  }
  return fmt::format("SELECT unnest([{}], recursive := true) FROM {}", Commas(rows), in.sql);
}

}  // namespace lakelet::table
