#include "engine/arrow.h"

#include <gmock/gmock.h>
#include <duckdb/common/arrow/arrow.hpp>

namespace lakelet::engine {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Arrow, StreamsInBatchesOfTheChosenSize) {
  const Database database;
  Session session(database);
  ArrowArrayStream stream;
  ExportArrow(session.Execute("SELECT range AS n FROM range(10000)"), stream, 4096);

  ArrowSchema schema;
  ASSERT_EQ(stream.get_schema(&stream, &schema), 0);
  EXPECT_STREQ(schema.children[0]->name, "n");
  EXPECT_STREQ(schema.children[0]->format, "l");
  schema.release(&schema);

  std::vector<int64_t> firsts;
  ArrowArray array;
  while (stream.get_next(&stream, &array) == 0 && array.release != nullptr) {
    firsts.push_back(*static_cast<const int64_t*>(array.children[0]->buffers[1]));
    array.release(&array);
  }
  EXPECT_THAT(firsts, ElementsAre(0, 4096, 8192));
  stream.release(&stream);
}

TEST(Arrow, ReportsALateFailure) {
  const Database database;
  Session session(database);
  ArrowArrayStream stream;
  ExportArrow(session.Execute("SELECT if(range < 5e6, 1, error('too late')) FROM range(6000000)"),
              stream);
  ArrowArray array;
  while (stream.get_next(&stream, &array) == 0 && array.release != nullptr) array.release(&array);
  EXPECT_THAT(stream.get_last_error(&stream), HasSubstr("too late"));
  stream.release(&stream);
}

TEST(Arrow, AViewOfAStreamCanBeReadTwice) {
  const Database database;
  Session session(database);
  ArrowArrayStream stream;
  ExportArrowAtOnce(session.Execute("SELECT range AS n, [n::TEXT] AS s FROM range(300000)"),
                    stream);
  CreateArrowView(session, "it's", stream);
  for (int read = 0; read < 2; ++read) {
    EXPECT_THAT(session.Execute(R"(SELECT sum(n), max(s[1]) FROM "it's")").ReadAll(),
                ElementsAre(ElementsAre("44999850000", "99999")));
  }
}

}  // namespace
}  // namespace lakelet::engine
