#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// Charts of finite numbers, as text for a terminal and as SVG. Labels are escaped when drawn.
namespace lakelet::chart {

struct Point {
  double x;
  double y;
};

struct Panel {
  std::string title;
  std::vector<Point> points;  // at least one
};

using Formatter = std::function<std::string(double)>;

// Lines or dots, in one panel or several.
struct Plot {
  bool is_line = false;
  std::string x_name;
  std::string y_name;
  bool x_is_time = false;  // in milliseconds since 1970, shown in UTC
  std::vector<Panel> panels;
  size_t panels_per_row = 3;
  bool fixed_scales = false;
  Formatter format_x;  // optional, like the next
  Formatter format_y;
};

struct Bar {
  std::string label;
  double value;
  std::string text;  // of the value
};

struct Bars {
  std::string label_name;
  std::string value_name;
  std::vector<Bar> bars;      // at least one
  std::vector<double> edges;  // for a histogram, one more than the bars
  std::string footer;
  bool compact = false;  // with no blank line between bars
};

// In characters or in pixels. Each kind of chart has its defaults.
struct Size {
  std::optional<size_t> width;
  std::optional<size_t> height;
};

std::string DrawText(const Plot& plot, Size size);
std::string DrawText(const Bars& bars, Size size);  // the width is that of the longest bar
std::string DrawSvg(const Plot& plot, Size size);
std::string DrawSvg(const Bars& bars, Size size);

// Bins of equal width from the least x to the greatest. A point counts y times.
Bars Histogram(const std::vector<Point>& points, size_t bins);

// With up to `digits` significant digits, though never fewer than its whole part has.
std::string NumberText(double number, int digits = 6);

}  // namespace lakelet::chart
