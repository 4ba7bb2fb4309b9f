#include "table/summarize.h"

#include <algorithm>
#include <array>
#include <set>

#include "operations/file_host.h"
#include "table/error.h"
#include "table/sources.h"

namespace lakelet::table {
namespace {

// From this size on, medians and distinct counts are worth a table of frequencies.
constexpr uint64_t kLargeBytes = 16 << 20;

// Each kind of column has the summaries of the kinds before it.
enum class Kind : uint8_t { kAny, kTime, kNumber };

struct Summary {
  std::string_view name;
  Kind needs;
  // A CSV scan computes count, min, max, sum and avg by itself, if they are of the bare column.
  std::string_view sql;
  // Over the table of frequencies: see `PartFromFrequencies`.
  std::string_view from_frequencies;
  bool follows_type = false;  // its type depends on the column's
};

constexpr std::array<Summary, 11> kSummaries = {{
    {"count", Kind::kAny, "count(*)", "coalesce(sum(n), 0)::BIGINT"},
    {"countUnique", Kind::kAny, "count(DISTINCT {})", "count(v)"},
    {"countNull", Kind::kAny, "count(*) - count({})", "coalesce(sum(n - weight), 0)::BIGINT"},
    {"min", Kind::kTime, "min({})", "min(v)", true},
    {"max", Kind::kTime, "max({})", "max(v)", true},
    {"mean", Kind::kNumber, "avg({})", "sum(part)::DOUBLE / max(total)"},
    {"median", Kind::kTime, "median({})",
     "list_median([min(v) FILTER (2 * up_to >= total), min(v) FILTER (2 * up_to > total)])", true},
    {"sum", Kind::kNumber, "sum({})", "sum(part)", true},
    // The engine fails where the sum of cubes is not finite.
    {"skew", Kind::kNumber,
     "CASE WHEN min({0})::DOUBLE < -1e90 OR max({0})::DOUBLE > 1e90 THEN 'NaN'::DOUBLE "
     "ELSE skewness({0}) FILTER ({0}::DOUBLE BETWEEN -1e90 AND 1e90) END",
     "CASE WHEN min(v)::DOUBLE < -1e90 OR max(v)::DOUBLE > 1e90 THEN 'NaN'::DOUBLE "
     "WHEN max(total) > 2 AND count(v) > 1 THEN max(total) * sqrt(max(total) - 1) / "
     "(max(total) - 2) * fsum(n * gap * gap * gap) / pow(fsum(n * gap * gap), 1.5) END"},
    // An infinity gives a NaN with a sign, which would print as -nan.
    {"stdDev", Kind::kNumber, "abs(stddev_samp({}))",
     "abs(sqrt(abs(fsum(n * gap * gap) / nullif(max(total) - 1, 0))))"},
    {"var", Kind::kNumber, "abs(var_samp({}))",
     "abs(fsum(n * gap * gap) / nullif(max(total) - 1, 0))"},
}};

Kind KindOf(const Column& column) {
  if (column.numeric) return Kind::kNumber;
  return IsMoment(column) ? Kind::kTime : Kind::kAny;
}

const Summary& SummaryNamed(std::string_view name) {
  for (const Summary& summary : kSummaries) {
    if (Unspelled(summary.name) == Unspelled(name)) return summary;
  }
  throw Error(ErrorKind::kUsage, "There is no summary named '{}'. The summaries are {}", name,
              Commas(SummaryNames()));
}

// Writes the query, whose own columns have fixed names or are known by position, so that none can
// hide one of the user's.
class Summarizer {
 public:
  Summarizer(const Relation& in, const SummarizeOptions& options) : in_(in), options_(options) {
    std::set<std::string> used;
    for (const std::string& name : options.categories) {
      if (used.insert(in.Find(name).name).second) categories_.push_back(in.Quoted(name));
    }
    Changes in_milliseconds;
    for (const std::string& name : options.values) {
      if (!used.insert(in.Find(name).name).second) continue;
      Column& column = values_.emplace_back(in.Find(name));
      if (!options.to_milliseconds || !IsMoment(column)) continue;
      in_milliseconds.emplace_back(name, "epoch_ms(" + in.Quoted(name) + ")");
      column = {column.name, "BIGINT", true};
    }
    if (!in_milliseconds.empty()) in_.sql = "(" + in.Select(in_milliseconds) + ")";
    const Names names = options.summaries.empty() ? SummaryNames() : options.summaries;
    for (const std::string& name : names) summaries_.push_back(SummaryNamed(name));
    titles_ = options.titles.empty() ? names : options.titles;
    if (options.without_value_column && values_.size() > 1) {
      throw Error(ErrorKind::kUsage, "The column \"value\" is needed to tell several values apart");
    }
  }

  bool UsesFrequencies() const {
    return in_.bytes >= kLargeBytes && std::ranges::any_of(summaries_, [](const Summary& summary) {
             return summary.name == "median" || summary.name == "countUnique";
           });
  }

  std::string Query() const {
    if (values_.empty()) {
      Names list = categories_;
      const bool is_titled = summaries_.size() == 1 && summaries_[0].name == "count";
      list.push_back("count(*) AS " + QuoteName(is_titled ? titles_[0] : "count"));
      return fmt::format("SELECT {} FROM {} GROUP BY ALL ORDER BY ALL", Commas(list), in_.sql);
    }
    // One pass makes a wide row for each group, which is then cut into a row for each value column.
    Names wide = categories_;
    Names parts;
    for (const Column& column : values_) {
      parts.push_back(UsesFrequencies() ? PartFromFrequencies(column) : PartOfWide(column, wide));
    }
    std::string query = fmt::to_string(fmt::join(parts, " UNION ALL "));
    const size_t keys = categories_.size() + (options_.without_value_column ? 0 : 1);
    for (size_t key = 1; key <= keys; ++key) {
      query += (key == 1 ? " ORDER BY " : ", ") + std::to_string(key);
    }
    if (UsesFrequencies()) return query;
    wide.emplace_back("count(*)");  // keeps it an aggregate when every summary is NULL
    return fmt::format("WITH lakelet_wide AS (SELECT {} FROM {} GROUP BY ALL) {}", Commas(wide),
                       in_.sql, query);
  }

 private:
  // The select list for one value column. `sql_of` is asked for the summaries that apply to it.
  std::string List(const Column& column,
                   const std::function<std::string(const Summary&)>& sql_of) const {
    Names list;
    if (!options_.without_value_column) list.push_back(Quote(column.name) + R"( AS "value")");
    for (size_t index = 0; index < categories_.size(); ++index) {
      list.push_back(fmt::format("#{} AS {}", index + 1, categories_[index]));
    }
    for (size_t index = 0; index < summaries_.size(); ++index) {
      const Summary& summary = summaries_[index];
      std::string sql = KindOf(column) >= summary.needs ? sql_of(summary) : "NULL";
      if (column.numeric && summary.needs != Kind::kAny) sql = Rounded(sql, options_.decimals);
      list.push_back(fmt::format("({}){} AS {}", sql, CastFor(summary), QuoteName(titles_[index])));
    }
    return Commas(list);
  }

  // No type holds both dates and numbers, or both large integers and doubles.
  std::string_view CastFor(const Summary& summary) const {
    std::set<std::string> types;
    for (const Column& column : values_) {
      if (KindOf(column) < summary.needs) continue;
      const Family family = FamilyOf(column);
      if (family == Family::kInteger) {
        types.insert("integer");
      } else {
        types.insert(family == Family::kDate ? "TIMESTAMP" : column.type);
      }
    }
    if (types.empty()) return "::DOUBLE";
    return summary.follows_type && types.size() > 1 ? "::VARIANT" : "";
  }

  std::string PartOfWide(const Column& column, Names& wide) const {
    const auto add = [&](const Summary& summary) {
      wide.push_back(SummarySql(summary.name, QuoteName(column.name)));
      return fmt::format("#{}", wide.size());
    };
    return fmt::format("SELECT {} FROM lakelet_wide", List(column, add));
  }

  // The engine's median keeps every value in memory. Counting each value's rows needs memory only
  // for distinct values, can spill, and happens inside a CSV scan.
  std::string PartFromFrequencies(const Column& column) const {
    Names keys;
    Names list;
    for (const std::string& category : categories_) {
      keys.push_back(fmt::format("key{}", keys.size()));
      list.push_back(category + " AS " + keys.back());
    }
    list.push_back(QuoteName(column.name) + " AS v, count(*) AS n");
    const bool is_exact = FamilyOf(column) == Family::kInteger || column.type.starts_with("DEC");
    const std::string_view exact = FamilyOf(column) == Family::kInteger ? "v::HUGEINT" : "v";
    const std::string counts = fmt::format(
        "SELECT *, if(v IS NULL, 0, n) AS weight, {} * n AS part FROM (SELECT {} FROM {} GROUP BY "
        "ALL)",
        !column.numeric ? "0" : (is_exact ? exact : "v::DOUBLE"), Commas(list), in_.sql);
    const std::string frequencies = fmt::format(
        "SELECT *, (sum(weight) OVER (PARTITION BY {0} ORDER BY v ROWS UNBOUNDED "
        "PRECEDING))::BIGINT "
        "AS up_to, (sum(weight) OVER whole)::BIGINT AS total, {1} - if(count(v) OVER whole = 1, "
        "{1}, "
        "(sum(part) OVER whole)::DOUBLE / total) AS gap FROM ({2}) WINDOW whole AS (PARTITION BY "
        "{0} "
        "ORDER BY v ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)",
        keys.empty() ? "true" : Commas(keys), column.numeric ? "v::DOUBLE" : "0", counts);
    const auto sql_of = [](const Summary& summary) {
      return std::string(summary.from_frequencies);
    };
    return fmt::format("SELECT {} FROM ({}) GROUP BY ({})", List(column, sql_of), frequencies,
                       Commas(keys));
  }

  Relation in_;
  const SummarizeOptions& options_;
  Names categories_;
  Columns values_;
  std::vector<Summary> summaries_;
  Names titles_;
};

// The command line splits a list at its commas, which a column's name may have too.
Names WithCommasRejoined(const Names& pieces, const Relation& in) {
  Names names;
  for (size_t first = 0; first < pieces.size(); ++first) {
    std::string joined = names.emplace_back(pieces[first]);
    for (size_t last = first + 1; in.Look(names.back()) == nullptr && last < pieces.size();
         ++last) {
      joined += "," + pieces[last];
      if (in.Look(joined) == nullptr) continue;
      names.back() = joined;
      first = last;
    }
  }
  return names;
}

}  // namespace

Names SummaryNames() {
  Names names;
  for (const Summary& summary : kSummaries) names.emplace_back(summary.name);
  return names;
}

std::string SummarySql(std::string_view summary, const std::string& quoted_column) {
  return fmt::format(fmt::runtime(SummaryNamed(summary).sql), quoted_column);
}

Plan Summarize(Planner& planner, const Plan& input, Recipe recipe,
               const SummarizeOptions& options) {
  // No summary of numbers would read a column that is taken for text, and find out otherwise.
  const Relation shape = planner.Shape(input);
  const auto is_text = [&](const auto& name) {
    return FamilyOf(shape.Find(name)) == Family::kText;
  };
  if (std::ranges::any_of(options.values, is_text)) planner.SettleText(input);

  recipe.write = [options](Step& step) {
    const Summarizer summarizer(step.In(), options);
    step.work = Work::kGathers;
    step.rereads = options.values.size() > 1 && summarizer.UsesFrequencies();
    return summarizer.Query();
  };
  return planner.Extend(std::move(recipe), {input});
}

engine::Result SummarizeFiles(engine::Session& session, const engine::DatabaseOptions& database,
                              const Names& patterns, const operations::CsvOptions& csv,
                              SummarizeOptions options) {
  FileReading reading{.temp_dir = database.temp_dir};
  for (const auto& [path, error] : operations::FindDataFiles(patterns)) {
    if (!error.empty()) throw Error(ErrorKind::kNotFound, "{}", error);
    const FileKind kind = KindOfFile(path).value_or(FileKind::kParquet);
    if (!reading.paths.empty() && kind != reading.kind) {
      throw Error(ErrorKind::kInvalidData,
                  "'{}' and '{}' are different kinds of file. Name one kind, with a glob such as "
                  "'*.parquet'",
                  reading.paths[0], path);
    }
    reading.kind = kind;
    reading.paths.push_back(path);
  }
  if (reading.kind == FileKind::kCsv || reading.kind == FileKind::kExcel)
    reading.options = csv.Sql();

  Planner planner(session);
  Plan plan = planner.Open("", OpenFiles(std::move(reading)));
  for (Names* names : {&options.categories, &options.values}) {
    *names = WithCommasRejoined(*names, planner.Shape(plan));
  }
  const bool counts_groups = !options.categories.empty() && options.summaries.empty();
  if (options.values.empty() && !counts_groups) options.values = planner.Shape(plan).ColumnNames();
  plan = Summarize(planner, plan, {}, options);
  planner.Store(plan);
  return session.Execute("FROM " + *plan->table);
}

}  // namespace lakelet::table
