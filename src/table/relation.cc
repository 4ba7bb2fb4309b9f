#include "table/relation.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <set>

#include "table/error.h"

namespace lakelet::table {
namespace {

std::string MomentLiteral(const Datum::Moment& moment) {
  using Kind = Datum::Moment::Kind;
  constexpr std::array<std::pair<Kind, std::string_view>, 5> kForms = {{
      {Kind::kDate, "(DATE '1970-01-01' + ({})::INTEGER)"},
      {Kind::kTime, "(TIME '00:00:00' + to_microseconds({}))"},
      {Kind::kTimestamp, "make_timestamp(({})::BIGINT)"},
      {Kind::kInstant, "make_timestamptz(({})::BIGINT)"},
      {Kind::kDuration, "to_microseconds({})"},
  }};
  if (moment.months != 0) {
    constexpr int64_t kMonth = int64_t{30} * 86'400'000'000;
    return fmt::format("(to_months({}) + to_microseconds({}))", moment.months,
                       moment.count - (moment.months * kMonth));
  }
  const auto* form = std::ranges::find(kForms, moment.kind, [](auto each) { return each.first; });
  return fmt::format(fmt::runtime(form->second), moment.count);
}

std::string SpelledLiteral(const Datum::Spelled& spelled) {
  using Kind = Datum::Spelled::Kind;
  const std::string& text = spelled.text;
  if (spelled.kind == Kind::kUuid) return Quote(text) + "::UUID";
  if (spelled.kind != Kind::kBytes) {
    if (text.find_first_not_of("-.0123456789") == std::string::npos) return "(" + text + ")";
    throw Error(ErrorKind::kUsage, "{} is not a plain number", text);
  }
  std::string hex;
  for (const unsigned char byte : text) hex += fmt::format("{:02x}", byte);
  return "unhex('" + hex + "')";
}

}  // namespace

Family FamilyOf(const Column& column) {
  const std::string& type = column.type;
  if (type == "VARCHAR") return Family::kText;
  if (column.numeric) {
    return type.find("INT") != std::string::npos ? Family::kInteger : Family::kFraction;
  }
  if (type == "DATE") return Family::kDate;
  if (!type.starts_with("TIME") || type.ends_with(']')) return Family::kOther;
  return type.starts_with("TIMESTAMP") ? Family::kTimestamp : Family::kTime;
}

bool IsMoment(const Column& column) {
  const Family family = FamilyOf(column);
  return family == Family::kDate || family == Family::kTimestamp || family == Family::kTime;
}

bool SameName(std::string_view left, std::string_view right) {
  const auto lower = [](unsigned char byte) { return std::tolower(byte); };
  return std::ranges::equal(left, right, {}, lower, lower);
}

Relation Relation::Stub(Columns columns, uint64_t bytes) {
  Names nulls;
  for (const auto& [name, type, numeric] : columns) {
    nulls.push_back((type == "NULL" ? type : "NULL::" + type) + " AS " + QuoteName(name));
  }
  return {.sql = "(SELECT " + Commas(nulls) + ")", .columns = std::move(columns), .bytes = bytes};
}

const Column* Relation::Look(std::string_view name) const {
  for (const Column& column : columns) {
    if (SameName(column.name, name)) return &column;
  }
  return nullptr;
}

const Column& Relation::Find(std::string_view name) const {
  if (const Column* column = Look(name)) return *column;
  throw TableError(Fault::kUnknownName, "There is no column {}. {}", QuoteName(name),
                   ColumnsSentence());
}

std::string Relation::Quoted(std::string_view name) const {
  return QuoteName(Find(name).name);
}

Names Relation::Quoted(const Names& names) const {
  Names quoted;
  for (const std::string& name : names) quoted.push_back(Quoted(name));
  return quoted;
}

std::string Relation::Text(std::string_view name) const {
  const Column& column = Find(name);
  if (FamilyOf(column) == Family::kText || column.type.starts_with("ENUM")) return Quoted(name);
  throw TableError(Fault::kColumnType, "The column {} is {}, not text. Convert it first",
                   Quoted(name), column.type);
}

std::string Relation::Number(std::string_view name) const {
  if (Find(name).numeric) return Quoted(name);
  throw TableError(Fault::kColumnType, "The column {} is {}, not a number. Convert it first",
                   Quoted(name), Find(name).type);
}

Names Relation::ColumnNames() const {
  Names names;
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

std::string Relation::ColumnsSentence() const {
  return "The columns are " + List();
}

const std::string& Relation::New(const std::string& name) const {
  CheckName(name);
  if (Look(name) == nullptr) return name;  // NOLINT(bugprone-return-const-ref-from-parameter)
  throw Error(ErrorKind::kUsage, "There is already a column {}. {}", Quoted(name),
              ColumnsSentence());
}

std::string Relation::List(const Changes& changes) const {
  Names list;
  for (const Column& column : columns) list.push_back(QuoteName(column.name));
  for (const auto& [name, expression] : changes) {
    const Column* old = Look(name);
    std::string& place = old != nullptr ? list[old - columns.data()] : list.emplace_back();
    place = expression + " AS " + QuoteName(old != nullptr ? old->name : name);
  }
  return Commas(list);
}

std::string Relation::Select(const Changes& changes) const {
  return "SELECT " + List(changes) + " FROM " + sql;
}

std::string Relation::Numbered() const {
  return fmt::format("(SELECT *, row_number() OVER () AS {} FROM {})", kRow, sql);
}

std::string Relation::SelectInOrder(const Changes& changes) const {
  return fmt::format("SELECT {} FROM {} ORDER BY {}", List(changes), Numbered(), kRow);
}

void CheckDistinct(const Names& names) {
  std::set<std::string> seen;
  for (std::string name : names) {
    CheckName(name);
    const std::string quoted = QuoteName(name);
    for (char& letter : name) letter = static_cast<char>(std::tolower(letter & 0xff));
    if (!seen.insert(name).second) {
      throw Error(ErrorKind::kUsage, "Two columns would be named {}. Names ignore case", quoted);
    }
  }
}

std::string Commas(const Names& parts) {
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string Quote(std::string_view text) {
  if (text.find('\0') == std::string_view::npos) return engine::QuoteText(text);
  return "decode(" + SpelledLiteral({Datum::Spelled::Kind::kBytes, std::string(text)}) + ")";
}

std::string Literal(const Datum& value) {
  if (value.IsNull()) return "NULL";
  if (const auto* flag = value.If<bool>()) return *flag ? "true" : "false";
  if (const auto* integer = value.If<int64_t>()) return fmt::format("({})", *integer);
  if (const auto* real = value.If<double>()) {
    // JavaScript has no other way to write an integer.
    const bool whole = *real == std::trunc(*real) && std::abs(*real) <= kLargestCount;
    return whole ? fmt::format("({:.0f})", *real) : fmt::format("'{}'::DOUBLE", *real);
  }
  if (const auto* text = value.If<std::string>()) return Quote(*text);
  if (const auto* moment = value.If<Datum::Moment>()) return MomentLiteral(*moment);
  if (const auto* spelled = value.If<Datum::Spelled>()) return SpelledLiteral(*spelled);
  throw TableError(Fault::kArgumentType, "A value must be a number, a text, a date or a boolean");
}

std::string Rounded(const std::string& sql, std::optional<int64_t> decimals) {
  return decimals ? fmt::format("round({}, {})", sql, *decimals) : sql;
}

std::string SqlType(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 24> kTypes = {{
      {"integer", "INTEGER"},
      {"bigint", "BIGINT"},
      {"float", "DOUBLE"},
      {"number", "DOUBLE"},
      {"double", "DOUBLE"},
      {"string", "VARCHAR"},
      {"varchar", "VARCHAR"},
      {"boolean", "BOOLEAN"},
      {"date", "DATE"},
      {"time", "TIME"},
      {"datetime", "TIMESTAMP"},
      {"timestamp", "TIMESTAMP"},
      {"datetimeTz", "TIMESTAMP WITH TIME ZONE"},
      {"timestamp with time zone", "TIMESTAMP WITH TIME ZONE"},
      {"timestamptz", "TIMESTAMP WITH TIME ZONE"},
      {"int", "INTEGER"},
      {"text", "VARCHAR"},
      {"tinyint", "TINYINT"},
      {"smallint", "SMALLINT"},
      {"hugeint", "HUGEINT"},
      {"interval", "INTERVAL"},
      {"uuid", "UUID"},
      {"blob", "BLOB"},
      {"json", "JSON"},
  }};
  std::string plain = Unspelled(name);
  Names known;
  for (const auto& [spelling, type] : kTypes) {
    if (plain == Unspelled(spelling)) return std::string(type);
    if (plain == Unspelled(spelling) + "[]") return std::string(type) + "[]";
    known.emplace_back(spelling);
  }
  constexpr std::string_view kDecimal = "decimal(";
  if (plain.starts_with(kDecimal) && plain.ends_with(')') &&
      plain.find_first_not_of("0123456789, ", kDecimal.size()) == plain.size() - 1) {
    return plain.replace(0, kDecimal.size(), "DECIMAL(");
  }
  throw Error(ErrorKind::kUsage, "There is no type '{}'. The types are {} and decimal(p, s)", name,
              Commas(known));
}

}  // namespace lakelet::table
