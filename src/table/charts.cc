#include "table/charts.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "engine/packed.h"
#include "render/quantity.h"
#include "render/text_column.h"
#include "table/error.h"
#include "table/relation.h"

namespace lakelet::table {
namespace {

using Moment = Datum::Moment;

constexpr size_t kMostPoints = 50'000'000;
constexpr size_t kMostBars = 10'000;
constexpr size_t kMostPanels = 1000;
constexpr double kDayMilliseconds = 86'400'000;

// A moment counts in milliseconds.
std::optional<double> CoordinateOf(const Datum& datum) {
  std::optional<double> number = NumberOf(datum);
  if (const auto* spelled = datum.If<Datum::Spelled>()) number = std::stod(spelled->text);
  if (const auto* moment = datum.If<Moment>()) {
    const auto count = static_cast<double>(moment->count);
    number = moment->kind == Moment::Kind::kDate ? count * kDayMilliseconds : count / 1000;
  }
  return number && std::isfinite(*number) ? number : std::nullopt;
}

class Reader {
 public:
  Reader(engine::Result& result, const ChartOptions& options)
      : result_(result), options_(options), columns_(result.Columns()) {}

  chart::Plot Plot() {
    Require(2, 3, "x and y, and perhaps a column that splits them into panels");
    const Family family = FamilyOf(columns_[0]);
    chart::Plot plot{.is_line = options_.kind == ChartKind::kLine,
                     .x_name = columns_[0].name,
                     .y_name = Number(1),
                     .x_is_time = family == Family::kDate || family == Family::kTimestamp,
                     .panels_per_row = options_.panels_per_row,
                     .fixed_scales = options_.fixed_scales};
    if (!plot.x_is_time) Number(0);
    std::unordered_map<std::string, size_t> places;
    ForEachRow(
        0, 1, kMostPoints,
        [&](chart::Point point, const std::string& title) {
          const auto [place, is_new] = places.try_emplace(title, places.size());
          if (is_new) plot.panels.push_back({title});
          if (places.size() > kMostPanels) RefuseOver(kMostPanels, "panels");
          plot.panels[place->second].points.push_back(point);
        },
        columns_.size() > 2 ? std::optional<size_t>(2) : std::nullopt);
    for (chart::Panel& panel : plot.panels) {
      if (plot.is_line) std::ranges::stable_sort(panel.points, {}, &chart::Point::x);
    }
    if (const auto& format = options_.format_x) {
      plot.format_x = [&format, is_time = plot.x_is_time](double x) {
        return format(
            {is_time ? Datum{Moment{Moment::Kind::kTimestamp, std::llround(x * 1000)}} : Datum{x}});
      };
    }
    if (const auto& format = options_.format_y)
      plot.format_y = [&format](double y) { return format({{y}}); };
    return plot;
  }

  chart::Bars Bars() {
    Require(2, 2, "a label and a value");
    chart::Bars bars{.label_name = columns_[0].name, .value_name = Number(1)};
    ForEachRow(
        1, 1, kMostBars,
        [&](chart::Point point, const std::string& label) {
          const auto& format = options_.format_labels;
          bars.bars.push_back({format ? format({{label}}) : label, point.y, ValueText(point.y)});
        },
        0);
    return Finished(std::move(bars));
  }

  chart::Bars Histogram() {
    Require(1, options_.is_weighted ? 2 : 1, "one column of numbers");
    const std::string name = Number(0);
    std::vector<chart::Point> points;
    ForEachRow(
        0, columns_.size() - 1, kMostPoints,
        [&](chart::Point point, const std::string&) {
          points.push_back({point.x, options_.is_weighted ? point.y : 1});
        },
        std::nullopt);
    chart::Bars bars = chart::Histogram(points, options_.bins);
    bars.label_name = name;
    for (size_t bin = 0; options_.format_labels && bin < bars.bars.size(); ++bin) {
      bars.bars[bin].label = options_.format_labels({{bars.edges[bin]}, {bars.edges[bin + 1]}});
    }
    return Finished(std::move(bars));
  }

 private:
  void Require(size_t least, size_t most, std::string_view what) const {
    if (columns_.size() >= least && columns_.size() <= most) return;
    throw Error(ErrorKind::kQuery, "This chart takes {}. {}", what,
                Relation{.columns = columns_}.ColumnsSentence());
  }

  const std::string& Number(size_t index) const {
    Relation{.columns = {columns_[index]}}.Number(columns_[index].name);
    return columns_[index].name;
  }

  [[noreturn]] static void RefuseOver(size_t most, std::string_view what) {
    throw Error(ErrorKind::kLimit,
                "A chart can have {} {} at most. Summarize or sample the rows first",
                render::GroupDigits(most), what);
  }

  void ForEachRow(size_t x, size_t y, size_t most,
                  const std::function<void(chart::Point, const std::string&)>& add,
                  std::optional<size_t> label) {
    size_t drawn = 0;
    uint64_t left_out = 0;
    while (const std::unique_ptr<render::Batch> batch = result_.Next()) {
      const engine::PackedBatch values = engine::Pack(*batch);
      render::TextColumn labels;
      if (label) batch->Text(*label, render::Notation::kPlain, labels);
      for (size_t row = 0; row < batch->Rows(); ++row) {
        const std::optional<double> across = CoordinateOf(values[x].At(row));
        const std::optional<double> up = CoordinateOf(values[y].At(row));
        if (!across || !up) {
          left_out += options_.is_weighted ? static_cast<uint64_t>(up.value_or(0)) : 1;
          continue;
        }
        if (++drawn > most) RefuseOver(most, "rows");
        add({*across, *up}, std::string(!label ? "" : labels.IsNull(row) ? "NULL" : labels[row]));
      }
    }
    if (drawn == 0) throw Error(ErrorKind::kInvalidData, "There are no values to draw");
    if (left_out == 0 || !options_.on_notice) return;
    options_.on_notice(fmt::format("The chart leaves out {} with a NULL, NaN or infinite value",
                                   render::Quantity(left_out, "row")));
  }

  std::string ValueText(double value) const {
    return options_.format_values ? options_.format_values({{value}}) : chart::NumberText(value);
  }

  chart::Bars Finished(chart::Bars bars) const {
    double total = 0;
    for (const chart::Bar& bar : bars.bars) total += bar.value;
    for (chart::Bar& bar : bars.bars) {
      if (options_.shows_percentages && total != 0)
        bar.text += fmt::format(" ({:.1f}%)", bar.value / total * 100);
    }
    if (options_.total_label) bars.footer = *options_.total_label + ": " + ValueText(total);
    bars.compact = options_.compact;
    return bars;
  }

  engine::Result& result_;
  const ChartOptions& options_;
  const Columns& columns_;
};

}  // namespace

std::string DrawChart(engine::Result& result, const ChartOptions& options) {
  const auto draw = [&](const auto& shape) {
    return options.as_svg ? DrawSvg(shape, options.size) : DrawText(shape, options.size);
  };
  Reader reader(result, options);
  if (options.kind == ChartKind::kBar) return draw(reader.Bars());
  return options.kind == ChartKind::kHistogram ? draw(reader.Histogram()) : draw(reader.Plot());
}

}  // namespace lakelet::table
