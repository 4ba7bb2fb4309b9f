#include "csv/range_reader.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <random>

#include "base/parallel.h"
#include "each_target.h"
#include "support/temp_folder.h"
#include "support/throws.h"

namespace lakelet::csv {
namespace {

using Record = std::vector<std::string>;
using Records = std::vector<Record>;

constexpr const char* kFault = "<text after a quote>";

// Moves `at` from an opening quote to just after the closing one. Returns false if there is none.
bool ReadQuoted(const std::string& text, const Dialect& dialect, size_t& at, std::string& field) {
  const auto is_special = [&](char byte) {
    return byte == dialect.quote || byte == dialect.escape;
  };
  for (++at; at + 1 < text.size(); ++at) {
    if (text[at] == dialect.quote && text[at + 1] != dialect.quote) {
      ++at;
      return true;
    }
    if (is_special(text[at]) && is_special(text[at + 1])) ++at;
    field += text[at];
  }
  return false;
}

// The oracle: takes a byte at a time, and shares nothing with the scanner. Nothing if a quote stays
// open.
std::optional<Records> ReadByBytes(std::string text, const Dialect& dialect) {
  if (!text.empty() && !IsLineBreak(text.back())) text += '\n';
  Records records;
  size_t at = 0;
  const auto at_separator = [&] {
    return !dialect.separator.empty() &&
           text.compare(at, dialect.separator.size(), dialect.separator) == 0;
  };
  while (at < text.size()) {
    Record record;
    bool is_faulty = false;
    for (;; at += dialect.separator.size()) {
      std::string& field = record.emplace_back();
      const bool quoted = dialect.quote != 0 && text[at] == dialect.quote;
      if (quoted && !ReadQuoted(text, dialect, at, field)) return std::nullopt;
      for (; !IsLineBreak(text[at]) && !at_separator(); ++at) {
        is_faulty |= quoted;
        field += text[at];
      }
      if (IsLineBreak(text[at])) break;
    }
    if (text.compare(at, 3, "\r\r\n") == 0) ++at;
    at += text.compare(at, 2, "\r\n") == 0 ? 2 : 1;
    records.push_back(is_faulty ? Record{kFault} : record);
  }
  return records;
}

void Collect(const IndexedText& text, const Dialect& dialect, Records& records) {
  std::string scratch;
  for (RecordWalker walker(text, dialect); walker.Next();) {
    Record& record = records.emplace_back();
    for (size_t i = 0; i < walker.FieldCount(); ++i) {
      record.emplace_back(Unquote(walker.Field(i), dialect, scratch));
      // The flags let decoders skip work, so they may never be missing.
      const bool quoted = IsQuoted(walker.Field(i), dialect);
      EXPECT_TRUE(!quoted || text.Summary().has_quotes);
      EXPECT_TRUE(walker.FaultyField() || record.back().size() + 2 >= walker.Field(i).size() ||
                  text.Summary().has_escapes);
    }
    if (walker.FaultyField()) record = {kFault};
  }
}

class RangeReaderTest : public testing::Test {
 protected:
  Records Read(const std::string& text, const Dialect& dialect, size_t range_bytes, size_t threads,
               size_t max_record_bytes = limits::kCsvRecordBytes) {
    std::filesystem::remove(folder_.Path() + "/a.csv");  // truncating it would wait for the disk
    const Input input({.path = folder_.Write("a.csv", text)}, {});
    RangeReader reader(input, dialect, 0, range_bytes, max_record_bytes);
    std::vector<std::map<uint64_t, Records>> by_thread(threads);
    ParallelFor(threads, threads, [&](size_t thread, size_t /*worker*/) {
      while (const auto range = reader.Next(texts_[thread])) {
        Collect(texts_[thread], dialect, by_thread[thread][range->number]);
      }
    });
    for (auto& ranges : by_thread) by_thread[0].merge(ranges);
    Records all;
    for (const auto& [number, records] : by_thread[0])
      all.insert(all.end(), records.begin(), records.end());
    return all;
  }

  void ExpectAsOracle(const std::string& text, const Dialect& dialect, size_t range_bytes,
                      size_t threads = 1) {
    SCOPED_TRACE(testing::PrintToString(text) + " in ranges of " + std::to_string(range_bytes));
    if (const auto expected = ReadByBytes(text, dialect)) {
      EXPECT_EQ(Read(text, dialect, range_bytes, threads), *expected);
    } else {
      EXPECT_THAT([&] { Read(text, dialect, range_bytes, threads); },
                  test::FailsWith("never closed"));
    }
  }

 private:
  test::TempFolder folder_;
  std::array<IndexedText, 3> texts_;
};

TEST_F(RangeReaderTest, ReadsRfc4180) {
  EXPECT_EQ(Read("a,\"b,\"\"c\"\"\r\nd\"\r\n,\"\"\r\ne,f", {}, 1000, 1),
            (Records{{"a", "b,\"c\"\r\nd"}, {"", ""}, {"e", "f"}}));
}

TEST_F(RangeReaderTest, FieldsGrowDenserAndSparserOverManyBlocks) {
  ForEachTarget([&] {
    std::mt19937 random(9);
    std::string text;
    for (const size_t longest : {12, 400, 6, 2, 5, 9, 30}) {
      for (const size_t end = text.size() + 9000; text.size() < end;) {
        const std::string field(1 + (random() % longest), 'x');
        text += (random() % 100 == 0 ? '"' + field + ",\"" : field) + ",,,\n"[random() % 4];
      }
    }
    for (int row = 0; row < 70; ++row) text += std::string(58, ',') + "x\n";
    ExpectAsOracle(text, {}, 1 << 20);
  });
}

TEST_F(RangeReaderTest, QuotesAndLineEndsSlideAcrossEveryBlockAndRangeBorder) {
  const std::vector<std::string> hazards = {
      "\"a,b\"",        "\"a\"\"b\"", "\"\"",   "\"\"\"\"",          "\"a\nb\"", "\"\n\"",
      "\"\r\n,\"",      "a\r\nb",     "a\rb",   "a\r\r\nb",          "12\" pan", "\"a\"b",
      "\"a\"\r\n\"b\"", "\n\n",       "\"open", "\"a\n1,2\n3,4\nb\""};
  ForEachTarget([&] {
    for (const std::string& hazard : hazards) {
      for (size_t lead = 0; lead < 140 && !HasFailure(); ++lead) {
        const std::string text =
            "h\n" + std::string(lead, 'x') + ',' + hazard + ",y\n" + std::string(150, 'z') + ",1\n";
        for (const size_t range_bytes : {64, 131, 1000}) ExpectAsOracle(text, {}, range_bytes);
      }
    }
  });
}

TEST_F(RangeReaderTest, AgreesWithTheOracleOnRandomText) {
  const std::vector<Dialect> dialects = {
      {}, {.escape = '\\'}, {.quote = 0, .escape = 0}, {.separator = ",;"}, {.separator = ""}};
  const std::vector<std::string> pieces = {"a",
                                           "word",
                                           ",",
                                           ",;",
                                           "\n",
                                           "\r\n",
                                           "\r",
                                           ",\"q\",",
                                           ",\"a,\n\"\"b\"\n",
                                           std::string(70, 'x'),
                                           "\"",
                                           "\\",
                                           "\\\"",
                                           std::string(1, '\0')};
  ForEachTarget([&] {
    std::mt19937 random(1);
    for (int round = 0; round < 600 && !HasFailure(); ++round) {
      // Half the texts lack the last pieces, so that whole runs of blocks stay in the vector code.
      const size_t kinds = pieces.size() - (round % 2 == 0 ? 4 : 0);
      std::string text = "h";
      for (size_t count = random() % 200; count > 0; --count) text += pieces[random() % kinds];
      ExpectAsOracle(text, dialects[random() % dialects.size()], 1 + (random() % 700),
                     1 + (random() % 3));
    }
  });
}

TEST_F(RangeReaderTest, ReadsARecordOfManyRanges) {
  std::string lines;
  for (int line = 0; line < 20'000; ++line) lines += "1,2\n";
  ExpectAsOracle("a,\"" + lines + "\"\nb,c\n", {}, 500, 3);
}

TEST_F(RangeReaderTest, RefusesARecordPastTheLimit) {
  const std::string text = "a,b\n1,\"" + std::string(5000, 'x') + "\"\n";
  EXPECT_THAT([&] { Read(text, {}, 100, 2, 1000); },
              test::FailsWith("line 2, column 2: the record is longer than 1000 bytes"));
}

}  // namespace
}  // namespace lakelet::csv
