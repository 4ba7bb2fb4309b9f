#pragma once

#include <string>

#include "server/context.h"

namespace lakelet::server {

// A notebook as a list of steps, with those of each `%run` in its place. A step has a `kind`, and a
// `place` for messages:
//
//   python, sh, pip, fs   a cell, in `text`
//   sql                   one statement, in `text`
//   widget                CREATE WIDGET, with its `name`, and its default in `text`
//   argument              a widget's value, as `%run` gives it
//
// Throws if a notebook is missing, or has a cell that cannot run here.
Json StepsOf(Context& context, const std::string& path);

}  // namespace lakelet::server
