#include "spark/variant.h"

#include <algorithm>
#include <cmath>

#include "spark/errors.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

Type NumberType(const Json& number) {
  if (number.IsInteger() && ParseInteger(number.text)) return kLong;
  if (number.text.find_first_not_of("-.0123456789") != std::string::npos) return kDouble;
  const size_t point = number.text.find('.');
  const int scale =
      point == std::string::npos ? 0 : static_cast<int>(number.text.size() - point - 1);
  const int precision = std::max(Numeral::Parse(number.text)->point, 0) + scale;
  return precision > kMaxPrecision ? kDouble : Type::Decimal(precision, scale);
}

std::string NumberText(const Json& number) {
  if (NumberType(number) == kDouble) return DoubleText(*ParseDouble(number.text));
  const Numeral numeral = *Numeral::Parse(number.text);
  return numeral.Plain(numeral.Scale());
}

std::string Unsorted(const Datum& value, const Type& type) {
  if (value.IsNull()) return "null";
  if (type == kVariant) return std::string(value.Text());
  if (type == kString) return JsonString(value.Text());
  if (type.id <= kDouble) {
    const std::string text = ToText(value, type, Zone::Utc());
    const bool marked = !type.IsFloating() || text.find_first_of("EIN") != std::string::npos;
    return marked ? text : text + "E0";
  }
  if (!type.IsNested()) Refuse(fmt::format("a {} inside a variant", type.Sql()));
  std::vector<std::string> parts;
  for (const Datum& item : value.Items()) {
    if (type == kArray) {
      parts.push_back(Unsorted(item, type.Child(0)));
    } else if (type == kMap) {
      parts.push_back(JsonString(item[0].Text()) + ":" + Unsorted(item[1], type.Child(1)));
    } else {
      const Field& field = type.Fields()[parts.size()];
      parts.push_back(JsonString(field.name) + ":" + Unsorted(item, field.type));
    }
  }
  return type == kArray ? "[" + Join(parts, ",") + "]" : "{" + Join(parts, ",") + "}";
}

Datum ItemsFromVariant(const Json& variant, const Type& to, Context& context, CastMode mode) {
  Datums items;
  if (to == kStruct) {
    for (const auto& [name, type] : to.Fields()) {
      const Json* member = variant.Member(name);
      items.push_back(member != nullptr ? FromVariant(*member, type, context, mode) : Datum());
    }
    return context.List(items);
  }
  for (const Json& item : variant.items) {
    const Datum value = FromVariant(item, to.Fields().back().type, context, mode);
    items.push_back(to == kMap ? context.Pair(item.key, value) : value);
  }
  return context.List(items);
}

}  // namespace

void FailNoVariant() {
  Fail("MALFORMED_VARIANT", "A variant is not valid");
}

Json ReadVariant(const Datum& value, Context& memory) {
  const std::optional<Json> json = ParseJson(value.Text(), memory, kVariantSyntax);
  if (!json) FailNoVariant();
  return *json;
}

Datum VariantValue(const Json& variant, Context& memory) {
  TextBuffer text;
  AppendJson(variant, nullptr, text);
  return memory.Keep(text.View());
}

std::string VariantJson(const Json& variant) {
  return JsonText(variant, NumberText);
}

Datum ToVariant(const Datum& value, const Type& type, Context& memory) {
  const Datum text = memory.Keep(Unsorted(value, type));
  return type.IsNested() ? VariantValue(ReadVariant(text, memory), memory) : text;
}

Datum FromVariant(const Json& variant, const Type& to, Context& context, CastMode mode) {
  if (to == kVariant) return VariantValue(variant, context);
  if (variant.form == Json::kNull) return {};
  if (variant.form == Json::kText && to == kString) return variant.text;
  if (variant.form >= Json::kList) {
    if (to == kString) return context.Keep(VariantJson(variant));
    const bool keyed = to == kStruct || (to == kMap && to.Child(0) == kString);
    if (variant.form == Json::kList ? to == kArray : keyed) {
      return ItemsFromVariant(variant, to, context, mode);
    }
  } else if (const Type type = VariantType(variant); CanCast(type, to)) {
    const bool as_text = to == kString && variant.form == Json::kNumber;
    const Datum text = as_text ? context.Keep(NumberText(variant)) : variant.text;
    if (as_text) return text;
    const Datum value = Cast(Cast(text, kString, type, context), type, to, context, CastMode::kTry);
    if (!value.IsNull()) return value;
  }
  if (mode == CastMode::kTry) return {};
  Fail("INVALID_VARIANT_CAST", "The variant {} is not a {}. Use try_variant_get to get NULL",
       VariantJson(variant), to.Sql());
}

Type VariantType(const Json& variant) {
  switch (variant.form) {
    case Json::kNull:
      return kVoid;
    case Json::kTruth:
      return kBoolean;
    case Json::kNumber:
      return NumberType(variant);
    case Json::kText:
      return kString;
    case Json::kList: {
      Type element;
      for (const Json& item : variant.items)
        element = MergedType(element, VariantType(item), kVariant);
      return Type::Array(element);
    }
    default:
      std::vector<Field> fields;
      for (const Json& item : variant.items)
        fields.push_back({std::string(item.key), VariantType(item)});
      return Type::Struct(std::move(fields));
  }
}

Type MergedType(const Type& left, const Type& right, TypeId otherwise) {
  if (left == kArray && right == kArray) {
    return Type::Array(MergedType(left.Child(0), right.Child(0), otherwise));
  }
  if (left != kStruct || right != kStruct)
    return CommonType(left, right, false).value_or(otherwise);
  std::vector<Field> fields = left.Fields();
  for (const Field& field : right.Fields()) {
    const auto place = std::ranges::lower_bound(fields, field.name, {}, &Field::name);
    if (place != fields.end() && place->name == field.name) {
      place->type = MergedType(place->type, field.type, otherwise);
    } else {
      fields.insert(place, field);
    }
  }
  return Type::Struct(std::move(fields));
}

}  // namespace lakelet::spark
