#pragma once

#include <napi.h>

#include <cstdint>
#include <string>
#include <vector>

#include "engine/datum.h"

// Values between JavaScript and the engine.
namespace lakelet::node {

engine::Datum DatumOf(const Napi::Value& value);
Napi::Value ValueOf(Napi::Env env, const engine::Datum& datum);

// Some values of one column in a few flat buffers, since a call into JavaScript for each value
// would cost more than all the rest. `unpack` in native.ts reads it.
class PackedColumn {
 public:
  // Needs no JavaScript, so it can run on any thread.
  explicit PackedColumn(engine::Datum::List values);

  Napi::Object ToObject(Napi::Env env) const;

 private:
  enum class Tag : uint8_t { kNull, kNumber, kDate, kText, kTrue, kFalse, kFineDate, kOther };

  void Add(engine::Datum& value);

  std::vector<Tag> tags_;
  std::vector<double> numbers_;  // for text, where it ends in UTF-16
  std::string text_;
  size_t text_units_ = 0;
  engine::Datum::List others_;
};

}  // namespace lakelet::node
