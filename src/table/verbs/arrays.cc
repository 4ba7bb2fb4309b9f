// Rows that the user's program passes in.

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "table/call.h"

namespace lakelet::table {
namespace {

using engine::PackedColumn;
using engine::PackedRows;
using Tag = PackedColumn::Tag;

// For rows of a form that the binding does not pack by itself.
PackedRows PackArgument(Arguments& arguments) {
  const Datum& given = arguments.Required("rows");
  const auto* rows = given.If<Datum::List>();
  if (rows == nullptr) arguments.Refuse("rows", "a list", given);
  PackedRows packed;
  std::unordered_map<std::string_view, size_t> places;
  for (size_t row = 0; row < rows->size(); ++row) {
    const auto* fields = (*rows)[row].If<Datum::Fields>();
    if (fields == nullptr) arguments.Refuse("each row", "values by name", (*rows)[row]);
    for (const auto& [name, value] : *fields) {
      const auto [place, is_new] = places.try_emplace(name, places.size());
      if (is_new) packed.names.push_back(name);
      PackedColumn& column = is_new ? packed.columns.emplace_back() : packed.columns[place->second];
      column.PadTo(row);
      if (column.Size() == row) column.Add(value);
    }
  }
  for (PackedColumn& column : packed.columns) column.PadTo(rows->size());
  return packed;
}

// JavaScript has a column of integers as doubles, but for those too large to be one.
bool IsIntegersAsDoubles(const PackedColumn& column) {
  if (!column.Has(Tag::kReal) || (!column.Has(Tag::kInteger) && column.Others().empty())) {
    return false;
  }
  bool has_large = false;
  for (size_t row = 0; row < column.Size(); ++row) {
    const Datum value = column.At(row);
    const double size = std::abs(NumberOf(value).value_or(0));
    if (value.If<double>() == nullptr) {
      has_large = has_large || size >= kLargestCount || value.If<Datum::Spelled>() != nullptr;
    } else if (size != std::trunc(size) || size > kLargestCount) {
      return false;
    }
  }
  return has_large;
}

PackedColumn AsIntegers(const PackedColumn& column) {
  PackedColumn integers;
  for (size_t row = 0; row < column.Size(); ++row) {
    const bool is_real = column.TagAt(row) == Tag::kReal;
    integers.Add(is_real ? Datum{static_cast<int64_t>(column.RealAt(row))} : column.At(row));
  }
  return integers;
}

Plan Keep(Planner& planner, const PackedRows& rows, const Relation& like) {
  Names list;
  Fingerprint history = 0;
  for (const PackedColumn& column : rows.columns) {
    const std::string& name = rows.names[list.size()];
    const Column* model = like.Look(name);
    const std::string type = model != nullptr ? model->type : "VARCHAR";
    list.push_back((column.IsAllNull() ? "NULL::" + type + " AS " : "") + QuoteName(name));
    history = Mix(history, name);
    for (const std::string_view buffer : column.Buffers()) history = Mix(history, buffer);
    for (const Datum& other : column.Others()) history = MixDatum(history, other);
  }
  try {
    return planner.Keep("SELECT " + Commas(list) + " FROM given", history, &rows);
  } catch (const Error& error) {
    if (error.Kind() != ErrorKind::kUsage) throw;
    throw TableError(Fault::kArgumentType, "{}", error.what());
  }
}

bool HoldsEveryValue(Planner& planner, const Node& rows, const Column& now, const Column& old) {
  const bool was_spelled = old.type == "UUID" || old.type == "TIME" || old.type.starts_with("ENUM");
  const bool is_alike = (old.numeric && now.numeric) || (IsMoment(old) && IsMoment(now)) ||
                        (was_spelled && FamilyOf(now) == Family::kText);
  if (!is_alike) return false;
  return planner.Value(fmt::format("SELECT count(*) FROM {0} WHERE TRY_CAST(TRY_CAST({1} AS {2}) "
                                   "AS {3}) IS DISTINCT FROM {1}",
                                   *rows.table, QuoteName(now.name), old.type, now.type)) == "0";
}

// SQL for what the language saw of an old value, if that was less than the whole.
std::optional<std::string> SeenOf(const Column& now, const Column& old) {
  if (old.type == "TIMESTAMP_NS" && now.type == "TIMESTAMP") return R"("lakelet:old"::TIMESTAMP)";
  if (old.type != "INTERVAL" || now.type != "DOUBLE") return std::nullopt;
  return R"(epoch_us("lakelet:old") / 1000)";
}

// The old value that each new one stands for, or else NULL.
std::string OldValue(const std::string& old_rows, const std::string& name,
                     const std::string& seen) {
  const std::string fault = fmt::format(
      "The column {} has values that the function cannot tell apart. Convert it to text first",
      QuoteName(name));
  return fmt::format(
      R"((SELECT if(count(DISTINCT "lakelet:old"::VARCHAR) > 1, error({3}), any_value("lakelet:old")) )"
      R"(FROM (SELECT {0} AS "lakelet:old" FROM {1}) WHERE {2} = {0}))",
      QuoteName(name), old_rows, seen, Quote(fault));
}

// After `updateWithJS`. The language has fewer types than the table, so a column goes back to its
// old type if that holds every new value, and a value that comes back gets again the nanoseconds or
// the months that it had.
void ReplaceRows(Call& call) {
  Planner& planner = call.planner;
  const Relation before = call.Shape();
  if (HasNoRows(call)) return call.Assign(planner.Keep("FROM " + before.sql + " LIMIT 0", 0));
  const Plan rows = KeepRows(call, before);
  const Relation in = planner.Fix(rows);
  Changes changes;
  bool looks_up = false;
  for (const Column& column : in.columns) {
    const Column* old = before.Look(column.name);
    if (old == nullptr || old->type == column.type) continue;
    const std::string name = QuoteName(column.name);
    std::string sql;
    if (HoldsEveryValue(planner, *rows, column, *old)) sql = name + "::" + old->type;
    if (const auto seen = SeenOf(column, *old)) {
      const std::string found = OldValue(planner.Fix(call.Table()).sql, column.name, *seen);
      if (!sql.empty()) {
        sql = fmt::format("coalesce({}, {})", found, sql);
      } else if (planner.Value(fmt::format("SELECT count({}) - count({}) FROM {}", name, found,
                                           in.sql)) == "0") {
        sql = found;
      }
      looks_up = true;
    }
    if (!sql.empty()) changes.emplace_back(column.name, sql);
  }
  if (looks_up) {
    const Fingerprint history = Mix(rows->history, call.Table()->history);
    return call.Assign(planner.Keep(in.SelectInOrder(changes), history));
  }
  call.arguments = {};
  call.Assign(call.Extend([changes](Step& step) { return step.In().Select(changes); }, {rows}));
}

}  // namespace

bool HasNoRows(Call& call) {
  if (call.request.rows) return false;
  const auto* list = call.arguments.Required("rows").If<Datum::List>();
  return list != nullptr && list->empty();
}

Plan KeepRows(Call& call, const Relation& like) {
  std::optional<PackedRows> own;
  if (!call.request.rows) own = PackArgument(call.arguments);
  call.arguments.Finish();
  const PackedRows& rows = own ? *own : *call.request.rows;
  if (rows.names.empty()) {
    throw Error(ErrorKind::kUsage,
                "There are no rows to tell the columns from. {} makes an empty table",
                call.arguments.Spell("setTypes"));
  }
  CheckDistinct(rows.names);
  for (size_t index = 0; index < rows.columns.size(); ++index) {
    if (!IsIntegersAsDoubles(rows.columns[index])) continue;
    if (!own) own = rows;
    own->columns[index] = AsIntegers(rows.columns[index]);
  }
  return Keep(call.planner, own ? *own : rows, like);
}

void AddArrayVerbs(Verbs& verbs) {
  verbs.Add("loadArray", [](Call& call) { call.Assign(KeepRows(call)); });
  verbs.Add("updateWithJS", ReplaceRows);
  verbs.Add("updateWithPython", ReplaceRows);
}

}  // namespace lakelet::table
