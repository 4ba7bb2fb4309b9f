#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "chart/chart.h"
#include "engine/datum.h"
#include "engine/result.h"

namespace lakelet::table {

enum class ChartKind : uint8_t { kLine, kDot, kBar, kHistogram };

struct ChartOptions {
  ChartKind kind = ChartKind::kLine;
  bool as_svg = false;
  chart::Size size;
  size_t panels_per_row = 3;
  bool fixed_scales = false;
  size_t bins = 10;
  bool is_weighted = false;  // a histogram's second column says how often its value comes
  bool compact = false;
  bool shows_percentages = false;
  std::optional<std::string> total_label;  // shows the total

  // The user's own labels, where set. A bin's label is made from its two edges.
  using Format = std::function<std::string(const engine::Datum::List&)>;
  Format format_x;
  Format format_y;
  Format format_labels;
  Format format_values;

  std::function<void(std::string_view)> on_notice;
};

// Draws a result by the position of its columns: x, y and perhaps a panel for lines and dots, a
// label and a value for bars, and a value for a histogram. Rows without a finite value are left
// out, with a notice.
std::string DrawChart(engine::Result& result, const ChartOptions& options);

}  // namespace lakelet::table
