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

nb::object Checked(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

// Imported on first use, and kept for the life of the process.
nb::handle ClassOf(Spelled::Kind kind) {
  static nb::handle decimal;
  static nb::handle uuid;
  const bool is_uuid = kind == Spelled::Kind::kUuid;
  nb::handle& known = is_uuid ? uuid : decimal;
  if (!known.is_valid()) {
    nb::object found =
        nb::module_::import_(is_uuid ? "uuid" : "decimal").attr(is_uuid ? "UUID" : "Decimal");
    known = found.release();
  }
  return known;
}

std::string TextOf(nb::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<size_t>(size)};
}

nb::object StringOf(const std::string& text) {
  return Checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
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
    if (!object.attr("__eq__")(object).is(Py_True)) return Datum();  // pandas's NaT
    const int64_t time = (DaysOf(raw) * kDay) + Microseconds(PyDateTime_DATE_GET_HOUR(raw),
                                                             PyDateTime_DATE_GET_MINUTE(raw),
                                                             PyDateTime_DATE_GET_SECOND(raw),
                                                             PyDateTime_DATE_GET_MICROSECOND(raw));
    const nb::object offset = object.attr("utcoffset")();
    if (offset.is_none()) return Datum{Moment{Moment::Kind::kTimestamp, time}};
    return Datum{Moment{Moment::Kind::kInstant, time - MicrosecondsOf(offset.ptr())}};
  }
  if (PyDate_Check(raw)) return Datum{Moment{Moment::Kind::kDate, DaysOf(raw)}};
  if (PyDelta_Check(raw)) return Datum{Moment{Moment::Kind::kDuration, MicrosecondsOf(raw)}};
  if (!PyTime_Check(raw) || !object.attr("tzinfo").is_none()) return std::nullopt;
  return Datum{
      Moment{Moment::Kind::kTime,
             Microseconds(PyDateTime_TIME_GET_HOUR(raw), PyDateTime_TIME_GET_MINUTE(raw),
                          PyDateTime_TIME_GET_SECOND(raw), PyDateTime_TIME_GET_MICROSECOND(raw))}};
}

Datum Convert(nb::handle object, int depth);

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
  if (PyUnicode_Check(raw)) return {TextOf(object)};
  if (PyFloat_Check(raw)) return {PyFloat_AsDouble(raw)};
  if (PyLong_Check(raw)) {
    int overflow = 0;
    const int64_t integer = PyLong_AsLongLongAndOverflow(raw, &overflow);
    return overflow == 0 ? Datum{integer}
                         : Datum{Spelled{Spelled::Kind::kInteger, TextOf(nb::str(object))}};
  }
  if (PyBytes_Check(raw) || PyByteArray_Check(raw) || PyMemoryView_Check(raw)) {
    const auto bytes = nb::borrow<nb::bytes>(Checked(PyBytes_FromObject(raw)));
    return {Spelled{Spelled::Kind::kBytes, {bytes.c_str(), bytes.size()}}};
  }
  if (std::optional<Datum> moment = MomentOf(object)) return std::move(*moment);
  if (PyDict_Check(raw)) return MappingOf(object, depth);
  if (nb::hasattr(object, "__fspath__")) return Convert(Checked(PyOS_FSPath(raw)), depth + 1);
  if (nb::hasattr(object, "tolist")) return Convert(object.attr("tolist")(), depth + 1);  // NumPy's
  if (nb::hasattr(object, "items")) return MappingOf(object, depth);
  if (nb::hasattr(object, "__len__") && nb::hasattr(object, "__iter__")) {
    Datum::List list;
    for (const nb::handle item : object) list.push_back(Convert(item, depth + 1));
    return {std::move(list)};
  }
  if (nb::isinstance(object, ClassOf(Spelled::Kind::kDecimal))) {
    if (!nb::cast<bool>(object.attr("is_finite")())) return {nb::cast<double>(nb::float_(object))};
    return {Spelled{Spelled::Kind::kDecimal, TextOf(object.attr("__format__")("f"))}};
  }
  if (nb::isinstance(object, ClassOf(Spelled::Kind::kUuid))) {
    return {Spelled{Spelled::Kind::kUuid, TextOf(nb::str(object))}};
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
    return ClassOf(spelled.kind)(StringOf(text));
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

void AddTuples(std::vector<engine::DatumBatch>& batches, nb::list& rows) {
  for (engine::DatumBatch& batch : batches) {
    for (size_t row = 0; row < batch[0].size(); ++row) {
      const nb::object tuple = Checked(PyTuple_New(std::ssize(batch)));
      for (size_t column = 0; column < batch.size(); ++column) {
        PyTuple_SET_ITEM(tuple.ptr(), column, ObjectOf(batch[column][row]).release().ptr());
      }
      // It can be in no cycle, and the collector would otherwise visit every row several times.
      PyObject_GC_UnTrack(tuple.ptr());
      rows.append(tuple);
    }
    batch.clear();
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
}

}  // namespace lakelet::python
