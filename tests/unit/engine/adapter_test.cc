// What the engine promises to adapters, shown with a table function that fails as it scans.

#include <gtest/gtest.h>

#include "engine/internal/adapters.h"
#include "engine/internal/errors.h"
#include "engine/internal/session_state.h"
#include "engine/internal/submit.h"
#include "support/throws.h"

namespace lakelet::engine {
namespace {

duckdb::unique_ptr<duckdb::FunctionData> Bind(duckdb::ClientContext& context,
                                              duckdb::TableFunctionBindInput& input,
                                              duckdb::vector<duckdb::LogicalType>& types,
                                              duckdb::vector<duckdb::Identifier>& names) {
  SessionState& state = SessionState::Of(context);
  state.Notify("bound");
  state.Notify("bound");
  if (input.inputs[0].GetValue<bool>()) state.HoldResult();
  types.emplace_back(duckdb::LogicalType::INTEGER);
  names.emplace_back("n");
  return duckdb::make_uniq<duckdb::TableFunctionData>();
}

void Scan(duckdb::ClientContext& /*context*/, duckdb::TableFunctionInput& /*input*/,
          duckdb::DataChunk& /*out*/) {
  throw Error(ErrorKind::kInvalidData, "{}", "{100%s} \xff");
}

class AdapterTest : public testing::Test {
 protected:
  AdapterTest() {
    duckdb::ExtensionLoader(*database_.instance, "test")
        .RegisterFunction(duckdb::TableFunction("broken", {duckdb::LogicalType::BOOLEAN},
                                                kGuarded<Scan>, kGuarded<Bind>));
    RegisterAdapters(*connection_.context->db, {});
    SessionState::Attach(*connection_.context, {},
                         {.on_notice = [this](auto notice) { notices_.emplace_back(notice); }});
  }

  Result Start(const std::string& sql) {
    BoundParameters none;
    return Submit(*connection_.context, std::move(connection_.ExtractStatements(sql)[0]), none);
  }

  duckdb::DuckDB database_{nullptr};
  duckdb::Connection connection_{database_};
  std::vector<std::string> notices_;
};

TEST_F(AdapterTest, AnErrorKeepsItsKindAndMessage) {
  Result result = Start("FROM broken(false)");
  EXPECT_THAT([&] { result.Next(); },
              testing::Throws<Error>(testing::Property(&Error::Kind, ErrorKind::kInvalidData)));
  EXPECT_THAT([&] { result.Next(); },
              testing::ThrowsMessage<Error>(testing::StrEq("{100%s} \\xff")));
}

TEST_F(AdapterTest, AHeldResultFailsBeforeItExists) {
  EXPECT_THAT([&] { Start("FROM broken(true)"); }, test::FailsWith("100%"));
  EXPECT_NO_THROW(Start("FROM broken(false)"));
}

TEST_F(AdapterTest, ANoticeComesOnceForEachStatement) {
  Start("FROM broken(false)");
  Start("FROM broken(false)");
  EXPECT_THAT(notices_, testing::ElementsAre("bound", "bound"));
}

}  // namespace
}  // namespace lakelet::engine
