#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "engine/datum.h"

// Values between Python and the engine. All of these need the GIL.
namespace lakelet::python {

namespace nb = nanobind;

void ImportValueTypes();

engine::Datum DatumOf(nb::handle object);
nb::object ObjectOf(const engine::Datum& datum);

// Adds a tuple to `rows` for each row, and frees the batches as it goes.
void AddTuples(std::vector<engine::DatumBatch>& batches, nb::list& rows);

}  // namespace lakelet::python
