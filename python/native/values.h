#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

#include "engine/packed.h"

// Values between Python and the engine. All of these need the GIL.
namespace lakelet::python {

namespace nb = nanobind;

void ImportValueTypes();

engine::Datum DatumOf(nb::handle object);
nb::object ObjectOf(const engine::Datum& datum);

// As `column.Add(DatumOf(object))`, but quicker.
void AddValue(nb::handle object, engine::PackedColumn& column);

// The view lasts as long as the string.
std::string_view TextOf(nb::handle string);
nb::object StringOf(std::string_view text);

// Takes over what a function of Python's returned, or throws its error.
inline nb::object Checked(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

}  // namespace lakelet::python
