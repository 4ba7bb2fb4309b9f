#pragma once

#include <napi.h>

#include <optional>

#include "engine/datum.h"

// Values between JavaScript and the engine.
namespace lakelet::node {

engine::Datum DatumOf(const Napi::Value& value);
Napi::Value ValueOf(Napi::Env env, const engine::Datum& datum);

// The number that stands for a value without loss, if there is one.
std::optional<double> NumberFor(const engine::Datum& datum);

}  // namespace lakelet::node
