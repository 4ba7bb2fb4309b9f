#include "operations/text_sql.h"

#include <fmt/format.h>

#include "engine/quote.h"

namespace lakelet::operations {
namespace {

using engine::QuoteText;
using parquet::Kind;
using parquet::Type;

bool IsNumber(Kind kind) {
  return kind == Kind::kInteger || kind == Kind::kFloat || kind == Kind::kDecimal;
}

bool IsMoment(Kind kind) {
  return kind == Kind::kDate || kind == Kind::kTimestamp;
}

// The engine's INT8 has 8 bytes, where its UINT8 has 8 bits.
std::string IntegerType(const Type& type) {
  if (type.is_unsigned) return fmt::format("UINT{}", type.width);
  return type.width == 8 ? "TINYINT" : fmt::format("INT{}", type.width);
}

// How the CSV scanner wants a value of the type spelled, or empty if any text will do. SQL's casts
// take far more, such as `1-2-3` and `epoch` for dates, and `0x1F` and `007` for numbers.
std::string Spelling(const Type& type) {
  const std::string minutes =
      fmt::format(R"(:\d\d(:\d\d(\.\d{{1,{}}}0*)?)?)", type.scale > 6 ? 9 : 6);
  switch (type.kind) {
    case Kind::kBool:
      return "(?i:true|false)";
    case Kind::kInteger:
      return R"(-?(0|[1-9]\d*)(\.0*)?|\+(0|[1-9]\d{0,6})(\.0*)?)";
    case Kind::kFloat:
    case Kind::kDecimal:
      return R"(-?(0|[1-9]\d*)|\+(0|[1-9]\d{0,6})|[+-]?(0|[1-9]\d*)(e[+-]?|E[+-])\d{1,4}|)"
             R"([+-]?((0|[1-9]\d*)\.\d*|\.\d+)([eE][+-]?\d{1,4})?|[+-]?(?i:nan|inf|infinity))";
    case Kind::kTime:
      return R"(([01]\d|2[0-3]))" + minutes;
    case Kind::kDate:
    case Kind::kTimestamp:
      return fmt::format(
          R"({}([ T]([01]?\d|2[0-3]){}{})?)",
          R"(([1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])(-\d\d?-\d\d?|/\d\d?/\d\d?|\.\d\d\.\d\d))",
          minutes, type.kind == Kind::kDate ? "" : R"((Z|[+-]\d\d(:?\d\d)?)?)");
    default:
      return "";
  }
}

std::string IfSpelled(const std::string& text, const std::string& pattern,
                      const std::string& value) {
  return fmt::format("CASE WHEN regexp_full_match({}, {}) THEN {} END", text,
                     QuoteText(fmt::format(R"([ \t]*({})[ \t]*)", pattern)), value);
}

// SQL's casts round a fraction and drop a time of day, where these give null.
std::string Convert(const std::string& source, const Type& type) {
  const auto as = [&](std::string_view name) {
    return fmt::format("TRY_CAST({} AS {})", source, name);
  };
  const auto if_same = [&](std::string_view name, std::string_view wider) {
    return fmt::format("CASE WHEN {0}::{1} = {2} THEN {0} END", as(name), wider, as(wider));
  };
  switch (type.kind) {
    case Kind::kBool:
      return as("BOOLEAN");
    case Kind::kInteger:
      return as(IntegerType(type));
    case Kind::kFloat:
      return as(type.width == 64 ? "DOUBLE" : "FLOAT");
    case Kind::kDecimal:
      if (type.width > 38) return as("DOUBLE");
      return if_same(fmt::format("DECIMAL({}, {})", type.width, type.scale), "DOUBLE");
    case Kind::kDate:
      return if_same("DATE", "TIMESTAMP");
    case Kind::kTime:
      return as("TIME");
    case Kind::kTimestamp:
      return as("TIMESTAMPTZ");
    case Kind::kUuid:
      return as("UUID");
    case Kind::kJson:
      return fmt::format("CASE WHEN json_valid({0}) THEN {0} END", source);
    default:
      return source + "::VARCHAR";
  }
}

// The casts know no dots in a date, no spaces after it, and no offset straight after the minutes.
std::string CastableMoment(const std::string& text) {
  return fmt::format(
      R"(regexp_replace(regexp_replace(trim({}, ' ' || chr(9)), '^(\d+)\.(\d+)\.', '\1-\2-'), )"
      R"('([ T]\d+:\d+)([Z+-])', '\1:00\2'))",
      text);
}

}  // namespace

bool NeedsRawText(const contract::Target& target) {
  const Kind found = target.Field().type.kind;
  const Kind wanted = target.type.kind;
  const bool is_alike = found == wanted || (IsNumber(found) && IsNumber(wanted)) ||
                        (IsMoment(found) && IsMoment(wanted));
  return !is_alike || wanted == Kind::kString || !target.text_format.empty();
}

std::string FromText(const std::string& field, const contract::Target& target) {
  const Type& type = target.type;
  if (!target.text_format.empty() && type.kind != Kind::kString) {
    // Whatever its format, strptime takes the words `epoch` and `infinity`.
    const std::string parsed =
        fmt::format("try_strptime({}, {})", field, QuoteText(target.text_format));
    return IfSpelled(field, R"(.*\d.*)", Convert(parsed, type));
  }
  const bool may_have_fraction =
      type.kind == Kind::kInteger && target.Field().type.kind != Kind::kInteger;
  const std::string spelling = Spelling(type);
  if (spelling.empty() || (!NeedsRawText(target) && !may_have_fraction))
    return Convert(field, type);
  return IfSpelled(field + "::VARCHAR", spelling,
                   Convert(IsMoment(type.kind) ? CastableMoment(field) : field, type));
}

}  // namespace lakelet::operations
