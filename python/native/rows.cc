#include "rows.h"

#include <algorithm>

#include "table/error.h"
#include "values.h"

namespace lakelet::python {
namespace {

using engine::Datum;
using engine::PackedBatch;
using engine::PackedColumn;
using Tag = PackedColumn::Tag;

constexpr size_t kRowsBetweenSignals = 1 << 14;

void CheckSignals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

// New rows are no garbage, and the collector would otherwise run after every few hundred.
class CollectorPause {
 public:
  CollectorPause() = default;
  CollectorPause(const CollectorPause&) = delete;
  CollectorPause& operator=(const CollectorPause&) = delete;
  ~CollectorPause() {
    if (was_enabled_) PyGC_Enable();
  }

 private:
  bool was_enabled_ = PyGC_Disable() != 0;
};

// Makes a column's objects, in the order of its rows. The caller keeps them all alive meanwhile.
class Objects {
 public:
  explicit Objects(const PackedColumn& column)
      : column_(column), texts_(column.Has(Tag::kText) ? column.Size() : 0) {}

  nb::object At(size_t row) {
    switch (column_.TagAt(row)) {
      case Tag::kNull:
        return nb::none();
      case Tag::kInteger:
        return Checked(PyLong_FromLongLong(column_.CellAt(row)));
      case Tag::kReal:
        return Checked(PyFloat_FromDouble(column_.RealAt(row)));
      case Tag::kDate:
        return DateAt(row);
      case Tag::kText: {
        nb::object text = StringOf(column_.TextAt(row));
        texts_[row] = text;
        return text;
      }
      case Tag::kRepeat:
        return nb::borrow(texts_[column_.CellAt(row)]);
      case Tag::kOther:
        return ObjectOf(column_.OtherAt(row));
      default:
        return ObjectOf(column_.At(row));
    }
  }

 private:
  // Rows with the same day share its object.
  nb::object DateAt(size_t row) {
    constexpr size_t kMostDays = 4096;
    if (dates_.empty()) dates_.resize(std::min(std::bit_ceil(column_.Size()), kMostDays));
    const int64_t day = column_.CellAt(row);
    auto& [known_day, known] = dates_[day & (dates_.size() - 1)];
    if (known.is_valid() && known_day == day) return nb::borrow(known);
    nb::object date = ObjectOf(column_.At(row));
    known_day = day;
    known = date;
    return date;
  }

  const PackedColumn& column_;
  std::vector<nb::handle> texts_;
  std::vector<std::pair<int64_t, nb::handle>> dates_;
};

// Finds the column of a key. Rows mostly have the very same keys, in the same order.
class Keys {
 public:
  Keys(engine::PackedRows& rows, size_t expected_rows) : rows_(rows), expected_(expected_rows) {}

  // Null unless the key is text.
  PackedColumn* Find(nb::handle key, size_t position) {
    if (position < keys_.size() && keys_[position].is(key)) return &rows_.columns[position];
    if (!PyUnicode_CheckExact(key.ptr())) return nullptr;
    if (PyObject* place = PyDict_GetItem(places_.ptr(), key.ptr())) {
      return &rows_.columns[PyLong_AsSize_t(place)];
    }
    places_[key] = keys_.size();
    keys_.push_back(nb::borrow(key));
    rows_.names.emplace_back(TextOf(key));
    rows_.columns.emplace_back().Reserve(expected_);
    return &rows_.columns.back();
  }

 private:
  engine::PackedRows& rows_;
  size_t expected_;
  std::vector<nb::object> keys_;
  nb::dict places_;
};

// Returns whether every key is text.
bool AddDict(nb::handle dict, size_t row, Keys& keys) {
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  size_t position = 0;
  for (Py_ssize_t next = 0; PyDict_Next(dict.ptr(), &next, &key, &value) != 0;) {
    PackedColumn* column = keys.Find(key, position++);
    if (column == nullptr) return false;
    column->PadTo(row);
    if (column->Size() == row) AddValue(value, *column);
  }
  return true;
}

}  // namespace

void AddTuples(const PackedBatch& batch, nb::list& out) {
  CheckSignals();
  const CollectorPause pause;
  std::vector<Objects> columns(batch.begin(), batch.end());
  const bool is_flat = std::ranges::all_of(batch, [](auto& each) { return each.Others().empty(); });
  for (size_t row = 0; row < batch[0].Size(); ++row) {
    const nb::object tuple = Checked(PyTuple_New(std::ssize(batch)));
    bool has_container = false;
    for (size_t column = 0; column < batch.size(); ++column) {
      PyObject* value = columns[column].At(row).release().ptr();
      PyTuple_SET_ITEM(tuple.ptr(), column, value);
      has_container = has_container || (!is_flat && PyObject_GC_IsTracked(value) != 0);
    }
    // It can be in no cycle, so the collector need never visit it.
    if (!has_container) PyObject_GC_UnTrack(tuple.ptr());
    out.append(tuple);
  }
}

void AddDicts(const PackedBatch& batch, const std::vector<std::string>& names, nb::list& out) {
  CheckSignals();
  const CollectorPause pause;
  std::vector<Objects> columns(batch.begin(), batch.end());
  std::vector<nb::object> keys;
  nb::dict blank;  // copying it is quicker than growing a new one
  for (const std::string& name : names) blank[keys.emplace_back(StringOf(name))] = nb::none();
  for (size_t row = 0; row < batch[0].Size(); ++row) {
    const nb::object dict = Checked(PyDict_Copy(blank.ptr()));
    for (size_t column = 0; column < batch.size(); ++column) {
      if (PyDict_SetItem(dict.ptr(), keys[column].ptr(), columns[column].At(row).ptr()) != 0) {
        throw nb::python_error();
      }
    }
    out.append(dict);
  }
}

void AddValues(const PackedBatch& batch, nb::list& out) {
  CheckSignals();
  for (const PackedColumn& column : batch) {
    Objects objects(column);
    for (size_t row = 0; row < column.Size(); ++row) out.append(objects.At(row));
  }
}

std::optional<engine::PackedRows> PackDicts(nb::handle rows) {
  if (!PyList_CheckExact(rows.ptr()) || nb::len(rows) == 0) return std::nullopt;
  engine::PackedRows packed;
  Keys keys(packed, nb::len(rows));
  Py_ssize_t row = 0;
  for (; row < PyList_GET_SIZE(rows.ptr()); ++row) {
    const nb::object dict = nb::borrow(PyList_GET_ITEM(rows.ptr(), row));
    if (!PyDict_CheckExact(dict.ptr()) || !AddDict(dict, row, keys)) return std::nullopt;
    if (row % kRowsBetweenSignals == 0) CheckSignals();
  }
  for (PackedColumn& column : packed.columns) column.PadTo(row);
  return packed;
}

std::vector<engine::Parameter> ParametersOf(const Datum& values) {
  std::vector<engine::Parameter> parameters;
  if (const auto* list = values.If<Datum::List>()) {
    for (const Datum& value : *list) parameters.emplace_back().value = &value;
  } else if (const auto* fields = values.If<Datum::Fields>()) {
    for (const auto& [name, value] : *fields) {
      parameters.emplace_back().value = &value;
      parameters.back().name = name;
    }
  } else if (!values.IsNull()) {
    throw table::TableError(table::Fault::kArgumentType,
                            "execute(): parameters must be a sequence or a mapping");
  }
  return parameters;
}

engine::PackedRows PackParameters(nb::handle sets) {
  engine::PackedRows packed;
  size_t row = 0;
  for (const nb::handle set : sets) {
    const Datum values = DatumOf(set);
    const std::vector<engine::Parameter> parameters = ParametersOf(values);
    if (row == 0) packed.columns.resize(parameters.size());
    bool fits = !parameters.empty() && parameters.size() == packed.columns.size();
    for (size_t at = 0; fits && at < parameters.size(); ++at) {
      const auto& [value, own_name, type] = parameters[at];
      const std::string name = own_name.empty() ? std::to_string(at + 1) : own_name;
      if (row == 0) packed.names.push_back(name);
      const size_t place = packed.names[at] == name
                               ? at
                               : std::ranges::find(packed.names, name) - packed.names.begin();
      fits = place < packed.names.size() && packed.columns[place].Size() == row;
      if (fits) packed.columns[place].Add(*std::get<const Datum*>(value));
    }
    if (!fits) {
      throw Error(ErrorKind::kUsage, "executemany(): set {} {}", row + 1,
                  parameters.empty() ? "has no parameters" : "has other parameters than the first");
    }
    if (++row % kRowsBetweenSignals == 0) CheckSignals();
  }
  return packed;
}

}  // namespace lakelet::python
