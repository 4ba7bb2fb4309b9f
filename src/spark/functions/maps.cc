// Maps and structs.

#include <algorithm>

#include "spark/functions/function.h"

namespace lakelet::spark {
namespace {

const Datum* Entry(const Datum& map, const Datum& key) {
  const auto found = std::ranges::find_if(
      map.Items(), [&](const Datum& entry) { return Compare(entry[0], key) == 0; });
  return found == map.Items().end() ? nullptr : &*found;
}

Datum Lookup(Row& row) {
  const Datum* entry = Entry(row[0], row[1]);
  return entry != nullptr ? (*entry)[1] : Datum();
}

Term WithKey(Call& call, const Type& result) {
  const Type map = call.TypeOf(0);
  const bool is_element_at = call.name.ends_with("element_at");
  if (is_element_at && call.Was(0, kVoid)) call.Mismatch();
  std::optional<Type> key = is_element_at ? TightestType(map.Child(0), call.TypeOf(1))
                                          : CommonType(map.Child(0), call.TypeOf(1), false);
  if (!key && call.name == "[]" && (map.Child(0) == kString || call.TypeOf(1) == kString))
    key = map.Child(0);
  if (!key) call.Mismatch();
  call.Convert(0, Type::Map(*key, map.Child(1)));
  call.Convert(1, *key);
  return call.Run(result);
}

Term LookupType(Call& call) {
  return WithKey(call, Type(call.TypeOf(0).Child(1)));
}

Type MapType(const Call& call, const Type& key, const Type& value) {
  if (key.Contains(kMap) || key.Contains(kVariant)) call.Mismatch();
  return Type::Map(key, value);
}

// That field of each item.
Datum Projected(Row& row, size_t field) {
  Datums values;
  for (const Datum& item : row.Items(0)) values.push_back(item.IsNull() ? item : item[field]);
  return row.List(values);
}

size_t FieldIndex(const Type& type, std::string_view name) {
  const auto named = [&](const Field& field) { return SameWord(field.name, name); };
  const auto count = std::ranges::count_if(type.Fields(), named);
  if (count != 1) {
    Fail(count == 0 ? "FIELD_NOT_FOUND" : "AMBIGUOUS_REFERENCE_TO_FIELDS", "{} has {} field `{}`",
         type.Sql(), count == 0 ? "no" : "more than one", name);
  }
  return std::ranges::find_if(type.Fields(), named) - type.Fields().begin();
}

Term FieldAt(const Term& value, size_t index) {
  return Native("struct_extract_at", value->type.Child(index), {value, Constant(index + 1, kLong)});
}

// A struct's field, that field of each struct in an array, or a map's value.
Term Member(Call& call) {
  const Type& type = call.TypeOf(0);
  if (type == kMap) return call.Apply("[]", call.arguments);
  const std::string_view name = call.Fixed(1).Text();
  if (type == kStruct) {
    // DuckDB reads only this field from a file if it is asked for by name.
    const Field& field = type.Fields()[FieldIndex(type, name)];
    return Native("struct_extract", field.type,
                  {call[0], Constant(call.context.Keep(field.name), kString)});
  }
  if (type != kArray || type.Child(0) != kStruct) {
    Fail("INVALID_EXTRACT_BASE_FIELD_TYPE", "{} has no field `{}`, since it is not a struct",
         type.Sql(), name);
  }
  const size_t index = FieldIndex(type.Child(0), name);
  return Computed([](Row& row) { return Projected(row, row.Long(1)); },
                  Type::Array(type.Child(0).Child(index)), {call[0], Constant(index, kInt)});
}

Term NamedStruct(Call& call) {
  if (call.Count() % 2 != 0)
    Fail("WRONG_NUM_ARGS", "`named_struct` takes names and values in pairs");
  std::vector<Field> fields;
  Terms values;
  for (size_t i = 0; i < call.Count(); i += 2) {
    if (call.TypeOf(i) != kString || call.Fixed(i).IsNull()) call.Mismatch();
    fields.push_back({std::string(call.Fixed(i).Text()), call.TypeOf(i + 1)});
    values.push_back(call[i + 1]);
  }
  const Type type = Type::Struct(std::move(fields));
  // DuckDB's shares its fields' vectors, and copies nothing.
  if (!values.empty() && !type.Contains(kVoid)) return Native("row", type, values);
  return Computed([](Row& row) -> Datum { return row.arguments; }, type, values, kSeesNulls);
}

Datum FromArrays(Row& row) {
  if (row.Items(0).size() != row.Items(1).size()) {
    Fail("INVALID_PARAMETER_VALUE", "There are {} keys and {} values", row.Items(0).size(),
         row.Items(1).size());
  }
  Datums entries;
  for (const Datum& key : row.Items(0)) entries.push_back(row.Pair(key, row[1][entries.size()]));
  return MapOf(entries, row);
}

Datum Concatenated(Row& row) {
  Datums entries;
  for (const Datum& map : row.arguments)
    entries.insert(entries.end(), map.Items().begin(), map.Items().end());
  return MapOf(entries, row);
}

constexpr std::array kFunctions = {
    Scalar("map", "any...",
           [](Row& row) {
             Datums entries;
             for (size_t i = 0; i < row.Count(); i += 2)
               entries.push_back(row.Pair(row[i], row[i + 1]));
             return MapOf(entries, row);
           })
        .With(kSeesNulls)
        .Planned([](Call& call) {
          if (call.Count() % 2 != 0) Fail("WRONG_NUM_ARGS", "`map` takes keys and values in pairs");
          const Type key = call.Unify(0, 2);
          return call.Run(MapType(call, key, call.Unify(1, 2)));
        }),
    Scalar("[]", "map, any", Lookup).Planned(LookupType),
    Scalar("element_at $try_element_at", "map, any", Lookup).Planned(LookupType),
    Scalar("map_contains_key", "map, any -> boolean",
           [](Row& row) -> Datum { return Entry(row[0], row[1]) != nullptr; })
        .Planned([](Call& call) { return WithKey(call, kBoolean); })
        .With(kTypedNulls),
    Scalar("map_keys", "map", [](Row& row) { return Projected(row, 0); }).Planned([](Call& call) {
      return call.Run(Type::Array(call.TypeOf(0).Child(0)));
    }),
    Scalar("map_values", "map", [](Row& row) { return Projected(row, 1); }).Planned([](Call& call) {
      return call.Run(Type::Array(call.TypeOf(0).Child(1)));
    }),
    Scalar("map_entries", "map", [](Row& row) { return row[0]; }).Planned([](Call& call) {
      return call.Run(Type::Array(Type::Struct(call.TypeOf(0).Fields())));
    }),
    Scalar("map_from_arrays", "array, array", FromArrays).Planned([](Call& call) {
      return call.Run(MapType(call, call.TypeOf(0).Child(0), call.TypeOf(1).Child(0)));
    }),
    Scalar("map_from_entries", "array",
           [](Row& row) {
             const Datums entries(row.Items(0).begin(), row.Items(0).end());
             return std::ranges::any_of(entries, &Datum::IsNull) ? Datum() : MapOf(entries, row);
           })
        .Planned([](Call& call) {
          const Type& entry = call.TypeOf(0).Child(0);
          if (entry != kStruct || entry.Fields().size() != 2) call.Mismatch();
          return call.Run(MapType(call, entry.Child(0), entry.Child(1)));
        }),
    Scalar("map_concat", "map...", Concatenated).With(kTypedNulls).Planned([](Call& call) {
      return call.Run(call.Count() == 0 ? Type::Map(kString, kString) : call.Unify());
    }),
    Composed("$map", "map", [](Call& call) { return call[0]; }).With(kTypedNulls),
    Macro("map_filter", "map, lambda2 -> $1",
          "map_from_entries(filter(map_entries($map($1)), e -> $2(e.key, e.value)))"),
    Macro("transform_keys", "map, lambda2",
          "map_from_entries(transform(map_entries($map($1)), e -> ($2(e.key, e.value) AS k, "
          "e.value)))"),
    Macro("transform_values", "map, lambda2",
          "map_from_entries(transform(map_entries($map($1)), e -> (e.key, $2(e.key, e.value) AS "
          "v)))"),
    Macro("map_zip_with", "map, map, lambda3",
          "map_from_entries(transform(array_union(map_keys($map($1)), map_keys($map($2))), k -> "
          "(k, $3(k, "
          "$1[k], $2[k]) AS v)))"),
    Composed("named_struct", "any...", NamedStruct),
    Composed("struct", "any...", NamedStruct),
    Composed("$row", "any...", NamedStruct).Shown("named_struct($*)"),
    Composed("$member", "any, string", Member),
    Composed("[]", "any, string", Member),
    // The field at an index of a struct that must have a number of them.
    Composed("$column", "struct, int, int",
             [](Call& call) {
               if (call.Fixed(2).Long() != std::ssize(call.TypeOf(0).Fields())) {
                 Fail("UDTF_ALIAS_NUMBER_MISMATCH",
                      "The generator gives {} columns, and {} are named",
                      call.TypeOf(0).Fields().size(), call.Fixed(2).Long());
               }
               return FieldAt(call[0], call.Fixed(1).Long());
             }),
};

}  // namespace

Family MapFunctions() {
  return kFunctions;
}

Datum MapOf(const Datums& entries, Row& row) {
  Datums keys;
  for (const Datum& entry : entries) keys.push_back(entry[0]);
  Sort(keys);
  if (!keys.empty() && keys[0].IsNull()) Fail("NULL_MAP_KEY", "The key of a map cannot be NULL");
  for (size_t i = 1; i < keys.size(); ++i) {
    if (Compare(keys[i - 1], keys[i]) != 0) continue;
    Fail("DUPLICATED_MAP_KEY", "The key {} is in a map twice",
         ToText(keys[i], row.result.Child(0), row.SessionZone()));
  }
  return row.List(entries);
}

}  // namespace lakelet::spark
