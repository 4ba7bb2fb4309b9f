// JSON in strings.

#include <algorithm>
#include <cmath>

#include "spark/compiled.h"
#include "spark/functions/text_options.h"
#include "spark/short_numbers.h"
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
    return number.IsInteger() ? std::string(number.text)
                              : DoubleText(ParseDouble(number.text).value_or(NAN));
  });
}

Datum Unquoted(const Json* json, Row& row) {
  if (json == nullptr || json->form == Json::kNull) return {};
  const bool as_it_is =
      json->form < Json::kList && (json->form != Json::kNumber || json->IsInteger());
  return as_it_is ? json->text : row.Keep(Copied(*json));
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
  const auto& path = Compiled<JsonPath>(row.Text(1));
  if (!path.is_valid) return {};
  if (path.finds_several) {
    std::vector<std::string> found;
    if (const auto json = ParseJson(row.Text(0), row, kLenient))
      Collect(*json, path.steps, true, found);
    return found.empty() ? Datum() : row.Keep(found[0]);
  }
  const std::optional<Json> found = ParseJsonAt(row.Text(0), path.steps, row, kLenient);
  if (!found) return {};
  // Only a null that has a key is NULL.
  const bool by_key = !path.steps.empty() && path.steps.back().form == PathStep::kKey;
  return found->form == Json::kNull && !by_key ? found->text : Unquoted(&*found, row);
}

// json:a.b[0] of a string or a variant. The parser marks each step with its first character.
void FollowSteps(const Json& json, std::span<const Datum> steps, bool any_case, Json& found,
                 Row& row) {
  if (steps.empty()) {
    found = json;
    return;
  }
  const char form = steps[0].Text()[0];
  const std::string_view key = steps[0].Text().substr(1);
  if (form == '*' && json.form == Json::kList) {
    found.form = Json::kList;
    found.items = {row.Allocate<Json>(json.items.size()), json.items.size()};
    std::ranges::uninitialized_fill(found.items, Json{.text = "null"});
    for (size_t i = 0; i < json.items.size(); ++i)
      FollowSteps(json.items[i], steps.subspan(1), any_case, found.items[i], row);
    return;
  }
  const Json* next =
      form == '#' ? Follow(json, {PathStep::kIndex, "", static_cast<size_t>(*ParseInteger(key))})
                  : json.Member(key);
  for (const Json& item : json.items) {
    if (next == nullptr && any_case && form == '.' && SameWord(item.key, key)) next = &item;
  }
  if (next != nullptr) FollowSteps(*next, steps.subspan(1), any_case, found, row);
}

Datum AtSteps(Row& row) {
  const bool variant = row.result == kVariant;
  const std::optional<Json> json =
      variant ? ReadVariant(row[0], row) : ParseJson(row.Text(0), row, kLenient);
  Json found;
  if (json) FollowSteps(*json, row.arguments.subspan(1), !variant, found, row);
  if (!variant) return Unquoted(&found, row);
  return found.form == Json::kNull && found.text.empty() ? Datum() : VariantValue(found, row);
}

std::optional<Json> ParseWith(const TextOptions& options, Row& row) {
  return ParseJson(row.Text(0), row,
                   {.single_quotes = options.IsOn("allowSingleQuotes", true),
                    .leading_zeros = options.IsOn("allowNumericLeadingZeros", false),
                    .non_numbers = true,
                    .control_codes = options.IsOn("allowUnquotedControlChars", false)});
}

std::optional<Datum> SimpleValue(const Json& json, const Type& type, const TextOptions& options,
                                 Row& row) {
  if (type == kString) return Unquoted(&json, row);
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

bool ConvertItems(const Json& json, const Type& type, const TextOptions& options, Row& row,
                  Datum& value);

// False, and NULL, if it is of another type.
[[gnu::always_inline]] inline bool Convert(const Json& json, const Type& type,
                                           const TextOptions& options, Row& row, Datum& value) {
  int scale = 0;
  const bool counts = json.form == Json::kNumber && type.IsIntegral();
  const int64_t whole = counts ? ParseShort(json.text, scale) : kNotShort;
  value = {};
  if (whole != kNotShort && scale == 0 && FitsBits(whole, type.Bits())) {
    value = whole;
  } else if (type == kString && json.form == Json::kText) {
    value = json.text;
  } else if (type == kBoolean && json.form == Json::kTruth) {
    value = json.text[0] == 't';
  } else if (type == kVariant) {
    value = VariantValue(ReadVariant(VariantValue(json, row), row), row);
  } else if (json.form != Json::kNull) {
    if (type.IsNested()) return ConvertItems(json, type, options, row, value);
    const std::optional<Datum> simple = SimpleValue(json, type, options, row);
    if (!simple) return false;
    value = *simple;
  }
  return true;
}

// Within a struct, a field of another type is NULL.
bool ConvertItems(const Json& json, const Type& type, const TextOptions& options, Row& row,
                  Datum& value) {
  if (json.form != (type == kArray ? Json::kList : Json::kObject)) return false;
  const std::vector<Field>& fields = type.Fields();
  const std::span<Datum> items = row.NewItems(type == kStruct ? fields.size() : json.items.size());
  for (size_t i = 0; i < json.items.size(); ++i) {
    const Json& item = json.items[i];
    const auto is_named = [&](const Field& field) { return SameText(field.name, item.key); };
    const auto field = type == kStruct ? std::ranges::find_if(fields, is_named) : fields.end() - 1;
    if (field == fields.end()) continue;
    Datum& place = items[type == kStruct ? field - fields.begin() : i];
    if (!Convert(item, field->type, options, row, place)) {
      options.NoteMalformed();
      if (type != kStruct) return false;
    }
    if (type == kMap) place = row.Pair(item.key, place);
  }
  value = std::span<const Datum>(items);
  return true;
}

Datum FromJson(Row& row) {
  if (Trimmed(row.Text(0)).empty()) return {};
  const TextOptions options(row, 2);
  std::optional<Json> json = ParseWith(options, row);
  if (json && json->form == Json::kObject && row.result == kArray &&
      row.result.Child(0) == kStruct) {
    Json* only = new (row.Allocate<Json>(1)) Json(*json);
    json = Json{.form = Json::kList, .items = {only, 1}};
  }
  Datum value;
  if (json && Convert(*json, row.result, options, row, value) && !value.IsNull()) return value;
  options.NoteMalformed();
  return row.result == kStruct ? row.List(Datums(row.result.Fields().size())) : Datum();
}

class JsonWriter {
 public:
  explicit JsonWriter(Row& row) : row_(row), options_(row, 1) {}

  Datum Run() {
    Add(row_[0], row_.types[0]);
    return row_.Keep(text_.View());
  }

 private:
  void Add(const Datum& value, const Type& type) {
    if (value.IsNull()) {
      text_ += "null";
    } else if (type == kString) {
      AppendJsonString(value.Text(), text_);
    } else if (type == kBinary) {
      AppendJsonString(Base64(value.Text()), text_);
    } else if (type == kArray) {
      text_ += '[';
      for (const Datum& item : value.Items()) {
        if (&item != value.Items().data()) text_ += ',';
        Add(item, type.Child(0));
      }
      text_ += ']';
    } else if (type.IsNested()) {
      AddMembers(value, type);
    } else if (type.IsFloating() ? std::isfinite(value.Real())
                                 : type.id <= kDecimal || type == kVariant) {
      text_ += options_.Write(value, type);
    } else {
      AppendJsonString(options_.Write(value, type), text_);
    }
  }

  // Spark writes a key as it holds it.
  std::string_view KeyText(const Datum& key, const Type& type) {
    if (type == kString) return key.Text();
    std::string name = ToText(key, type.IsDatetime() ? kLong : type, Zone::Utc());
    if (type == kStruct && type.Fields().size() == 1)
      name = "[" + name.substr(1, name.size() - 2) + "]";
    return row_.Keep(name).Text();
  }

  void AddMembers(const Datum& value, const Type& type) {
    const std::vector<Field>& fields = type.Fields();
    const auto name = [&](size_t i) -> std::string_view {
      return type == kMap ? KeyText(value[i][0], fields[0].type) : fields[i].name;
    };
    std::vector<std::pair<std::string_view, size_t>> sorted;
    for (size_t i = 0; sorts_ && i < value.Items().size(); ++i) sorted.emplace_back(name(i), i);
    std::ranges::sort(sorted);
    text_ += '{';
    for (size_t place = 0, start = text_.size(); place < value.Items().size(); ++place) {
      const size_t i = sorts_ ? sorted[place].second : place;
      if (value[i].IsNull() && skips_nulls_) continue;
      if (text_.size() != start) text_ += ',';
      AppendJsonString(name(i), text_);
      text_ += ':';
      type == kMap ? Add(value[i][1], fields[1].type) : Add(value[i], fields[i].type);
    }
    text_ += '}';
  }

  Row& row_;
  const TextOptions options_;
  const bool sorts_ = options_.IsOn("sortKeys", false);
  const bool skips_nulls_ = options_.IsOn("ignoreNullFields", true);
  TextBuffer text_;
};

Type Inferred(const Json& json) {
  if (json.form == Json::kNumber && !json.IsInteger()) return kDouble;
  if (json.form < Json::kList) return VariantType(json);
  Type type = json.form == Json::kList ? Type() : Type::Struct({});
  for (const Json& item : json.items) {
    type = MergedType(type,
                      json.form == Json::kList
                          ? Inferred(item)
                          : Type::Struct({{std::string(item.key), Inferred(item)}}),
                      kString);
  }
  return json.form == Json::kList ? Type::Array(type) : type;
}

Type SchemaOf(Row& row) {
  const std::optional<Json> json = ParseWith(TextOptions(row, 1), row);
  if (!json) Fail("INVALID_JSON_RECORD_TYPE", "'{}' is not JSON", row.Text(0));
  return Inferred(*json);
}

constexpr std::array kFunctions = {
    Scalar("get_json_object", "string, string -> string", GetJsonObject).With(kNoCasts),
    Scalar("$path", "string, string... -> string", AtSteps),
    Scalar("$path", "variant, string... -> variant", AtSteps),
    Scalar("json_tuple", "string, string, string...",
           [](Row& row) {
             const std::optional<Json> json = ParseJson(row.Text(0), row, kLenient);
             Datums& fields = row.ScratchItems();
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
             const std::optional<Json> json = ParseJson(row.Text(0), row, kLenient);
             return json && json->form == Json::kList ? json->items.size() : Datum();
           })
        .With(kNoCasts),
    Scalar("json_object_keys", "string -> array<string>",
           [](Row& row) {
             const std::optional<Json> json = ParseJson(row.Text(0), row, kLenient);
             if (!json || json->form != Json::kObject) return Datum();
             Datums& keys = row.ScratchItems();
             for (const Json& item : json->items) keys.emplace_back(item.key);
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
           [](Row& row) { return JsonWriter(row).Run(); })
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
