#include "mutator.h"

#include <array>
#include <cctype>
#include <string_view>

namespace lakelet::fuzz {
namespace {

using namespace std::string_view_literals;

constexpr size_t kMaxInputBytes = 64 << 10;

// The extremes of integers, as fixed widths and as varints.
constexpr std::array kExtremes{
    "\0"sv,
    "\x7F"sv,
    "\x80"sv,
    "\xFF"sv,
    "\0\0\0\0"sv,
    "\xFF\xFF\xFF\x7F"sv,
    "\0\0\0\x80"sv,
    "\xFF\xFF\xFF\xFF\x0F"sv,
    "\xFE\xFF\xFF\xFF\x0F"sv,
    "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x7F"sv,
    "\0\0\0\0\0\0\0\x80"sv,
    "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"sv,
    "\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"sv,
};

// The same as text.
constexpr std::array kNumerals{
    "0"sv,          "-1"sv,          "255"sv,         "65536"sv,
    "2147483647"sv, "-2147483648"sv, "4294967296"sv,  "9223372036854775807"sv,
    "1e308"sv,      "1e-320"sv,      "99999999999"sv, "-9223372036854775808"sv,
    "0.5"sv,        "38"sv,          "null"sv,        "99999999999999999999999999999999999999"sv,
};

// The run of letters and digits around `at`, or else the one byte there.
std::string_view WordAt(std::string_view text, size_t at) {
  const auto is_letter = [&](size_t i) {
    return i < text.size() && (std::isalnum(static_cast<uint8_t>(text[i])) != 0 || text[i] == '_');
  };
  if (!is_letter(at)) return text.substr(at, 1);
  size_t end = at;
  while (is_letter(at - 1)) --at;
  while (is_letter(end)) ++end;
  return text.substr(at, end - at);
}

}  // namespace

void Mutator::Mutate(std::string& input, const std::string& donor) {
  for (size_t changes = 1 + Below(1 + Below(6)); changes > 0; --changes) MutateOnce(input, donor);
  if (input.size() > kMaxInputBytes) input.resize(kMaxInputBytes);
}

void Mutator::MutateOnce(std::string& input, const std::string& donor) {
  if (input.empty()) input.push_back('\0');
  const size_t at = Below(input.size());
  const size_t length = 1 + Below(1 + Below(64));
  const std::string_view extreme = kExtremes.at(Below(kExtremes.size()));
  const std::string piece = donor.substr(Below(donor.size()), length);
  const std::string_view word = WordAt(input, at);
  const auto word_at = static_cast<size_t>(word.data() - input.data());
  switch (Below(13)) {
    case 0:
      input[at] = static_cast<char>(input[at] ^ (1 << Below(8)));
      break;
    case 1:
      input[at] = static_cast<char>(Below(256));
      break;
    case 2:
      input[at] = static_cast<char>(input[at] + Below(9) - 4);
      break;
    case 3:
      input.replace(at, extreme.size(), extreme);
      break;
    case 4:
      input.replace(at, 1, extreme);
      break;
    case 5:
      input.replace(at, piece.size(), piece);
      break;
    case 6:
      input.insert(at, piece);
      break;
    case 7:
      input.erase(at, length);
      break;
    case 8:
    case 9:
      input.replace(word_at, word.size(), WordAt(donor, Below(donor.size())));
      break;
    case 10: {
      const size_t digit = input.find_first_of("0123456789", at);
      const std::string_view number = digit == std::string::npos ? word : WordAt(input, digit);
      input.replace(static_cast<size_t>(number.data() - input.data()), number.size(),
                    kNumerals.at(Below(kNumerals.size())));
      break;
    }
    case 11:
      input.replace(word_at, std::string::npos, donor, Below(donor.size()));
      break;
    default: {  // repetition makes long lists and deep nesting
      const std::string repeated = input.substr(at, length);
      for (size_t times = Below(1 + Below(300)); times > 0; --times) input.insert(at, repeated);
    }
  }
}

}  // namespace lakelet::fuzz
