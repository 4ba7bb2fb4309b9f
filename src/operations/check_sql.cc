#include "operations/check_sql.h"

#include <fmt/ranges.h>

#include "engine/quote.h"
#include "operations/text_sql.h"

namespace lakelet::operations {
namespace {

using contract::Measure;
using contract::Metric;
using contract::Target;
using engine::QuoteText;
using parquet::Kind;
using parquet::Type;

// How SQL reaches a target's values.
struct Access {
  std::string from;
  std::string stored;  // as the file has it
  std::string value;   // in the target's type, or null if it does not convert
  std::string parent;  // the struct that holds it, if one does
};

Access Reach(const Target& target, const std::string& rows, bool is_text) {
  Access access{.from = rows, .stored = fmt::format("c{}", target.position)};
  for (size_t step = 1; step < target.path.size(); ++step) {
    if (target.path[step - 1]->type.kind == Kind::kList) {
      access = {
          .from = fmt::format("(SELECT unnest({}) AS item FROM {})", access.stored, access.from),
          .stored = "item"};
    } else {
      access.parent = access.stored;
      access.stored =
          fmt::format("struct_extract({}, {})", access.parent, QuoteText(target.path[step]->name));
    }
  }
  access.value = is_text ? FromText(access.stored, target) : access.stored;
  if (target.type.kind == Kind::kTime && target.type.scale < 9) access.value += "::TIME";
  if (target.type.kind == Kind::kUuid || target.type.kind == Kind::kJson)
    access.value += "::VARCHAR";
  access.value = '(' + access.value + ')';
  return access;
}

// Quoted, so that it takes the type of whatever it is compared with.
std::string Literal(const parquet::Value& value, const Type& type) {
  const auto* text = std::get_if<std::string>(&value);
  return QuoteText(text != nullptr ? *text : FormatValue(value, type));
}

std::string IsListed(const Measure& measure, const std::string& value) {
  std::vector<std::string> literals;
  literals.reserve(measure.values.size());
  for (const parquet::Value& listed : measure.values) {
    literals.push_back(Literal(listed, measure.targets[0].type));
  }
  return literals.empty() ? "false" : fmt::format("{} IN ({})", value, fmt::join(literals, ", "));
}

std::string IsInvalid(const Measure& measure, const std::string& value) {
  const contract::Rule& rule = measure.rule;
  const std::string matches =
      fmt::format("regexp_matches({}::VARCHAR, {})", value, QuoteText(rule.argument));
  return fmt::format("{} IS NOT NULL AND NOT ({} AND {})", value,
                     rule.values ? IsListed(measure, value) : "true",
                     rule.argument.empty() ? "true" : matches);
}

std::string IsNotMultiple(const Measure& measure, const std::string& value) {
  const Type& type = measure.targets[0].type;
  if (measure.limit) return fmt::format("{} % {} <> 0", value, FormatValue(*measure.limit, type));
  // 0.3 is a multiple of 0.1, though not in binary, so the last bits are forgiven.
  const double error = type.kind == Kind::kFloat && type.width < 64 ? 0x1p-23 : 0x1p-50;
  return fmt::format(
      "NOT isfinite({0}) OR abs({0} - round({0})) > {1} * abs({0})",
      fmt::format("({}::DOUBLE / {}::DOUBLE)", value, QuoteText(measure.rule.argument)), error);
}

std::string IsOutOfRange(const Measure& measure, const std::string& value) {
  const Type& type = measure.targets[0].type;
  const bool is_below = measure.rule.metric == Metric::kBelow;
  std::string test =
      fmt::format("{} {}{} {}", value, is_below ? '<' : '>', measure.limit_offends ? "=" : "",
                  Literal(measure.limit.value(), type));
  // To the engine, NaN is above every number.
  if (is_below && type.kind == Kind::kFloat) test += fmt::format(" OR isnan({})", value);
  return test;
}

std::string IsNull(const Access& access) {
  if (access.parent.empty()) return access.stored + " IS NULL";
  return fmt::format("({} IS NULL AND {} IS NOT NULL)", access.stored, access.parent);
}

// True of the values that the measure counts.
std::string Condition(const Measure& measure, const Access& access) {
  const std::string& value = access.value;
  const std::string& argument = measure.rule.argument;
  switch (measure.rule.metric) {
    case Metric::kBelow:
    case Metric::kAbove:
      return IsOutOfRange(measure, value);
    case Metric::kShorter:
      return fmt::format("length({}) < {}", value, argument);
    case Metric::kLonger:
      return fmt::format("length({}) > {}", value, argument);
    case Metric::kNotMultiple:
      return IsNotMultiple(measure, value);
    case Metric::kRepeatedItems:
      return fmt::format("list_unique({0}) < list_count({0})", value);
    case Metric::kInvalid:
      return IsInvalid(measure, value);
    case Metric::kMissing:
      return fmt::format("{} OR {}", IsNull(access), IsListed(measure, value));
    case Metric::kUnconvertible:
      return fmt::format("{} IS NOT NULL AND {} IS NULL", access.stored, value);
    default:
      return IsNull(access);
  }
}

// As for SQL's UNIQUE, a key with a null in it repeats no other.
MeasureSql Duplicates(const Measure& measure, const std::string& rows, bool is_text) {
  std::string from;
  std::vector<std::string> parts;
  for (const Target& target : measure.targets) {
    Access access = Reach(target, rows, is_text);
    from = std::move(access.from);
    parts.push_back(std::move(access.value));
  }
  const std::string key =
      parts.size() == 1
          ? parts[0]
          : fmt::format("CASE WHEN {} IS NOT NULL THEN row({}) END",
                        fmt::join(parts, " IS NOT NULL AND "), fmt::join(parts, ", "));
  return {.from = from,
          .count = fmt::format("count({0}) - count(DISTINCT {0})", key),
          .example = fmt::format("SELECT {} AS example FROM {} GROUP BY 1 "
                                 "HAVING count(*) > 1 AND example IS NOT NULL ORDER BY 1",
                                 key, from)};
}

}  // namespace

MeasureSql ToSql(const Measure& measure, const std::string& rows, bool is_text) {
  if (measure.rule.metric == Metric::kRows) return {.from = rows, .count = "count(*)"};
  if (measure.rule.metric == Metric::kDuplicates) return Duplicates(measure, rows, is_text);
  const Access access = Reach(measure.targets[0], rows, is_text);
  const std::string condition = Condition(measure, access);
  MeasureSql sql{.from = access.from, .count = fmt::format("count_if({})", condition)};
  if (measure.rule.metric != Metric::kNulls) {
    sql.example =
        fmt::format("SELECT {} AS example FROM {} WHERE {}", access.stored, access.from, condition);
  }
  return sql;
}

}  // namespace lakelet::operations
