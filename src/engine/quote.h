#pragma once

#include <string>
#include <string_view>

// Users' text inside SQL of the `duckdb` dialect.
namespace lakelet::engine {

// "name", for a column or a table.
std::string QuoteName(std::string_view name);

// 'text'
std::string QuoteText(std::string_view text);

}  // namespace lakelet::engine
