#include "csv/kernels/scaled.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>

#include "column_of.h"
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
      text[random() % text.size()] = "-./:+ e\xB0"[random() % 8];
  }
  return texts;
}

// `takes` says which plain numbers the kernel must not doubt. It must doubt everything else.
template <class Takes>
void ExpectAsOracle(decltype(DecodeShortScaled)& kernel, Takes takes) {
  ForEachTarget([&] {
    std::mt19937 random(2);
    for (int round = 0; round < 56; ++round) {
      const int scale = round % 7;
      const std::vector<std::string> texts = NearlyNumbers(random, scale);
      std::array<int64_t, kBatchRows> values{};
      RowList doubts;
      kernel(ColumnOf(texts).View(), {.scale = scale}, values.data(), doubts);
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

TEST(Scaled, ShortKernelAgreesWithTheOracle) {
  ExpectAsOracle(DecodeShortScaled, [](const std::string& text, const Plain& plain, int scale) {
    return text.size() <= 8 && plain.decimals == scale;
  });
}

TEST(Scaled, LongKernelAgreesWithTheOracle) {
  ExpectAsOracle(DecodeLongScaled,
                 [](const std::string& text, const Plain& /*plain*/, int /*scale*/) {
                   return text.size() <= (text[0] == '-' ? 17 : 16);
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
