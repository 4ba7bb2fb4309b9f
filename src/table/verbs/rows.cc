// Choosing and ordering rows, and dropping those with missing values.

#include <algorithm>
#include <cstdlib>

#include "table/call.h"

namespace lakelet::table {
namespace {

// A longer list of values is looked up in a hash table.
constexpr size_t kLongestList = 64;

Datum::List ItemsOf(const Datum& value) {
  const auto* list = value.If<Datum::List>();
  return list != nullptr ? *list : Datum::List{value};
}

// Never NULL.
std::string IsAmong(Step& step, const Column& column, const Datum::List& values) {
  const std::string name = QuoteName(column.name);
  const bool is_text = FamilyOf(column) == Family::kText;
  Names literals;
  bool has_null = false;
  for (const Datum& value : values) {
    has_null = has_null || value.IsNull();
    if (value.IsNull()) continue;
    literals.push_back(Literal(value));
    if (is_text) {
      literals.back() += "::VARCHAR";
    } else if (value.If<std::string>() != nullptr) {
      step.work = std::max(step.work, Work::kMayFail);
      if (values.size() > kLongestList) literals.back() += "::" + column.type;
    }
  }
  std::string list = Commas(literals);
  if (literals.size() > kLongestList) {
    list = "SELECT unnest([" + list + "])";
    step.work = Work::kGathers;
    step.shuffles = true;
  }
  if (literals.empty()) return has_null ? name + " IS NULL" : "false";
  return fmt::format("coalesce({} IN ({}), {})", name, list, has_null);
}

Writer KeepOrRemove(bool keep) {
  return [keep](Step& step) {
    Names tests;
    for (const auto& [name, values] : step.arguments.Object("columnsAndValues")) {
      tests.push_back(IsAmong(step, step.In().Find(name), ItemsOf(values)));
    }
    if (tests.empty()) throw Error(ErrorKind::kUsage, "Name at least one column");
    return step.Query({}, fmt::format("{}({})", keep ? "" : "NOT ", fmt::join(tests, " AND ")));
  };
}

std::string RemoveMissing(Step& step) {
  Names names = step.arguments.OptionalTexts("columns");
  if (names.empty()) names = step.In().ColumnNames();
  const Datum* given = step.arguments.Find("missingValues");
  Datum::List missing;
  for (const char* text : {"undefined", "NaN", "null", "NULL", ""}) missing.push_back({text});
  if (given != nullptr) missing = ItemsOf(*given);

  Names tests;
  for (const std::string& name : names) {
    const Column& column = step.In().Find(name);
    // Only the values that a column of this type could hold.
    Datum::List values = {Datum()};
    for (const Datum& value : missing) {
      const auto* text = value.If<std::string>();
      const bool is_float = column.type == "DOUBLE" || column.type == "FLOAT";
      if (FamilyOf(column) == Family::kText || (column.numeric && NumberOf(value)) ||
          (IsMoment(column) && value.If<Datum::Moment>() != nullptr)) {
        values.push_back(value);
      } else if (is_float && text != nullptr && *text == "NaN") {
        values.push_back({std::numeric_limits<double>::quiet_NaN()});
      }
    }
    tests.push_back(IsAmong(step, column, values));
  }
  const bool invert = step.arguments.Flag("invert");
  return step.Query({}, fmt::format("{}({})", invert ? "" : "NOT ", fmt::join(tests, " OR ")));
}

// A count, which may also be text such as "10" or "10%".
std::string Limit(Arguments& arguments, std::string_view name) {
  const auto* text = arguments.Required(name).If<std::string>();
  if (text == nullptr) return std::to_string(arguments.Integer(name));
  char* end = nullptr;
  const double number = std::strtod(text->c_str(), &end);
  const std::string_view unit = end;
  if (end != text->c_str() && number >= 0 && number <= (unit.empty() ? kLargestCount : 100)) {
    if (unit.empty()) return fmt::format("{:.0f}", number);
    if (unit == "%") return fmt::format("({}::DOUBLE)%", number);
  }
  throw Error(ErrorKind::kUsage, "{} must be a count or a share such as '10%', not '{}'",
              arguments.Spell(name), *text);
}

std::string SelectRows(Step& step) {
  const std::string limit = Limit(step.arguments, "count");
  step.work = Work::kGathers;
  return fmt::format("FROM {} LIMIT {} OFFSET {}", step.In().sql, limit,
                     step.arguments.OptionalInteger("offset").value_or(0));
}

// A hash of each row's position stands in for chance, so a seed gives the same rows on any number
// of threads.
std::string Sample(Step& step) {
  const std::string limit = Limit(step.arguments, "quantity");
  const auto seed = step.arguments.OptionalInteger("seed", -kLargestCount);
  step.work = Work::kGathers;
  return fmt::format(
      "SELECT {0} FROM (FROM {1} ORDER BY hash(xor(hash({2}), {3}::UBIGINT)) "
      "LIMIT {4}) ORDER BY {2}",
      step.In().List(), step.In().Numbered(), kRow,
      Mix(0, seed ? static_cast<uint64_t>(*seed) : step.chance), limit);
}

std::string RemoveDuplicates(Step& step) {
  const Relation& in = step.In();
  const Names on = in.Quoted(step.arguments.OptionalTexts("on"));
  step.work = Work::kGathers;
  if (on.empty()) {
    return fmt::format("SELECT {0} FROM {1} GROUP BY {0} ORDER BY min({2})", in.List(),
                       in.Numbered(), kRow);
  }
  return fmt::format(
      "SELECT {0} FROM {1} QUALIFY row_number() OVER (PARTITION BY {2} ORDER BY {3}) "
      "= 1 ORDER BY {3}",
      in.List(), in.Numbered(), Commas(on), kRow);
}

std::string Sort(Step& step) {
  Arguments& arguments = step.arguments;
  const Relation& in = step.In();
  std::vector<std::pair<std::string, std::string>> order;
  if (const Datum* given = arguments.Find("order")) {
    if (given->If<Datum::Fields>() == nullptr) {
      arguments.Refuse("order", R"(a direction for each column, as in {"amount": "asc"})", *given);
    }
    order = arguments.TextsByName("order");
  }
  const bool by_all = order.empty();
  for (const std::string& name : by_all ? in.ColumnNames() : Names())
    order.emplace_back(name, "asc");
  std::map<std::string, std::string> collations;
  if (arguments.Find("lang") != nullptr) {
    for (const auto& [name, language] : arguments.TextsByName("lang")) {
      collations[in.Text(name)] = " COLLATE " + QuoteName(language);
    }
  }
  Names keys;
  for (const auto& [name, direction] : order) {
    keys.push_back(fmt::format("{}{} {} NULLS LAST", in.Quoted(name), collations[in.Quoted(name)],
                               arguments.ChoiceIn({direction}, "order", {"asc", "desc"})));
  }
  step.work = Work::kGathers;
  // Ties keep their order, which cannot show if they are alike in every column.
  if (by_all) return fmt::format("FROM {} ORDER BY {}", in.sql, Commas(keys));
  return fmt::format("SELECT {} FROM {} ORDER BY {}, {}", in.List(), in.Numbered(), Commas(keys),
                     kRow);
}

void CloneTable(Call& call) {
  call.AllowOutput();
  const auto rows = call.arguments.OptionalInteger("nbRows");
  const auto offset = call.arguments.OptionalInteger("offset");
  Plan plan = call.Narrowed(true);
  call.arguments.Finish();
  if (rows || offset) {
    const auto write = [rows, offset](Step& step) {
      if (rows) step.work = Work::kGathers;
      return fmt::format("FROM {}{} OFFSET {}", step.In().sql,
                         rows ? fmt::format(" LIMIT {}", *rows) : "", offset.value_or(0));
    };
    plan = call.Extend(write, {plan});
  }
  call.AssignOutput(plan);
}

}  // namespace

void AddRowVerbs(Verbs& verbs) {
  verbs.AddStep("filter", [](Step& step) { return step.Query({}, step.Sql("conditions", true)); });
  verbs.AddStep("removeRows", [](Step& step) {
    return step.Query({}, step.Sql("conditions", true) + " IS NOT TRUE");
  });
  verbs.AddStep("keep", KeepOrRemove(true));
  verbs.AddStep("remove", KeepOrRemove(false));
  verbs.AddStep("removeMissing", RemoveMissing);
  verbs.AddStepWithOutput("selectRows", SelectRows);
  verbs.AddStep("skip", [](Step& step) {
    return fmt::format("FROM {} OFFSET {}", step.In().sql, step.arguments.Integer("count"));
  });
  verbs.AddStep("sample", Sample);
  verbs.AddStep("removeDuplicates", RemoveDuplicates);
  verbs.AddStep("sort", Sort);
  verbs.Add("cloneTable", CloneTable);
}

}  // namespace lakelet::table
