#include "contract/literal.h"

#include <gtest/gtest.h>

namespace lakelet::contract {
namespace {

using parquet::Kind;
using parquet::Type;

// The value, then the sign of what it leaves out.
std::string Parsed(std::string_view text, const Type& type) {
  const std::optional<Literal> literal = ParseLiteral(text, type);
  if (!literal) return "none";
  const std::string value = FormatValue(literal->value, type);
  return literal->remainder == 0 ? value : value + (literal->remainder > 0 ? " +" : " -");
}

TEST(Literal, KeepsEveryDigitOfANumber) {
  const Type int64{.kind = Kind::kInteger, .width = 64};
  EXPECT_EQ(Parsed("9007199254740993", int64), "9007199254740993");
  EXPECT_EQ(Parsed("1.5e3", int64), "1500");
  EXPECT_EQ(Parsed("-0.5", int64), "-1 +");
  EXPECT_EQ(Parsed("0e999", int64), "0");
  EXPECT_EQ(Parsed("ten", int64), "none");
  const Type money{.kind = Kind::kDecimal, .width = 5, .scale = 2};
  EXPECT_EQ(Parsed("-.05", money), "-0.05");
  EXPECT_EQ(Parsed("1.005", money), "1.00 +");
}

TEST(Literal, StopsAtTheEndsOfTheType) {
  const Type byte{.kind = Kind::kInteger, .width = 8, .is_unsigned = true};
  EXPECT_EQ(Parsed("-1", byte), "0 -");
  EXPECT_EQ(Parsed("1e300", byte), "255 +");
  EXPECT_EQ(Parsed("9999-12-31", {.kind = Kind::kTimestamp, .scale = 9}), "2262-04-11 00:00:00 +");
}

TEST(Literal, ReadsDatesAndTimes) {
  const Type instant{.kind = Kind::kTimestamp, .scale = 3, .is_utc = true};
  EXPECT_EQ(Parsed("2024-03-01T01:30:00.25+02:00", instant), "2024-02-29 23:30:00.250Z");
  EXPECT_EQ(Parsed("1969-12-31 23:59:59.9999", instant), "1969-12-31 23:59:59.999Z +");
  EXPECT_EQ(Parsed("1969-12-31T12:00:00Z", {.kind = Kind::kDate}), "1969-12-31 +");
  EXPECT_EQ(Parsed("2023-02-29", {.kind = Kind::kDate}), "none");
  EXPECT_EQ(Parsed("08:30", {.kind = Kind::kTime, .scale = 6}), "08:30:00");
}

}  // namespace
}  // namespace lakelet::contract
