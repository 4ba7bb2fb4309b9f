// Variants.

#include "spark/compiled.h"
#include "spark/functions/text_options.h"
#include "spark/variant.h"

namespace lakelet::spark {
namespace {

constexpr JsonSyntax kStrict = {.single_quotes = false, .sorts_keys = true};

Datum Unparsable(const Row& row) {
  return Fault(row, "MALFORMED_RECORD_IN_PARSING",
               "'{}' is not JSON, or has a key twice. Use try_parse_json to get NULL", row.Text(0));
}

Datum Parsed(Row& batch) {
  JsonSeries series(batch, kStrict);
  return ForEachRow(batch, [&](Row& row) {
    const Json* variant = series.Read(row.Text(0));
    return variant != nullptr ? VariantValue(*variant, row) : Unparsable(row);
  });
}

// Of a variant, or of a string that is to be parsed.
template <CastMode mode>
Datum VariantGet(Row& batch) {
  const bool parses = batch.types[0] == kString;
  JsonSeries series(batch, parses ? kStrict : kVariantSyntax);
  BatchPattern<JsonPath> paths;
  return ForEachRow(batch, [&](Row& row) {
    const Json* found = series.Read(row.Text(0));
    if (found == nullptr && parses) return Unparsable(row);
    if (found == nullptr) FailNoVariant();
    const JsonPath& path = paths.Of(row.Text(1));
    if (!path.is_valid || path.finds_several)
      Fail("INVALID_VARIANT_GET_PATH", "'{}' is not a path such as $.a[0]", row.Text(1));
    for (const PathStep& step : path.steps) {
      found = Follow(*found, step);
      if (found == nullptr) return Datum();
    }
    return FromVariant(*found, row.result, row, mode);
  });
}

Term OfNamedType(Call& call) {
  const Type type = call.Count() > 2 ? SchemaArgument(call, 2) : kVariant;
  return Computed(call.function.kernel, type, {call[0], call[1]}, kBatch);
}

template <CastMode mode>
constexpr Function Getter(std::string_view name, std::string_view signature) {
  return Batched(name, signature, VariantGet<mode>)
      .With(kNoCasts)
      .Planned(OfNamedType)
      .Shown("$name($1, $2)");
}

std::string SchemaText(const Type& type) {
  if (!type.IsNested()) return type.Sql();
  if (type == kArray) return "ARRAY<" + SchemaText(type.Child(0)) + ">";
  std::vector<std::string> fields;
  for (const auto& [name, child] : type.Fields())
    fields.push_back(QuotedName(name) + ": " + SchemaText(child));
  return "OBJECT<" + Join(fields, ", ") + ">";
}

bool HasTextKeys(const Type& type) {
  for (const Field& field : type.Fields()) {
    if (!HasTextKeys(field.type)) return false;
  }
  return type != kMap || type.Child(0) == kString;
}

constexpr std::array kFunctions = {
    Batched("parse_json try_parse_json", "string -> variant", Parsed).With(kNoCasts),
    Getter<CastMode::kStrict>("variant_get", "variant, string, string?"),
    Getter<CastMode::kTry>("try_variant_get", "variant, string, string?"),
    Getter<CastMode::kStrict>("$variant_get", "string, string, string?"),
    Getter<CastMode::kTry>("$try_variant_get", "string, string, string?"),
    Scalar("is_variant_null", "variant -> boolean",
           [](Row& row) -> Datum { return row.Text(0) == "null"; })
        .With(kSeesNulls),
    Scalar("is_valid_variant", "variant -> boolean",
           [](Row& row) -> Datum {
             return ParseJson(row.Text(0), row, {.non_numbers = true}).has_value();
           }),
    Scalar("to_variant_object", "any -> variant",
           [](Row& row) { return ToVariant(row[0], row.types[0], row); })
        .Planned([](Call& call) {
          if (!call.TypeOf(0).IsNested() || !HasTextKeys(call.TypeOf(0))) call.Mismatch();
          return call.Run(kVariant);
        }),
    Scalar("schema_of_variant", "variant -> string",
           [](Row& row) { return row.Keep(SchemaText(VariantType(ReadVariant(row[0], row)))); }),
    Aggregate("schema_of_variant_agg", "variant -> string", "$variants_schema(duckdb.list($1))"),
    Scalar("$variants_schema", "array<variant> -> string",
           [](Row& row) {
             Type type;
             for (const Datum& variant : row.Items(0)) {
               if (variant.IsNull()) continue;
               Context memory(Environment{});
               type = MergedType(type, VariantType(ReadVariant(variant, memory)), kVariant);
             }
             return row.Keep(SchemaText(type));
           })
        .With(kSeesNulls),
};

}  // namespace

Family VariantFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
