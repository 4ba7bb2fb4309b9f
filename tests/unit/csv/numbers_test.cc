#include "csv/kernels/numbers.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "column_of.h"
#include "csv/numeral.h"
#include "each_target.h"

namespace lakelet::csv {
namespace {

struct Plain {
  int64_t value;
  int decimals;
  int whole_digits;
};

// The oracle: a plain number, a byte at a time.
std::optional<Plain> ReadPlain(std::string_view text, int scale) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const std::string whole(text.substr(0, text.find('.')));
  const std::string decimals(text.substr(std::min(whole.size() + 1, text.size())));
  const std::string digits = whole + decimals;
  if (whole.empty() || (whole.size() > 1 && whole[0] == '0') || text.ends_with('.') ||
      digits.find_first_not_of("0123456789") != std::string::npos || std::ssize(decimals) > scale ||
      whole.size() + scale > 18) {
    return std::nullopt;
  }
  const int64_t value = std::stoll(digits + std::string(scale - decimals.size(), '0'));
  if (negative && value == 0) return std::nullopt;
  return Plain{negative ? -value : value, static_cast<int>(decimals.size()),
               static_cast<int>(whole.size())};
}

std::vector<std::string> NearlyNumbers(std::mt19937& random, int scale) {
  const auto digits = [&](size_t count) {
    std::string text;
    while (text.size() < count) text += "00123456789"[random() % 11];
    return text;
  };
  std::vector<std::string> texts(1 + (random() % kBatchRows));
  for (std::string& text : texts) {
    const size_t decimals = random() % 2 == 0 ? scale : random() % 8;
    text = (random() % 3 == 0 ? "-" : "") + digits(random() % (random() % 4 == 0 ? 19 : 5));
    if (decimals > 0) text += '.' + digits(decimals);
    if (!text.empty() && random() % 5 == 0)
      text[random() % text.size()] = "-../:+ e\xB0"[random() % 9];
  }
  return texts;
}

// `takes` says which plain numbers the kernel must not doubt. It must doubt everything else.
template <class Kernel, class Takes>
void ExpectAsOracle(int most_scale, Kernel kernel, Takes takes) {
  ForEachTarget([&] {
    std::mt19937 random(2);
    for (int round = 0; round < 28; ++round) {
      const int scale = round % (most_scale + 1);
      const std::vector<std::string> texts = NearlyNumbers(random, scale);
      std::array<int64_t, kBatchRows> values{};
      RowList doubts;
      const ColumnOf column(texts);
      FieldViews views;
      const Fields fields = round % 3 == 0 ? column.View() : views.Bare(column.MaybeQuoted(), '"');
      kernel(fields, ScaledFormat{.scale = scale}, values.data(), doubts);
      for (uint32_t row = 0; row < texts.size(); ++row) {
        const std::optional<Plain> plain = ReadPlain(texts[row], scale);
        const bool is_taken = plain && takes(texts[row], *plain, scale);
        ASSERT_EQ(std::ranges::binary_search(doubts, row), !is_taken)
            << texts[row] << " at scale " << scale;
        if (is_taken) {
          ASSERT_EQ(values[row], plain->value) << texts[row];
        }
      }
    }
  });
}

auto Short(ShortShape shape) {
  return [shape](const Fields& fields, ScaledFormat format, int64_t* values, RowList& doubts) {
    DecodeShortScaled(fields, format, shape, values, doubts);
  };
}

TEST(Scaled, TinyKernelAgreesWithTheOracle) {
  ExpectAsOracle(kMostTinyScale, Short(ShortShape::kTiny),
                 [](const std::string& text, const Plain& plain, int scale) {
                   return text.size() <= (scale > 0 ? 5 : 4) && plain.decimals == scale;
                 });
}

TEST(Scaled, EvenKernelAgreesWithTheOracle) {
  ExpectAsOracle(kMostShortScale, Short(ShortShape::kEven),
                 [](const std::string& text, const Plain& plain, int scale) {
                   return text.size() <= 8 && plain.decimals == scale;
                 });
}

TEST(Scaled, RaggedKernelAgreesWithTheOracle) {
  ExpectAsOracle(
      kMostShortScale, Short(ShortShape::kRagged),
      [](const std::string& /*text*/, const Plain& plain, int scale) {
        return (plain.value < 0 ? 1 : 0) + plain.whole_digits + (scale > 0 ? scale + 1 : 0) <= 8;
      });
}

TEST(Scaled, LongKernelAgreesWithTheOracle) {
  ExpectAsOracle(13, DecodeLongScaled, [](const std::string&, const Plain&, int) { return true; });
}

// Printed doubles, whose last digit may be off, and the ties between neighbouring doubles.
std::string NearlyDouble(std::mt19937_64& random) {
  const double value =
      std::ldexp(static_cast<double>(random() % 8 == 0 ? 1ULL << 52 : random() >> 11),
                 static_cast<int>(random() % 72) - 64);
  std::string text = fmt::format("{}", random() % 2 == 0 ? value : -value);
  if (random() % 2 == 0) text = fmt::format("{:.{}f}", value, random() % 20);
  if (random() % 4 == 0) text.back() = "0123456789"[random() % 10];
  if (random() % 16 == 0) text = std::to_string((1ULL << 53) + (random() % 64) - 32);
  return text;
}

TEST(Doubles, AreThoseOfTheGeneralParserAndSeldomDoubted) {
  ForEachTarget([] {
    std::mt19937_64 random(6);
    size_t taken = 0;
    size_t could_be_taken = 0;
    for (int round = 0; round < 20; ++round) {
      std::vector<std::string> texts(kBatchRows - round);
      for (std::string& text : texts) text = NearlyDouble(random);
      std::array<double, kBatchRows> values{};
      RowList doubts;
      DecodeDoubles(ColumnOf(texts).View(), '.', values.data(), doubts);
      for (uint32_t row = 0; row < texts.size(); ++row) {
        const auto numeral = Numeral::Parse(texts[row], '.');
        const auto expected = numeral ? numeral->ToDouble() : std::nullopt;
        could_be_taken +=
            expected && texts[row].size() <= 18 && texts[row].find('e') == std::string::npos ? 1
                                                                                             : 0;
        if (std::ranges::binary_search(doubts, row)) continue;
        ASSERT_EQ(values[row], expected) << texts[row];
        ++taken;
      }
    }
    EXPECT_GT(taken, could_be_taken * 9 / 10);
  });
}

TEST(Scaled, DoublesAreThoseThatTheTextGives) {
  ForEachTarget([] {
    std::mt19937_64 random(3);
    for (int scale = 0; scale < 15; ++scale) {
      std::array<int64_t, kBatchRows> scaled{};
      std::array<double, kBatchRows> values{};
      for (int64_t& each : scaled) each = static_cast<int64_t>(random()) % 1'000'000'000'000'000;
      ScaledToDoubles(scaled.data(), scaled.size(), scale, values.data());
      for (size_t i = 0; i < scaled.size(); ++i) {
        ASSERT_EQ(values[i], std::stod(std::to_string(scaled[i]) + "e-" + std::to_string(scale)));
      }
    }
  });
}

}  // namespace
}  // namespace lakelet::csv
