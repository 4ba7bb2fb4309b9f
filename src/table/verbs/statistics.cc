// Tables of statistics.

#include <algorithm>

#include "table/call.h"
#include "table/summarize.h"

namespace lakelet::table {
namespace {

SummarizeOptions OptionsOf(Arguments& arguments) {
  SummarizeOptions options{.values = arguments.OptionalTexts("values"),
                           .categories = arguments.OptionalTexts("categories"),
                           .decimals = arguments.Decimals(),
                           .to_milliseconds = arguments.Flag("toMs"),
                           .without_value_column = arguments.Flag("noColumnValue")};
  const Datum* summaries = arguments.Find("summaries");
  if (summaries != nullptr && summaries->If<Datum::Fields>() != nullptr) {
    for (const auto& [title, summary] : arguments.TextsByName("summaries")) {
      options.titles.push_back(title);
      options.summaries.push_back(summary);
    }
    CheckDistinct(options.titles);
  } else {
    options.summaries = arguments.OptionalTexts("summaries");
  }
  return options;
}

// Integers beside fractions are summarized as variants, so that no digit is lost. Other verbs can
// do more with doubles, and nearly always those hold every value.
Plan WithoutVariants(Call& call, const Plan& plan) {
  Changes changes;
  Names tests;
  for (const Column& column : call.planner.Shape(plan).columns) {
    if (column.type != "VARIANT") continue;
    const std::string name = QuoteName(column.name);
    changes.emplace_back(column.name, name + "::DOUBLE");
    tests.push_back(
        fmt::format("variant_typeof({0}) NOT IN ('DOUBLE', 'FLOAT', 'VARIANT_NULL') AND "
                    "(coalesce(abs(TRY_CAST({0} AS DOUBLE)) >= {1}, true))",
                    name, kLargestCount));
  }
  if (changes.empty()) return plan;
  call.planner.Store(plan);
  const auto losses = call.planner.Value(
      fmt::format("SELECT count(*) FROM {} WHERE {}", *plan->table, fmt::join(tests, " OR ")));
  if (losses != "0") return plan;
  return call.Extend([changes](Step& step) { return step.In().Select(changes); }, {plan});
}

void SummarizeTable(Call& call) {
  call.AllowOutput();
  const SummarizeOptions options = OptionsOf(call.arguments);
  const Plan plan = Summarize(call.planner, call.Table(),
                              {call.request.verb, call.request.table, call.arguments}, options);
  const Relation in = call.Shape();
  const Names categories = in.Quoted(options.categories);
  const auto any_value = [&](bool (*test)(const Column&)) {
    return std::ranges::any_of(options.values, [&](const std::string& name) {
      return test(in.Find(name)) && std::ranges::count(categories, in.Quoted(name)) == 0;
    });
  };
  const auto is_variant = [](const Column& column) { return column.type == "VARIANT"; };
  if (std::ranges::any_of(plan->columns, is_variant) && any_value(IsMoment) &&
      any_value([](const Column& column) { return column.numeric; }) && !options.to_milliseconds) {
    throw TableError(Fault::kColumnType,
                     "Dates and numbers cannot share a summary. Summarize them apart, or pass {}",
                     call.arguments.Spell("toMs"));
  }
  call.AssignOutput(WithoutVariants(call, plan));
}

using Statistics = std::vector<std::pair<std::string, std::string_view>>;

// A row for each group and pair of columns. In each statistic {0} is y and {1} is x.
std::string OverPairs(Step& step, bool is_symmetric, const Statistics& statistics) {
  const Relation& in = step.In();
  const Names categories = in.Quoted(step.arguments.OptionalTexts("categories"));
  Names numbers;
  for (const Column& column : in.columns) {
    const bool is_category = std::ranges::count(categories, QuoteName(column.name)) > 0;
    if (column.numeric && !is_category) numbers.push_back(column.name);
  }
  const auto side = [&](std::string_view name) {
    if (step.arguments.Find(name) == nullptr) return numbers;
    in.Number(step.arguments.Text(name));
    return Names{in.Find(step.arguments.Text(name)).name};
  };
  const Names xs = side("x");
  const Names ys = side("y");
  const bool both_named =
      step.arguments.Find("x") != nullptr && step.arguments.Find("y") != nullptr;
  std::vector<Names> lists(2 + statistics.size());
  for (size_t x = 0; x < xs.size(); ++x) {
    for (size_t y = 0; y < ys.size(); ++y) {
      if (!both_named && (xs[x] == ys[y] || (is_symmetric && xs == ys && y < x))) continue;
      lists[0].push_back(Quote(xs[x]));
      lists[1].push_back(Quote(ys[y]));
      for (size_t index = 0; index < statistics.size(); ++index) {
        const std::string sql =
            fmt::format(fmt::runtime(statistics[index].second), QuoteName(ys[y]), QuoteName(xs[x]));
        lists[2 + index].push_back(Rounded(sql, step.arguments.Decimals()));
      }
    }
  }
  if (lists[0].empty()) {
    throw TableError(Fault::kColumnType, "It needs two columns of numbers. {}",
                     in.ColumnsSentence());
  }
  Names list = categories;
  for (size_t index = 0; index < lists.size(); ++index) {
    const std::string title = index < 2 ? std::string(1, "xy"[index]) : statistics[index - 2].first;
    list.push_back(fmt::format("unnest([{}]) AS {}", Commas(lists[index]), QuoteName(title)));
  }
  step.work = Work::kGathers;
  return fmt::format("SELECT * FROM (SELECT {} FROM {} GROUP BY ({})) ORDER BY ALL", Commas(list),
                     in.sql, Commas(categories));
}

}  // namespace

void AddStatisticVerbs(Verbs& verbs) {
  verbs.Add("summarize", SummarizeTable);
  verbs.AddStepWithOutput("correlations", [](Step& step) {
    return OverPairs(step, true, {{"corr", "corr({0}, {1})"}});
  });
  verbs.AddStepWithOutput("linearRegressions", [](Step& step) {
    return OverPairs(step, false,
                     {{"slope", "regr_slope({0}, {1})"},
                      {"yIntercept", "regr_intercept({0}, {1})"},
                      {"r2", "regr_r2({0}, {1})"}});
  });
}

}  // namespace lakelet::table
