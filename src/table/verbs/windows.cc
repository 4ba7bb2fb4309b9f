// Columns whose values depend on other rows. Each of these keeps the table's order.

#include <cmath>

#include "table/call.h"
#include "table/summarize.h"

namespace lakelet::table {
namespace {

// The definition of a window over the argument `categories`.
std::string Over(Step& step, const std::string& rest = "") {
  const Names categories = step.In().Quoted(step.arguments.OptionalTexts("categories"));
  return fmt::format("OVER ({}{} {})", categories.empty() ? "" : "PARTITION BY ",
                     Commas(categories), rest);
}

std::string OverRows(Step& step, std::string_view frame = "") {
  return Over(step, fmt::format("ORDER BY {} {}", kRow, frame));
}

std::string Add(Step& step, const std::string& sql) {
  step.work = Work::kGathers;
  return step.In().SelectInOrder({{step.In().New(step.arguments.Text("newColumn")), sql}});
}

std::string AddRounded(Step& step, const std::string& sql) {
  return Add(step, Rounded(sql, step.arguments.Decimals()));
}

std::string NumberColumn(Step& step) {
  return step.In().Number(step.arguments.Text("column"));
}

std::string AddRowNumber(Step& step) {
  if (step.arguments.OptionalTexts("categories").empty()) {
    const std::string name = step.arguments.Text("newColumn");
    return step.In().Select({{step.In().New(name), "row_number() OVER () - 1"}});
  }
  return Add(step, "row_number() " + OverRows(step) + " - 1");
}

std::string CloneColumnWithOffset(Step& step) {
  const std::string column = step.In().Quoted(step.arguments.Text("column"));
  const int64_t offset = step.arguments.OptionalInteger("offset", -kLargestCount).value_or(1);
  return Add(step, fmt::format("{}({}, {}) {}", offset < 0 ? "lead" : "lag", column,
                               std::abs(offset), OverRows(step)));
}

std::string Fill(Step& step) {
  const Relation& in = step.In();
  const std::string by = step.arguments.Text("interpolateBy", "");
  const bool interpolate = step.arguments.Flag("interpolate") || !by.empty();
  Changes changes;
  for (const std::string& name : step.arguments.Texts("columns")) {
    std::string sql = fmt::format("last_value({} IGNORE NULLS) {}", in.Quoted(name),
                                  OverRows(step, "ROWS UNBOUNDED PRECEDING"));
    if (interpolate) {
      // Between two integers there may be none.
      const std::string value =
          IsMoment(in.Find(name)) ? in.Quoted(name) : in.Number(name) + "::DOUBLE";
      sql = fmt::format("fill({}) {}", value,
                        by.empty() ? OverRows(step) : Over(step, "ORDER BY " + in.Quoted(by)));
    }
    changes.emplace_back(name, sql);
  }
  step.work = Work::kGathers;
  return in.SelectInOrder(changes);
}

std::string Ranks(Step& step) {
  const std::string column = step.In().Quoted(step.arguments.Text("values"));
  const std::string order = step.arguments.Choice("order", {"asc", "desc"});
  return Add(step,
             fmt::format("{}rank() {}", step.arguments.Flag("noGaps") ? "dense_" : "",
                         Over(step, fmt::format("ORDER BY {} {} NULLS LAST", column, order))));
}

std::string Quantiles(Step& step) {
  const std::string column = step.In().Quoted(step.arguments.Text("values"));
  const int64_t count = step.arguments.Integer("nbQuantiles", 1);
  // NULLs are a partition of their own, so that they take no place in a quantile.
  Names partition = step.In().Quoted(step.arguments.OptionalTexts("categories"));
  partition.push_back(column + " IS NULL");
  return Add(step, fmt::format("if({0} IS NULL, NULL, ntile({1}) OVER (PARTITION BY {2} "
                               "ORDER BY {0}, {3}))",
                               column, count, Commas(partition), kRow));
}

// In decimals, where 0.3 is three times 0.1.
std::string Bins(Step& step) {
  constexpr int kScale = 10;
  constexpr double kLargest = 1e25;
  const std::string column = step.In().Number(step.arguments.Text("values"));
  const double interval = step.arguments.Number("interval", 1e-9, kLargest);
  const auto exact = [&](const std::string& sql) {
    return fmt::format("({})::DECIMAL(37, {})", sql, kScale);
  };
  int decimals = 0;
  while (decimals < kScale && std::stod(fmt::format("{:.{}f}", interval, decimals)) != interval) {
    ++decimals;
  }
  const std::string width = exact(fmt::format("'{}'", interval));
  const std::string value = exact(fmt::format("if(isfinite({0}), {0}, NULL)", column));
  std::string start = fmt::format("min({}) OVER ()", value);
  const bool has_start = step.arguments.Find("startValue") != nullptr;
  if (has_start) {
    start = exact(fmt::format("'{}'", step.arguments.Number("startValue", -kLargest, kLargest)));
  }
  const auto text = [](const std::string& sql) {
    return fmt::format("rtrim(rtrim(({})::VARCHAR, '0'), '.')", sql);
  };
  const std::string low = fmt::format("{0} - ({0} - {1}) % {2}", value, start, width);
  const std::string high =
      fmt::format("{} + {} - {}", low, width, exact(fmt::format("'1e-{}'", decimals)));
  const std::string sql = fmt::format(
      "CASE WHEN {} < {} THEN error({} || ' is below {}') ELSE '[' || {} || '-' || {} || ']' END",
      value, start, column, step.arguments.Spell("startValue"), text(low), text(high));
  if (!has_start) return Add(step, sql);
  step.work = Work::kMayFail;
  return step.In().Select({{step.In().New(step.arguments.Text("newColumn")), sql}});
}

std::string Rolling(Step& step) {
  Arguments& arguments = step.arguments;
  const std::string column = NumberColumn(step);
  const std::string summary = arguments.ChoiceIn(arguments.Required("summary"), "summary",
                                                 {"min", "max", "mean", "median", "sum"});
  const int64_t before = arguments.Integer("preceding");
  const int64_t after = arguments.Integer("following");
  const std::string over =
      OverRows(step, fmt::format("ROWS BETWEEN {} PRECEDING AND {} FOLLOWING", before, after));
  return AddRounded(step, fmt::format("if(count({}) {} = {}, {} {}, NULL)", column, over,
                                      before + after + 1, SummarySql(summary, column), over));
}

std::string ProportionsHorizontal(Step& step) {
  const Relation& in = step.In();
  const Names names = step.arguments.Texts("columns");
  CheckDistinct(names);
  const std::string suffix = step.arguments.Text("suffix", "Perc");
  Names numbers;
  for (const std::string& name : names) numbers.push_back(in.Number(name) + "::DOUBLE");
  Changes changes;
  for (const std::string& name : names) {
    const std::string share =
        fmt::format("{} / nullif({}, 0)", in.Quoted(name), fmt::join(numbers, " + "));
    changes.emplace_back(in.New(in.Find(name).name + suffix),
                         Rounded(share, step.arguments.Decimals()));
  }
  return in.Select(changes);
}

// For SQL in which {0} is the argument `column`, and {1} a window over its category.
Writer WithinCategories(std::string_view pattern, bool takes_decimals = true) {
  return [pattern, takes_decimals](Step& step) {
    const std::string sql = fmt::format(fmt::runtime(pattern), NumberColumn(step), Over(step));
    return takes_decimals ? AddRounded(step, sql) : Add(step, sql);
  };
}

}  // namespace

void AddWindowVerbs(Verbs& verbs) {
  verbs.AddStep("addRowNumber", AddRowNumber);
  verbs.AddStep("cloneColumnWithOffset", CloneColumnWithOffset);
  verbs.AddStep("fill", Fill);
  verbs.AddStep("ranks", Ranks);
  verbs.AddStep("quantiles", Quantiles);
  verbs.AddStep("bins", Bins);
  verbs.AddStep("accumulate", [](Step& step) {
    return Add(step,
               "sum(" + NumberColumn(step) + ") " + OverRows(step, "ROWS UNBOUNDED PRECEDING"));
  });
  verbs.AddStep("rolling", Rolling);
  verbs.AddStep("proportionsHorizontal", ProportionsHorizontal);
  verbs.AddStep("proportionsVertical", WithinCategories("{0} / nullif(sum({0}) {1}, 0)"));
  verbs.AddStep("zScore",
                WithinCategories("({0} - avg({0}) {1}) / nullif(stddev_pop({0}) {1}, 0)"));
  verbs.AddStep("normalize", WithinCategories("({0}::DOUBLE - min({0}) {1}) / "
                                              "nullif((max({0}) {1})::DOUBLE - min({0}) {1}, 0)"));
  verbs.AddStep(
      "outliersIQR",
      WithinCategories("coalesce({0} NOT BETWEEN 2.5 * quantile_cont({0}::DOUBLE, 0.25) {1} "
                       "- 1.5 * quantile_cont({0}::DOUBLE, 0.75) {1} AND "
                       "2.5 * quantile_cont({0}::DOUBLE, 0.75) {1} "
                       "- 1.5 * quantile_cont({0}::DOUBLE, 0.25) {1}, false)",
                       false));
}

}  // namespace lakelet::table
