// Reshaping a table, and joining or stacking several.

#include <algorithm>

#include "table/call.h"

namespace lakelet::table {
namespace {

constexpr size_t kMostNewColumns = 10'000;

// The relation without these columns, for the sake of its names.
Relation Without(Relation relation, const Names& names) {
  for (const std::string& name : names) {
    if (const Column* column = relation.Look(name)) {
      relation.columns.erase(relation.columns.begin() + (column - relation.columns.data()));
    }
  }
  return relation;
}

std::string Longer(Step& step) {
  const Relation& in = step.In();
  const Names names = step.arguments.Texts("columns");
  const Names values = in.Quoted(names);
  Names labels;
  for (const std::string& name : names) labels.push_back(Quote(in.Find(name).name));
  const Relation rest = Without(in, names);
  const Names added = {rest.New(step.arguments.Text("columnsTo")),
                       rest.New(step.arguments.Text("valuesTo"))};
  CheckDistinct(added);
  return rest.Select({{added[0], "unnest([" + Commas(labels) + "])"},
                      {added[1], "unnest([" + Commas(values) + "])"}});
}

// The new columns depend on the data, so it is read at once.
void Wider(Call& call) {
  const std::string from = call.arguments.Text("columnsFrom");
  const std::string values = call.arguments.Text("valuesFrom");
  call.arguments.Finish();
  call.Shape().Quoted(Names{from, values});
  std::vector<engine::Result::TextRow> keys;
  call.planner.Settle(call.Table());
  call.planner.Read(call.Table(), Extent::kWholeColumns, [&](const Relation& in) {
    keys =
        call.planner
            .Execute(fmt::format("SELECT {0}::VARCHAR FROM {1} GROUP BY {0} ORDER BY {0} LIMIT {2}",
                                 in.Quoted(from), in.sql, kMostNewColumns + 1))
            .ReadAll();
  });
  if (keys.size() > kMostNewColumns) {
    throw Error(ErrorKind::kLimit, "{} has over {} values, each of which would be a column",
                QuoteName(from), kMostNewColumns);
  }
  const auto write = [from, values, keys](Step& step) {
    const Relation& in = step.In();
    const Relation rest = Without(in, {from, values});
    Names names = rest.ColumnNames();
    Changes changes;
    for (const auto& key : keys) {
      names.push_back(key[0].value_or("NULL").empty() ? "(empty)" : key[0].value_or("NULL"));
      const std::string filter = fmt::format("FILTER ({}::VARCHAR IS NOT DISTINCT FROM {})",
                                             in.Quoted(from), key[0] ? Quote(*key[0]) : "NULL");
      const std::string fault = fmt::format(
          "Several rows have a value for the column {} of one row. Summarize them first",
          QuoteName(names.back()));
      changes.emplace_back(names.back(),
                           fmt::format("if(count({0}) {1} > 1, error({2}), any_value({0}) {1})",
                                       in.Quoted(values), filter, Quote(fault)));
    }
    if (names.empty()) throw Error(ErrorKind::kUsage, "The table is empty, so no column is left");
    CheckDistinct(names);
    step.work = Work::kGathers;
    return fmt::format("SELECT {} FROM {} GROUP BY ({}) ORDER BY min({})", rest.List(changes),
                       in.Numbered(), rest.List(), kRow);
  };
  call.Assign(call.Extend(write, {call.Table()}));
}

std::string Nest(Step& step) {
  const Relation& in = step.In();
  const std::string column = in.Quoted(step.arguments.Text("column"));
  const std::string separator = Quote(step.arguments.Text("separator"));
  Names names = step.arguments.Texts("categories");
  const std::string categories = Commas(in.Quoted(names));
  names.push_back(step.arguments.Text("column"));
  CheckDistinct(names);
  step.work = Work::kGathers;
  return fmt::format(
      "SELECT {0}, string_agg({1}::VARCHAR, {2} ORDER BY {3}) AS {1} FROM {4} "
      "GROUP BY {0} ORDER BY {0}",
      categories, column, separator, kRow, in.Numbered());
}

std::string Unnest(Step& step) {
  const std::string name = step.arguments.Text("column");
  const std::string parts = fmt::format("string_split({}, {})", step.In().Text(name),
                                        Quote(step.arguments.Text("separator")));
  return step.In().Select({{name, "unnest(coalesce(" + parts + ", [NULL]))"}});
}

std::string RepeatRows(Step& step) {
  const Relation& in = step.In();
  const std::string count = in.Number(step.arguments.Text("column"));
  const std::string index = step.arguments.Text("index", "");
  constexpr std::string_view kCopy = R"("lakelet:copy")";
  step.work = Work::kMayFail;
  return fmt::format("SELECT {} FROM (SELECT *, unnest(range({}::BIGINT)) AS {} FROM {})",
                     index.empty() ? in.List() : in.List({{in.New(index), std::string(kCopy)}}),
                     count, kCopy, in.sql);
}

Names SharedNames(const Relation& left, const Relation& right) {
  Names shared = left.ColumnNames();
  std::erase_if(shared, [&](const std::string& name) { return right.Look(name) == nullptr; });
  return shared;
}

void RefuseSharedNames(const Relation& left, const Relation& right) {
  const Names shared = left.Quoted(SharedNames(left, right));
  if (shared.empty()) return;
  throw Error(ErrorKind::kUsage, "Both tables have {}. Rename or remove {} in one of them",
              Commas(shared), shared.size() == 1 ? "it" : "them");
}

std::string Join(Step& step) {
  const Relation& left = step.inputs[0];
  const Relation& right = step.inputs[1];
  const std::string type = step.arguments.Choice("type", {"left", "inner", "right", "full"});
  Names keys = step.arguments.OptionalTexts("commonColumn");
  if (keys.empty()) {
    keys = SharedNames(left, right);
    if (keys.size() != 1) {
      throw Error(ErrorKind::kUsage,
                  "The tables share {} columns, so name the key as {}. The left has {}, and the "
                  "right has {}",
                  keys.size(), step.arguments.Spell("commonColumn"), left.List(), right.List());
    }
  }
  right.Quoted(keys);
  const std::string key_list = Commas(left.Quoted(keys));
  const Relation added = Without(right, keys);
  RefuseSharedNames(left, added);
  step.work = Work::kGathers;
  // With USING, a key comes from whichever side has the row.
  return fmt::format("SELECT {}{}{} FROM {} AS l {} JOIN {} AS r USING ({})", left.List(),
                     added.columns.empty() ? "" : ", ", added.List(), left.sql, type, right.sql,
                     key_list);
}

std::string CrossJoin(Step& step) {
  const Relation& left = step.inputs[0];
  const Relation& right = step.inputs[1];
  RefuseSharedNames(left, right);
  step.work = Work::kGathers;
  return fmt::format("SELECT {0}, {1} FROM {2} AS l CROSS JOIN {3} AS r ORDER BY l.{4}, r.{4}",
                     left.List(), right.List(), left.Numbered(), right.Numbered(), kRow);
}

// A value takes the type of the column that it goes into, unless that would change it.
std::string Fitted(const Column& from, const Column& to, Step& step) {
  std::string value = QuoteName(from.name);
  if (from.type == to.type) return value;
  step.work = Work::kMayFail;
  std::string cast = fmt::format("CAST({} AS {})", value, to.type);
  const bool is_text = FamilyOf(from) == Family::kText;
  const bool may_round = (to.numeric && (from.numeric || is_text)) ||
                         (FamilyOf(to) == Family::kDate && FamilyOf(from) == Family::kTimestamp);
  if (!may_round) return cast;
  return fmt::format("CASE WHEN {0}::{1} != {2}::{1} THEN error({2}::VARCHAR || {3}) ELSE {0} END",
                     cast, is_text ? "DOUBLE" : from.type, value,
                     Quote(fmt::format(" does not fit the column {}, which is {}. Convert it first",
                                       value, to.type)));
}

// `any_missing` lets an input lack columns, and `any_extra` lets it add some.
std::string Stack(Step& step, bool any_missing, bool any_extra) {
  Relation all = step.In();
  for (const Relation& input : step.inputs) {
    for (const Column& column : input.columns) {
      if (any_extra && all.Look(column.name) == nullptr) all.columns.push_back(column);
      all.Find(column.name);
    }
  }
  Names parts;
  for (const Relation& input : step.inputs) {
    Changes changes;
    for (const Column& column : all.columns) {
      const Column* own = any_missing ? input.Look(column.name) : &input.Find(column.name);
      changes.emplace_back(column.name,
                           own != nullptr ? Fitted(*own, column, step) : "NULL::" + column.type);
    }
    parts.push_back(fmt::format("SELECT {} FROM {}", all.List(changes), input.sql));
  }
  return fmt::to_string(fmt::join(parts, " UNION ALL "));
}

void InsertTables(Call& call) {
  const bool unify = call.arguments.Flag("unifyColumns");
  std::vector<Plan> inputs;
  if (call.tables.Has(call.request.table)) inputs.push_back(call.Table());
  for (const std::string& name : call.arguments.Texts("tables")) {
    inputs.push_back(call.tables.Get(name));
  }
  call.Assign(call.Extend([unify](Step& step) { return Stack(step, unify, unify); }, inputs));
}

void InsertRows(Call& call) {
  if (HasNoRows(call)) return call.Assign(call.Table());
  const bool exists = call.tables.Has(call.request.table);
  const Plan rows = KeepRows(call, exists ? call.Shape() : Relation());
  if (!exists) return call.Assign(rows);
  call.arguments = {};  // or else the plan would hold the rows twice
  call.Assign(
      call.Extend([](Step& step) { return Stack(step, true, false); }, {call.Table(), rows}));
}

}  // namespace

void AddShapeVerbs(Verbs& verbs) {
  verbs.AddStep("longer", Longer);
  verbs.Add("wider", Wider);
  verbs.AddStep("nest", Nest);
  verbs.AddStep("unnest", Unnest);
  verbs.AddStep("repeatRows", RepeatRows);
  verbs.AddStepWithOutput("join", Join, true);
  verbs.AddStepWithOutput("crossJoin", CrossJoin, true);
  verbs.Add("insertTables", InsertTables);
  verbs.Add("insertRows", InsertRows);
}

}  // namespace lakelet::table
