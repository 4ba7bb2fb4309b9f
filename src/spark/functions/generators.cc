// Functions that give rows. Each is computed as an array of structs, which the query then unnests.

#include "spark/functions/function.h"
#include "spark/variant.h"

namespace lakelet::spark {
namespace {

Datum Exploded(Row& row) {
  const bool numbered = row.result.Child(0).Fields().size() > row.types[0].Fields().size();
  const std::span<Datum> rows = row.NewItems(row.Items(0).size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::span<const Datum> values =
        row.types[0] == kMap ? row[0][i].Items() : row.Items(0).subspan(i, 1);
    if (!numbered) {
      rows[i] = values;
    } else {
      rows[i] = values.size() == 1 ? row.Pair(i, values[0])
                                   : row.List(std::array{Datum(i), values[0], values[1]});
    }
  }
  return {std::span<const Datum>(rows)};
}

Term ExplodedType(Call& call) {
  const Type& type = call.TypeOf(0);
  if (type != kArray && type != kMap) call.Mismatch();
  std::vector<Field> fields = type.Fields();
  if (type == kArray) fields[0].name = "col";
  if (call.name.starts_with("pos")) fields.insert(fields.begin(), {"pos", kInt});
  return call.Run(Type::Array(Type::Struct(std::move(fields))));
}

Datum Stack(Row& row) {
  const size_t width = row.result.Child(0).Fields().size();
  Datums values(row.arguments.begin() + 1, row.arguments.end());
  values.resize(width * row.Long(0));
  Datums rows;
  for (size_t i = 0; i < values.size(); i += width)
    rows.push_back(row.List(std::span(values).subspan(i, width)));
  return row.List(rows);
}

Term StackType(Call& call) {
  const int64_t count = call.Fixed(0).Long();
  if (call.TypeOf(0) != kInt || count < 1) call.Mismatch();
  CheckSize(count, kMaxElements);
  const size_t width = (call.Count() - 2 + count) / count;
  std::vector<Field> fields;
  for (size_t column = 0; column < width; ++column) {
    Type type;
    for (size_t i = 1 + column; i < call.Count(); i += width) {
      if (type == kVoid) type = call.TypeOf(i);
      if (call.TypeOf(i) != type && call.TypeOf(i) != kVoid) call.Mismatch();
    }
    fields.push_back({fmt::format("col{}", column), type});
  }
  return call.Run(Type::Array(Type::Struct(std::move(fields))));
}

Datum VariantRows(Row& row) {
  const Json variant = ReadVariant(row[0], row);
  Datums rows;
  for (const Json& item : variant.items) {
    const Datum key = variant.form == Json::kObject ? item.key : Datum();
    rows.push_back(row.List(std::array{Datum(rows.size()), key, VariantValue(item, row)}));
  }
  return row.List(rows);
}

constexpr std::array kFunctions = {
    Scalar("explode explode_outer posexplode posexplode_outer", "collection:any", Exploded)
        .Planned(ExplodedType)
        .With(kGenerator),
    Composed("inline inline_outer", "input:array",
             [](Call& call) {
               if (call.TypeOf(0).Child(0) != kStruct) call.Mismatch();
               return call[0];
             })
        .With(kGenerator),
    Scalar("stack", "any, any, any...", Stack).Planned(StackType).With(kGenerator | kSeesNulls),
    Scalar("variant_explode variant_explode_outer",
           "input:variant -> array<struct<pos:int,key:string,value:variant>>", VariantRows)
        .With(kGenerator),
    // No rows become one row of NULLs.
    Scalar("$outer", "array -> $1",
           [](Row& row) { return row.Items(0).empty() ? row.List(Datums(1)) : row[0]; })
        .With(kSeesNulls),
    // A column of VALUES.
    Scalar("$values", "any...", [](Row& row) -> Datum { return row.arguments; })
        .With(kSeesNulls)
        .Planned([](Call& call) {
          std::optional<Type> type = Type();
          for (const Term& value : call.arguments) {
            const Type before = *type;
            type = CommonType(before, value->type, false);
            if (!type) {
              Fail("INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
                   "A column of VALUES has both {} and {}", before.Sql(), value->type.Sql());
            }
          }
          return call.Run(Type::Array(call.Unify(0, 1, false)));
        }),
};

}  // namespace

Family GeneratorFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
