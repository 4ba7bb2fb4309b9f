#include <gtest/gtest.h>

#include "engine/session.h"
#include "support/throws.h"

namespace lakelet::engine {
namespace {

using Rows = std::vector<Result::TextRow>;
using test::FailsWith;

class DatabricksTest : public testing::Test {
 protected:
  Rows Query(std::string_view sql, const std::vector<Parameter>& parameters = {}) {
    return session_.Execute(sql, parameters).ReadAll();
  }

  Database database_;
  Session session_{database_, {.dialect = Dialect::kDatabricks}};
};

TEST_F(DatabricksTest, EachSessionHasItsOwnDialect) {
  constexpr std::string_view kSql = "SELECT concat('a', NULL), CAST(2.7 AS INT)";
  Session other(database_);
  EXPECT_EQ(Query(kSql), (Rows{{std::nullopt, "2"}}));
  EXPECT_EQ(other.Execute(kSql).ReadAll(), (Rows{{"a", "3"}}));
}

TEST_F(DatabricksTest, ColumnsHaveSparksNamesAndTypes) {
  const Result result = session_.Execute("SELECT count(*), array(struct(1.5 AS a)) AS b");
  EXPECT_EQ(result.Columns().at(0).name, "count(1)");
  EXPECT_EQ(result.Columns().at(1).type, "ARRAY<STRUCT<a: DECIMAL(2,1)>>");
}

TEST_F(DatabricksTest, ParametersAreValuesAndNeverText) {
  EXPECT_EQ(Query("SELECT ?, ? / 2, ?, '?'", {{"'; --"}, {int64_t{5}}, {}}),
            (Rows{{"'; --", "2.5", std::nullopt, "?"}}));
  EXPECT_EQ(Query("SELECT :day + 1, ':day'", {{"2024-02-28", "day", "DATE"}}),
            (Rows{{"2024-02-29", ":day"}}));
  EXPECT_EQ(Query("SELECT IDENTIFIER(:c) FROM VALUES (7) t(a)", {{"a", "c"}}), (Rows{{"7"}}));
  EXPECT_THAT([&] { Query("SELECT IDENTIFIER(:c)", {{"1; DROP TABLE t", "c"}}); },
              FailsWith("[PARSE_SYNTAX_ERROR]"));
  EXPECT_THAT([&] { Query("SELECT :absent"); }, FailsWith("[UNBOUND_SQL_PARAMETER]"));
  EXPECT_THAT([&] { Query("SELECT :n", {{"x", "n", "INT"}}); }, FailsWith("[CAST_INVALID_INPUT]"));
}

TEST_F(DatabricksTest, DeepNestingIsAnErrorAndNotACrash) {
  const auto repeated = [](std::string_view part) {
    std::string text;
    for (int i = 0; i < 100'000; ++i) text += part;
    return text;
  };
  for (const std::string& sql :
       {"SELECT " + repeated("(") + "1", "SELECT 1" + repeated(" + 1"),
        "SELECT " + repeated("NOT ") + "true", "SELECT a" + repeated("[0]"),
        "SELECT NULL::" + repeated("ARRAY<"), repeated("SELECT * FROM ("),
        "SELECT 1" + repeated(" EXCEPT SELECT 1"), "SELECT * FROM t" + repeated(" JOIN t")}) {
    EXPECT_THAT([&] { Query(sql); }, FailsWith("SQLSTATE")) << sql.substr(0, 30);
  }
}

}  // namespace
}  // namespace lakelet::engine
