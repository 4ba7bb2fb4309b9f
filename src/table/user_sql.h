#pragma once

#include <string>
#include <string_view>

#include "table/arguments.h"

// What can be told of users' SQL from its words alone.
namespace lakelet::table {

struct Expression {
  std::string sql;  // in brackets
  bool has_window = false;
  bool has_subquery = false;
};

// Rewrites JavaScript's `&&`, `===` and `!==`, and `||` where it is in a condition. Throws unless
// the brackets pair up.
Expression ReadExpression(std::string_view text, bool is_condition);

struct Mentions {
  Names names;    // words and quoted names, any of which may be a table that is read
  Names targets;  // those that stand where a table is created, changed or dropped
  Names texts;
  bool lists_tables = false;
  bool only_reads = true;
  bool defines_views = false;  // or macros, which may name tables later
  bool leaves_transaction = false;
};

Mentions FindMentions(std::string_view sql);

}  // namespace lakelet::table
