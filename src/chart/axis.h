#pragma once

#include <string>
#include <vector>

#include "chart/chart.h"
#include "render/escape.h"
#include "render/unicode.h"

namespace lakelet::chart {

inline constexpr size_t kLongestLabel = 32;

// Printable, and cut to fit.
inline std::string Label(std::string_view text, size_t width = kLongestLabel) {
  return render::Shorten(render::PrintableLine(text), width);
}

struct Tick {
  double value;
  std::string label;
};

struct Axis {
  // From 0 to 1.
  double Place(double value) const { return (value / 2 - least / 2) / (most / 2 - least / 2); }

  double least;
  double most;
  std::vector<Tick> ticks;
};

// Has about `ticks` round numbers, and with `widen` starts and ends at one.
Axis NumberAxis(double least, double most, size_t ticks, bool widen, const Formatter& format = {});

struct Axes {
  Axis x;
  Axis y;
};

// For each panel.
std::vector<Axes> AxesOf(const Plot& plot, size_t x_ticks, size_t y_ticks);

}  // namespace lakelet::chart
