// Tables as text for a terminal, and as HTML for a notebook.

#include "render/escape.h"
#include "render/markup.h"
#include "render/quantity.h"
#include "render/rows.h"
#include "render/table.h"
#include "render/unicode.h"
#include "render/write.h"
#include "table/call.h"
#include "table/queries.h"

namespace lakelet::table {
namespace {

using render::PrintableLine;
using TextRows = std::vector<engine::Result::TextRow>;
using Query = std::function<std::string(const Relation&)>;

struct Excerpt {
  Columns columns;
  TextRows rows;
};

Excerpt ReadExcerpt(Call& call, const Plan& plan, Extent extent, const Query& query) {
  call.arguments.Finish();
  Excerpt excerpt;
  call.planner.Read(plan, extent, [&](const Relation& in) {
    engine::Result result = call.planner.Execute(query(in));
    excerpt = {result.Columns(), result.ReadAll()};
  });
  return excerpt;
}

std::string Grid(const Call& call, Excerpt excerpt, bool with_types) {
  const Columns columns = excerpt.columns;
  for (Column& column : excerpt.columns) {
    if (!with_types) column.type.clear();
  }
  render::Rows rows(excerpt.columns);
  for (const auto& row : excerpt.rows) {
    std::vector<render::Cell> cells;
    for (const std::optional<std::string>& value : row) {
      const auto longest = call.settings.characters_to_log;
      const bool is_cut = longest && FamilyOf(columns[cells.size()]) == Family::kText;
      cells.emplace_back();
      if (value) cells.back() = is_cut ? render::Shorten(PrintableLine(*value), *longest) : *value;
    }
    rows.Add(std::move(cells));
  }
  const size_t width = call.request.terminal_width;
  std::string grid = DrawTable(rows, excerpt.rows.size(), width == 0 ? render::kUnlimited : width);
  // Its last line would count the rows of the excerpt. What it says of columns still holds.
  const size_t footer = grid.rfind("┘\n") + std::string_view("┘\n").size();
  const size_t columns_note = grid.find(", ", footer);
  return grid.erase(footer,
                    columns_note == std::string::npos ? columns_note : columns_note + 2 - footer);
}

std::string Heading(const Call& call, std::string_view about = "") {
  return "\n" + PrintableLine(call.request.table + std::string(about)) + ":\n";
}

std::string Total(uint64_t rows, size_t shown) {
  const std::string total = render::Quantity(rows, "row") + " in total";
  return shown < rows ? fmt::format("{} ({} shown)", total, render::GroupDigits(shown)) : total;
}

Query Top(int64_t count) {
  return [count](const Relation& in) { return fmt::format("FROM {} LIMIT {}", in.sql, count); };
}

void LogTable(Call& call) {
  Arguments& arguments = call.arguments;
  const Datum* given = arguments.Find("nbRowsToLog");
  int64_t count = kLargestCount;
  if (given != nullptr && given->If<std::string>() != nullptr) {
    arguments.Choice("nbRowsToLog", {"all"});
  } else {
    count = arguments.OptionalInteger("nbRowsToLog").value_or(call.settings.rows_to_log);
  }
  const bool types = arguments.Flag("types", call.settings.log_types);
  if (!call.tables.Has(call.request.table)) {
    call.reply.printed = Heading(call) + "No data\n";
    return;
  }
  const Plan plan = call.Narrowed(false);
  const Excerpt excerpt = ReadExcerpt(call, plan, Extent::kSomeRows, Top(count));
  const bool is_whole = std::ssize(excerpt.rows) < count;
  const uint64_t rows = is_whole ? excerpt.rows.size() : call.planner.Count(plan);
  call.reply.printed =
      Heading(call) + Grid(call, excerpt, types) + Total(rows, excerpt.rows.size()) + "\n";
}

void LogQuery(Call& call, std::string_view about, Extent extent, const Query& query) {
  call.reply.printed =
      Heading(call, about) + Grid(call, ReadExcerpt(call, call.Table(), extent, query), false);
}

Verbs::Action LogColumn(std::string_view about, std::string_view pattern) {
  return [about, pattern](Call& call) {
    const std::string name = call.Shape().Find(call.arguments.Text("column")).name;
    call.arguments.Flag("stringify");  // every value is printed either way
    LogQuery(call, about, Extent::kWholeColumns, [&](const Relation& in) {
      return fmt::format(fmt::runtime(pattern), in.Quoted(name), in.sql);
    });
  };
}

void LogColumns(Call& call, bool types) {
  call.arguments.Finish();
  if (types) call.planner.Settle(call.Table());
  Excerpt excerpt{.columns = {{"column"}}};
  if (types) excerpt.columns.push_back({"type"});
  for (const Column& column : call.Shape().columns) {
    excerpt.rows.push_back({column.name});
    if (types) excerpt.rows.back().emplace_back(column.type);
  }
  call.reply.printed = Heading(call) + Grid(call, excerpt, false);
}

void LogBottom(Call& call) {
  const int64_t count = call.arguments.OptionalInteger("count").value_or(call.settings.rows_to_log);
  const bool in_order = call.arguments.Flag("originalOrder");
  LogQuery(call, ", last rows", Extent::kSomeRows,
           [&](const Relation& in) { return BottomQuery(in, count, in_order); });
}

void ToHtml(Call& call) {
  using render::EscapeMarkup;
  const std::string name = EscapeMarkup(call.request.table);
  if (!call.tables.Has(call.request.table)) {
    call.reply.value = {fmt::format("<p><strong>{}</strong>: no data</p>", name)};
    return;
  }
  const Excerpt excerpt =
      ReadExcerpt(call, call.Table(), Extent::kSomeRows, Top(call.settings.rows_to_log));
  call.reply.value = {fmt::format("{}<p><strong>{}</strong>: {}</p>",
                                  render::HtmlTable(excerpt.columns, excerpt.rows), name,
                                  Total(call.planner.Count(call.Table()), excerpt.rows.size()))};
}

}  // namespace

void AddPrintVerbs(Verbs& verbs) {
  verbs.Add("logTable", LogTable);
  verbs.Add("logBottom", LogBottom);
  verbs.Add("logDescription",
            [](Call& call) { LogQuery(call, "", Extent::kEverything, DescriptionQuery); });
  verbs.Add("logTypes", [](Call& call) { LogColumns(call, true); });
  verbs.Add("logColumns", [](Call& call) { LogColumns(call, call.arguments.Flag("types")); });
  verbs.Add("logUniques", LogColumn(", unique values", kUniquesQuery));
  verbs.Add("logExtent", LogColumn(", extent", kExtentQuery));
  verbs.Add("logNbRows", [](Call& call) {
    call.reply.printed = fmt::format("\n{}: {}\n", PrintableLine(call.request.table),
                                     render::Quantity(call.planner.Count(call.Table()), "row"));
  });
  verbs.Add("toHtml", ToHtml);
}

}  // namespace lakelet::table
