#pragma once

#include <duckdb/planner/expression.hpp>
#include <functional>
#include <optional>

#include "delta/skipping.h"

namespace lakelet::engine {

// The column of the table that a reference in a filter stands for. Nothing for any other.
using ColumnResolver = std::function<std::optional<delta::ColumnPath>(const duckdb::Expression&)>;

// A predicate that every row which passes `filter` meets. What cannot be translated is left out.
delta::Predicate ToPredicate(const duckdb::Expression& filter, const delta::Type& schema,
                             const ColumnResolver& resolve);

}  // namespace lakelet::engine
