#include "mutator.h"

#include <array>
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
  switch (Below(9)) {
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
    default: {  // repetition makes long lists and deep nesting
      const std::string repeated = input.substr(at, length);
      for (size_t times = Below(1 + Below(300)); times > 0; --times) input.insert(at, repeated);
    }
  }
}

}  // namespace lakelet::fuzz
