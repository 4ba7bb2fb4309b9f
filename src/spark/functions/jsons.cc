// JSON in strings.

#include <algorithm>
#include <cmath>

#include "spark/functions/text_options.h"
#include "spark/syntax/parser.h"
#include "spark/variant.h"

namespace lakelet::spark {
namespace {

constexpr JsonSyntax kLenient = {.control_codes = true};
constexpr std::string_view kSyntaxOptions =
    "allowsinglequotes allownumericleadingzeros allowunquotedcontrolchars";

// Spark copies JSON through doubles.
std::string Copied(const Json& json) {
  return JsonText(json, [](const Json& number) {
    return number.IsInteger() ? number.text : DoubleText(ParseDouble(number.text).value_or(NAN));
  });
}

Datum Unquoted(const Json* json, Row& row) {
  if (json == nullptr || json->form == Json::kNull) return {};
  return row.Keep(json->form == Json::kText ? json->text : Copied(*json));
}

// Adds the JSON of what a path finds. Matches of [*] form an array, except that the outermost
// gives a single match alone.
void Collect(const Json& json, std::span<const PathStep> path, bool outermost,
             std::vector<std::string>& found) {
  if (path.empty()) {
    found.push_back(Copied(json));
  } else if (path[0].form != PathStep::kEach) {
    const Json* next = Follow(json, path[0]);
    const bool by_key = path[0].form == PathStep::kKey;
    if (next == nullptr || (by_key && next->form == Json::kNull)) return;
    Collect(*next, path.subspan(1),
            outermost && (by_key || path.size() < 2 || path[1].form != PathStep::kEach), found);
  } else if (json.form == Json::kList) {
    if (path.size() > 1 && path[1].form == PathStep::kEach) Refuse("[*][*] in a JSON path");
    std::vector<std::string> matches;
    for (const Json& item : json.items) Collect(item, path.subspan(1), false, matches);
    if (matches.empty()) return;
    found.push_back(outermost && matches.size() == 1 ? matches[0] : "[" + Join(matches, ",") + "]");
  }
}

Datum GetJsonObject(Row& row) {
  const std::optional<Json> json = ParseJson(row.Text(0), kLenient);
  const std::optional<std::vector<PathStep>> path = ParsePath(row.Text(1));
  if (!json || !path) return {};
  std::vector<std::string> found;
  Collect(*json, *path, true, found);
  if (found.empty()) return {};
  const bool raw =
      found[0].starts_with('"') && std::ranges::count(*path, PathStep::kEach, &PathStep::form) == 0;
  return row.Keep(raw ? ParseJson(found[0])->text : found[0]);
}

// json:a.b[0] of a string or a variant. The parser marks each step with its first character.
void FollowSteps(const Json& json, std::span<const Datum> steps, bool any_case, Json& found) {
  if (steps.empty()) {
    found = json;
    return;
  }
  const char form = steps[0].Text()[0];
  const std::string_view key = steps[0].Text().substr(1);
  if (form == '*' && json.form == Json::kList) {
    found.form = Json::kList;
    for (const Json& item : json.items)
      FollowSteps(item, steps.subspan(1), any_case, found.items.emplace_back(Json{.text = "null"}));
    return;
  }
  const Json* next =
      form == '#' ? Follow(json, {PathStep::kIndex, "", static_cast<size_t>(*ParseInteger(key))})
                  : json.Member(key);
  for (const Json& item : json.items) {
    if (next == nullptr && any_case && form == '.' && SameWord(item.key, key)) next = &item;
  }
  if (next != nullptr) FollowSteps(*next, steps.subspan(1), any_case, found);
}

Datum AtSteps(Row& row) {
  const bool variant = row.result == kVariant;
  const std::optional<Json> json = variant ? ReadVariant(row[0]) : ParseJson(row.Text(0), kLenient);
  Json found;
  if (json) FollowSteps(*json, row.arguments.subspan(1), !variant, found);
  if (!variant) return Unquoted(&found, row);
  return found.form == Json::kNull && found.text.empty() ? Datum() : row.Keep(VariantValue(found));
}

std::optional<Json> ParseWith(const TextOptions& options, std::string_view text) {
  return ParseJson(text, {.single_quotes = options.IsOn("allowSingleQuotes", true),
                          .leading_zeros = options.IsOn("allowNumericLeadingZeros", false),
                          .non_numbers = true,
                          .control_codes = options.IsOn("allowUnquotedControlChars", false)});
}

// Nothing if it is of another type. Within a struct, such a field is NULL.
std::optional<Datum> Converted(const Json& json, const Type& type, const TextOptions& options,
                               Row& row) {
  if (type == kVariant)
    return row.Keep(VariantValue(ReadVariant(std::string_view(VariantValue(json)))));
  if (json.form == Json::kNull) return Datum();
  if (type == kString) return Unquoted(&json, row);
  if (!type.IsNested()) {
    if (type == kTimestamp && json.IsInteger())
      return Cast(ParseInteger(json.text).value_or(0), kLong, type, row);
    const bool text = json.form == Json::kText;
    const bool fits =
        type == kBoolean    ? json.form == Json::kTruth
        : type.IsIntegral() ? json.IsInteger()
        : type.IsFloating()
            ? json.form == Json::kNumber ||
                  (text && HasWord("NaN Infinity +Infinity -Infinity +INF -INF", json.text))
            : text || (type == kDecimal && json.form == Json::kNumber);
    return fits ? options.Read(json.text, type) : std::nullopt;
  }
  if (json.form != (type == kArray ? Json::kList : Json::kObject)) return std::nullopt;
  Datums items(type == kStruct ? type.Fields().size() : 0);
  for (const Json& item : json.items) {
    const auto field = type == kStruct ? std::ranges::find(type.Fields(), item.key, &Field::name)
                                       : type.Fields().end() - 1;
    if (field == type.Fields().end()) continue;
    const std::optional<Datum> value = Converted(item, field->type, options, row);
    if (!value) options.NoteMalformed();
    if (type == kStruct) {
      items[field - type.Fields().begin()] = value.value_or(Datum());
    } else if (value) {
      items.push_back(type == kMap ? row.Pair(row.Keep(item.key), *value) : *value);
    } else {
      return std::nullopt;
    }
  }
  return row.List(items);
}

Datum FromJson(Row& row) {
  if (Trimmed(row.Text(0)).empty()) return {};
  const TextOptions options(row, 2);
  std::optional<Json> json = ParseWith(options, row.Text(0));
  if (json && json->form == Json::kObject && row.result == kArray &&
      row.result.Child(0) == kStruct) {
    json = Json{.form = Json::kList, .items = {*json}};
  }
  const std::optional<Datum> value =
      json ? Converted(*json, row.result, options, row) : std::nullopt;
  if (value && !value->IsNull()) return *value;
  options.NoteMalformed();
  return row.result == kStruct ? row.List(Datums(row.result.Fields().size())) : Datum();
}

std::string Written(const Datum& value, const Type& type, const TextOptions& options) {
  if (value.IsNull()) return "null";
  if (type == kBinary) return JsonString(Base64(value.Text()));
  if (!type.IsNested()) {
    const bool bare =
        type.IsFloating() ? std::isfinite(value.Real()) : type.id <= kDecimal || type == kVariant;
    return bare ? options.Write(value, type) : JsonString(options.Write(value, type));
  }
  std::vector<std::string> parts;
  for (size_t i = 0; i < value.Items().size(); ++i) {
    if (type == kArray) {
      parts.push_back(Written(value[i], type.Child(0), options));
    } else if (type == kMap) {
      // Spark writes a key as it holds it.
      const Type& key = type.Child(0);
      std::string name = ToText(value[i][0], key.IsDatetime() ? kLong : key, Zone::Utc());
      if (key == kStruct && key.Fields().size() == 1)
        name = "[" + name.substr(1, name.size() - 2) + "]";
      parts.push_back(JsonString(name) + ":" + Written(value[i][1], type.Child(1), options));
    } else if (!value[i].IsNull() || !options.IsOn("ignoreNullFields", true)) {
      parts.push_back(JsonString(type.Fields()[i].name) + ":" +
                      Written(value[i], type.Child(i), options));
    }
  }
  if (type != kArray && options.IsOn("sortKeys", false)) {
    std::ranges::stable_sort(parts, {},
                             [](const std::string& part) { return ParseJson(part)->text; });
  }
  return type == kArray ? "[" + Join(parts, ",") + "]" : "{" + Join(parts, ",") + "}";
}

Type Inferred(const Json& json) {
  if (json.form == Json::kNumber && !json.IsInteger()) return kDouble;
  if (json.form < Json::kList) return VariantType(json);
  Type type = json.form == Json::kList ? Type() : Type::Struct({});
  for (const Json& item : json.items) {
    type = MergedType(
        type,
        json.form == Json::kList ? Inferred(item) : Type::Struct({{item.key, Inferred(item)}}),
        kString);
  }
  return json.form == Json::kList ? Type::Array(type) : type;
}

Type SchemaOf(Row& row) {
  const std::optional<Json> json = ParseWith(TextOptions(row, 1), row.Text(0));
  if (!json) Fail("INVALID_JSON_RECORD_TYPE", "'{}' is not JSON", row.Text(0));
  return Inferred(*json);
}

constexpr std::array kFunctions = {
    Scalar("get_json_object", "string, string -> string", GetJsonObject).With(kNoCasts),
    Scalar("$path", "string, string... -> string", AtSteps),
    Scalar("$path", "variant, string... -> variant", AtSteps),
    Scalar("json_tuple", "string, string, string...",
           [](Row& row) {
             const std::optional<Json> json = ParseJson(row.Text(0), kLenient);
             Datums fields;
             for (const Datum& key : row.arguments.subspan(1)) {
               fields.push_back(
                   Unquoted(json && !key.IsNull() ? json->Member(key.Text()) : nullptr, row));
             }
             return row.List(std::array{row.List(fields)});
           })
        .With(kNoCasts)
        .With(kGenerator | kSeesNulls)
        .Planned([](Call& call) {
          std::vector<Field> fields;
          while (fields.size() + 1 < call.Count())
            fields.push_back({fmt::format("c{}", fields.size()), kString});
          return call.Run(Type::Array(Type::Struct(std::move(fields))));
        }),
    Scalar("json_array_length", "string -> int",
           [](Row& row) {
             const std::optional<Json> json = ParseJson(row.Text(0), kLenient);
             return json && json->form == Json::kList ? json->items.size() : Datum();
           })
        .With(kNoCasts),
    Scalar("json_object_keys", "string -> array<string>",
           [](Row& row) {
             const std::optional<Json> json = ParseJson(row.Text(0), kLenient);
             if (!json || json->form != Json::kObject) return Datum();
             Datums keys;
             for (const Json& item : json->items) keys.push_back(row.Keep(item.key));
             return row.List(keys);
           })
        .With(kNoCasts),
    Scalar("from_json", "string, string, map<string,string>?", FromJson)
        .With(kNoCasts)
        .Planned([](Call& call) {
          TextOptions::Check(call, 2, kSyntaxOptions);
          const Type type = SchemaArgument(call);
          if (type == kMap ? type.Child(0) != kString : !type.IsNested() && type != kVariant)
            call.Mismatch();
          return call.Run(type);
        })
        .Shown("$name($1)"),
    Scalar("to_json", "any, map<string,string>? -> string",
           [](Row& row) { return row.Keep(Written(row[0], row.types[0], TextOptions(row, 1))); })
        .Planned([](Call& call) {
          TextOptions::Check(call, 1, "ignorenullfields sortkeys");
          if (!call.TypeOf(0).IsNested() && call.TypeOf(0) != kVariant) call.Mismatch();
          return call.Run(kString);
        })
        .Shown("$name($1)"),
    Scalar("schema_of_json", "string, map<string,string>? -> string",
           [](Row& row) { return row.Keep(WithoutVoid(SchemaOf(row)).Sql()); })
        .With(kNoCasts)
        .Planned([](Call& call) {
          TextOptions::Check(call, 1, kSyntaxOptions);
          if (call.Fixed(0).IsNull()) call.Mismatch();
          return call.Run(kString);
        })
        .Shown("$name($1)"),
    Aggregate("schema_of_json_agg", "string -> string",
              "$merged_schema(duckdb.list(DISTINCT $json_schema($1)))"),
    Scalar("$json_schema", "string -> string",
           [](Row& row) { return row.Keep(SchemaOf(row).Sql()); }),
    Scalar("$merged_schema", "array -> string",
           [](Row& row) {
             Type type;
             for (const Datum& schema : row.Items(0)) {
               if (!schema.IsNull()) type = MergedType(type, ParseType(schema.Text()), kString);
             }
             return row.Keep(WithoutVoid(type).Sql());
           }),
};

}  // namespace

Family JsonFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
