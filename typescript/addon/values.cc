#include "values.h"

#include <algorithm>
#include <cmath>

#include "table/error.h"

namespace lakelet::node {
namespace {

using engine::Datum;
using Moment = Datum::Moment;
using Spelled = Datum::Spelled;

constexpr int kMostDepth = 100;
constexpr int64_t kLargestSafeInteger = (int64_t{1} << 53) - 1;

Napi::Function Global(Napi::Env env, const char* name) {
  return env.Global().Get(name).As<Napi::Function>();
}

// A Date has whole milliseconds. One that stands for a finer time has this hidden property: its
// milliseconds, and the microseconds past them.
Napi::Symbol FineTimeKey(Napi::Env env) {
  return Napi::Symbol::For(env, "lakelet.fineTime");
}

// Zero if the date has been changed since.
int64_t MicrosecondsPast(const Napi::Object& date, double time) {
  const Napi::Value fine = date.Get(FineTimeKey(date.Env()));
  if (!fine.IsArray()) return 0;
  const auto part = [&](uint32_t index) { return fine.As<Napi::Array>().Get(index).ToNumber(); };
  return part(0).DoubleValue() == time ? part(1).Int32Value() % 1000 : 0;
}

Datum Convert(const Napi::Value& value, int depth);

Datum::List ItemsOf(const Napi::Array& array, int depth) {
  Datum::List list;
  const uint32_t length = array.Length();
  for (uint32_t index = 0; index < length; ++index) {
    const Napi::HandleScope scope(array.Env());
    list.push_back(Convert(array.Get(index), depth + 1));
  }
  return list;
}

Datum ObjectOf(const Napi::Object& object, int depth) {
  const Napi::Env env = object.Env();
  if (object.IsArray()) return {ItemsOf(object.As<Napi::Array>(), depth)};
  if (object.IsDate()) {
    const double time = object.As<Napi::Date>().ValueOf();
    if (std::isnan(time)) return {};
    return {Moment{Moment::Kind::kTimestamp,
                   (static_cast<int64_t>(time) * 1000) + MicrosecondsPast(object, time)}};
  }
  if (object.IsTypedArray() && object.As<Napi::TypedArray>().TypedArrayType() == napi_uint8_array) {
    const auto bytes = object.As<Napi::Uint8Array>();
    return {Spelled{Spelled::Kind::kBytes,
                    {reinterpret_cast<const char*>(bytes.Data()), bytes.ByteLength()}}};
  }
  Datum::Fields fields;
  const Napi::Array names = object.GetPropertyNames();
  const uint32_t count = names.Length();
  // A Set or a Map has items, and no names.
  if (object.IsTypedArray() || (count == 0 && object.Has("forEach"))) {
    const auto from = Global(env, "Array").Get("from").As<Napi::Function>();
    Datum::List items = ItemsOf(from.Call({object}).As<Napi::Array>(), depth);
    if (!object.InstanceOf(Global(env, "Map"))) return {std::move(items)};
    Datum::Map map;
    for (const Datum& pair : items) {
      if (const auto* parts = pair.If<Datum::List>(); parts != nullptr && parts->size() == 2) {
        map.keys_and_values.insert(map.keys_and_values.end(), parts->begin(), parts->end());
      }
    }
    return {std::move(map)};
  }
  for (uint32_t index = 0; index < count; ++index) {
    const Napi::Value name = names.Get(index);
    fields.push_back({name.ToString(), Convert(object.Get(name), depth + 1)});
  }
  return {std::move(fields)};
}

Datum Convert(const Napi::Value& value, int depth) {
  if (depth > kMostDepth)
    throw Error(ErrorKind::kUsage, "A value is nested more than {} deep", kMostDepth);
  switch (value.Type()) {
    case napi_undefined:
    case napi_null:
      return {};
    case napi_boolean:
      return {value.As<Napi::Boolean>().Value()};
    case napi_number:
      return {value.As<Napi::Number>().DoubleValue()};
    case napi_string:
      return {value.As<Napi::String>().Utf8Value()};
    case napi_bigint: {
      bool fits = false;
      const int64_t integer = value.As<Napi::BigInt>().Int64Value(&fits);
      return fits ? Datum{integer} : Datum{Spelled{Spelled::Kind::kInteger, value.ToString()}};
    }
    case napi_object:
      return ObjectOf(value.As<Napi::Object>(), depth);
    default:
      throw table::TableError(
          table::Fault::kArgumentType,
          R"(A function or a symbol cannot be passed. Conditions are SQL, as in "id > 1")");
  }
}

std::string_view WithoutTrailingZeros(std::string_view digits) {
  if (digits.find('.') == std::string_view::npos) return digits;
  digits = digits.substr(0, digits.find_last_not_of('0') + 1);
  return digits.ends_with('.') ? digits.substr(0, digits.size() - 1) : digits;
}

// In milliseconds, of a date or a timestamp.
std::optional<double> TimeFor(const Datum& datum) {
  const auto* moment = datum.If<Moment>();
  if (moment == nullptr || moment->kind == Moment::Kind::kTime) return std::nullopt;
  if (moment->kind == Moment::Kind::kDate) return static_cast<double>(moment->count) * 86'400'000;
  const int64_t whole = (moment->count / 1000) - (moment->count % 1000 < 0 ? 1 : 0);
  return static_cast<double>(whole);
}

int64_t MicrosecondsPast(const Moment& moment) {
  return moment.kind == Moment::Kind::kDate ? 0 : ((moment.count % 1000) + 1000) % 1000;
}

Napi::Value DateValue(Napi::Env env, double time, int64_t microseconds) {
  auto date = Napi::Date::New(env, time).As<Napi::Object>();
  if (microseconds == 0) return date;
  auto fine = Napi::Array::New(env, 2);
  fine.Set(0U, time);
  fine.Set(1U, static_cast<double>(microseconds));
  date.DefineProperty(Napi::PropertyDescriptor::Value(FineTimeKey(env), fine, napi_default));
  return date;
}

Napi::Value SpelledValue(Napi::Env env, const Spelled& spelled) {
  if (spelled.kind == Spelled::Kind::kBytes) {
    auto bytes = Napi::Uint8Array::New(env, spelled.text.size());
    std::ranges::copy(spelled.text, bytes.Data());
    return {env, bytes};
  }
  const std::string digits(WithoutTrailingZeros(spelled.text));
  if (spelled.kind == Spelled::Kind::kUuid || digits.find('.') != std::string::npos) {
    return Napi::String::New(env, spelled.text);
  }
  return Global(env, "BigInt").Call({Napi::String::New(env, digits)});
}

}  // namespace

std::optional<double> NumberFor(const Datum& datum) {
  if (const auto* real = datum.If<double>()) return *real;
  if (const auto* integer = datum.If<int64_t>()) {
    if (*integer < -kLargestSafeInteger || *integer > kLargestSafeInteger) return std::nullopt;
    return static_cast<double>(*integer);
  }
  if (const auto* moment = datum.If<Moment>();
      moment != nullptr && moment->kind == Moment::Kind::kDuration) {
    return static_cast<double>(moment->count) / 1000;
  }
  const auto* spelled = datum.If<Spelled>();
  if (spelled == nullptr || spelled->kind != Spelled::Kind::kDecimal) return std::nullopt;
  constexpr size_t kSureDigits = 15;
  const std::string_view digits = WithoutTrailingZeros(spelled->text);
  const double number = std::strtod(spelled->text.c_str(), nullptr);
  if (std::abs(number) > kLargestSafeInteger) return std::nullopt;
  const size_t first = std::min(digits.find_first_not_of("-0."), digits.size());
  if (digits.size() - first <= kSureDigits || fmt::to_string(number) == digits) return number;
  return std::nullopt;
}

Datum DatumOf(const Napi::Value& value) {
  return Convert(value, 0);
}

Napi::Value ValueOf(Napi::Env env, const Datum& datum) {
  if (const auto number = NumberFor(datum)) return Napi::Number::New(env, *number);
  if (const auto time = TimeFor(datum)) {
    return DateValue(env, *time, MicrosecondsPast(*datum.If<Moment>()));
  }
  if (const auto* flag = datum.If<bool>()) return Napi::Boolean::New(env, *flag);
  if (const auto* text = datum.If<std::string>()) return Napi::String::New(env, *text);
  if (const auto* integer = datum.If<int64_t>()) return Napi::BigInt::New(env, *integer);
  if (const auto* spelled = datum.If<Spelled>()) return SpelledValue(env, *spelled);
  if (const auto* time = datum.If<Moment>()) {
    const int64_t second = time->count / 1'000'000;
    const std::string text = fmt::format("{:02}:{:02}:{:02}.{:06}", second / 3600, second / 60 % 60,
                                         second % 60, time->count % 1'000'000);
    return Napi::String::New(env, std::string(WithoutTrailingZeros(text)));
  }
  if (const auto* items = datum.If<Datum::List>()) {
    auto array = Napi::Array::New(env, items->size());
    for (uint32_t index = 0; index < items->size(); ++index)
      array.Set(index, ValueOf(env, (*items)[index]));
    return array;
  }
  if (const auto* fields = datum.If<Datum::Fields>()) {
    auto object = Napi::Object::New(env);
    for (const auto& [name, value] : *fields) {
      // Assigning would take the name `__proto__` for the prototype.
      object.DefineProperty(Napi::PropertyDescriptor::Value(
          Napi::String::New(env, name), ValueOf(env, value), napi_default_jsproperty));
    }
    return object;
  }
  const auto* map = datum.If<Datum::Map>();
  if (map == nullptr) return env.Null();
  const Napi::Object object = Global(env, "Map").New({});
  for (size_t index = 0; index < map->keys_and_values.size(); index += 2) {
    object.Get("set").As<Napi::Function>().Call(
        object,
        {ValueOf(env, map->keys_and_values[index]), ValueOf(env, map->keys_and_values[index + 1])});
  }
  return object;
}

}  // namespace lakelet::node
