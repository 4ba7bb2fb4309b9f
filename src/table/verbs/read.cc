// Rows and figures out.

#include "render/write.h"
#include "table/call.h"
#include "table/queries.h"
#include "table/summarize.h"

namespace lakelet::table {
namespace {

std::string Everything(const Relation& in) {
  return "FROM " + in.sql;
}

void AnswerTop(Call& call, int64_t count) {
  call.Answer(call.Narrowed(false), Extent::kSomeRows,
              [&](const Relation& in) { return fmt::format("FROM {} LIMIT {}", in.sql, count); });
}

void AnswerBottom(Call& call, int64_t count, bool in_order) {
  call.Answer(call.Narrowed(false), Extent::kSomeRows,
              [&](const Relation& in) { return BottomQuery(in, count, in_order); });
}

void GetRow(Call& call) {
  call.arguments.Required("conditions");
  const bool checks = !call.arguments.Flag("noCheck");
  AnswerTop(call, 2);
  size_t rows = 0;
  for (const engine::PackedBatch& batch : call.reply.batches) rows += batch[0].Size();
  if (!checks || rows == 1) return;
  throw Error(ErrorKind::kUsage, "{}: {}", rows == 0 ? "No row matches" : "Several rows match",
              call.arguments.Text("conditions"));
}

void GetDataAsCsv(Call& call) {
  const Plan plan = call.Narrowed(true);
  call.arguments.Finish();
  call.planner.Read(plan, Extent::kEverything, [&](const Relation& in) {
    engine::Result result = call.planner.Execute(Everything(in));
    std::string text;
    render::Write(result, {.format = render::Format::kCsv, .threads = call.settings.engine.threads},
                  [&](std::string_view piece) { text += piece; });
    if (text.ends_with('\n')) text.pop_back();
    call.reply.value = {std::move(text)};
  });
}

// Answers a query over the argument `column`, in which {0} is that column and {1} the table.
Verbs::Action OverColumn(std::string_view pattern) {
  return [pattern](Call& call) {
    const std::string name = call.arguments.Text("column");
    call.Shape().Find(name);
    call.Answer(call.Table(), Extent::kWholeColumns, [&](const Relation& in) {
      return fmt::format(fmt::runtime(pattern), in.Quoted(name), in.sql);
    });
  };
}

void AnswerFigure(Call& call, const std::function<std::string(const std::string&)>& aggregate) {
  const std::string name = call.arguments.Text("column");
  const std::optional<int64_t> decimals = call.arguments.Decimals();
  if (!call.Shape().Find(name).numeric) call.planner.SettleText(call.Table());
  call.Shape().Number(name);
  call.Answer(call.Table(), Extent::kWholeColumns, [&](const Relation& in) {
    return fmt::format("SELECT {} FROM {}", Rounded(aggregate(in.Number(name)), decimals), in.sql);
  });
}

Relation SettledShape(Call& call) {
  call.arguments.Finish();
  call.planner.Settle(call.Table());
  return call.Shape();
}

void GetTypes(Call& call) {
  Datum::Fields types;
  for (const Column& column : SettledShape(call).columns) {
    types.emplace_back(column.name, Datum{column.type});
  }
  call.reply.value = {std::move(types)};
}

void GetColumns(Call& call) {
  Datum::List names;
  for (const Column& column : call.Shape().columns) names.push_back({column.name});
  call.reply.value = {std::move(names)};
}

int64_t CountRows(Call& call) {
  const Plan plan = call.Narrowed(false);
  call.arguments.Finish();
  return static_cast<int64_t>(call.planner.Count(plan));
}

void ToArrow(Call& call) {
  if (!call.request.take_result) throw Error(ErrorKind::kUnsupported, "There is no such method");
  call.planner.Read(call.Table(), Extent::kEverything, [&](const Relation& in) {
    call.request.take_result(call.planner.Execute(Everything(in)));
  });
}

}  // namespace

void AddReadVerbs(Verbs& verbs) {
  verbs.Add("getData",
            [](Call& call) { call.Answer(call.Narrowed(true), Extent::kEverything, Everything); });
  verbs.Add("getDataAsCSV", GetDataAsCsv);
  verbs.Add("toArrow", ToArrow);
  verbs.Add("getTop", [](Call& call) { AnswerTop(call, call.arguments.Integer("count")); });
  verbs.Add("getFirstRow", [](Call& call) { AnswerTop(call, 1); });
  verbs.Add("getBottom", [](Call& call) {
    AnswerBottom(call, call.arguments.Integer("count"), call.arguments.Flag("originalOrder"));
  });
  verbs.Add("getLastRow", [](Call& call) { AnswerBottom(call, 1, false); });
  verbs.Add("getRow", GetRow);

  verbs.Add("getValues", OverColumn("SELECT {0} FROM {1}"));
  verbs.Add("getUniques", OverColumn(kUniquesQuery));
  verbs.Add("getMin", OverColumn("SELECT min({0}) FROM {1}"));
  verbs.Add("getMax", OverColumn("SELECT max({0}) FROM {1}"));
  verbs.Add("getExtent", OverColumn(kExtentQuery));
  verbs.Add("getNbCharacters", OverColumn("SELECT coalesce(sum(length({0})), 0) FROM {1}"));
  for (const std::string summary : {"sum", "mean", "median", "stdDev", "var", "skew"}) {
    verbs.Add("get" + summary, [summary](Call& call) {
      AnswerFigure(call, [&](const std::string& column) { return SummarySql(summary, column); });
    });
  }
  verbs.Add("getQuantile", [](Call& call) {
    const double quantile = call.arguments.Number("quantile", 0, 1);
    AnswerFigure(call, [&](const std::string& column) {
      return fmt::format("quantile_cont({}, {}::DOUBLE)", column, quantile);
    });
  });

  verbs.Add("getNbRows", [](Call& call) { call.reply.value = {CountRows(call)}; });
  verbs.Add("getNbColumns",
            [](Call& call) { call.reply.value = {int64_t{std::ssize(call.Shape().columns)}}; });
  verbs.Add("getNbValues", [](Call& call) {
    call.reply.value = {int64_t{CountRows(call) * std::ssize(call.Shape().columns)}};
  });
  verbs.Add("getColumns", GetColumns);
  verbs.Add("hasColumn", [](Call& call) {
    call.reply.value = {call.Shape().Look(call.arguments.Text("column")) != nullptr};
  });
  verbs.Add("getTypes", GetTypes);
  verbs.Add("getSchema", [](Call& call) {
    engine::Result result = call.planner.Execute("DESCRIBE FROM " + SettledShape(call).sql);
    call.Take(result);
  });
  verbs.Add("getDescription",
            [](Call& call) { call.Answer(call.Table(), Extent::kEverything, DescriptionQuery); });
}

}  // namespace lakelet::table
