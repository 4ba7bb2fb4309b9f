#include "server/runs/query_markers.h"

#include <fmt/format.h>

#include <map>

#include "base/error.h"
#include "server/text.h"
#include "spark/syntax/tokens.h"

namespace lakelet::server {
namespace {

// Of the script, from the key up to `end`.
struct Replacement {
  size_t end;
  std::string text;
};
using Replacements = std::map<size_t, Replacement>;

Replacements FindMarkers(std::string_view script, const Json& parameters) {
  Replacements markers;
  for (size_t from = 0, end = 0; (end = script.find("}}", from)) != std::string::npos;
       from = end + 2) {
    const std::string_view before = script.substr(from, end - from);
    const size_t start = before.rfind("{{");
    if (start == std::string::npos) continue;
    const std::string name(Trim(before.substr(start + 2)));
    if (parameters.contains(name)) markers[from + start] = {end + 2, ":" + SqlName({name})};
  }
  return markers;
}

// The string literals, as far as the script can be read. The engine says what is wrong after that.
spark::Tokens StringsIn(std::string script, const Replacements& markers) {
  for (const auto& [start, marker] : markers)
    script.replace(start, marker.end - start, marker.end - start, '_');
  spark::Tokens strings;
  try {
    for (size_t from = 0; from < script.size();) {
      for (spark::Token& token : spark::Tokenize(script, from, true)) {
        from = token.end;
        if (token.form == spark::Token::kText) strings.push_back(std::move(token));
      }
    }
  } catch (const Error&) {
    return strings;
  }
  return strings;
}

// Takes the markers that are in a string out of its quotes.
void Unquote(std::string_view script, const spark::Token& string, Replacements& markers) {
  const auto first = markers.lower_bound(string.start);
  const auto last = markers.lower_bound(string.end);
  if (first == last) return;
  const char quote = script[string.end - 1];
  const size_t inside = script.find(quote, string.start) + 1;
  if (first->first == inside && first->second.end == string.end - 1) {
    markers[string.start] = {string.end, first->second.text};
    markers.erase(first);
    return;
  }
  const std::string_view opening = script.substr(string.start, inside - string.start);
  for (auto marker = first; marker != last; ++marker)
    marker->second.text = fmt::format("{} || {} || {}", quote, marker->second.text, opening);
  markers[string.start] = {inside, fmt::format("({}", opening)};
  markers[string.end - 1] = {string.end, fmt::format("{})", quote)};
}

}  // namespace

std::string WithMarkers(std::string_view script, const Json& parameters) {
  Replacements markers = FindMarkers(script, parameters);
  if (markers.empty()) return std::string(script);
  for (const spark::Token& string : StringsIn(std::string(script), markers))
    Unquote(script, string, markers);
  std::string marked;
  size_t done = 0;
  for (const auto& [start, marker] : markers) {
    marked.append(script.substr(done, start - done)).append(marker.text);
    done = marker.end;
  }
  return marked.append(script.substr(done));
}

}  // namespace lakelet::server
