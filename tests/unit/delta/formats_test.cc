// Paths, values, statistics, deletion vectors and protocols, apart from any log.

#include <gmock/gmock.h>

#include "delta/deletion_vector.h"
#include "delta/features.h"
#include "delta/paths.h"
#include "delta/skipping.h"
#include "support/temp_folder.h"
#include "support/throws.h"

namespace lakelet::delta {
namespace {

using Kind = Predicate::Kind;
using test::FailsWith;
using testing::ElementsAre;

Definition TableOf(const char* type) {
  Definition table = Definition::Empty();
  table.schema.fields = {PlainField("c", ParsePrimitive(type))};
  table.Settle(nullptr);
  return table;
}

bool MayMatch(const char* type, const std::string& min, const std::string& max, Kind kind,
              const char* value) {
  const Definition table = TableOf(type);
  const Predicate predicate{kind, {"c"}, ParseScalar(value, ParsePrimitive(type)).value_or(0.0)};
  const std::string stats =
      R"({"numRecords":2,"minValues":{"c":)" + min + R"(},"maxValues":{"c":)" + max + "}}";
  return FileFilter(table, predicate).MayMatch({.stats = stats});
}

TEST(Paths, AreEscapedOnDiskAndAgainInTheLog) {
  const std::string folder = PartitionFolder("ts", "2021-09-08 11:11/é");
  EXPECT_EQ(folder, "ts=2021-09-08 11%3A11%2Fé");
  EXPECT_EQ(EncodeUri(folder), "ts=2021-09-08%2011%253A11%252F%C3%A9");
  EXPECT_EQ(ResolveUri("/t", EncodeUri(folder + "+")), "/t/" + folder + "+");
}

TEST(Paths, HaveOneSpelling) {
  for (const char* uri : {"/t/a%20b", "file:/t/a%20b", "file:///t/a b", "a%20b"}) {
    EXPECT_EQ(ResolveUri("/t", uri), "/t/a b");
  }
  EXPECT_THAT([] { CanonicalRoot("s3://bucket/t"); }, FailsWith("not on this machine"));
}

TEST(Skipping, SkipsOnlyWhatTheBoundsRuleOut) {
  EXPECT_FALSE(MayMatch("long", "1", "9007199254740992", Kind::kEqual, "9007199254740993"));
  EXPECT_TRUE(MayMatch("long", "1", "5", Kind::kGreaterOrEqual, "5"));
  EXPECT_FALSE(MayMatch("long", "5", "5", Kind::kNotEqual, "5"));
  EXPECT_TRUE(MayMatch("long", "null", "[]", Kind::kEqual, "7"));
  EXPECT_FALSE(MayMatch("string", R"("a")", R"("ab")", Kind::kEqual, "ac"));
}

TEST(Skipping, AllowsForWhatWritersDoToBounds) {
  const std::string time = R"("2020-01-01T00:00:00.000Z")";
  EXPECT_TRUE(MayMatch("timestamp", time, time, Kind::kGreater, "2020-01-01 00:00:00.000998"));
  EXPECT_FALSE(MayMatch("timestamp", time, time, Kind::kGreater, "2020-01-01 00:00:00.002"));
  const std::string old = R"("1900-01-01T00:00:00.000+00:19")";
  EXPECT_TRUE(MayMatch("timestamp", old, old, Kind::kEqual, "1899-12-31 23:40:28"));
  EXPECT_TRUE(MayMatch("string", R"("a")", R"("ab")", Kind::kEqual, "abc"));
  EXPECT_TRUE(MayMatch("double", "1", "2", Kind::kGreater, "3"));  // it may hold NaN
  EXPECT_TRUE(MayMatch("double", R"("-Infinity")", R"("NaN")", Kind::kEqual, "3"));
  EXPECT_TRUE(MayMatch("decimal(20,0)", "1", "1.2345678901234567E19", Kind::kEqual,
                       "12345678901234567890"));
}

TEST(Statistics, CutStringsAndLeaveOutInfinity) {
  const auto json = [](const char* type, const Scalar& value) {
    const Definition table = TableOf(type);
    return StatsJson({1, {{value, value, 0}}}, StatsLeaves(table, {}));
  };
  const std::string stats = json("string", std::string(33, 'a'));
  EXPECT_EQ(JsonText(stats, "/minValues/c"), std::string(32, 'a'));
  EXPECT_EQ(JsonText(stats, "/maxValues/c"), std::string(32, 'a') + "\x7F");
  EXPECT_EQ(json("double", HUGE_VAL),
            R"({"numRecords":1,"minValues":{},"maxValues":{},"nullCount":{"c":0}})");
  EXPECT_EQ(JsonText(json("timestamp", Int128{-1}), "/maxValues/c"), "1969-12-31T23:59:59.999Z");
}

TEST(DeletionVectors, RoundTripAndNoticeDamage) {
  const test::TempFolder root;
  RowSet rows;
  rows.Add(0);
  rows.Add(9);
  DeletionVectorFile file;
  const DataFile data{.deletion_vector = file.Append(rows)};
  EXPECT_EQ(file.Bytes().substr(41),
            "\x2a\x67\x18\x46");  // the checksum that Spark writes for these
  const auto read = [&] { return ReadDeletedRows(storage::LocalStorage(), root.Path(), data); };
  EXPECT_THAT(read, FailsWith(file.Name()));

  root.Write(file.Name(), file.Bytes());
  std::vector<uint32_t> live(4);
  live.resize(read().Select(8, 4, /*members=*/false, live.data()));
  EXPECT_THAT(live, ElementsAre(0, 2, 3));

  std::string damaged = file.Bytes();
  damaged[39] = 8;
  root.Write(file.Name(), damaged);
  EXPECT_THAT(read, FailsWith("damaged"));
}

TEST(Actions, HoldNoNumberThatWouldOverflowASum) {
  Actions actions;
  const auto add = [&](const std::string& more) {
    ParseActions(R"({"add":{"path":"a",)" + more + "}}", "0.json", actions);
  };
  EXPECT_THAT([&] { add(R"("size":9223372036854775807)"); }, FailsWith("line 1 of '0.json'"));
  EXPECT_THAT([&] { add(R"("baseRowId":9223372036854775807)"); }, FailsWith("row id"));
  add(R"("stats":"{\"numRecords\":9223372036854775807}")");
  EXPECT_EQ(PhysicalRows(*actions.adds.at(0)), std::nullopt);
}

TEST(Protocols, RiseOnlyAsFarAsNeeded) {
  Definition table = TableOf("long");
  const auto versions_with = [&](std::string_view name, const char* value) {
    const Definition before = table;
    table.SetProperty(name, value);
    table.Settle(&before);
    return std::pair(table.protocol.reader, table.protocol.writer);
  };
  EXPECT_EQ(versions_with("owner", "me"), std::pair(1, 2));
  EXPECT_EQ(versions_with(property::kChangeFeed, "true"), std::pair(1, 4));
  EXPECT_EQ(versions_with(property::kMappingMode, "name"), std::pair(2, 5));
  EXPECT_EQ(versions_with(property::kRowTracking, "true"), std::pair(2, 7));
  EXPECT_EQ(versions_with(property::kDeletionVectors, "true"), std::pair(3, 7));
  EXPECT_THAT(table.protocol.reader_features, ElementsAre("columnMapping", "deletionVectors"));
  EXPECT_TRUE(Supports(table.protocol, "changeDataFeed"));
}

}  // namespace
}  // namespace lakelet::delta
