#include "table/summarize.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "engine/quote.h"

namespace lakelet::table {
namespace {

using engine::QuoteName;
using render::Column;
using Names = std::vector<std::string>;

// Each kind of column has the summaries of the kinds before it.
enum class Kind : uint8_t { kAny, kTime, kNumber };

struct Summary {
  std::string_view name;
  Kind needs;
  // A CSV scan computes count, min, max, sum and avg by itself, if they are of the bare column.
  std::string_view sql;
  bool follows_type = false;  // its type depends on the column's
};

constexpr std::array<Summary, 11> kSummaries = {{
    {"count", Kind::kAny, "count(*)"},
    {"countUnique", Kind::kAny, "count(DISTINCT {})"},
    {"countNull", Kind::kAny, "count(*) - count({})"},
    {"min", Kind::kTime, "min({})", true},
    {"max", Kind::kTime, "max({})", true},
    {"mean", Kind::kNumber, "avg({})"},
    {"median", Kind::kTime, "median({})", true},
    {"sum", Kind::kNumber, "sum({})", true},
    // The engine fails where the sum of cubes is not finite.
    {"skew", Kind::kNumber,
     "CASE WHEN min({0})::DOUBLE < -1e90 OR max({0})::DOUBLE > 1e90 THEN 'NaN'::DOUBLE "
     "ELSE skewness({0}) FILTER ({0}::DOUBLE BETWEEN -1e90 AND 1e90) END"},
    // An infinity gives a NaN with a sign, which would print as -nan.
    {"stdDev", Kind::kNumber, "abs(stddev_samp({}))"},
    {"var", Kind::kNumber, "abs(var_samp({}))"},
}};

Kind KindOf(const Column& column) {
  if (column.numeric) return Kind::kNumber;
  const bool time = column.type.starts_with("DATE") || column.type.starts_with("TIME");
  return time && !column.type.ends_with(']') ? Kind::kTime : Kind::kAny;
}

std::vector<Summary> ChosenSummaries(const Names& names) {
  if (names.empty()) return {kSummaries.begin(), kSummaries.end()};
  std::vector<Summary> chosen;
  for (const std::string& name : names) {
    const auto* summary = std::ranges::find(kSummaries, name, &Summary::name);
    if (summary == kSummaries.end()) {
      throw Error(ErrorKind::kUsage, "There is no summary named '{}'. The summaries are {}", name,
                  fmt::join(SummaryNames(), ", "));
    }
    chosen.push_back(*summary);
  }
  return chosen;
}

// Whether a summary has no type that holds it exactly for every column, as with dates and numbers,
// or large integers and doubles.
bool HasMixedTypes(const std::vector<Column>& values, const Summary& summary) {
  std::set<std::string> types;
  for (const Column& column : values) {
    if (KindOf(column) >= summary.needs) types.insert(column.type);
  }
  return summary.follows_type && types.size() > 1;
}

std::string Expression(const Summary& summary, const Column& column, std::optional<int> decimals) {
  std::string sql = fmt::format(fmt::runtime(summary.sql), QuoteName(column.name));
  if (!decimals || !column.numeric || summary.needs == Kind::kAny) return sql;
  return fmt::format("round({}, {})", sql, *decimals);
}

// One pass makes a wide row for each group, which is then cut into a row for each value column.
// Its columns are known by position, so no name of ours can hide one of the user's.
struct Queries {
  std::string wide;
  std::string cut;  // of the relation lakelet_wide
};

Queries QueriesFor(const Source& source, const SummarizeOptions& options) {
  const std::vector<Summary> summaries = ChosenSummaries(options.summaries);
  std::set<std::string> used;
  Names categories;
  for (const std::string& name : options.categories) {
    const Column& column = source.Find(name);
    if (used.insert(column.name).second) categories.push_back(QuoteName(column.name));
  }
  std::vector<Column> values;
  for (const std::string& name : options.values) {
    const Column& column = source.Find(name);
    if (used.insert(column.name).second) values.push_back(column);
  }
  if (values.empty()) {
    categories.emplace_back(R"(count(*) AS "count")");
    return {.wide = fmt::format("SELECT {} FROM {} GROUP BY ALL", fmt::join(categories, ", "),
                                source.sql),
            .cut = "FROM lakelet_wide ORDER BY ALL"};
  }

  Names wide = categories;
  Names parts;
  for (const Column& column : values) {
    Names part = {engine::QuoteText(column.name) + R"( AS "value")"};
    for (const std::string& category : categories) {
      part.push_back(fmt::format("#{} AS {}", part.size(), category));
    }
    for (const Summary& summary : summaries) {
      const bool applies = KindOf(column) >= summary.needs;
      if (applies) wide.push_back(Expression(summary, column, options.decimals));
      part.push_back(fmt::format("{}{} AS \"{}\"",
                                 applies ? fmt::format("#{}", wide.size()) : "NULL",
                                 HasMixedTypes(values, summary) ? "::VARIANT" : "", summary.name));
    }
    parts.push_back(fmt::format("SELECT {} FROM lakelet_wide", fmt::join(part, ", ")));
  }
  wide.emplace_back("count(*)");  // keeps it an aggregate when every summary is NULL
  Names order;
  while (order.size() <= categories.size()) order.push_back(std::to_string(order.size() + 1));
  return {.wide = fmt::format("SELECT {} FROM {} GROUP BY ALL", fmt::join(wide, ", "), source.sql),
          .cut = fmt::format("{} ORDER BY {}", fmt::join(parts, " UNION ALL "),
                             fmt::join(order, ", "))};
}

// A column that samples show as empty is guessed to be text, and then no summary of numbers would
// read it and find out. Asking for its type settles it, and costs nothing if it is surely text.
void SettleTextColumns(engine::Session& session, Source& source, const Names& names) {
  Names types;
  for (const std::string& name : names) {
    const Column& column = source.Find(name);
    if (column.type == "VARCHAR")
      types.push_back(fmt::format("typeof({})", QuoteName(column.name)));
  }
  if (types.empty()) return;
  session.Execute(fmt::format("SELECT {} FROM {} LIMIT 1", fmt::join(types, ", "), source.sql));
  source.UpdateTypes(session);
}

}  // namespace

Names SummaryNames() {
  Names names;
  for (const Summary& summary : kSummaries) names.emplace_back(summary.name);
  return names;
}

engine::Result Summarize(engine::Session& session, Source source, const SummarizeOptions& options) {
  if (!source.types_are_guessed) {
    const auto [wide, cut] = QueriesFor(source, options);
    return session.Execute(fmt::format("WITH lakelet_wide AS ({}) {}", wide, cut));
  }
  SettleTextColumns(session, source, options.values);
  // The pass may find other types than those that its summaries were chosen for.
  while (true) {
    const auto [wide, cut] = QueriesFor(source, options);
    try {
      session.Execute("CREATE OR REPLACE TEMP TABLE lakelet_wide AS " + wide);
    } catch (const Error& error) {
      if (error.Kind() != ErrorKind::kQuery || !source.UpdateTypes(session)) throw;
      continue;
    }
    if (!source.UpdateTypes(session)) return session.Execute(cut);
  }
}

}  // namespace lakelet::table
