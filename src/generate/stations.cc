#include "generate/stations.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <unordered_set>

#include "base/error.h"
#include "generate/random.h"

namespace lakelet::generate {
namespace {

double RandomMean(Random& random) {
  return (static_cast<double>(random.Below(401)) - 100) / 10;
}

template <size_t kSize>
std::string_view Pick(const std::array<std::string_view, kSize>& choices, Random& random) {
  return choices[random.Below(kSize)];
}

std::string MadeUpWord(size_t syllables, Random& random) {
  using Parts = std::array<std::string_view, 16>;
  static constexpr Parts kStarts = {"b", "br", "ch", "d", "f", "g",  "h", "k",
                                    "l", "m",  "n",  "p", "r", "st", "t", "v"};
  static constexpr Parts kEnds = {"a", "a",  "e",  "e",  "i",  "o",  "o", "u",
                                  "y", "an", "el", "or", "is", "ou", "é", "ø"};
  std::string word;
  while (syllables-- > 0) {
    word += Pick(kStarts, random);
    word += Pick(kEnds, random);
  }
  word[0] = static_cast<char>(word[0] - 'a' + 'A');
  return word;
}

std::string_view Trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// A field without the spaces around it, or the quotes that a spreadsheet adds.
std::string Unquote(std::string_view field) {
  field = Trim(field);
  if (field.size() < 2 || field.front() != '"' || field.back() != '"') return std::string(field);
  std::string text;
  for (size_t at = 1; at + 1 < field.size(); at += field[at] == '"' ? 2 : 1) text += field[at];
  return text;
}

// The next line, without spaces around it or empty fields after it.
std::string_view TakeLine(std::string_view& text) {
  const size_t end = std::min(text.find_first_of("\r\n"), text.size());
  const std::string_view line = Trim(text.substr(0, end));
  text.remove_prefix(end);
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  return line.substr(0, line.find_last_not_of(";, ") + 1);
}

char SeparatorOf(std::string_view line) {
  if (line.find(';') != std::string_view::npos) return ';';
  return line.find('\t') != std::string_view::npos ? '\t' : ',';
}

// Any other word in place of the first mean could be a mistake in the data.
bool IsHeading(std::string field) {
  for (char& letter : field) letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  return field.starts_with("mean") || field.starts_with("temp");
}

std::optional<double> ParseMean(std::string_view text) {
  double mean = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), mean);
  if (error == std::errc() && end == text.end() && std::abs(mean) < 100) return mean;
  return std::nullopt;
}

}  // namespace

std::vector<Station> MadeUpStations(size_t count, uint64_t seed) {
  Random random(~seed);
  std::vector<Station> stations;
  stations.reserve(count);  // so the views in `taken` stay valid
  std::unordered_set<std::string_view> taken(count);
  while (stations.size() < count) {
    std::string name = MadeUpWord(2 + random.Below(4), random);
    while (name.size() < 60 && random.Below(5) == 0) {
      name += " " + MadeUpWord(1 + random.Below(3), random);
    }
    stations.push_back({.name = std::move(name), .mean = RandomMean(random)});
    if (!taken.insert(stations.back().name).second) stations.pop_back();
  }
  return stations;
}

std::vector<Station> NumberedStations(size_t count, uint64_t seed, std::string_view prefix) {
  Random random(~seed);
  const size_t digits = std::max<size_t>(6, std::to_string(count - 1).size());
  std::vector<Station> stations;
  stations.reserve(count);
  for (size_t number = 0; number < count; ++number) {
    stations.push_back(
        {.name = fmt::format("{}{:0{}}", prefix, number, digits), .mean = RandomMean(random)});
  }
  return stations;
}

std::vector<Station> ParseStations(std::string_view text, std::string_view path) {
  std::vector<Station> stations;
  std::unordered_set<std::string> taken;
  char separator = ';';
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = TakeLine(text);
    if (line.empty() || line.starts_with('#')) continue;
    if (stations.empty()) separator = SeparatorOf(line);

    const size_t cut = std::min(line.rfind(separator), line.size());
    std::string name = Unquote(line.substr(0, cut));
    const std::string number_text = Unquote(line.substr(std::min(cut + 1, line.size())));
    if (stations.empty() && IsHeading(number_text)) continue;
    const std::optional<double> mean = ParseMean(number_text);
    if (!mean || name.empty()) {
      throw Error(ErrorKind::kInvalidData,
                  "'{}', line {}: expected a name and a mean between -100 and 100, as "
                  "in Hamburg;9.7, but found: {:.80}",
                  path, number, line);
    }
    if (taken.insert(name).second) stations.push_back({.name = std::move(name), .mean = *mean});
  }
  if (stations.empty()) {
    throw Error(ErrorKind::kInvalidData, "'{}' has no stations: write lines such as Hamburg;9.7",
                path);
  }
  return stations;
}

}  // namespace lakelet::generate
