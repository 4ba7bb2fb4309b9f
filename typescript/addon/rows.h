#pragma once

#include <napi.h>

#include <cstdint>
#include <string>
#include <vector>

#include "engine/packed.h"

// Rows between JavaScript and the engine. They cross as a few flat buffers for each column, since a
// call for each value would cost more than all the rest. rows.ts is the other side.
namespace lakelet::node {

class FlatColumn {
 public:
  enum class Tag : uint8_t { kNull, kNumber, kDate, kText, kBoolean, kFineDate, kRepeat, kOther };

  // Needs no JavaScript, so it can run on any thread.
  explicit FlatColumn(const engine::PackedColumn& column);

  Napi::Object ToObject(Napi::Env env) const;

 private:
  void Add(const engine::PackedColumn& column, size_t row);
  void Add(Tag tag, double number);
  void AddOther(engine::Datum value);

  std::vector<Tag> tags_;
  std::vector<double> numbers_;
  std::string texts_;  // each followed by a NUL
  engine::Datum::List others_;
};

// From what `flatten` gave.
engine::PackedRows RowsOf(const Napi::Array& columns);

}  // namespace lakelet::node
