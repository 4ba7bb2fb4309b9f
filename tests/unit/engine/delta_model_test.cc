// Runs random statements on a Delta table and on a temporary table, which is the model.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "engine/session.h"
#include "support/temp_folder.h"

namespace lakelet::engine {
namespace {

using Rows = std::vector<Result::TextRow>;

struct Column {
  const char* name;
  std::vector<std::string> values;
};

class DeltaModelTest : public testing::TestWithParam<const char*> {
 protected:
  size_t Below(size_t limit) { return random_() % limit; }
  std::string AnyOf(const std::vector<std::string>& choices) {
    return choices[Below(choices.size())];
  }

  std::string NewRows() {
    std::string rows;
    for (size_t i = Below(4); i < 4; ++i) {
      rows += fmt::format("{}({}", rows.empty() ? "" : ", ", next_id_++);
      for (const Column& column : columns_) rows += ", " + AnyOf(column.values);
      rows += ")";
    }
    return "VALUES " + rows;
  }

  std::string Condition(int depth = 2) {
    const Column& column = columns_[Below(columns_.size())];
    switch (Below(depth > 0 ? 8 : 5)) {
      case 0:
        return fmt::format("{} IS {}NULL", column.name, AnyOf({"", "NOT "}));
      case 1:
        return fmt::format("{} IN ({}, {})", column.name, AnyOf(column.values),
                           AnyOf(column.values));
      case 2:
        return fmt::format("id BETWEEN {0} AND {0} + 5", Below(next_id_ + 1));
      case 3:  // statistics cannot answer this one
        return fmt::format("length({}::TEXT) % 2 = {}", column.name, Below(2));
      case 4:
        return fmt::format("{} {} {}", column.name, AnyOf({"=", "<>", "<", "<=", ">", ">="}),
                           AnyOf(column.values));
      case 5:
        return fmt::format("NOT ({})", Condition(depth - 1));
      default:
        return fmt::format("({}) {} ({})", Condition(depth - 1), AnyOf({"AND", "OR"}),
                           Condition(depth - 1));
    }
  }

  // With @ for the table.
  std::string Statement() {
    const Column& column = columns_[Below(columns_.size())];
    switch (Below(6)) {
      case 0:
        return fmt::format("DELETE FROM @ WHERE ({}) AND id % 2 = {}", Condition(), Below(2));
      case 1:
        return fmt::format("UPDATE @ SET {} = {} WHERE {}", column.name, AnyOf(column.values),
                           Condition());
      case 2:
        next_id_ -= std::min<size_t>(next_id_, 2);
        return fmt::format(
            "MERGE INTO @ t USING ({}) s(id, p, day, x, d, s, ts) ON t.id = s.id "
            "WHEN MATCHED AND t.id % 3 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET * "
            "WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE AND t.id % 11 = {} THEN "
            "UPDATE SET x = 2",
            NewRows(), Below(20));
      default:
        return "INSERT INTO @ " + NewRows();
    }
  }

  Rows Read(const std::string& from) {
    return session_.Execute("FROM " + from + " ORDER BY ALL").ReadAll();
  }

  std::optional<uint64_t> Run(std::string sql, const char* table) {
    return session_.Execute(sql.replace(sql.find('@'), 1, table)).ChangedRows();
  }

  const std::string long_ = std::string(40, 'a');
  const std::vector<Column> columns_ = {
      {"p", {"NULL", "'a b'", "'é/%'", "'null'"}},
      {"day", {"NULL::DATE", "DATE '1969-12-31'", "DATE '2024-02-29'"}},
      {"x", {"NULL::DOUBLE", "'nan'::DOUBLE", "'-inf'::DOUBLE", "0.1::DOUBLE", "2::DOUBLE"}},
      {"d", {"NULL", "-0.01", "1234567890123456789012.34", "1234567890123456789012.35"}},
      {"s", {"NULL", "''", "'z'", "'" + long_ + "b'", "'" + long_ + "é'"}},
      {"ts",
       {"NULL::TIMESTAMP", "TIMESTAMP '2020-01-01 00:00:00.0004'",
        "TIMESTAMP '1960-01-01 00:00:00.0009'"}}};
  std::mt19937 random_{5};  // NOLINT(*-random-generator-seed,cert-msc*): runs must be repeatable
  size_t next_id_ = 0;
  test::TempFolder home_;
  Session session_{Database({.home = home_.Path()})};
};

TEST_P(DeltaModelTest, AgreesWithATemporaryTable) {
  const std::string columns =
      "(id INT, p TEXT, day DATE, x DOUBLE, d DECIMAL(24,2), s TEXT, ts TIMESTAMP)";
  session_.Execute("CREATE TEMP TABLE model " + columns);
  session_.Execute("CREATE TABLE t " + columns + GetParam());
  std::map<std::string, Rows> versions;
  for (int step = 0; step < 40; ++step) {
    const std::string statement = Statement();
    SCOPED_TRACE(statement);
    ASSERT_EQ(Run(statement, "t"), Run(statement, "model"));
    ASSERT_EQ(Read("t"), Read("model"));
    versions[session_.Execute("SELECT max(version) FROM (DESCRIBE HISTORY t)")
                 .ReadAll()[0][0]
                 .value_or("")] = Read("model");
    for (int i = 0; i < 5; ++i) {
      const std::string where = " WHERE " + Condition();
      ASSERT_EQ(Read("t" + where), Read("model" + where)) << where;
    }
  }

  // Each of these is built afresh, most from a checkpoint.
  for (const auto& [version, rows] : versions) {
    const std::string past = "t VERSION AS OF " + version;
    const std::string condition = Condition();
    ASSERT_EQ(Read(past), rows) << version;
    ASSERT_EQ(
        Read(fmt::format("{} WHERE {}", past, condition)),
        Read(fmt::format("(WITH whole AS MATERIALIZED (FROM {} OFFSET 0) FROM whole WHERE {})",
                         past, condition)))
        << condition;
  }
  EXPECT_EQ(
      session_
          .Execute("FROM t WHERE p = ? AND id IN (SELECT id FROM model WHERE id < 30) ORDER BY ALL",
                   {{"a b"}})
          .ReadAll(),
      Read("model WHERE p = 'a b' AND id < 30"));
}

INSTANTIATE_TEST_SUITE_P(
    Tables, DeltaModelTest,
    testing::Values(
        "", "PARTITIONED BY (p, day)",
        "TBLPROPERTIES (delta.enableDeletionVectors = true, delta.enableRowTracking = true)",
        "PARTITIONED BY (x, d, ts) TBLPROPERTIES (delta.enableDeletionVectors = true, "
        "delta.columnMapping.mode = 'name', delta.enableChangeDataFeed = true)"));

}  // namespace
}  // namespace lakelet::engine
