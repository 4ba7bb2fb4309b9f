// Choosing, naming, computing and converting columns.

#include <algorithm>
#include <cmath>

#include "table/call.h"

namespace lakelet::table {
namespace {

std::string Relabelled(Step& step, const Names& from, const Names& to) {
  if (from.empty()) throw Error(ErrorKind::kUsage, "A table needs at least one column");
  CheckDistinct(to);
  Names list;
  for (const std::string& name : from) {
    list.push_back(step.In().Quoted(name) + " AS " + QuoteName(to[list.size()]));
  }
  step.work = Work::kRelabels;
  return fmt::format("SELECT {} FROM {}", Commas(list), step.In().sql);
}

std::string SelectColumns(Step& step) {
  Names names = step.arguments.Texts("columns");
  for (std::string& name : names) name = step.In().Find(name).name;
  return Relabelled(step, names, names);
}

std::string RemoveColumns(Step& step) {
  Names names = step.In().ColumnNames();
  step.arguments.Required("columns");
  for (const std::string& name : step.arguments.OptionalTexts("columns")) {
    std::erase(names, step.In().Find(name).name);
  }
  return Relabelled(step, names, names);
}

std::string RenameColumns(Step& step) {
  const Relation& in = step.In();
  Names names = in.ColumnNames();
  for (const auto& [from, to] : step.arguments.TextsByName("names")) {
    names[&in.Find(from) - in.columns.data()] = to;
  }
  return Relabelled(step, in.ColumnNames(), names);
}

// The engine knows Unicode's letters, so it makes the new names.
void CleanColumnNames(Call& call) {
  const Names names = call.Shape().ColumnNames();
  Names quoted;
  for (const std::string& name : names) quoted.push_back(Quote(name));
  const std::string query = fmt::format(
      R"(SELECT array_to_string(list_transform(regexp_extract_all(regexp_replace(
           strip_accents(name), '(\p{{Ll}})(\p{{Lu}})', '\1 \2', 'g'), '[\p{{L}}\p{{N}}]+'),
           lambda word, place: if(place = 1, lower(word), upper(word[1]) || lower(word[2:]))), '')
         FROM (SELECT unnest([{}]) AS name))",
      Commas(quoted));
  Names clean;
  for (const auto& row : call.planner.Execute(query).ReadAll()) {
    const std::string name = row[0].value_or("");
    clean.push_back(name.empty() ? fmt::format("column{}", clean.size()) : name);
  }
  const auto write = [names, clean](Step& step) { return Relabelled(step, names, clean); };
  call.Assign(call.Extend(write, {call.Table()}));
}

std::string AddColumn(Step& step) {
  const std::string name = step.In().New(step.arguments.Text("newColumn"));
  const std::string type = SqlType(step.arguments.Text("type"));
  return step.Query({{name, fmt::format("CAST({} AS {})", step.Sql("definition", false), type)}});
}

std::string UpdateColumn(Step& step) {
  const Column& column = step.In().Find(step.arguments.Text("column"));
  const std::string sql = step.Sql("definition", false);
  const bool is_exact = FamilyOf(column) == Family::kInteger || column.type.starts_with("DECIMAL");
  if (is_exact && FamilyOf(step.TypeOf(sql)) == Family::kFraction) {
    return step.Query({{column.name, sql}});  // its old type would round the new values
  }
  return step.Query({{column.name, fmt::format("CAST({} AS {})", sql, column.type)}});
}

std::string Round(Step& step) {
  const int64_t decimals = step.arguments.Decimals().value_or(0);
  const std::string method = step.arguments.Choice("method", {"round", "ceiling", "floor"});
  Changes changes;
  for (const std::string& name : step.arguments.Texts("columns")) {
    const std::string value = step.In().Number(name);
    std::string sql = Rounded(value, decimals);
    if (method != "round") {
      // Scaling first would take 1.1 up to 1.11, since 1.1 * 100 is a little over 110.
      const std::string unit = decimals > 0 ? "0." + std::string(decimals - 1, '0') + "1"
                                            : "1" + std::string(-decimals, '0');
      sql = fmt::format("if({0} {1} {2}, round({0} {3} {4}, {5}), {0})::{6}", sql,
                        method == "floor" ? '>' : '<', value, method == "floor" ? '-' : '+', unit,
                        decimals, step.In().Find(name).type);
    }
    changes.emplace_back(name, sql);
  }
  return step.In().Select(changes);
}

std::string ReplaceNulls(Step& step) {
  const Relation& in = step.In();
  const Datum& value = step.arguments.Required("value");
  const bool is_all = step.arguments.Required("columns").If<std::string>() != nullptr &&
                      step.arguments.Text("columns") == "all";
  Changes changes;
  for (const std::string& name : is_all ? in.ColumnNames() : step.arguments.Texts("columns")) {
    const Column& column = in.Find(name);
    const bool fits =
        FamilyOf(column) == Family::kText ||
        (column.numeric && (NumberOf(value) || value.If<Datum::Spelled>() != nullptr)) ||
        (IsMoment(column) && value.If<Datum::Moment>() != nullptr) ||
        (column.type == "BOOLEAN" && value.If<bool>() != nullptr);
    if (is_all && !fits) continue;
    if (!fits) step.work = Work::kMayFail;
    // A fraction widens a column of integers.
    const std::string cast = column.numeric && fits ? "" : "::" + column.type;
    changes.emplace_back(name,
                         fmt::format("coalesce({}, {}{})", in.Quoted(name), Literal(value), cast));
  }
  return in.Select(changes);
}

// Commas are dropped only where they can be nothing but marks of thousands, so that "3,50" fails.
std::string WithoutThousands(const std::string& text) {
  return fmt::format(R"(CASE WHEN contains({0}, ',') THEN if(regexp_full_match({0}, )"
                     R"('\s*[+-]?[1-9]\d{{0,2}}(,\d{{2,3}})*,\d{{3}}(\.\d*)?\s*'), )"
                     R"(replace({0}, ',', ''), {0}) ELSE {0} END)",
                     text);
}

std::string Converted(const Column& from, const std::string& type, const std::string& format) {
  const bool is_number =
      type.ends_with("INT") || type == "INTEGER" || type == "DOUBLE" || type.starts_with("DECIMAL");
  const Column to{.type = type, .numeric = is_number};
  std::string value = QuoteName(from.name);
  const bool is_text = FamilyOf(from) == Family::kText;
  if (is_text && is_number) return WithoutThousands(value);
  if (is_text && IsMoment(to) && !format.empty()) {
    return fmt::format("strptime({}, {})", value, Quote(format));
  }
  if (IsMoment(from) && type == "VARCHAR" && !format.empty()) {
    if (FamilyOf(from) == Family::kTime) value = "DATE '1970-01-01' + " + value;
    return fmt::format("strftime({}, {})", value, Quote(format));
  }
  if (IsMoment(from) && is_number) return "epoch_ms(" + value + ")";
  if (from.numeric && IsMoment(to)) {
    // Such as 20240506, which a reader takes for a number.
    if (!format.empty())
      return fmt::format("strptime({}::HUGEINT::VARCHAR, {})", value, Quote(format));
    return "epoch_ms(" + value + "::BIGINT)";
  }
  return value;
}

// Whether text becomes a value that has no parts, of which only some could fail.
bool IsParsed(const Column& from, const std::string& type) {
  return FamilyOf(from) == Family::kText && type != "VARCHAR" && !type.ends_with(']');
}

std::string Convert(Step& step) {
  const bool lenient = step.arguments.Flag("try");
  const std::string format = step.arguments.Text("datetimeFormat", "");
  Changes changes;
  for (const auto& [name, type_name] : step.arguments.TextsByName("types")) {
    const std::string type = SqlType(type_name);
    const std::string value = Converted(step.In().Find(name), type, format);
    // `try` covers any failure, but is slower than `TRY_CAST`.
    const bool only_casts = !value.starts_with("str") && !value.starts_with("epoch");
    const bool names_fault = !lenient && only_casts && IsParsed(step.In().Find(name), type);
    std::string cast = fmt::format(
        "{}CAST({} AS {})", names_fault || (lenient && only_casts) ? "TRY_" : "", value, type);
    if (lenient && !only_casts) cast = "try(" + cast + ")";
    if (names_fault) {
      const std::string fault =
          fmt::format("' in the column {} to {}. The option try makes such values NULL",
                      step.In().Quoted(name), type);
      cast = fmt::format(
          "coalesce({0}, CASE WHEN {1} IS NOT NULL THEN error('Cannot convert ''' || {1} || {2}) "
          "END)",
          cast, step.In().Quoted(name), Quote(fault));
    }
    changes.emplace_back(name, cast);
  }
  if (!lenient) step.work = Work::kMayFail;
  return step.In().Select(changes);
}

void SetTypes(Call& call) {
  Columns columns;
  Names names;
  for (const auto& [name, type] : call.arguments.TextsByName("types")) {
    columns.push_back({name, SqlType(type)});
    names.push_back(name);
  }
  if (names.empty()) throw Error(ErrorKind::kUsage, "A table needs at least one column");
  CheckDistinct(names);
  call.arguments.Finish();
  const std::string query = "FROM " + Relation::Stub(columns).sql + " LIMIT 0";
  call.Assign(call.planner.Keep(query, Mix(0, query)));
}

}  // namespace

void AddColumnVerbs(Verbs& verbs) {
  verbs.AddStep("selectColumns", SelectColumns);
  verbs.AddStep("removeColumns", RemoveColumns);
  verbs.AddStep("renameColumns", RenameColumns);
  verbs.Add("cleanColumnNames", CleanColumnNames);
  verbs.AddStep("addColumn", AddColumn);
  verbs.AddStep("updateColumn", UpdateColumn);
  verbs.AddStep("cloneColumn", [](Step& step) {
    const std::string column = step.In().Quoted(step.arguments.Text("column"));
    step.work = Work::kRelabels;
    return step.In().Select({{step.In().New(step.arguments.Text("newColumn")), column}});
  });
  verbs.AddStep("round", Round);
  verbs.AddStep("replaceNulls", ReplaceNulls);
  verbs.AddStep("convert", Convert);
  verbs.Add("setTypes", SetTypes);
}

}  // namespace lakelet::table
