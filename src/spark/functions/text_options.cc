#include "spark/functions/text_options.h"

#include "spark/compiled.h"
#include "spark/date_pattern.h"
#include "spark/syntax/parser.h"

namespace lakelet::spark {

void TextOptions::Check(Call& call, size_t index, std::string_view known) {
  if (call.Count() <= index) return;
  for (const Datum& option : call.Fixed(index).Items()) {
    const std::string name = Lower(option[0].Text());
    if (!HasWord(known, name) &&
        !HasWord("dateformat timestampformat timestampntzformat timezone mode", name)) {
      Refuse(fmt::format("the option {} of `{}`", option[0].Text(), call.name));
    }
  }
}

std::optional<std::string_view> TextOptions::Find(std::string_view name) const {
  for (const Datum& option : options_.Items()) {
    if (SameWord(option[0].Text(), name)) return option[1].Text();
  }
  return std::nullopt;
}

void TextOptions::NoteMalformed() const {
  if (!SameWord(Find("mode").value_or("permissive"), "permissive")) {
    Fail("MALFORMED_RECORD_IN_PARSING", "'{}' does not match its schema", row_.Text(0));
  }
}

std::optional<std::string_view> TextOptions::PatternFor(const Type& type) const {
  if (!type.IsDatetime()) return std::nullopt;
  return Find(type == kDate        ? "dateFormat"
              : type == kTimestamp ? "timestampFormat"
                                   : "timestampNTZFormat");
}

const Zone& TextOptions::TimeZone() const {
  return Find("timeZone") ? row_.ZoneNamed(*Find("timeZone")) : row_.SessionZone();
}

std::optional<Datum> TextOptions::Read(std::string_view text, const Type& type) const {
  if (type == kString) return row_.Keep(text);
  const ZoneRules& rules = row_.Surroundings().rules;
  if (const std::optional<std::string_view> pattern = PatternFor(type)) {
    const Datum time = Compiled<DatePattern>(*pattern).Parse(
        text, type == kTimestamp ? &TimeZone() : nullptr, rules);
    if (time.IsNull()) return std::nullopt;
    return type == kDate ? FloorDiv(time.Long(), kDayMicros) : time.Long();
  }
  if (type == kBoolean && !HasWord("true false", Lower(text))) return std::nullopt;
  if (type.IsNested() || type == kBinary || type == kVariant)
    Refuse(fmt::format("reading {} from this text", type.Sql()));
  static const Type text_type(kString);
  std::optional<Context> zoned;
  if (Find("timeZone")) zoned.emplace(Environment{&TimeZone(), rules});
  const Datum value = Cast(text, text_type, type, zoned ? *zoned : row_, CastMode::kTry);
  return value.IsNull() ? std::nullopt : std::optional(value);
}

std::string_view TextOptions::Write(const Datum& value, const Type& type) const {
  if (!type.IsDatetime()) {
    const Zone& zone = TimeZone();
    if (type == kString) return value.Text();
    // A decimal that is not as small as 0.000001 has no exponent.
    if (type == kDecimal && type.scale > 6) return row_.Keep(LiteralText(value, type, zone)).Text();
    if (!HasShortText(type)) return row_.Keep(ToText(value, type, zone)).Text();
    return row_.Written(WriteShortText(value, type, zone, row_.Room(kNumberBytes))).Text();
  }
  const std::string_view usual = type == kDate        ? "yyyy-MM-dd"
                                 : type == kTimestamp ? "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"
                                                      : "yyyy-MM-dd'T'HH:mm:ss.SSS";
  return Compiled<DatePattern>(PatternFor(type).value_or(usual))
      .Format(type == kDate ? LocalTime(value.Long(), 0) : value.Long(),
              type == kTimestamp ? TimeZone() : Zone::Utc(), row_)
      .Text();
}

Type TextOptions::Infer(std::string_view text, TypeId whole) const {
  if (text.empty()) return kVoid;
  if (const std::optional<int64_t> number = ParseInteger(text))
    return FitsBits(*number, 32) ? whole : kLong;
  if (text.find_first_not_of("+-0123456789") == std::string_view::npos && Numeral::Parse(text)) {
    Refuse("inferring the type of an integer beyond BIGINT");
  }
  for (const TypeId type : {kDouble, kBoolean, kDate, kTimestamp}) {
    if ((type != kDate || text.size() == 10) && Read(text, type)) return type;
  }
  return kString;
}

Type SchemaArgument(const Call& call, size_t index) {
  if (!call[index]->value || call[index]->value->IsNull()) {
    Fail("INVALID_SCHEMA.NON_STRING_LITERAL",
         "The schema must be a constant string such as 'a INT'");
  }
  const std::string_view schema = call[index]->value->Text();
  if (Trimmed(schema).starts_with('{')) Refuse("schemas in JSON. Write one such as 'a INT'");
  return ParseSchema(schema);
}

Type WithoutVoid(const Type& type) {
  if (!type.IsNested()) return type == kVoid ? kString : type;
  std::vector<Field> fields = type.Fields();
  for (Field& field : fields) field.type = WithoutVoid(field.type);
  return type.WithFields(std::move(fields));
}

}  // namespace lakelet::spark
