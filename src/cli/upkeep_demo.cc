#include "cli/upkeep_demo.h"

#include <chrono>

#include "base/error.h"
#include "cli/console.h"
#include "engine/quote.h"
#include "operations/table_name.h"
#include "render/rows.h"

namespace lakelet::cli {
namespace {

constexpr int kAppends = 50;
constexpr int kRowsEach = 200;

std::string Appends(const std::string& table) {
  std::string sql;
  for (int n = 0; n < kAppends; ++n) {
    sql +=
        n == 0 ? "CREATE TABLE " + table + " PARTITIONED BY (region) AS" : "INSERT INTO " + table;
    sql += fmt::format(
        " SELECT id, ['north', 'east', 'south', 'west'][id % 4 + 1] AS region, id * 7 % 997 AS "
        "customer, id * 13 % 500 AS amount FROM range({}, {}) AS r(id);",
        n * kRowsEach, (n + 1) * kRowsEach);
  }
  return sql;
}

// Empty if the query works.
std::string FailureOf(engine::Session& session, const std::string& query) {
  try {
    session.Execute(query).ReadAll();
    return "";
  } catch (const Error& error) {
    if (error.Kind() != ErrorKind::kNotFound) throw;
    return error.what();
  }
}

}  // namespace

void ShowUpkeepCycle(Program& program, const std::string& root) {
  engine::Session session(program.Database());
  const std::string table = operations::TableSql(root);
  const std::string first_version = "SELECT sum(amount) FROM " + table + " VERSION AS OF 0";
  const std::string counts = fmt::format(
      "FROM (SELECT count_if(state = 'live'), count(*) FROM delta_files({})), "
      "(SELECT count(*), sum(amount) FROM {})",
      engine::QuoteText(table), table);
  render::Rows rows({{"step"},
                     {"live", "", true},
                     {"on disk", "", true},
                     {"rows", "", true},
                     {"sum", "", true},
                     {"version 0"},
                     {"ms", "", true}});
  const auto step = [&](const char* title, const std::string& sql) {
    const auto start = std::chrono::steady_clock::now();
    session.ExecuteScript(sql, [](engine::Result& /*result*/) {});
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    std::vector<render::Cell> row = {title};
    for (const auto& figure : engine::Result::TextRow(session.Execute(counts).ReadAll().at(0))) {
      row.emplace_back(std::stoll(figure.value_or("0")));
    }
    row.emplace_back(FailureOf(session, first_version).empty() ? "reads" : "gone");
    row.emplace_back(static_cast<int64_t>(took.count()));
    rows.Add(std::move(row));
  };

  session.Execute("SET spark.databricks.delta.retentionDurationCheck.enabled = false");
  step("50 appends over 4 regions", Appends(table));
  step("OPTIMIZE", "OPTIMIZE " + table);
  step("ZORDER BY in one region",
       "OPTIMIZE " + table + " WHERE region = 'west' ZORDER BY (customer, amount)");
  step("VACUUM … DRY RUN", "VACUUM " + table + " RETAIN 0 HOURS DRY RUN");
  step("VACUUM RETAIN 0 HOURS", "VACUUM " + table + " RETAIN 0 HOURS");

  // Standard output holds one document, unless it is for people.
  WriteMessage("\nThe data files of a Delta table, through one cycle of upkeep:");
  const bool for_people = program.Options().format == render::Format::kTable;
  std::string text;
  render::Write(rows, {}, [&](std::string_view part) { text += part; });
  for_people ? WriteOutput(text) : WriteMessage(text);
  WriteMessage(FailureOf(session, first_version));
}

}  // namespace lakelet::cli
