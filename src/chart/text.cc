#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "chart/axis.h"
#include "render/escape.h"
#include "render/unicode.h"

namespace lakelet::chart {
namespace {

using render::DisplayWidth;
using Lines = std::vector<std::string>;

std::string Padding(std::string_view text, size_t width) {
  std::string padding(width - std::min(width, DisplayWidth(text)), ' ');
  return padding;
}

std::string Repeated(std::string_view text, size_t times) {
  std::string out;
  while (times-- > 0) out += text;
  return out;
}

std::string Trimmed(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

// Braille gives each character two dots across and four down.
class Canvas {
 public:
  struct Dot {
    int x;
    int y;
  };

  Canvas(size_t columns, size_t rows, const Axes& axes)
      : columns_(columns), rows_(rows), axes_(axes), cells_(columns * rows) {}

  // The ends of the y axis lie in the middle of their rows, beside their labels.
  Dot DotOf(Point point) const {
    return {static_cast<int>(
                std::round(axes_.x.Place(point.x) * static_cast<double>((columns_ * 2) - 1))),
            static_cast<int>(std::round(
                1.5 + ((1 - axes_.y.Place(point.y)) * static_cast<double>(rows_ - 1) * 4)))};
  }

  void Line(Dot from, Dot to) {
    constexpr std::array<uint8_t, 8> kBits = {0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80};
    const int steps = std::max({std::abs(to.x - from.x), std::abs(to.y - from.y), 1});
    for (int step = 0; step <= steps; ++step) {
      const double share = static_cast<double>(step) / steps;
      const auto x = static_cast<size_t>(std::round(std::lerp(from.x, to.x, share)));
      const auto y = static_cast<size_t>(std::round(std::lerp(from.y, to.y, share)));
      cells_.at((y / 4 * columns_) + (x / 2)) |= kBits[(y % 4 * 2) + (x % 2)];
    }
  }

  std::string Row(size_t row) const {
    std::string text;
    for (size_t column = 0; column < columns_; ++column) {
      const uint8_t dots = cells_[(row * columns_) + column];
      text += dots == 0 ? " "
                        : std::string{'\xE2', static_cast<char>(0xA0 | (dots >> 6)),
                                      static_cast<char>(0x80 | (dots & 0x3F))};
    }
    return text;
  }

 private:
  size_t columns_;
  size_t rows_;
  const Axes& axes_;
  std::vector<uint8_t> cells_;
};

// The rule and the labels under it. A label that would touch the one before is left out.
Lines XAxis(const Canvas& canvas, const Axes& axes, size_t gutter, size_t columns) {
  std::vector<std::string_view> rule(columns, "─");
  std::string labels;
  for (const Tick& tick : axes.x.ticks) {
    const size_t column = canvas.DotOf({tick.value, axes.y.least}).x / 2;
    const std::string label = Label(tick.label, std::min(kLongestLabel, columns));
    const size_t width = DisplayWidth(label);
    const size_t centre = gutter + 1 + column;
    const size_t start =
        std::min(centre - std::min(centre, width / 2), gutter + 1 + columns - width);
    if (!labels.empty() && start < DisplayWidth(labels) + 2) continue;
    labels += Padding(labels, start) + label;
    rule[column] = "┬";
  }
  std::string line = std::string(gutter, ' ') + "└";
  for (const std::string_view piece : rule) line += piece;
  return {line, labels};
}

Lines DrawPanel(const Plot& plot, const Panel& panel, const Axes& axes, size_t gutter,
                size_t columns, size_t rows) {
  Canvas canvas(columns, rows, axes);
  Canvas::Dot last = canvas.DotOf(panel.points[0]);
  for (const Point& point : panel.points) {
    const Canvas::Dot dot = canvas.DotOf(point);
    canvas.Line(plot.is_line ? last : dot, dot);
    last = dot;
  }
  std::vector<std::optional<std::string>> labels(rows);
  for (const Tick& tick : axes.y.ticks) {
    labels.at(canvas.DotOf({axes.x.least, tick.value}).y / 4) = Label(tick.label) + " ";
  }
  Lines lines;
  if (plot.panels.size() > 1 || !panel.title.empty()) {
    lines.push_back(std::string(gutter + 1, ' ') + Label(panel.title, columns));
  }
  for (size_t row = 0; row < rows; ++row) {
    const std::string label = labels[row].value_or("");
    lines.push_back(Padding(label, gutter) + label + (labels[row] ? "┤" : "│") + canvas.Row(row));
  }
  for (std::string& line : XAxis(canvas, axes, gutter, columns)) lines.push_back(std::move(line));
  return lines;
}

}  // namespace

std::string DrawText(const Plot& plot, Size size) {
  constexpr size_t kGap = 3;
  const size_t across = std::min(plot.panels_per_row, plot.panels.size());
  const size_t width = (size.width.value_or(across > 1 ? 100 : 76) + kGap) / across;
  const size_t most_rows = size.height.value_or(plot.panels.size() > 1 ? 9 : 17);
  const std::vector<Axes> axes = AxesOf(plot, width / 13, most_rows / 4);
  size_t gutter = 0;
  for (const Axes& each : axes) {
    for (const Tick& tick : each.y.ticks)
      gutter = std::max(gutter, DisplayWidth(Label(tick.label)) + 1);
  }
  const size_t columns = std::max(width, gutter + kGap + 11) - gutter - kGap - 1;
  // Ticks are evenly spaced only if their number divides the rows.
  const size_t gaps = std::max<size_t>(axes[0].y.ticks.size(), 2) - 1;
  const bool can_be_even =
      (plot.fixed_scales || axes.size() == 1) && most_rows > gaps && !size.height;
  const size_t rows = can_be_even ? most_rows - ((most_rows - 1) % gaps) : most_rows;

  std::string text = Trimmed(Label(plot.y_name) + " by " + Label(plot.x_name));
  for (size_t first = 0; first < plot.panels.size(); first += across) {
    Lines band;
    for (size_t panel = first; panel < std::min(first + across, plot.panels.size()); ++panel) {
      const Lines lines = DrawPanel(plot, plot.panels[panel], axes[panel], gutter, columns, rows);
      band.resize(lines.size());
      for (size_t line = 0; line < lines.size(); ++line) {
        band[line] += lines[line] + Padding(lines[line], gutter + 1 + columns + kGap);
      }
    }
    text += '\n';
    for (const std::string& line : band) text += Trimmed(line);
  }
  return text;
}

std::string DrawText(const Bars& bars, Size size) {
  constexpr std::array<std::string_view, 8> kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  size_t gutter = 0;
  double least = 0;
  double most = 0;
  for (const Bar& bar : bars.bars) {
    gutter = std::max(gutter, DisplayWidth(Label(bar.label)));
    least = std::min(least, bar.value / 2);
    most = std::max(most, bar.value / 2);
  }
  const auto cells = [&](double value) {
    return value == 0
               ? 0
               : std::abs(value) / (most - least) * static_cast<double>(size.width.value_or(40));
  };
  // Bars below zero go to the left of the axis.
  const auto left = static_cast<size_t>(std::ceil(cells(least)));
  std::string text = Trimmed(Label(bars.value_name) + " by " + Label(bars.label_name)) + "\n";
  for (const Bar& bar : bars.bars) {
    if (!bars.compact && &bar != bars.bars.data())
      text += std::string(gutter + 1 + left, ' ') + "│\n";
    const double length = cells(bar.value / 2);
    const size_t eighths =
        std::max<size_t>(static_cast<size_t>(std::round(length * 8)), length > 0 ? 1 : 0);
    std::string below;
    std::string above;
    if (bar.value < 0) below = eighths < 4 ? "▕" : Repeated("█", std::min((eighths + 4) / 8, left));
    if (bar.value > 0) above = Repeated("█", eighths / 8).append(kEighths[eighths % 8]);
    const std::string label = Label(bar.label);
    text += Padding(label, gutter) + label + " " + Padding(below, left) + below +
            (left > 0 ? "│" : "┤") + above + " " + Label(bar.text) + "\n";
  }
  return bars.footer.empty() ? text : text + "\n" + render::PrintableLine(bars.footer) + "\n";
}

}  // namespace lakelet::chart
