// LIKE and regular expressions.

#include "spark/compiled.h"
#include "spark/functions/function.h"
#include "spark/regex.h"
#include "spark/text_buffer.h"

namespace lakelet::spark {
namespace {

void CheckEscape(std::string_view escape) {
  if (CharacterCount(escape) != 1)
    Fail("INVALID_ESCAPE_CHAR", "An escape is one character, and not '{}'", escape);
}

// A LIKE pattern as a regular expression.
std::string LikeRegex(std::string_view pattern, std::string_view escape) {
  const char32_t mark = Decode(escape)[0];
  const std::u32string characters = Decode(pattern);
  std::string regex = "(?s)\\A";
  for (size_t i = 0; i < characters.size(); ++i) {
    char32_t c = characters[i];
    if (c == mark) {
      c = characters[++i];
      if (c != '%' && c != '_' && c != mark) {
        Fail("INVALID_FORMAT.ESC_IN_THE_MIDDLE",
             "In '{}', only %, _ or the escape may follow the escape", pattern);
      }
    } else if (c == '%' || c == '_') {
      regex += c == '%' ? ".*" : ".";
      continue;
    }
    regex += fmt::format("\\x{{{:x}}}", static_cast<uint32_t>(c));
  }
  return regex + "\\z";
}

Datum AnyMatch(Row& batch) {
  BatchPattern<Regex> regex;
  return ForEachRow(batch,
                    [&](Row& row) -> Datum { return regex.Of(row.Text(1)).IsIn(row.Text(0)); });
}

Term Like(Call& call) {
  if (call.name == "ilike") {
    for (Term& term : std::span(call.arguments).first(2)) {
      term = term->value && !term->value->IsNull()
                 ? Constant(call.context.Keep(LowerCase(term->value->Text())), kString)
                 : call.Apply("lower", {term});
    }
  }
  const std::string_view escape = call.Count() > 2 ? call.Fixed(2).Text() : "\\";
  CheckEscape(call.Count() > 2 && !call.Was(2, kString) ? "" : escape);
  const std::optional<Datum>& pattern = call[1]->value;
  if (pattern && escape.size() == 1 && pattern->Text().find(escape) == std::string_view::npos) {
    return Native("~~", kBoolean, {call[0], call[1]});
  }
  if (pattern && !pattern->IsNull()) {
    return call.Apply(
        "rlike",
        {call[0], Constant(call.context.Keep(LikeRegex(pattern->Text(), escape)), kString)});
  }
  return Computed(
      [](Row& row) -> Datum {
        return Compiled<Regex>(LikeRegex(row.Text(1), row.Text(2))).IsIn(row.Text(0));
      },
      kBoolean, {call[0], call[1], Constant(escape, kString)});
}

// Java's text is of 16-bit units. A match that starts at a given position, or after an empty one,
// can start between the two halves of a character such as an emoji. This is the text with those
// characters taken apart, each half standing in the last code points that there are.
class Units {
 public:
  // `position` counts units from 0.
  Units(Row& row, std::string_view text, const Regex& regex, int64_t position = 0)
      : row_(row), text_(text) {
    if (!IsAscii(text) && std::ranges::any_of(text, IsPairStart)) {
      Halve(position, regex);
    } else if (position > 0) {
      start_ = CharacterOffset(text, position);
    }
  }

  std::string_view Text() const { return text_; }
  size_t Start() const { return start_; }  // in bytes

  // Joins the halves that are still side by side in a result. One that is alone becomes a `?`.
  std::string_view Joined(std::string_view result) const {
    if (!has_halves_) return result;
    std::string text;
    const std::u32string characters = Decode(result);
    for (size_t i = 0; i < characters.size(); ++i) {
      const char32_t c = characters[i];
      if (c >= kHigh && c < kLow && characters[i + 1] >= kLow) {
        AppendCharacter(text, kFirstPair + ((c - kHigh) << 10) + (characters[++i] - kLow));
      } else {
        AppendCharacter(text, c >= kHigh ? U'?' : c);
      }
    }
    return row_.Keep(text).Text();
  }

 private:
  static constexpr char32_t kFirstPair = 0x10000;
  static constexpr char32_t kHigh = 0x10F800;
  static constexpr char32_t kLow = 0x10FC00;

  static bool IsPairStart(char byte) { return static_cast<uint8_t>(byte) >= 0xF0; }

  void Halve(int64_t position, const Regex& regex) {
    std::vector<size_t> halved;
    while (position > 0 && start_ < text_.size()) {
      position -= IsPairStart(text_[start_]) ? 2 : 1;
      if (position < 0) halved.push_back(start_);
      start_ += CharacterOffset(text_.substr(start_), 1);
    }
    // A half is as long as the whole, so the second starts where the character ended.
    const std::string_view searched = text_.substr(start_);
    regex.ForEachMatch(searched, [&] {
      const std::string_view match = *regex.Group(0);
      if (searched.empty() || !match.empty()) return true;
      const auto at = static_cast<size_t>(match.data() - text_.data());
      if (at < text_.size() && IsPairStart(text_[at])) halved.push_back(at);
      return true;
    });
    has_halves_ = !halved.empty();
    if (!has_halves_) return;
    std::string text;
    size_t copied = 0;
    for (const size_t at : halved) {
      std::string_view rest = text_.substr(at);
      const char32_t bits = static_cast<char32_t>(TakeCharacter(rest)) - kFirstPair;
      text += text_.substr(copied, at - copied);
      AppendCharacter(text, kHigh + (bits >> 10));
      AppendCharacter(text, kLow + (bits & 0x3FF));
      copied = text_.size() - rest.size();
    }
    text_ = row_.Keep(text.append(text_.substr(copied))).Text();
  }

  Row& row_;
  std::string_view text_;
  size_t start_ = 0;
  bool has_halves_ = false;
};

// The text of a group in each match, up to a number of matches.
const Datums& Extracted(Row& row, int64_t group, size_t most) {
  const auto& regex = Compiled<Regex>(row.Text(1));
  Datums& found = row.ScratchItems();
  std::optional<Units> units;  // a first match never starts inside a character
  if (most > 1) units.emplace(row, row.Text(0), regex);
  regex.ForEachMatch(units ? units->Text() : row.Text(0), [&] {
    if (group < 0 || static_cast<size_t>(group) > regex.GroupCount()) {
      Fail("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX",
           "'{}' has no group {}. The whole match is group 0", row.Text(1), group);
    }
    const std::string_view text = regex.Group(group).value_or("");
    found.emplace_back(units ? units->Joined(text) : text);
    return found.size() < most;
  });
  return found;
}

// $1 and ${name} are groups, and a backslash takes the next character as it is.
void AppendReplacement(TextBuffer& text, std::string_view replacement, const Regex& regex) {
  const auto require = [&](bool valid) {
    if (!valid)
      Fail("INVALID_REGEXP_REPLACE", "'{}' has a stray \\ or $, or names a group that is not there",
           replacement);
  };
  for (Cursor cursor{replacement}; !cursor.rest.empty();) {
    if (!cursor.Take('$')) {
      cursor.Take('\\');
      require(!cursor.rest.empty());
      text += cursor.rest[0];
      cursor.rest.remove_prefix(1);
      continue;
    }
    constexpr int64_t kNoGroup = INT64_MAX;
    const auto groups = static_cast<int64_t>(regex.GroupCount());
    int64_t group = cursor.DigitsOr(kNoGroup, 1, 1);
    while (group != kNoGroup && !cursor.rest.empty() && IsDigit(cursor.rest[0]) &&
           (group * 10) + (cursor.rest[0] - '0') <= groups) {
      group = (group * 10) + cursor.DigitsOr(0, 1, 1);
    }
    if (group == kNoGroup && cursor.Take('{')) {
      const size_t end = cursor.rest.find('}');
      require(end < cursor.rest.size());
      group = static_cast<int64_t>(regex.GroupNamed(cursor.rest.substr(0, end)).value_or(kNoGroup));
      cursor.rest.remove_prefix(end + 1);
    }
    require(group <= groups);
    text += regex.Group(group).value_or("");
  }
}

Datum Replace(Row& row) {
  const auto& regex = Compiled<Regex>(row.Text(1));
  const Units units(row, row.Text(0), regex, row.Long(3) - 1);
  const size_t start = units.Start();
  if (start == units.Text().size() && row.Long(3) > 1) return row[0];
  TextBuffer text;
  const char* copied = units.Text().empty() ? "" : units.Text().data();
  const std::string_view input(copied, units.Text().size());
  regex.ForEachMatch(input.substr(start), [&] {
    const std::string_view match = *regex.Group(0);
    if (!input.empty()) text += std::string_view{copied, match.begin()};
    AppendReplacement(text, row.Text(2), regex);
    CheckSize(text.size());
    if (!input.empty()) copied = match.data() + match.size();
    return true;
  });
  text += std::string_view{copied, input.data() + input.size()};
  return units.Joined(row.Keep(text.View()).Text());
}

Term FromFixedPosition(Call& call) {
  if (const Datum position = call.Fixed(3); !position.IsNull() && position.Long() < 1)
    Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "The position counts from 1");
  return call.Run(kString);
}

// As Java's split: a limit above zero bounds the parts, and an empty match at the start makes none.
Datum Pieces(Row& row, std::string_view text, std::string_view pattern, int64_t limit) {
  if (text.empty()) return row.List(std::array{Datum(text)});
  const auto& regex = Compiled<Regex>(pattern);
  std::optional<Units> units;  // Spark has its own way with the empty pattern
  if (!pattern.empty()) text = units.emplace(row, text, regex).Text();
  Datums& parts = row.ScratchItems();
  const char* next = text.data();
  regex.ForEachMatch(text, [&] {
    const std::string_view match = *regex.Group(0);
    if (std::ssize(parts) + 1 == limit || (pattern.empty() && match.data() == text.end()))
      return false;
    if (match.empty() && match.data() == text.data()) return true;
    parts.emplace_back(std::string_view(next, match.begin()));
    next = match.data() + match.size();
    return true;
  });
  parts.emplace_back(std::string_view(next, text.end()));
  if (units) {
    for (Datum& part : parts) part = units->Joined(part.Text());
  }
  return row.List(parts);
}

constexpr std::array kFunctions = {
    Composed("like ilike", "string, string, string? -> boolean", Like).Shown("$name($1, $2)"),
    Batched("rlike regexp regexp_like", "string, string -> boolean", AnyMatch).Shown(kInCapitals),
    Scalar("regexp_extract", "string, string, int=1 -> string",
           [](Row& row) {
             const Datums& found = Extracted(row, row.Long(2), 1);
             return found.empty() ? row.Keep("") : found[0];
           }),
    Scalar("regexp_extract_all", "string, string, int=1 -> array<string>",
           [](Row& row) { return row.List(Extracted(row, row.Long(2), SIZE_MAX)); }),
    Scalar("regexp_count", "string, string -> int",
           [](Row& row) -> Datum { return Extracted(row, 0, SIZE_MAX).size(); }),
    Macro("regexp_substr", "string, string -> string", "nullif(regexp_extract($1, $2, 0), '')"),
    Scalar("regexp_instr", "string, string, int=0 -> int",
           [](Row& row) -> Datum {
             const Datums& found = Extracted(row, 0, 1);
             if (found.empty() || row.Text(0).empty()) return found.size();
             int64_t position = 1;  // in Java's characters of 16 bits
             for (const char32_t c : Decode({row.Text(0).begin(), found[0].Text().begin()}))
               position += c > 0xFFFF ? 2 : 1;
             return position;
           }),
    Scalar("regexp_replace", "string, string, string, int=1 -> string", Replace)
        .Planned(FromFixedPosition),
    Scalar("split", "string, string, int=-1 -> array<string>",
           [](Row& row) { return Pieces(row, row.Text(0), row.Text(1), row.Long(2)); }),
    Scalar("str_to_map", "string, string=',', string=':' -> map<string,string>",
           [](Row& row) {
             Datums entries;
             for (const Datum& entry : Pieces(row, row.Text(0), row.Text(1), -1).Items()) {
               const Datum pair = Pieces(row, entry.Text(), row.Text(2), 2);
               entries.push_back(row.Pair(pair[0], pair.Items().size() > 1 ? pair[1] : Datum()));
             }
             return MapOf(entries, row);
           })
        .With(kNoCasts),
};

}  // namespace

Family PatternFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
