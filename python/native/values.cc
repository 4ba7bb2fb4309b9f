#include "values.h"

#include <datetime.h>

#include <chrono>

#include "table/error.h"

namespace lakelet::python {
namespace {

using engine::Datum;
using Moment = Datum::Moment;
using Spelled = Datum::Spelled;

constexpr int kMostDepth = 100;
constexpr int64_t kSecond = 1'000'000;
constexpr int64_t kDay = 86'400 * kSecond;
// The days that Python's dates cover.
constexpr int64_t kFirstDay = -719'162;
constexpr int64_t kLastDay = 2'932'896;

// Imported on first use, and kept for the life of the process.
class LateClass {
 public:
  LateClass(const char* module, const char* name) : module_(module), name_(name) {}

  nb::handle Get() {
    if (!known_.is_valid()) known_ = nb::getattr(nb::module_::import_(module_), name_).release();
    return known_;
  }

 private:
  const char* module_;
  const char* name_;
  nb::handle known_;
};

LateClass decimal_class("decimal", "Decimal");
LateClass uuid_class("uuid", "UUID");
LateClass interval_class("lakelet._interval", "Interval");

Datum SpelledOf(Spelled::Kind kind, nb::handle string) {
  return {Spelled{kind, std::string(TextOf(string))}};
}

int64_t DaysOf(PyObject* date) {
  const std::chrono::sys_days days(std::chrono::year(PyDateTime_GET_YEAR(date)) /
                                   PyDateTime_GET_MONTH(date) / PyDateTime_GET_DAY(date));
  return days.time_since_epoch().count();
}

int64_t Microseconds(int64_t hour, int64_t minute, int64_t second, int64_t fraction) {
  return ((((hour * 60) + minute) * 60 + second) * kSecond) + fraction;
}

int64_t MicrosecondsOf(PyObject* delta) {
  constexpr int kMostDays = 100'000'000;
  if (std::abs(PyDateTime_DELTA_GET_DAYS(delta)) > kMostDays) {
    throw Error(ErrorKind::kUsage, "A duration can have {} days at most", kMostDays);
  }
  return (PyDateTime_DELTA_GET_DAYS(delta) * kDay) +
         Microseconds(0, 0, PyDateTime_DELTA_GET_SECONDS(delta),
                      PyDateTime_DELTA_GET_MICROSECONDS(delta));
}

std::optional<Datum> MomentOf(nb::handle object) {
  PyObject* raw = object.ptr();
  if (PyDateTime_Check(raw)) {
    const bool is_not_a_time =
        !PyDateTime_CheckExact(raw) && !object.attr("__eq__")(object).is(Py_True);
    if (is_not_a_time) return Datum();  // pandas's NaT
    const int64_t time = (DaysOf(raw) * kDay) + Microseconds(PyDateTime_DATE_GET_HOUR(raw),
                                                             PyDateTime_DATE_GET_MINUTE(raw),
                                                             PyDateTime_DATE_GET_SECOND(raw),
                                                             PyDateTime_DATE_GET_MICROSECOND(raw));
    const bool has_zone = PyDateTime_DATE_GET_TZINFO(raw) != Py_None;
    const nb::object offset = has_zone ? object.attr("utcoffset")() : nb::none();
    if (offset.is_none()) return Datum{Moment{Moment::Kind::kTimestamp, time}};
    return Datum{Moment{Moment::Kind::kInstant, time - MicrosecondsOf(offset.ptr())}};
  }
  if (PyDate_Check(raw)) return Datum{Moment{Moment::Kind::kDate, DaysOf(raw)}};
  if (PyDelta_Check(raw)) {
    const bool has_months =
        !PyDelta_CheckExact(raw) && nb::isinstance(object, interval_class.Get());
    return Datum{Moment{Moment::Kind::kDuration, MicrosecondsOf(raw),
                        has_months ? nb::cast<int32_t>(object.attr("months")) : 0}};
  }
  if (!PyTime_Check(raw) || !object.attr("tzinfo").is_none()) return std::nullopt;
  return Datum{
      Moment{Moment::Kind::kTime,
             Microseconds(PyDateTime_TIME_GET_HOUR(raw), PyDateTime_TIME_GET_MINUTE(raw),
                          PyDateTime_TIME_GET_SECOND(raw), PyDateTime_TIME_GET_MICROSECOND(raw))}};
}

Datum Convert(nb::handle object, int depth);

Datum ListOf(nb::handle items, int depth) {
  Datum::List list;
  for (const nb::handle item : items) list.push_back(Convert(item, depth + 1));
  return {std::move(list)};
}

Datum MappingOf(nb::handle mapping, int depth) {
  Datum::Map map;
  bool has_text_keys = true;
  const nb::object items = mapping.attr("items")();
  for (const nb::handle item : items) {
    map.keys_and_values.push_back(Convert(item[0], depth + 1));
    has_text_keys = has_text_keys && map.keys_and_values.back().If<std::string>() != nullptr;
    map.keys_and_values.push_back(Convert(item[1], depth + 1));
  }
  if (!has_text_keys) return {std::move(map)};
  Datum::Fields fields;
  Datum::List& parts = map.keys_and_values;
  for (size_t index = 0; index < parts.size(); index += 2) {
    fields.push_back(
        {std::get<std::string>(std::move(parts[index].value)), std::move(parts[index + 1])});
  }
  return {std::move(fields)};
}

Datum Convert(nb::handle object, int depth) {
  PyObject* raw = object.ptr();
  if (depth > kMostDepth)
    throw Error(ErrorKind::kUsage, "A value is nested more than {} deep", kMostDepth);
  if (object.is_none()) return {};
  if (PyBool_Check(raw)) return {raw == Py_True};
  if (PyUnicode_Check(raw)) return {std::string(TextOf(object))};
  if (PyFloat_Check(raw)) return {PyFloat_AsDouble(raw)};
  if (PyLong_Check(raw)) {
    int overflow = 0;
    const int64_t integer = PyLong_AsLongLongAndOverflow(raw, &overflow);
    return overflow == 0 ? Datum{integer} : SpelledOf(Spelled::Kind::kInteger, nb::str(object));
  }
  if (PyBytes_Check(raw) || PyByteArray_Check(raw) || PyMemoryView_Check(raw)) {
    const auto bytes = nb::borrow<nb::bytes>(Checked(PyBytes_FromObject(raw)));
    return {Spelled{Spelled::Kind::kBytes, {bytes.c_str(), bytes.size()}}};
  }
  if (std::optional<Datum> moment = MomentOf(object)) return std::move(*moment);
  if (PyDict_Check(raw)) return MappingOf(object, depth);
  if (PyList_CheckExact(raw) || PyTuple_CheckExact(raw)) return ListOf(object, depth);
  if (nb::hasattr(object, "__fspath__")) return Convert(Checked(PyOS_FSPath(raw)), depth + 1);
  if (nb::hasattr(object, "tolist")) return Convert(object.attr("tolist")(), depth + 1);  // NumPy's
  if (nb::hasattr(object, "items")) return MappingOf(object, depth);
  if (nb::hasattr(object, "__len__") && nb::hasattr(object, "__iter__")) {
    return ListOf(object, depth);
  }
  if (nb::isinstance(object, decimal_class.Get())) {
    if (!nb::cast<bool>(object.attr("is_finite")())) return {nb::cast<double>(nb::float_(object))};
    return SpelledOf(Spelled::Kind::kDecimal, object.attr("__format__")("f"));
  }
  if (nb::isinstance(object, uuid_class.Get())) {
    return SpelledOf(Spelled::Kind::kUuid, nb::str(object));
  }
  if (PyCallable_Check(raw) != 0) {
    throw table::TableError(table::Fault::kArgumentType,
                            R"(A function cannot be passed. Conditions are SQL, as in "id > 1")");
  }
  throw table::TableError(table::Fault::kArgumentType, "A value of the type {} cannot be passed",
                          Py_TYPE(raw)->tp_name);
}

struct ToObject {
  nb::object operator()(std::monostate /*null*/) const { return nb::none(); }
  nb::object operator()(bool value) const { return nb::bool_(value); }
  nb::object operator()(int64_t value) const { return Checked(PyLong_FromLongLong(value)); }
  nb::object operator()(double value) const { return Checked(PyFloat_FromDouble(value)); }
  nb::object operator()(const std::string& text) const { return StringOf(text); }

  nb::object operator()(const Moment& moment) const {
    const bool is_date = moment.kind == Moment::Kind::kDate;
    const int64_t rest = is_date ? 0 : ((moment.count % kDay) + kDay) % kDay;
    const int64_t days =
        is_date ? moment.count : (moment.count / kDay) - (moment.count % kDay < 0 ? 1 : 0);
    const auto second = static_cast<int>(rest / kSecond);
    const auto fraction = static_cast<int>(rest % kSecond);
    if (moment.months != 0) return interval_class.Get()(days, second, fraction, moment.months);
    if (moment.kind == Moment::Kind::kDuration)
      return Checked(PyDelta_FromDSU(static_cast<int>(days), second, fraction));
    if (moment.kind == Moment::Kind::kTime)
      return Checked(PyTime_FromTime(second / 3600, second / 60 % 60, second % 60, fraction));
    if (days < kFirstDay || days > kLastDay) {
      throw Error(ErrorKind::kInvalidData,
                  "Python has no dates outside the years 1 to 9999. Convert them to text");
    }
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
    const int year = static_cast<int>(date.year());
    const auto month = static_cast<int>(static_cast<unsigned>(date.month()));
    const auto day = static_cast<int>(static_cast<unsigned>(date.day()));
    if (is_date) return Checked(PyDate_FromDate(year, month, day));
    return Checked(PyDateTimeAPI->DateTime_FromDateAndTime(
        year, month, day, second / 3600, second / 60 % 60, second % 60, fraction,
        moment.kind == Moment::Kind::kInstant ? PyDateTime_TimeZone_UTC : Py_None,
        PyDateTimeAPI->DateTimeType));
  }

  nb::object operator()(const Spelled& spelled) const {
    const std::string& text = spelled.text;
    if (spelled.kind == Spelled::Kind::kBytes) return nb::bytes(text.data(), text.size());
    if (spelled.kind == Spelled::Kind::kInteger)
      return Checked(PyLong_FromString(text.c_str(), nullptr, 10));
    return (spelled.kind == Spelled::Kind::kUuid ? uuid_class : decimal_class)
        .Get()(StringOf(text));
  }

  nb::object operator()(const Datum::List& items) const {
    nb::list list;
    for (const Datum& item : items) list.append(ObjectOf(item));
    return list;
  }

  nb::object operator()(const Datum::Fields& fields) const {
    nb::dict dict;
    for (const auto& [name, value] : fields) dict[StringOf(name)] = ObjectOf(value);
    return dict;
  }

  // A key such as a list cannot go in a dict, and then the map is a list of pairs.
  nb::object operator()(const Datum::Map& map) const {
    nb::list pairs;
    bool fits_dict = true;
    for (size_t index = 0; index < map.keys_and_values.size(); index += 2) {
      const nb::object key = ObjectOf(map.keys_and_values[index]);
      fits_dict = fits_dict && !PyList_Check(key.ptr()) && !PyDict_Check(key.ptr());
      pairs.append(nb::make_tuple(key, ObjectOf(map.keys_and_values[index + 1])));
    }
    if (!fits_dict) return pairs;
    return nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(pairs);
  }
};

}  // namespace

void ImportValueTypes() {
  PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw nb::python_error();
}

Datum DatumOf(nb::handle object) {
  return Convert(object, 0);
}

nb::object ObjectOf(const Datum& datum) {
  return std::visit(ToObject(), datum.value);
}

void AddValue(nb::handle object, engine::PackedColumn& column) {
  using Tag = engine::PackedColumn::Tag;
  PyObject* raw = object.ptr();
  if (PyUnicode_CheckExact(raw)) return column.AddText(TextOf(object));
  if (PyFloat_CheckExact(raw)) return column.AddReal(PyFloat_AS_DOUBLE(raw));
  if (PyDate_CheckExact(raw)) return column.Add(Tag::kDate, DaysOf(raw));
  if (PyLong_CheckExact(raw)) {
    int overflow = 0;
    const int64_t integer = PyLong_AsLongLongAndOverflow(raw, &overflow);
    if (overflow == 0) return column.Add(Tag::kInteger, integer);
  }
  // Its own methods may run, and take it out of its row.
  column.Add(DatumOf(nb::borrow(object)));
}

std::string_view TextOf(nb::handle string) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(string.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<size_t>(size)};
}

nb::object StringOf(std::string_view text) {
  return Checked(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

}  // namespace lakelet::python
