#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "chart/axis.h"
#include "render/escape.h"
#include "render/markup.h"
#include "render/unicode.h"

namespace lakelet::chart {
namespace {

constexpr double kDefaultWidth = 720;
constexpr double kLetter = 7;  // a generous width, since the font is the viewer's
constexpr double kMargin = 16;
constexpr double kHeading = 44;
constexpr double kAxisHeight = 28;
constexpr std::string_view kInk = "#2563a8";

double WidthOf(std::string_view text) {
  return kLetter * static_cast<double>(render::DisplayWidth(Label(text)));
}

struct Box {
  double X(const Axis& axis, double value) const {
    return std::lerp(left, right, axis.Place(value));
  }
  double Y(const Axis& axis, double value) const {
    return std::lerp(bottom, top, axis.Place(value));
  }

  double left;
  double top;
  double right;
  double bottom;
};

class Picture {
 public:
  Picture(double width, double height, std::string_view value_name, std::string_view by_name)
      : width_(width) {
    const std::string title = Label(value_name) + " by " + Label(by_name);
    // The background keeps it readable on a dark page.
    svg_ = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(role="img" font-family="system-ui, sans-serif" font-size="12" fill="#444">)"
        "\n<title>{2}</title>\n"
        R"(<rect width="100%" height="100%" fill="#fff"/>)"
        "\n",
        width, height, render::EscapeMarkup(title));
    Text(kMargin, 24, title, R"(font-size="15" font-weight="600" fill="#222")");
  }

  void Add(const std::string& element) { svg_ += element + '\n'; }

  void Text(double x, double y, std::string_view text, std::string_view attributes) {
    Add(fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes,
                    render::EscapeMarkup(text)));
  }

  void Rule(double x1, double y1, double x2, double y2, std::string_view colour) {
    Add(fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"/>)", x1, y1, x2, y2,
                    colour));
  }

  void Rectangle(Box box, const Bar& bar) {
    Add(fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}">)"
                    "<title>{}</title></rect>",
                    box.left, box.top, box.right - box.left, box.bottom - box.top, kInk,
                    render::EscapeMarkup(bar.label + ": " + bar.text)));
  }

  void YAxis(Box box, const Axis& axis) {
    for (const Tick& tick : axis.ticks) {
      const double y = box.Y(axis, tick.value);
      Rule(box.left, y, box.right, y, tick.value == 0 ? "#aaa" : "#e6e6e6");
      Text(box.left - 8, y + 4, Label(tick.label), R"(text-anchor="end")");
    }
  }

  // A label that would touch the one before is left out.
  void XAxis(Box box, const Axis& axis, bool with_grid) {
    Rule(box.left, box.bottom, box.right, box.bottom, "#888");
    double free_from = -kLetter;
    for (const Tick& tick : axis.ticks) {
      const double x = box.X(axis, tick.value);
      if (with_grid) Rule(x, box.top, x, box.bottom, tick.value == 0 ? "#aaa" : "#e6e6e6");
      const double half = WidthOf(tick.label) / 2;
      const double centre = std::max(half, std::min(x, width_ - half));
      if (centre - half < free_from) continue;
      free_from = centre + half + kLetter;
      Rule(x, box.bottom, x, box.bottom + 5, "#888");
      Text(centre, box.bottom + 18, Label(tick.label), R"(text-anchor="middle")");
    }
  }

  std::string Finish() { return svg_ + "</svg>\n"; }

 private:
  double width_;
  std::string svg_;
};

double GutterOf(const Axis& axis) {
  double gutter = 0;
  for (const Tick& tick : axis.ticks) gutter = std::max(gutter, WidthOf(tick.label) + 8);
  return gutter;
}

// The points that share a column of pixels are drawn by their first, least, greatest and last.
std::string LinePath(const std::vector<Point>& points, Box box, const Axes& axes) {
  const auto column = [&](const Point& point) { return std::floor(box.X(axes.x, point.x)); };
  std::string path;
  for (auto first = points.begin(); first != points.end();) {
    const auto end = std::find_if(first, points.end(),
                                  [&](auto& each) { return column(each) != column(*first); });
    const auto [least, most] = std::ranges::minmax_element(first, end, {}, &Point::y);
    auto drawn = points.end();
    for (const auto each : {first, std::min(least, most), std::max(least, most), end - 1}) {
      if (std::exchange(drawn, each) == each) continue;
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', box.X(axes.x, each->x),
                          box.Y(axes.y, each->y));
    }
    first = end;
  }
  return fmt::format(
      R"(<path d="{}" fill="none" stroke="{}" stroke-width="1.5" stroke-linejoin="round"/>)", path,
      kInk);
}

// A dot that would fall on the same pixel as another is left out.
void AddDots(Picture& picture, const std::vector<Point>& points, Box box, const Axes& axes) {
  constexpr size_t kCrowd = 2000;
  const bool is_crowded = points.size() > kCrowd;
  std::unordered_set<int64_t> taken;
  picture.Add(fmt::format(R"(<g fill="{}" fill-opacity="{}">)", kInk, is_crowded ? 0.35 : 0.7));
  for (const Point& point : points) {
    const double x = box.X(axes.x, point.x);
    const double y = box.Y(axes.y, point.y);
    if (!taken.insert((std::llround(x) << 32) + std::llround(y)).second) continue;
    picture.Add(
        fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"/>)", x, y, is_crowded ? 1.5 : 3));
  }
  picture.Add("</g>");
}

std::string DrawHistogram(const Bars& bars, double width, double height) {
  Picture picture(width, height, bars.value_name, bars.label_name);
  const double most = std::ranges::max(bars.bars, {}, &Bar::value).value;
  Axis y = NumberAxis(0, most, static_cast<size_t>(std::min(height / 70, most)), true);
  std::erase_if(y.ticks, [](const Tick& tick) { return tick.value != std::trunc(tick.value); });
  const Axis x =
      NumberAxis(bars.edges.front(), bars.edges.back(), static_cast<size_t>(width / 90), false);
  const Box box{kMargin + GutterOf(y), kHeading, width - kMargin, height - kAxisHeight};
  picture.YAxis(box, y);
  for (size_t bin = 0; bin < bars.bars.size(); ++bin) {
    const double left = box.X(x, bars.edges[bin]);
    const double right = box.X(x, bars.edges[bin + 1]);
    // Negative where the bin is so narrow that it would not show.
    const double inset = right - left < 0.01 ? -10 : std::min(0.5, (right - left) / 8);
    picture.Rectangle({left + inset, box.Y(y, bars.bars[bin].value), right - inset, box.bottom},
                      bars.bars[bin]);
  }
  picture.XAxis(box, x, false);
  return picture.Finish();
}

}  // namespace

std::string DrawSvg(const Plot& plot, Size size) {
  const size_t across = std::min(plot.panels_per_row, plot.panels.size());
  const size_t down = (plot.panels.size() + across - 1) / across;
  const bool has_titles = plot.panels.size() > 1 || !plot.panels[0].title.empty();
  const auto width = static_cast<double>(size.width.value_or(kDefaultWidth));
  const auto height = static_cast<double>(
      size.height.value_or(plot.panels.size() > 1 ? kHeading + (200 * down) : 400));
  const double panel_width = (width - kMargin) / static_cast<double>(across);
  const double panel_height = (height - kHeading) / static_cast<double>(down);
  const std::vector<Axes> axes = AxesOf(plot, static_cast<size_t>(std::max(3.0, panel_width / 90)),
                                        static_cast<size_t>(std::max(3.0, panel_height / 65)));
  double gutter = 0;
  for (const Axes& each : axes) gutter = std::max(gutter, GutterOf(each.y));

  Picture picture(width, height, plot.y_name, plot.x_name);
  for (size_t index = 0; index < plot.panels.size(); ++index) {
    const Panel& panel = plot.panels[index];
    const size_t row = index / across;
    const double left = kMargin + (panel_width * static_cast<double>(index % across));
    const double top = kHeading + (panel_height * static_cast<double>(row));
    const Box box{left + gutter, top + (has_titles ? 24 : 0), left + panel_width - kMargin,
                  top + panel_height - kAxisHeight};
    if (has_titles) {
      const auto letters = static_cast<size_t>(std::max(4.0, (box.right - box.left) / kLetter));
      picture.Text(box.left, top + 12, Label(panel.title, letters), R"(font-weight="600")");
    }
    picture.YAxis(box, axes[index].y);
    picture.XAxis(box, axes[index].x, false);
    if (plot.is_line && panel.points.size() > 1) {
      picture.Add(LinePath(panel.points, box, axes[index]));
    } else {
      AddDots(picture, panel.points, box, axes[index]);
    }
  }
  return picture.Finish();
}

std::string DrawSvg(const Bars& bars, Size size) {
  const auto width = static_cast<double>(size.width.value_or(kDefaultWidth));
  if (!bars.edges.empty())
    return DrawHistogram(bars, width, static_cast<double>(size.height.value_or(400)));

  const auto count = static_cast<double>(bars.bars.size());
  const double footer = bars.footer.empty() ? 0 : 22;
  const double natural = kHeading + (count * (bars.compact ? 18 : 28)) + kAxisHeight + footer;
  const double height = size.height ? static_cast<double>(*size.height) : natural;
  double gutter = 0;
  double room = 0;
  double least = 0;
  double most = 0;
  for (const Bar& bar : bars.bars) {
    gutter = std::max(gutter, WidthOf(bar.label) + 8);
    room = std::max(room, WidthOf(bar.text) + 6);
    least = std::min(least, bar.value);
    most = std::max(most, bar.value);
  }
  const double left = kMargin + gutter;
  const Box box{left, kHeading, std::max(left + kMargin, width - kMargin - room),
                height - kAxisHeight - footer};
  const Axis x = NumberAxis(least, most, static_cast<size_t>((box.right - box.left) / 90), false);
  Picture picture(width, height, bars.value_name, bars.label_name);
  picture.XAxis(box, x, true);
  const double pitch = (box.bottom - box.top) / count;
  double top = box.top;
  for (const Bar& bar : bars.bars) {
    const double end = box.X(x, std::max(bar.value, 0.0));
    picture.Rectangle(
        {box.X(x, std::min(bar.value, 0.0)), top + (pitch * 0.15), end, top + (pitch * 0.85)}, bar);
    picture.Text(box.left - 8, top + (pitch / 2) + 4, Label(bar.label), R"(text-anchor="end")");
    picture.Text(end + 6, top + (pitch / 2) + 4, Label(bar.text), R"(fill="#222")");
    top += pitch;
  }
  if (footer > 0) picture.Text(box.left, height - 10, bars.footer, R"(font-weight="600")");
  return picture.Finish();
}

}  // namespace lakelet::chart
