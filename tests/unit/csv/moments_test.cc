#include "csv/kernels/moments.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>

#include "column_of.h"
#include "each_target.h"

namespace lakelet::csv {
namespace {

// Some name a day or an hour that does not exist.
std::string FullWidth(std::mt19937& random, const ColumnType& type, std::string_view zone) {
  const auto year = random() % 2 == 0 ? random() % 10'000 : random() % 25 * 100;
  const auto month = random() % 14;
  const auto day = random() % 33;
  std::string text = fmt::format("{:04}-{:02}-{:02}", year, month, day);
  if (type.order == DateOrder::kDayFirst) text = fmt::format("{:02}.{:02}.{:04}", day, month, year);
  if (type.order == DateOrder::kMonthFirst)
    text = fmt::format("{:02}/{:02}/{:04}", month, day, year);
  if (type.id == TypeId::kDate) return text;
  text += fmt::format(" {:02}:{:02}:{:02}.{:06}", random() % 25, random() % 61, random() % 61,
                      random() % 1'000'000);
  return text.substr(0, 10 + (random() % 17)).append(zone);
}

TEST(Moments, AreThoseOfTheGeneralParserAndNoneOfFullWidthIsDoubted) {
  ForEachTarget([] {
    std::mt19937 random(7);
    for (size_t round = 0; round < 36; ++round) {
      const ColumnType type{
          .id = std::array{TypeId::kDate, TypeId::kTimestamp, TypeId::kTimestampTz}[round % 3],
          .order = static_cast<DateOrder>(round / 3 % 3)};
      const std::string_view zone = type.id == TypeId::kTimestampTz
                                        ? std::array{"Z", "+05:30", "-08", " UTC"}[round / 9]
                                        : "";
      const auto parse = [&](const std::string& text) { return ParseAsInteger(text, type, {}); };
      std::vector<std::string> texts(1000);
      for (std::string& text : texts) text = FullWidth(random, type, zone);
      while (!parse(texts[0])) texts[0] = FullWidth(random, type, zone);
      for (size_t row = 1; row < texts.size(); row += 2) {
        texts[row][random() % texts[row].size()] = "09-/.: TZ+\xB0"[random() % 11];
      }

      std::array<int64_t, kBatchRows> values{};
      RowList doubts;
      DecodeMoments(ColumnOf(texts).View(), type, values.data(), doubts);
      for (uint32_t row = 0; row < texts.size(); ++row) {
        if (!std::ranges::binary_search(doubts, row)) {
          ASSERT_EQ(values[row], parse(texts[row])) << texts[row];
        } else if (row % 2 == 0) {
          ASSERT_FALSE(parse(texts[row])) << texts[row] << " after " << texts[0];
        }
      }
    }
  });
}

}  // namespace
}  // namespace lakelet::csv
