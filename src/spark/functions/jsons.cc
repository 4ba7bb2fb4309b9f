// JSON in strings.

#include <algorithm>
#include <cmath>

#include "spark/compiled.h"
#include "spark/functions/text_options.h"
#include "spark/functions/to_json.h"
#include "spark/short_numbers.h"
#include "spark/syntax/parser.h"
#include "spark/variant.h"

namespace lakelet::spark {
namespace {

constexpr JsonSyntax kLenient = {.control_codes = true};
constexpr std::string_view kSyntaxOptions =
    "allowsinglequotes allownumericleadingzeros allowunquotedcontrolchars";

// Spark copies JSON through doubles.
[[gnu::noinline]] std::string Copied(const Json& json) {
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

// Of the members with a key, the first counts in which the rest of the path finds something.
bool LeadsTo(const PathStep& step, const Json& member) {
  return SameText(member.key, step.key) && member.form != Json::kNull;
}

// For a path without [*].
[[gnu::flatten]] const Json* Find(const Json& json, std::span<const PathStep> path) {
  if (path.empty()) return &json;
  if (path[0].form == PathStep::kIndex) {
    const Json* next = Follow(json, path[0]);
    return next != nullptr ? Find(*next, path.subspan(1)) : nullptr;
  }
  for (const Json& item : json.items) {
    if (const Json* found = LeadsTo(path[0], item) ? Find(item, path.subspan(1)) : nullptr)
      return found;
  }
  return nullptr;
}

// Adds the JSON of what a path finds. Matches of [*] form an array, except that the outermost
// gives a single match alone.
void Collect(const Json& json, std::span<const PathStep> path, bool outermost,
             std::vector<std::string>& found) {
  if (path.empty()) {
    found.push_back(Copied(json));
  } else if (path[0].form == PathStep::kKey) {
    const size_t before = found.size();
    for (const Json& item : json.items) {
      if (found.size() == before && LeadsTo(path[0], item))
        Collect(item, path.subspan(1), outermost, found);
    }
  } else if (path[0].form == PathStep::kIndex) {
    const Json* next = Follow(json, path[0]);
    if (next == nullptr) return;
    Collect(*next, path.subspan(1),
            outermost && (path.size() < 2 || path[1].form != PathStep::kEach), found);
  } else if (json.form == Json::kList) {
    if (path.size() > 1 && path[1].form == PathStep::kEach) Refuse("[*][*] in a JSON path");
    std::vector<std::string> matches;
    for (const Json& item : json.items) Collect(item, path.subspan(1), false, matches);
    if (matches.empty()) return;
    found.push_back(outermost && matches.size() == 1 ? matches[0] : "[" + Join(matches, ",") + "]");
  }
}

[[gnu::noinline]] Datum Collected(const Json& json, const JsonPath& path, Row& row) {
  std::vector<std::string> found;
  Collect(json, path.steps, true, found);
  return found.empty() ? Datum() : row.Keep(found[0]);
}

Datum GetJsonObject(Row& batch) {
  JsonSeries series(batch, kLenient);
  BatchPattern<JsonPath> paths;
  return ForEachRow(batch, [&](Row& row) -> Datum {
    const JsonPath& path = paths.Of(row.Text(1));
    const Json* json = path.is_valid ? series.Read(row.Text(0)) : nullptr;
    if (json == nullptr) return {};
    if (path.finds_several) return Collected(*json, path, row);
    const Json* found = Find(*json, path.steps);
    return found != nullptr && found->form == Json::kNull ? found->text : Unquoted(found, row);
  });
}

// Of a key that comes twice, the last value that is not null.
Datum JsonTuple(Row& batch) {
  JsonSeries series(batch, kLenient);
  return ForEachRow(batch, [&](Row& row) {
    const Json* json = series.Read(row.Text(0));
    const bool is_object = json != nullptr && json->form == Json::kObject;
    const std::span<Datum> fields = row.NewItems(row.Count() - 1);
    for (size_t i = 0; is_object && i < fields.size(); ++i) {
      for (const Json& item : json->items) {
        if (item.form != Json::kNull && !row[i + 1].IsNull() && SameText(item.key, row.Text(i + 1)))
          fields[i] = Unquoted(&item, row);
      }
    }
    return row.List(std::array{Datum(std::span<const Datum>(fields))});
  });
}

// json:a.b[0] of a string or a variant. The parser marks each step with its first character.
[[gnu::noinline]] void FollowSteps(const Json& json, std::span<const Datum> steps, bool any_case,
                                   Json& found, Row& row) {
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

Datum AtSteps(Row& batch) {
  const bool variant = batch.result == kVariant;
  JsonSeries series(batch, variant ? kVariantSyntax : kLenient);
  return ForEachRow(batch, [&](Row& row) {
    const Json* json = series.Read(row.Text(0));
    if (json == nullptr && variant) FailNoVariant();
    Json found;
    if (json != nullptr) FollowSteps(*json, row.arguments.subspan(1), !variant, found, row);
    if (!variant) return Unquoted(&found, row);
    return found.form == Json::kNull && found.text.empty() ? Datum() : VariantValue(found, row);
  });
}

JsonSyntax SyntaxBy(const TextOptions& options) {
  return {.single_quotes = options.IsOn("allowSingleQuotes", true),
          .leading_zeros = options.IsOn("allowNumericLeadingZeros", false),
          .non_numbers = true,
          .control_codes = options.IsOn("allowUnquotedControlChars", false)};
}

[[gnu::noinline]] std::optional<Datum> SimpleValue(const Json& json, const Type& type,
                                                   const TextOptions& options, Row& row) {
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

[[gnu::noinline, gnu::flatten]] bool ConvertItems(const Json& json, const Type& type,
                                                  const TextOptions& options, Row& row,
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
  const size_t count = type == kStruct ? fields.size() : json.items.size();
  const std::span<Datum> items(row.Allocate<Datum>(count), count);
  std::ranges::uninitialized_default_construct(items);
  for (size_t i = 0; i < json.items.size(); ++i) {
    const Json& item = json.items[i];
    auto field = type == kMap ? fields.begin() + 1 : fields.begin();
    if (type == kStruct) {
      // Most texts have their keys in the order of the schema.
      const auto is_named = [&](const Field& each) { return SameText(each.name, item.key); };
      field = i < count && is_named(fields[i]) ? fields.begin() + static_cast<ptrdiff_t>(i)
                                               : std::ranges::find_if(fields, is_named);
      if (field == fields.end()) continue;
    }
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

class FromJson {
 public:
  explicit FromJson(Row& row) : options_(row, 2), series_(row, SyntaxBy(options_)) {}

  Datum operator()(Row& row) {
    if (Trimmed(row.Text(0)).empty()) return {};
    const Json* json = series_.Read(row.Text(0));
    Json only;
    Json list;
    if (json != nullptr && json->form == Json::kObject && row.result == kArray &&
        row.result.Child(0) == kStruct) {
      only = *json;
      list = {.form = Json::kList, .items = {&only, 1}};
      json = &list;
    }
    Datum value;
    if (json != nullptr && Convert(*json, row.result, options_, row, value) && !value.IsNull())
      return value;
    options_.NoteMalformed();
    if (row.result != kStruct) return {};
    return {std::span<const Datum>(row.NewItems(row.result.Fields().size()))};
  }

 private:
  const TextOptions options_;
  JsonSeries series_;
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
  const std::optional<Json> json = ParseJson(row.Text(0), row, SyntaxBy(TextOptions(row, 1)));
  if (!json) Fail("INVALID_JSON_RECORD_TYPE", "'{}' is not JSON", row.Text(0));
  return Inferred(*json);
}

constexpr std::array kFunctions = {
    Batched("get_json_object", "string, string -> string", GetJsonObject).With(kNoCasts),
    Batched("$path", "string, string... -> string", AtSteps),
    Batched("$path", "variant, string... -> variant", AtSteps),
    Batched("json_tuple", "string, string, string...", JsonTuple)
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
    Batched("from_json", "string, string, map<string,string>?", EachRowBy<FromJson>)
        .With(kNoCasts)
        .Planned([](Call& call) {
          TextOptions::Check(call, 2, kSyntaxOptions);
          const Type type = SchemaArgument(call);
          if (type == kMap ? type.Child(0) != kString : !type.IsNested() && type != kVariant)
            call.Mismatch();
          return call.Run(type);
        })
        .Shown("$name($1)"),
    Batched("to_json", "any, map<string,string>? -> string", ToJson)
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
