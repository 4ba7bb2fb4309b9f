#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <string>
#include <vector>

#include "engine/packed.h"
#include "engine/session.h"

// Rows between Python and the engine. All of these need the GIL.
namespace lakelet::python {

namespace nb = nanobind;

// Each adds to `out`: a tuple for each row, a dict for each row, or every value, column by column.
void AddTuples(const engine::PackedBatch& batch, nb::list& out);
void AddDicts(const engine::PackedBatch& batch, const std::vector<std::string>& names,
              nb::list& out);
void AddValues(const engine::PackedBatch& batch, nb::list& out);

// Nothing unless it is a list of plain dicts with text for keys. A key that a row lacks is NULL.
std::optional<engine::PackedRows> PackDicts(nb::handle rows);

// Of a list or of fields, into which they point.
std::vector<engine::Parameter> ParametersOf(const engine::Datum& values);

// Sets of parameters, all of one shape: sequences, whose columns are named from "1", or mappings.
engine::PackedRows PackParameters(nb::handle sets);

}  // namespace lakelet::python
