// Strings as names and codes: how alike two are, their masks and their check digits.

#include <algorithm>
#include <numeric>
#include <utility>

#include "spark/functions/function.h"

namespace lakelet::spark {
namespace {

// Myers' method, in which a word of bits holds the steps up and down of a column of costs.
int64_t DistanceByBits(std::string_view ascii, std::string_view other) {
  std::array<uint64_t, 129> places{};  // of each character; the last is for all beyond ASCII
  for (size_t i = 0; i < ascii.size(); ++i) places[ascii[i]] |= uint64_t{1} << i;
  const size_t last = ascii.size() - 1;
  auto distance = std::ssize(ascii);
  uint64_t up = UINT64_MAX;
  uint64_t down = 0;
  for (const char c : other) {
    if (!StartsCharacter(c)) continue;
    const uint64_t equal = places[std::min<size_t>(static_cast<uint8_t>(c), 128)];
    const uint64_t free = (((equal & up) + up) ^ up) | equal | down;
    const uint64_t more = down | ~(free | up);
    const uint64_t less = up & free;
    distance += static_cast<int>((more >> last) & 1) - static_cast<int>((less >> last) & 1);
    up = (less << 1) | ~(free | (more << 1) | 1);
    down = ((more << 1) | 1) & free;
  }
  return distance;
}

int64_t Distance(std::string_view left, std::string_view right) {
  const auto fits_bits = [](std::string_view text) {
    return !text.empty() && text.size() <= 64 && IsAscii(text);
  };
  if (fits_bits(left)) return DistanceByBits(left, right);
  if (fits_bits(right)) return DistanceByBits(right, left);
  const std::u32string to = Decode(right);
  std::vector<int64_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char32_t c : Decode(left)) {
    int64_t diagonal = costs[0]++;
    for (size_t i = 1; i <= to.size(); ++i) {
      diagonal = std::exchange(
          costs[i], std::min({costs[i] + 1, costs[i - 1] + 1, diagonal + (c != to[i - 1])}));
    }
  }
  return costs.back();
}

Datum Levenshtein(Row& row) {
  const int64_t distance = Distance(row.Text(0), row.Text(1));
  return row.Count() > 2 && distance > row.Long(2) ? -1 : distance;
}

Datum Soundex(Row& row) {
  // H and W, which do not separate equal codes, have 7.
  constexpr std::string_view kCodes = "01230127022455012623017202";
  const std::string text = Upper(row.Text(0));
  if (text.empty() || !IsLetter(text[0])) return row[0];
  std::string code(1, text[0]);
  char last = kCodes[text[0] - 'A'];
  for (const char c : text.substr(1)) {
    const char digit = IsLetter(c) ? kCodes[c - 'A'] : '0';
    if (digit == '7') continue;
    if (digit != '0' && digit != last) code += digit;
    last = digit;
  }
  code.resize(4, '0');
  return row.Keep(code);
}

Datum Mask(Row& row) {
  if (row[0].IsNull()) return {};
  std::string masked;
  for (const char32_t c : Decode(row.Text(0))) {
    const std::string character = Encode({&c, 1});
    size_t kind = IsDigit(character[0]) ? 3 : 4;
    if (UpperCase(character) != character) kind = 2;
    if (LowerCase(character) != character) kind = 1;
    const int units = c > 0xFFFF && !row[kind].IsNull() ? 2 : 1;  // Java's characters have 16 bits
    for (int i = 0; i < units; ++i) masked += row[kind].IsNull() ? character : row.Text(kind);
  }
  return row.Keep(masked);
}

Term OfSingleCharacters(Call& call) {
  for (size_t i = 1; i < call.Count(); ++i) {
    if (!call.Fixed(i).IsNull() && CharacterCount(call.Fixed(i).Text()) != 1) call.Mismatch();
  }
  return call.Run(kString);
}

Datum LuhnCheck(Row& row) {
  const std::string_view digits = row.Text(0);
  int sum = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    const int value = (digits[i] - '0') * ((digits.size() - i) % 2 == 0 ? 2 : 1);
    sum = (sum + (value / 10) + value) % 10;
  }
  return !digits.empty() && std::ranges::all_of(digits, IsDigit) && sum == 0;
}

constexpr std::array kFunctions = {
    Scalar("levenshtein", "string, string, int? -> int", Levenshtein),
    Scalar("soundex", "string -> string", Soundex).With(kNoCasts),
    Scalar("mask",
           "str:string, upperChar:string='X', lowerChar:string='x', digitChar:string='n', "
           "otherChar:string=NULL -> string",
           Mask)
        .With(kNoCasts)
        .Planned(OfSingleCharacters)
        .With(kSeesNulls),
    Scalar("luhn_check", "string -> boolean", LuhnCheck),
};

}  // namespace

Family WordFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
