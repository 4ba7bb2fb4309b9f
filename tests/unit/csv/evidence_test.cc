#include "csv/evidence.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

namespace lakelet::csv {
namespace {

using enum TypeId;

ColumnType TypeOf(const std::vector<std::string>& texts) {
  Evidence forwards;
  Evidence merged;
  for (size_t i = 0; i < texts.size(); ++i) {
    forwards.Observe(texts[i], {});
    Evidence one;
    one.Observe(texts[texts.size() - 1 - i], {});
    merged.Merge(one);
  }
  EXPECT_EQ(forwards.Type().id, merged.Type().id);
  return forwards.Type();
}

TEST(Evidence, GivesTheNarrowestTypeThatLosesNothing) {
  const std::vector<std::pair<std::vector<std::string>, TypeId>> cases = {
      {{"true", "FALSE"}, kBoolean},
      {{"F", "T"}, kText},
      {{"true", "1"}, kText},
      {{"0", "-7", "+5", "9223372036854775807", "-9223372036854775808"}, kInteger},
      {{"9223372036854775808"}, kDecimal},
      {{"100000000000000000000"}, kDecimal},
      {{std::string(39, '1')}, kText},
      {{"7", "2.6", ".5", "5.", "3E-5", "1e3", "1.2E3", "NaN", "-inf"}, kDouble},
      {{"0.30000000000000004", "0.10000000000000001", "1.000000000000000056e-01"}, kDouble},
      {{"1.500000000000000000000"}, kDouble},
      {{"9007199254740993", "0.5"}, kDecimal},
      {{"12345678901234567.89"}, kDecimal},
      {{"0.12345678901234567891", "NaN"}, kText},
      {{"Nan", "Inf"}, kText},
      {{"1e999"}, kText},
      {{"1e-999"}, kText},
      {{"1", "02134"}, kText},
      {{"12E3"}, kText},
      {{"0x1F"}, kText},
      {{"1.2.10"}, kText},
      {{"+4915112345678"}, kText},
      {{"-"}, kText},
      {{"2024-05-06", "2024/5/7"}, kDate},
      {{"2023-02-29"}, kText},
      {{"2024-05-06", "2024-05-07T18:30:00.25"}, kTimestamp},
      {{"2024-05-07 18:30:00.123456789"}, kText},
      {{"2024-05-07 18:30Z", "2024-05-07 18:30:00+05:30"}, kTimestampTz},
      {{"2024-05-07 18:30Z", "2024-05-07 18:30"}, kText},
      {{"18:30", "00:00:59.5"}, kTime},
      {{"25:00"}, kText},
      {{"03/04/2024"}, kText},
      {{"25/03/2024", "03/25/2024"}, kText},
  };
  for (const auto& [texts, id] : cases)
    EXPECT_EQ(TypeOf(texts).id, id) << testing::PrintToString(texts);
}

TEST(Evidence, LetsAnyDateDecideTheOrderOfAll) {
  EXPECT_EQ(TypeOf({"03/04/2024", "03/25/2024"}).order, DateOrder::kMonthFirst);
  EXPECT_EQ(TypeOf({"03.04.2024", "25.03.2024"}).order, DateOrder::kDayFirst);
}

TEST(Numeral, ReadsBackEveryWayOfPrintingADouble) {
  std::mt19937_64 random(6);
  for (int round = 0; round < 20'000; ++round) {
    const double value = round % 2 == 0 ? std::bit_cast<double>(random())
                                        : static_cast<double>(random() % 1'000'000'000) / 7919;
    if (!std::isfinite(value) || (std::abs(value) > 1e15 && std::abs(value) < 1e17)) continue;
    for (const std::string& text :
         {fmt::format("{}", value), fmt::format("{:.17g}", value), fmt::format("{:.18e}", value)}) {
      ASSERT_EQ(Numeral::Parse(text, '.').value_or(Numeral()).ToDouble(), value) << text;
    }
  }
}

}  // namespace
}  // namespace lakelet::csv
