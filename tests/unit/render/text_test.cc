#include <gtest/gtest.h>

#include "render/escape.h"
#include "render/quantity.h"
#include "render/rows.h"
#include "render/unicode.h"
#include "render/write.h"

namespace lakelet::render {
namespace {

TEST(UnicodeTest, MeasuresWhatAReaderSees) {
  EXPECT_EQ(DisplayWidth("東京"), 4);
  EXPECT_EQ(DisplayWidth("e\u0301"), 1);
  EXPECT_EQ(DisplayWidth("👩\u200d👩\u200d👧"), 2);
  EXPECT_EQ(DisplayWidth("🇳🇴🇸🇪"), 4);
  EXPECT_EQ(DisplayWidth("\u2764\ufe0f"), 2);
}

TEST(UnicodeTest, CutsBetweenCharacters) {
  EXPECT_EQ(Shorten("東京都", 6), "東京都");
  EXPECT_EQ(Shorten("東京都", 5), "東京…");
  EXPECT_EQ(Shorten("東京都", 4), "東…");
  EXPECT_EQ(Shorten("e\u0301e\u0301e", 2), "e\u0301…");
}

TEST(EscapeTest, BytesThatAreNotUtf8AreSpelledOut) {
  EXPECT_EQ(Printable("é\x9b\xc3\n"), "é\\x9b\\xc3\n");
  EXPECT_EQ(JsonString("a\xff\""), "\"a\ufffd\\\"\"");
}

TEST(QuantityTest, ReadsWell) {
  EXPECT_EQ(Quantity(1, "row"), "1 row");
  EXPECT_EQ(Quantity(1200, "row"), "1,200 rows");
  EXPECT_EQ(ByteSize(999), "999 bytes");
  EXPECT_EQ(ByteSize(999'990), "1.0 MB");
}

std::string Written(Format format) {
  Rows rows({{.name = "text"}, {.name = "n", .numeric = true}, {.name = "more"}});
  rows.Add({"a\"", 12, true});
  rows.Add({"", {}, Cell("x y", R"(["x","y"])")});
  std::string text;
  Write(rows, {.format = format}, [&](std::string_view piece) { text += piece; });
  return text;
}

TEST(RowsTest, AreWrittenLikeAResult) {
  EXPECT_EQ(Written(Format::kCsv), "text,n,more\n\"a\"\"\",12,true\n\"\",,x y\n");
  EXPECT_EQ(Written(Format::kJsonLines), R"({"text":"a\"","n":12,"more":true})"
                                         "\n"
                                         R"({"text":"","n":null,"more":["x","y"]})"
                                         "\n");
  EXPECT_EQ(Written(Format::kTable),
            "┌──────┬──────┬──────┐\n"
            "│ text │    n │ more │\n"
            "├──────┼──────┼──────┤\n"
            "│ a\"   │   12 │ true │\n"
            "│      │ NULL │ x y  │\n"
            "└──────┴──────┴──────┘\n");
}

}  // namespace
}  // namespace lakelet::render
