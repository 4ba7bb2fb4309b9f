#include "csv/dictionary.h"

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <unordered_map>

#include "column_of.h"
#include "csv/pair_dictionary.h"
#include "each_target.h"

namespace lakelet::csv {
namespace {

TEST(Dictionary, NumbersFieldsInTheOrderThatTheyFirstAppear) {
  ForEachTarget([] {
    std::mt19937 random(4);
    Dictionary dictionary;
    std::unordered_map<std::string, uint32_t> model;
    // Enough keys to leave the cache, of every length, that differ only at their ends or in NULs.
    // The first are short, so that half of each is hashed.
    for (int batch = 0; batch < 50; ++batch) {
      std::vector<std::string> texts(kBatchRows - batch);
      for (std::string& text : texts) {
        text = std::string(random() % (batch < 10 ? 4 : 40), 'k') +
               (random() % 50 == 0 ? "" : std::to_string(random() % 900));
        text.append(random() % 2, '\0');
      }
      std::vector<uint32_t> codes(kBatchRows);
      const RowList new_rows = dictionary.Encode(ColumnOf(texts).View(), codes.data());
      RowList expected_new_rows;
      for (uint32_t row = 0; row < texts.size(); ++row) {
        const auto [entry, is_new] = model.emplace(texts[row], model.size() + 1);
        if (is_new) expected_new_rows.push_back(row);
        ASSERT_EQ(codes[row], entry->second) << texts[row];
      }
      ASSERT_EQ(new_rows, expected_new_rows);
    }
    EXPECT_EQ(dictionary.End(), model.size() + 1);
  });
}

TEST(PairDictionary, NumbersPairsAndGivesThemBack) {
  std::mt19937 random(5);
  PairDictionary dictionary;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> model;
  for (int row = 0; row < 100'000; ++row) {
    const std::pair<uint32_t, uint32_t> pair(1 + (random() % 300), 1 + (random() % 300));
    uint32_t code = pair.first;
    dictionary.Encode(&code, &pair.second, 1);
    ASSERT_EQ(code, model.emplace(pair, model.size() + 1).first->second);
    ASSERT_EQ(std::pair(dictionary.First(code), dictionary.Second(code)), pair);
  }
}

}  // namespace
}  // namespace lakelet::csv
