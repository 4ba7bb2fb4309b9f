#include "operations/check_scan.h"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "base/error.h"
#include "engine/quote.h"
#include "operations/check_sql.h"
#include "operations/csv_file.h"
#include "operations/text_sql.h"

namespace lakelet::operations {
namespace {

using contract::Finding;
using contract::Measure;
using contract::Metric;

constexpr int kExampleCharacters = 60;

// The engine takes more than linear time and memory for the counts of one query.
constexpr size_t kCountsInQuery = 2000;

// Names by position, as the engine would rename columns that differ only in case.
std::string Aliased(const std::string& call, size_t columns) {
  std::string names;
  for (size_t index = 0; index < columns; ++index) {
    names += fmt::format("{}c{}", index == 0 ? "" : ", ", index);
  }
  return fmt::format("{} AS file({})", call, names);
}

// The engine's regular expressions run in linear time, so they lack lookaround and backreferences.
std::optional<std::string> PatternFault(engine::Session& session, const Measure& measure) {
  if (measure.rule.metric != Metric::kInvalid || measure.rule.argument.empty()) return std::nullopt;
  try {
    session.Execute("SELECT regexp_matches('', $1)", {{.value = measure.rule.argument}}).ReadAll();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.Kind() == ErrorKind::kInterrupted) throw;
    return fmt::format("RE2 cannot run the pattern {}", measure.rule.argument);
  }
}

std::optional<std::string> FindExample(engine::Session& session, const MeasureSql& sql) {
  if (sql.example.empty()) return std::nullopt;
  const auto rows = session
                        .Execute(fmt::format("SELECT left(example::VARCHAR, {}) FROM ({} LIMIT 1)",
                                             kExampleCharacters, sql.example))
                        .ReadAll();
  return rows.empty() ? std::nullopt : rows[0][0];
}

}  // namespace

std::string ParquetRows(const parquet::Footer& footer, std::span<const size_t> row_groups) {
  std::string file = Aliased(ReadCall("read_parquet", footer.path), footer.schema->fields.size());
  if (row_groups.size() == footer.row_groups.size()) return file;

  std::vector<std::pair<int64_t, int64_t>> runs;  // from a row, up to another
  int64_t start = 0;
  for (size_t group = 0; !row_groups.empty(); start += footer.row_groups[group++].rows) {
    if (group != row_groups.front()) continue;
    if (runs.empty() || runs.back().second != start) runs.emplace_back(start, start);
    runs.back().second += footer.row_groups[group].rows;
    row_groups = row_groups.subspan(1);
  }
  std::vector<std::string> tests;
  tests.reserve(runs.size());
  for (const auto& [first, end] : runs) {
    tests.push_back(fmt::format("file_row_number BETWEEN {} AND {}", first, end - 1));
  }
  return fmt::format("(SELECT * FROM {} WHERE {})", file, fmt::join(tests, " OR "));
}

std::string CsvRows(const std::string& path, const CsvOptions& options,
                    const parquet::Schema& schema, std::span<const Measure> measures) {
  std::set<std::string> raw;
  for (const Measure& measure : measures) {
    for (const contract::Target& target : measure.targets) {
      if (NeedsRawText(target)) raw.insert(engine::QuoteText(target.name) + ": 'VARCHAR'");
    }
  }
  const CsvOptions typed =
      raw.empty() ? options
                  : options.WithDefault("types", fmt::format("{{{}}}", fmt::join(raw, ", ")));
  return Aliased(ReadCall("read_csv", path, typed), schema.fields.size());
}

Answers Scan(engine::Session& session, std::span<const Question> questions,
             const ScanSource& source) {
  const bool is_text = !source.rows;
  Answers answers{.rows = source.rows.value_or(0),
                  .findings = std::vector<Finding>(questions.size())};
  // Each names all the file's columns, so it is not kept.
  const auto sql_of = [&](const Question& question) {
    return ToSql(*question.measure, std::string(question.from), is_text);
  };
  std::vector<std::string> counts(questions.size());
  std::map<std::string, std::vector<size_t>> by_relation;
  if (is_text) by_relation.try_emplace(source.text_rows);
  for (size_t index = 0; index < questions.size(); ++index) {
    const Measure& measure = *questions[index].measure;
    if (std::optional<std::string> fault = PatternFault(session, measure)) {
      answers.findings[index] = NotChecked(measure, std::move(*fault));
    } else {
      MeasureSql sql = sql_of(questions[index]);
      counts[index] = std::move(sql.count);
      by_relation[sql.from].push_back(index);
    }
  }

  std::vector<std::pair<std::string_view, std::span<const size_t>>> queries;
  for (const auto& [from, indexes] : by_relation) {
    std::span<const size_t> rest = indexes;
    do {
      queries.emplace_back(from, rest.first(std::min(rest.size(), kCountsInQuery)));
      rest = rest.subspan(queries.back().second.size());
    } while (!rest.empty());
  }

  for (const auto& [from, indexes] : queries) {
    std::string query = "SELECT count(*)";
    for (const size_t index : indexes) query += ", " + counts[index];
    const engine::Result::TextRow row =
        session.Execute(query.append(" FROM ").append(from)).ReadAll().at(0);
    if (is_text) answers.rows = std::stoll(row[0].value_or("0"));
    for (size_t place = 0; place < indexes.size(); ++place) {
      const size_t index = indexes[place];
      const Measure& measure = *questions[index].measure;
      const int64_t found = std::stoll(row[place + 1].value_or("0"));
      contract::Tally tally{.count = {found, found}};
      tally.count += {questions[index].counted_elsewhere, questions[index].counted_elsewhere};
      if (found > 0 && measure.rule.threshold.Accepts(tally.count, answers.rows) == false) {
        tally.example = FindExample(session, sql_of(questions[index]));
      }
      answers.findings[index] = Judge(measure, tally, answers.rows, contract::Evidence::kData);
    }
  }
  return answers;
}

}  // namespace lakelet::operations
