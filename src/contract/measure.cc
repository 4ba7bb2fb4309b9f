#include "contract/measure.h"

#include <fmt/format.h>

#include <algorithm>

#include "contract/literal.h"

namespace lakelet::contract {
namespace {

using parquet::Kind;
using parquet::Type;

constexpr int kMaxDecimalDigits = 38;  // the engine reads wider decimals as doubles

bool IsNumber(const Type& type) {
  return type.kind == Kind::kInteger || type.kind == Kind::kFloat ||
         (type.kind == Kind::kDecimal && type.width <= kMaxDecimalDigits);
}

bool IsOrdered(const Type& type) {
  return IsNumber(type) || type.kind == Kind::kDate || type.kind == Kind::kTime ||
         type.kind == Kind::kTimestamp;
}

bool IsText(const Type& type) {
  return type.kind == Kind::kString || type.kind == Kind::kJson || type.kind == Kind::kUuid;
}

bool Applies(const Rule& rule, const Type& type) {
  switch (rule.metric) {
    case Metric::kBelow:
    case Metric::kAbove:
      return IsOrdered(type);
    case Metric::kNotMultiple:
      return IsNumber(type);
    case Metric::kRepeatedItems:
      return type.kind == Kind::kList;
    case Metric::kShorter:
    case Metric::kLonger:
      return rule.name.ends_with("Items") ? type.kind == Kind::kList : IsText(type);
    case Metric::kInvalid:
      return IsOrdered(type) || IsText(type) || type.kind == Kind::kBool;
    default:
      return true;
  }
}

void PrepareRange(Measure& measure, const Type& type) {
  Rule& rule = measure.rule;
  const std::optional<Literal> literal = ParseLiteral(rule.argument, type);
  if (!literal) {
    rule.unsupported =
        fmt::format("'{}' is not a value of {}", rule.argument, StoredTypeName(type));
    return;
  }
  measure.limit = literal->value;
  const int outward = rule.metric == Metric::kBelow ? literal->remainder : -literal->remainder;
  measure.limit_offends = outward == 0 ? rule.is_exclusive : outward > 0;
}

// With no limit, the engine compares in floating point: so it is for floats, and for a step that
// is finer than the column's last digit or larger than its largest value.
void PrepareMultiple(Measure& measure, const Type& type) {
  const std::optional<Literal> step = ParseLiteral(measure.rule.argument, type);
  if (step && step->remainder == 0 && type.kind != Kind::kFloat) measure.limit = step->value;
}

void PrepareValues(Measure& measure, const std::vector<std::string>& texts, Type type) {
  if (type.kind == Kind::kUuid) type = {.kind = Kind::kString};
  for (const std::string& text : texts) {
    const std::optional<Literal> literal = ParseLiteral(text, type);
    if (literal && literal->remainder == 0) measure.values.push_back(literal->value);
  }
  std::ranges::sort(measure.values);
  measure.values.erase(std::ranges::unique(measure.values).begin(), measure.values.end());
}

// What a metric counts: a noun, and the words after it.
std::pair<std::string_view, std::string_view> WordsFor(Metric metric) {
  switch (metric) {
    case Metric::kRows:
      return {"row", ""};
    case Metric::kNulls:
      return {"null", ""};
    case Metric::kBelow:
    case Metric::kAbove:
      return {"value", " out of range"};
    case Metric::kShorter:
      return {"value", " too short"};
    case Metric::kLonger:
      return {"value", " too long"};
    case Metric::kNotMultiple:
      return {"value", " with a remainder"};
    case Metric::kRepeatedItems:
      return {"list", " with a repeat"};
    case Metric::kInvalid:
      return {"invalid value", ""};
    case Metric::kMissing:
      return {"missing value", ""};
    case Metric::kDuplicates:
      return {"duplicate", ""};
    case Metric::kUnconvertible:
      return {"value", " of another type"};
  }
  return {};
}

// Such as "3 nulls", or "at least 1 value out of range, such as -5".
std::string Describe(const Measure& measure, const Tally& tally, int64_t rows) {
  const auto [least, most] = tally.count;
  const bool is_upper = least == 0 && most > 0;
  const int64_t count = is_upper ? most : least;
  const auto [noun, rest] = WordsFor(measure.rule.metric);
  std::string text = fmt::format("{} {}{}{}", count, noun, count == 1 ? "" : "s", rest);
  if (least != most) text.insert(0, is_upper ? "at most " : "at least ");
  if (measure.rule.threshold.is_percent && rows > 0) {
    text += fmt::format(" ({:.3g}%)", 100 * static_cast<double>(count) / static_cast<double>(rows));
  }
  if (tally.example) {
    const bool is_text =
        IsText(measure.targets[0].type) || measure.rule.metric == Metric::kUnconvertible;
    text += fmt::format("{0} {1}{2}{1}", most == 1 ? ":" : ", such as", is_text ? "'" : "",
                        *tally.example);
  }
  return text;
}

Finding Blank(const Measure& measure) {
  Finding finding{.rule = measure.rule.name, .expected = measure.rule.expected};
  for (const Target& target : measure.targets) {
    finding.column += (finding.column.empty() ? "" : ", ") + target.name;
  }
  return finding;
}

}  // namespace

Measure Prepare(Rule rule, std::vector<Target> targets) {
  Measure measure{.rule = std::move(rule), .targets = std::move(targets)};
  const Metric metric = measure.rule.metric;
  std::string& unsupported = measure.rule.unsupported;
  if (!unsupported.empty() || metric == Metric::kRows) return measure;
  if (measure.targets.empty()) {
    unsupported = "it needs a column, so it belongs under a property";
    return measure;
  }
  const Target& target = measure.targets[0];
  const Type& type = target.type;
  if (measure.rule.threshold.is_percent && target.Field().repetition_level > 0) {
    unsupported = "a share of the rows means nothing inside a list";
  } else if (type.kind == Kind::kNull) {
    return measure;  // it has no values to break any rule
  } else if (!Applies(measure.rule, type)) {
    unsupported = fmt::format("it does not apply to {}", StoredTypeName(type));
  } else if (metric == Metric::kBelow || metric == Metric::kAbove) {
    PrepareRange(measure, type);
  } else if (metric == Metric::kShorter || metric == Metric::kLonger) {
    measure.limit = parquet::Int128{std::stoll(measure.rule.argument)};
  } else if (metric == Metric::kNotMultiple) {
    PrepareMultiple(measure, type);
  } else if (measure.rule.values) {
    PrepareValues(measure, *measure.rule.values, type);
  }
  return measure;
}

Finding Judge(const Measure& measure, const Tally& tally, int64_t rows, Evidence evidence) {
  Finding finding = Blank(measure);
  if (const std::optional<bool> passes = measure.rule.threshold.Accepts(tally.count, rows)) {
    finding.outcome = *passes ? Outcome::kPass : Outcome::kFail;
    finding.evidence = evidence;
    finding.found = Describe(measure, tally, rows);
  } else {
    finding.outcome = Outcome::kUndecided;
    finding.found = "it needs the data";
  }
  return finding;
}

Finding NotChecked(const Measure& measure, std::string reason) {
  Finding finding = Blank(measure);
  finding.outcome = Outcome::kNotChecked;
  finding.found = std::move(reason);
  return finding;
}

}  // namespace lakelet::contract
