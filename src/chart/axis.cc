#include "chart/axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>

#include "render/quantity.h"

namespace lakelet::chart {
namespace {

constexpr double kSecond = 1000;
constexpr double kMinute = 60 * kSecond;
constexpr double kHour = 60 * kMinute;
constexpr double kDay = 24 * kHour;
constexpr double kMonth = 30.44 * kDay;
constexpr double kLargest = std::numeric_limits<double>::max();

// A year such as 2024 has no comma, so commas start at five digits.
std::string Fixed(double number, int decimals) {
  std::string text = fmt::format("{:.{}f}", std::abs(number), decimals);
  const size_t whole = std::min(text.find('.'), text.size());
  if (whole > 4) text = render::GroupDigits(std::stoull(text)) + text.substr(whole);
  return number < 0 && text.find_first_not_of("0.") != std::string::npos ? "-" + text : text;
}

// 1, 2 or 5 times a power of ten.
double RoundStep(double rough) {
  const double power = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {1, 2, 5}) {
    if (rough <= factor * power * 1.45) return factor * power;
  }
  return 10 * power;
}

// Enough digits to tell one tick from the next.
std::string TickText(double value, double step, double largest) {
  const int decimals = std::max(0, static_cast<int>(-std::floor(std::log10(step) + 1e-9)));
  if (largest < 1e15 && decimals <= 8) return Fixed(value, decimals);
  return fmt::format("{:.{}g}", value, static_cast<int>(std::log10(largest / step)) + 2);
}

std::string TimeText(double time, double step, bool has_day) {
  const auto days = static_cast<int64_t>(std::floor(time / kDay));
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  std::string day =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  if (step >= kDay)
    return day.substr(0, day.size() - (step >= 12 * kMonth ? 6 : step >= kMonth ? 3 : 0));
  const auto rest = static_cast<int64_t>(time - (static_cast<double>(days) * kDay));
  std::string clock = fmt::format("{:02}:{:02}:{:02}.{:03}", rest / 3'600'000, rest / 60'000 % 60,
                                  rest / 1000 % 60, rest % 1000);
  if (step >= kSecond) clock.resize(step >= kMinute ? 5 : 8);
  if (rest == 0) return day;
  return has_day ? day + " " + clock : clock;
}

double MonthStart(int64_t months) {
  const auto year = static_cast<int>(std::floor(static_cast<double>(months) / 12));
  const auto month = static_cast<unsigned>(months - (int64_t{12} * year) + 1);
  const std::chrono::sys_days day(std::chrono::year(year) / std::chrono::month(month) / 1);
  return static_cast<double>(day.time_since_epoch().count()) * kDay;
}

Axis TimeAxis(double least, double most, size_t ticks, const Formatter& format) {
  constexpr double kCalendarEnd = 9e14;  // of std::chrono::year
  if (std::max(-least, most) > kCalendarEnd) return NumberAxis(least, most, ticks, false, format);
  if (most - least < 1) return TimeAxis(least - kDay, most + kDay, ticks, format);
  constexpr std::array kSteps = {kSecond,    2 * kSecond, 5 * kSecond, 15 * kSecond, 30 * kSecond,
                                 kMinute,    2 * kMinute, 5 * kMinute, 15 * kMinute, 30 * kMinute,
                                 kHour,      3 * kHour,   6 * kHour,   12 * kHour,   kDay,
                                 2 * kDay,   7 * kDay,    14 * kDay,   kMonth,       2 * kMonth,
                                 3 * kMonth, 6 * kMonth};
  const bool is_by_day = std::fmod(least, kDay) == 0 && std::fmod(most, kDay) == 0;
  const double rough = std::max((most - least) / static_cast<double>(ticks), is_by_day ? kDay : 0);
  const auto* listed = std::ranges::lower_bound(kSteps, rough * 0.8);
  double step = listed != kSteps.end()
                    ? *listed
                    : std::max(1.0, RoundStep(rough / (12 * kMonth))) * 12 * kMonth;
  if (rough < kSecond / 2) step = std::max(1.0, RoundStep(rough));

  // Months and years are counted on the calendar, from the year 0.
  const auto months = static_cast<int64_t>(std::round(step / kMonth));
  const double origin = step >= kMonth ? MonthStart(0) : 0;
  Axis axis{least, most};
  // A tick at midnight tells the day. Without one, the first tick does.
  const bool has_midnight = std::ceil(least / kDay) * kDay <= most;
  for (auto index = static_cast<int64_t>((least - origin) / step) - 3;; ++index) {
    const double time =
        step >= kMonth ? MonthStart(index * months) : static_cast<double>(index) * step;
    if (time > most) return axis;
    if (time < least) continue;
    const bool has_day = axis.ticks.empty() && !has_midnight;
    axis.ticks.push_back({time, format ? format(time) : TimeText(time, step, has_day)});
  }
}

struct Bounds {
  void Add(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }

  double least = kLargest;
  double most = -kLargest;
};

}  // namespace

std::string NumberText(double number, int digits) {
  const double size = std::abs(number);
  if (size == 0) return "0";
  if (size < 1e-4 || size >= 1e15 || std::isnan(size))
    return fmt::format("{:.{}g}", number, digits);
  std::string text =
      Fixed(number, std::max(0, digits - 1 - static_cast<int>(std::floor(std::log10(size)))));
  if (text.find('.') != std::string::npos) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

Axis NumberAxis(double least, double most, size_t ticks, bool widen, const Formatter& format) {
  const double size = std::max(std::abs(least), std::abs(most));
  // Values too close to tell apart are drawn as one.
  if (most / 2 - least / 2 <= std::max(size * 1e-14, 1e-300)) {
    const double margin = size < 1e-290 ? 1 : size / 10;
    least = std::max(least - margin, -kLargest);
    most = std::min(most + margin, kLargest);
  }
  const double count = std::max(2.0, static_cast<double>(ticks));
  const double step = std::min(RoundStep((most / count) - (least / count)), 1e308);
  constexpr double kSlack = 1e-9;
  const double first =
      widen ? std::floor((least / step) + kSlack) : std::ceil((least / step) - kSlack);
  const double last =
      widen ? std::ceil((most / step) - kSlack) : std::floor((most / step) + kSlack);
  Axis axis{least, most};
  for (int index = 0; first + index <= last; ++index) {
    // Dividing gives 0.3, where multiplying would give 0.30000000000000004.
    const double value = step < 1 ? (first + index) / std::round(1 / step) : (first + index) * step;
    if (!std::isfinite(value)) continue;
    axis.least = std::min(axis.least, value);
    axis.most = std::max(axis.most, value);
    axis.ticks.push_back(
        {value, format ? format(value) : TickText(value, step, std::max(size, step))});
  }
  return axis;
}

std::vector<Axes> AxesOf(const Plot& plot, size_t x_ticks, size_t y_ticks) {
  std::vector<std::pair<Bounds, Bounds>> bounds(plot.fixed_scales ? 1 : plot.panels.size());
  for (size_t panel = 0; panel < plot.panels.size(); ++panel) {
    auto& [x, y] = bounds[plot.fixed_scales ? 0 : panel];
    for (const Point& point : plot.panels[panel].points) {
      x.Add(point.x);
      y.Add(point.y);
    }
  }
  std::vector<Axes> axes;
  for (const auto& [x, y] : bounds) {
    const bool has_long_labels = std::max(-x.least, x.most) >= 1e6;
    const size_t number_ticks = has_long_labels ? x_ticks * 2 / 3 : x_ticks;
    axes.push_back({plot.x_is_time
                        ? TimeAxis(x.least, x.most, std::max<size_t>(x_ticks, 2), plot.format_x)
                        : NumberAxis(x.least, x.most, number_ticks, !plot.is_line, plot.format_x),
                    NumberAxis(y.least, y.most, y_ticks, true, plot.format_y)});
  }
  axes.resize(plot.panels.size(), Axes(axes[0]));
  return axes;
}

}  // namespace lakelet::chart
