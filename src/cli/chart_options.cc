#include "cli/chart_options.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "cli/console.h"
#include "table/charts.h"

namespace lakelet::cli {
namespace {

constexpr uint64_t kLargestSize = 10'000;
constexpr uint64_t kSmallestPicture = 100;
constexpr size_t kWidestByDefault = 100;

// In the order of `ChartKind`.
const std::vector<std::string>& KindNames() {
  static const std::vector<std::string> names = {"line", "dot", "bar", "histogram"};
  return names;
}

}  // namespace

void AddChartOptions(const Command& command, ChartArguments& arguments) {
  command
      .Add("--chart", arguments.kind, "Draw the rows: x and y, a label and a value, or one value")
      .OneOf(KindNames());
  command.Flag("--svg", arguments.svg, "Print the chart as SVG");
  command.Add("--width", arguments.width, "Of the chart, in characters or pixels")
      .Between(2, kLargestSize);
  command.Add("--height", arguments.height, "Likewise").Between(2, kLargestSize);
  command.Add("--bins", arguments.bins, "Of a histogram (default: 10)").Between(1, kLargestSize);
}

void CheckChartArguments(const ChartArguments& arguments) {
  if (!arguments.kind && (arguments.svg || arguments.width || arguments.height || arguments.bins)) {
    throw Error(ErrorKind::kUsage, "--svg, --width, --height and --bins need --chart");
  }
  if (arguments.svg && std::min(arguments.width.value_or(kLargestSize),
                                arguments.height.value_or(kLargestSize)) < kSmallestPicture) {
    throw Error(ErrorKind::kUsage, "A picture needs at least {} pixels each way", kSmallestPicture);
  }
}

void PrintChart(engine::Result& result, const ChartArguments& arguments) {
  using table::ChartKind;
  table::ChartOptions options{
      .kind = static_cast<ChartKind>(std::ranges::find(KindNames(), *arguments.kind) -
                                     KindNames().begin()),
      .as_svg = arguments.svg,
      .size = {arguments.width, arguments.height},
      .compact = !arguments.svg,
      .on_notice = WriteMessage};
  options.bins = arguments.bins.value_or(options.bins);
  const std::optional<size_t> terminal = TerminalWidth(STDOUT_FILENO);
  const bool is_plot = options.kind == ChartKind::kLine || options.kind == ChartKind::kDot;
  if (terminal && is_plot && !arguments.svg && !arguments.width) {
    options.size.width = std::min(*terminal, kWidestByDefault);
  }
  WriteOutput(DrawChart(result, options));
}

}  // namespace lakelet::cli
