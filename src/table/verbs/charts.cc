#include "table/charts.h"

#include "storage/storage.h"
#include "table/call.h"
#include "table/outputs.h"

namespace lakelet::table {
namespace {

// The user's functions cannot be called from here, so a chart that has any is asked for twice.
// First such an option is `true`, and the reply lists the arguments to call the function with. Then
// it is the list of what the function gave.
class Formats {
 public:
  ChartOptions::Format For(Arguments& arguments, const std::string& name) {
    const Datum* given = arguments.Find(name);
    if (given == nullptr) return {};
    Datum::List& calls = calls_[arguments.Spell(name)];
    const bool is_asking = given->If<bool>() != nullptr;
    is_asking_ = is_asking_ || is_asking;
    if (!is_asking && given->If<Datum::List>() == nullptr)
      arguments.Refuse(name, "a function", *given);
    return
        [&calls, labels = is_asking ? Names() : arguments.OptionalTexts(name)](const auto& values) {
          calls.push_back({values});
          return calls.size() <= labels.size() ? labels[calls.size() - 1] : "";
        };
  }

  void Restart() {
    for (auto& [name, calls] : calls_) calls.clear();
  }

  bool IsAsking() const { return is_asking_; }

  Datum Calls() const {
    Datum::Fields fields;
    for (const auto& [name, calls] : calls_) fields.emplace_back(name, Datum{calls});
    return {std::move(fields)};
  }

 private:
  std::map<std::string, Datum::List> calls_;
  bool is_asking_ = false;
};

// Returns the columns to draw.
Names ReadOptions(Arguments& arguments, Formats& formats, ChartOptions& options) {
  constexpr int64_t kMost = 10'000;
  const bool is_plot = options.kind == ChartKind::kLine || options.kind == ChartKind::kDot;
  options.size.width = arguments.OptionalInteger("width", options.as_svg ? 100 : 1, kMost);
  if (is_plot || options.as_svg) {
    options.size.height = arguments.OptionalInteger("height", options.as_svg ? 100 : 2, kMost);
  }
  if (is_plot) {
    options.format_x = formats.For(arguments, "formatX");
    options.format_y = formats.For(arguments, "formatY");
    options.fixed_scales = arguments.Flag("fixedScales");
    options.panels_per_row = arguments.OptionalInteger("smallMultiplesPerRow", 1).value_or(3);
    Names columns = {arguments.Text("x"), arguments.Text("y")};
    if (arguments.Find("smallMultiples") != nullptr)
      columns.push_back(arguments.Text("smallMultiples"));
    return columns;
  }
  options.compact = arguments.Flag("compact");
  options.format_labels = formats.For(arguments, "formatLabels");
  if (options.kind == ChartKind::kHistogram) {
    options.bins = arguments.OptionalInteger("bins", 1, kMost).value_or(10);
    options.is_weighted = true;
    return {arguments.Text("values")};
  }
  options.format_values = formats.For(arguments, "formatValues");
  options.shows_percentages = arguments.Flag("showPercentages");
  const std::string total_label = arguments.Text("totalLabel", "Total");
  if (arguments.Flag("showTotal")) options.total_label = total_label;
  return {arguments.Text("labels"), arguments.Text("values")};
}

void Draw(Call& call, ChartKind kind, bool as_svg) {
  Formats formats;
  ChartOptions options{.kind = kind, .as_svg = as_svg};
  const Names columns = ReadOptions(call.arguments, formats, options);
  const std::string file = as_svg ? call.arguments.Text("file", "") : "";
  call.arguments.Finish();
  call.Shape().Quoted(columns);
  options.on_notice = [&](std::string_view notice) {
    if (!formats.IsAsking()) call.reply.notices = {std::string(notice)};
  };
  std::string picture;
  call.planner.Read(call.Table(), Extent::kWholeColumns, [&](const Relation& in) {
    const std::string list = Commas(in.Quoted(columns));
    engine::Result result = call.planner.Execute(
        options.is_weighted ? fmt::format("SELECT {}, count(*) FROM {} GROUP BY 1", list, in.sql)
                            : fmt::format("SELECT {} FROM {}", list, in.sql));
    formats.Restart();
    picture = DrawChart(result, options);
  });
  if (formats.IsAsking()) {
    call.reply.value = formats.Calls();
  } else if (as_svg) {
    const auto create = [&](const std::string& draft) {
      storage::LocalStorage().Create(draft, picture);
    };
    if (!file.empty()) WriteInOneStep(file, create);
    call.reply.value = {std::move(picture)};
  } else {
    call.reply.printed = "\n" + picture;
  }
}

}  // namespace

void AddChartVerbs(Verbs& verbs) {
  for (const auto& [name, kind] :
       std::map<std::string, ChartKind>{{"LineChart", ChartKind::kLine},
                                        {"DotChart", ChartKind::kDot},
                                        {"BarChart", ChartKind::kBar},
                                        {"Histogram", ChartKind::kHistogram}}) {
    verbs.Add("log" + name, [kind = kind](Call& call) { Draw(call, kind, false); });
    verbs.Add("get" + name, [kind = kind](Call& call) { Draw(call, kind, true); });
  }
}

}  // namespace lakelet::table
