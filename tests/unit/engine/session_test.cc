#include "engine/session.h"

#include <gtest/gtest.h>

#include <future>
#include <thread>

#include "engine/quote.h"
#include "support/throws.h"

namespace lakelet::engine {
namespace {

using Rows = std::vector<Result::TextRow>;
using test::FailsWith;

constexpr std::string_view kEndlessRows = "FROM range(100000000000000)";

class SessionTest : public testing::Test {
 protected:
  Rows Query(std::string_view sql, const std::vector<Parameter>& parameters = {}) {
    return session_.Execute(sql, parameters).ReadAll();
  }

  Database database_;
  Session session_{database_};
};

TEST_F(SessionTest, BindsParametersByPositionOrName) {
  EXPECT_EQ(Query("SELECT ?, ?, ?, ?, ?", {{int64_t{1}}, {2.5}, {true}, {"'; --"}, {}}),
            (Rows{{"1", "2.5", "true", "'; --", std::nullopt}}));
  EXPECT_EQ(Query("SELECT $b || $a", {{"x", "a"}, {"y", "b"}}), (Rows{{"yx"}}));
  EXPECT_THAT([&] { Query("SELECT $absent"); }, FailsWith("absent"));
  EXPECT_THAT([&] { Query("SELECT $a", {{"x", "a"}, {"y", "a"}}); }, FailsWith("two values"));
}

TEST_F(SessionTest, QuotedTextAndNamesComeBackUnchanged) {
  const std::string text = "a\"b'c\\ $1 ?\n\u00a0--";
  Result result = session_.Execute("SELECT " + QuoteText(text) + " AS " + QuoteName(text));
  EXPECT_EQ(result.Columns().at(0).name, text);
  EXPECT_EQ(result.ReadAll(), (Rows{{text}}));
}

TEST_F(SessionTest, ExecuteTakesExactlyOneStatement) {
  EXPECT_THAT([&] { Query("CREATE TEMP TABLE t (a INT); SELECT 1"); }, FailsWith("several"));
  EXPECT_THAT([&] { Query("FROM t"); }, FailsWith("does not exist"));
  EXPECT_THAT([&] { Query(";"); }, FailsWith("none"));
}

TEST_F(SessionTest, AWriteIsDoneEvenIfItsResultIsNeverRead) {
  EXPECT_FALSE(session_.Execute("CREATE TEMP TABLE t (a INT)").ReturnsRows());
  EXPECT_EQ(session_.Execute("INSERT INTO t VALUES (1), (2)").ChangedRows(), 2);
  EXPECT_TRUE(session_.Execute("INSERT INTO t VALUES (3) RETURNING a").ReturnsRows());
  EXPECT_EQ(Query("SELECT sum(a) FROM t"), (Rows{{"6"}}));
}

TEST_F(SessionTest, RowsStreamAndDroppingThemFreesTheSession) {
  {
    Result result = session_.Execute(kEndlessRows);
    EXPECT_NE(result.Next(), nullptr);
    EXPECT_THAT([&] { Query("SELECT 1"); }, FailsWith("open result"));
  }
  EXPECT_EQ(Query("SELECT 1"), (Rows{{"1"}}));
}

TEST_F(SessionTest, InterruptStopsOnlyTheStatementInProgress) {
  auto query = std::async(std::launch::async,
                          [&] { Query("SELECT sum(hash(i)) FROM range(100000000000000) t(i)"); });
  while (!session_.CurrentProgress().running) std::this_thread::yield();
  session_.Interrupt();
  EXPECT_THAT([&] { query.get(); },
              testing::Throws<Error>(testing::Property(&Error::Kind, ErrorKind::kInterrupted)));
  session_.Interrupt();
  EXPECT_EQ(Query("SELECT 1"), (Rows{{"1"}}));
}

TEST_F(SessionTest, InterruptBetweenStatementsStopsAScript) {
  int results = 0;
  const auto interrupt = [&](Result& /*result*/) {
    ++results;
    session_.Interrupt();
  };
  EXPECT_THAT([&] { session_.ExecuteScript("SET VARIABLE a = 1; SELECT 2", interrupt); },
              FailsWith("Interrupted"));
  EXPECT_EQ(results, 1);
}

TEST(ResultTest, OutlivesItsSessionAndDatabase) {
  for (const char* sql : {"FROM range(5000)", "CALL range(5000)"}) {
    Result result = Session(Database()).Execute(sql);
    EXPECT_EQ(result.ReadAll().size(), 5000);
  }
}

}  // namespace
}  // namespace lakelet::engine
