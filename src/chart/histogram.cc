#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "chart/chart.h"

namespace lakelet::chart {

Bars Histogram(const std::vector<Point>& points, size_t bins) {
  const auto [least, most] = std::ranges::minmax(points, {}, &Point::x);
  if (least.x == most.x) bins = 1;
  Bars histogram{.value_name = "count"};
  std::vector<double>& edges = histogram.edges;
  const double half_width = (most.x / 2 - least.x / 2) / static_cast<double>(bins);
  const double size = std::max(std::abs(least.x), std::abs(most.x));
  // An edge is rounded to the digits that its label shows, so that the label is true of each value.
  const int digits =
      half_width > 0 ? std::min(static_cast<int>(std::log10(size / half_width)) + 3, 17) : 15;
  for (size_t edge = 0; edge <= bins; ++edge) {
    const double exact =
        std::lerp(least.x, most.x, static_cast<double>(edge) / static_cast<double>(bins));
    const double rounded = std::strtod(fmt::format("{:.{}g}", exact, digits).c_str(), nullptr);
    edges.push_back(edge == 0 || edge == bins ? exact : std::clamp(rounded, least.x, most.x));
  }
  std::vector<double> counts(bins);
  for (const Point& point : points) {
    counts[std::upper_bound(edges.begin() + 1, edges.end() - 1, point.x) - edges.begin() - 1] +=
        point.y;
  }
  for (size_t bin = 0; bin < bins; ++bin) {
    histogram.bars.push_back(
        {fmt::format("[{}, {}{}", NumberText(edges[bin], digits),
                     NumberText(edges[bin + 1], digits), bin + 1 < bins ? ')' : ']'),
         counts[bin], NumberText(counts[bin])});
  }
  return histogram;
}

}  // namespace lakelet::chart
