// Functions of strings. Those that take a binary too count its bytes.

#include <algorithm>
#include <numeric>
#include <utility>

#include "spark/functions/function.h"

namespace lakelet::spark {
namespace {

constexpr size_t kNone = std::string_view::npos;

// A string or a binary, measured in its own units.
struct Units {
  Units(const Row& row, size_t index) : Units(row.Text(index), row.types[index] == kBinary) {}
  Units(std::string_view whole, bool binary) : text(whole), bytes(binary || IsAscii(whole)) {}

  int64_t Size() const { return bytes ? std::ssize(text) : CharacterCount(text); }
  size_t Offset(int64_t index) const {
    return bytes ? std::min<size_t>(index, text.size()) : CharacterOffset(text, index);
  }

  // From a position that counts from 1, or from the end if it is negative.
  std::string_view Part(int64_t position, int64_t length) const {
    const int64_t start = position > 0 ? position - 1 : position < 0 ? Size() + position : 0;
    if (length <= 0 || start + length <= 0) return "";
    const size_t from = Offset(std::max<int64_t>(start, 0));
    return text.substr(from, Offset(start + length) - from);
  }

  std::string_view text;
  bool bytes;
};

Datum Substring(Row& row) {
  return Units(row, 0).Part(row.Long(1), row.Long(2));
}

Datum Left(Row& row) {
  return Units(row, 0).Part(1, row.Long(1));
}

Datum Overlay(Row& row) {
  const Units input(row, 0);
  const int64_t length = row.Long(3) >= 0 ? row.Long(3) : Units(row, 1).Size();
  const auto after = static_cast<int32_t>(row.Long(2) + length);
  return row.Keep(fmt::format("{}{}{}", input.Part(1, static_cast<int32_t>(row.Long(2) - 1)),
                              row.Text(1), input.Part(after, INT32_MAX)));
}

template <bool left>
Datum Padded(Row& row) {
  const Units input(row, 0);
  const bool binary = row.result == kBinary;
  const Units pad = row.Count() > 2 ? Units(row, 2) : Units({binary ? "" : " ", 1}, true);
  if (binary && row.Long(1) < 0) Fail("INVALID_PARAMETER_VALUE", "A length cannot be negative");
  const int64_t missing = row.Long(1) - input.Size();
  if (missing <= 0 || pad.text.empty()) return input.Part(1, row.Long(1));
  CheckSize(Int128{missing} * std::ssize(pad.text) / pad.Size());
  std::string padding;
  for (int64_t i = missing / pad.Size(); i > 0; --i) padding += pad.text;
  padding += pad.Part(1, missing % pad.Size());
  return row.Keep(padding.insert(left ? padding.size() : 0, input.text));
}

template <bool left, bool right>
std::string_view Stripped(std::string_view text, std::string_view characters) {
  while (left && !text.empty()) {
    const size_t size = CharacterOffset(text, 1);
    if (characters.find(text.substr(0, size)) == kNone) break;
    text.remove_prefix(size);
  }
  while (right && !text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && !StartsCharacter(text[last])) --last;
    if (characters.find(text.substr(last)) == kNone) break;
    text = text.substr(0, last);
  }
  return text;
}

// The characters to remove come first.
template <bool left, bool right>
Datum Trim(Row& row) {
  return Stripped<left, right>(row.arguments.back().Text(), row.Count() > 1 ? row.Text(0) : " ");
}

int64_t Locate(std::string_view part, std::string_view text, int64_t start) {
  if (start < 1 || part.empty()) return start < 1 ? 0 : 1;
  const size_t found = text.find(part, CharacterOffset(text, start - 1));
  return found == kNone ? 0 : CharacterCount(text.substr(0, found)) + 1;
}

Datum Joined(Row& row) {
  std::string text;
  for (const Datum& part : row.arguments) text += part.Text();
  return row.Keep(text);
}

Term Concat(Call& call) {
  const auto all = [&](TypeId kind) {
    return call.Count() > 0 && std::ranges::all_of(call.arguments, [&](const Term& each) {
             return each->type == kind;
           });
  };
  if (all(kArray)) return call.Apply("flatten", {call.Apply("array", call.arguments)});
  const Type type = all(kBinary) ? kBinary : kString;
  for (size_t i = 0; i < call.Count(); ++i) {
    if (call.TypeOf(i).IsNested()) call.Mismatch();
    call.Convert(i, type);
  }
  return call.Run(type);
}

Datum JoinedWith(Row& row) {
  if (row[0].IsNull()) return {};
  std::string text;
  bool first = true;
  for (const Datum& argument : row.arguments.subspan(1)) {
    for (const Datum& part :
         argument.Kind() == Datum::Form::kItems ? argument.Items() : std::span(&argument, 1)) {
      if (part.IsNull()) continue;
      text.append(std::exchange(first, false) ? "" : row.Text(0)).append(part.Text());
      CheckSize(text.size());
    }
  }
  return row.Keep(text);
}

Term OfTextsOrArrays(Call& call) {
  for (size_t i = 1; i < call.Count(); ++i) {
    const Type type = call.TypeOf(i) == kArray ? Type::Array(kString) : kString;
    if (!CanAssign(call.TypeOf(i), type)) call.Mismatch();
    call.Convert(i, type);
  }
  return call.Run(kString);
}

Datum Elt(Row& row) {
  if (row[0].IsNull()) return {};
  if (row.Long(0) >= 1 && row.Long(0) < std::ssize(row.arguments)) return row[row.Long(0)];
  Fail("INVALID_ARRAY_INDEX", "There is no element {} among {}", row.Long(0), row.Count() - 1);
}

Datum Repeated(Row& row, std::string_view part, int64_t times) {
  CheckSize(Int128{times} * std::ssize(part));
  std::string text;
  while (!part.empty() && times-- > 0) text += part;
  return row.Keep(text);
}

Datum Replace(Row& row) {
  std::string text;
  const std::vector<std::string_view> parts = Split(row.Text(0), row.Text(1));
  CheckSize(Int128{std::ssize(parts)} * std::ssize(row.Text(2)));
  for (size_t i = 0; i < parts.size(); ++i) text.append(i == 0 ? "" : row.Text(2)).append(parts[i]);
  return row.Keep(text);
}

Datum Translate(Row& row) {
  const std::u32string from = Decode(row.Text(1));
  const std::u32string to = Decode(row.Text(2));
  std::u32string result;
  for (const char32_t c : Decode(row.Text(0))) {
    const size_t at = from.find(c);
    if (at == kNone || at < to.size()) result += at == kNone ? c : to[at];
  }
  return row.Keep(Encode(result));
}

Datum SubstringIndex(Row& row) {
  const std::string_view text = row.Text(0);
  const std::string_view separator = row.Text(1);
  if (separator.empty() || row.Long(2) == 0) return text.substr(0, 0);
  const bool forward = row.Long(2) > 0;
  size_t at = forward ? kNone : text.size();
  for (int64_t count = std::abs(row.Long(2)); count > 0; --count) {
    if (!forward && at == 0) return text;
    at = forward ? text.find(separator, at + 1) : text.rfind(separator, at - 1);
    if (at == kNone) return text;
  }
  return forward ? text.substr(0, at) : text.substr(at + separator.size());
}

Datum SplitPart(Row& row) {
  if (row.Long(2) == 0)
    Fail("INVALID_INDEX_OF_ZERO", "The parts are counted from 1, or back from -1");
  const std::vector<std::string_view> parts = Split(row.Text(0), row.Text(1));
  const int64_t index = row.Long(2) > 0 ? row.Long(2) - 1 : std::ssize(parts) + row.Long(2);
  return index >= 0 && index < std::ssize(parts) ? parts[index] : std::string_view("");
}

Datum Levenshtein(Row& row) {
  const std::u32string from = Decode(row.Text(0));
  const std::u32string to = Decode(row.Text(1));
  std::vector<int64_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char32_t c : from) {
    int64_t diagonal = costs[0]++;
    for (size_t i = 1; i <= to.size(); ++i) {
      diagonal = std::exchange(
          costs[i], std::min({costs[i] + 1, costs[i - 1] + 1, diagonal + (c != to[i - 1])}));
    }
  }
  return row.Count() > 2 && costs.back() > row.Long(2) ? -1 : costs.back();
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

// DuckDB's function of the same meaning.
Term Natively(Call& call) {
  if (call.result == kInt) return Native("length", kInt, call.arguments);
  const bool starts = call.name == "startswith";
  return Native(call.name == "contains" ? "contains"
                : starts                ? "prefix"
                                        : "suffix",
                kBoolean, call.arguments);
}

Datum ByteCount(Row& row) {
  return row.Text(0).size();
}

constexpr std::array kFunctions = {
    Composed("length len char_length character_length", "string -> int", Natively),
    Scalar("octet_length", "string -> int", ByteCount),
    Scalar("length len char_length character_length octet_length", "binary -> int", ByteCount),
    Macro("bit_length", "string -> int", "octet_length($1) * 8"),
    Scalar("upper ucase", "string -> string",
           [](Row& row) { return row.Keep(UpperCase(row.Text(0))); }),
    Scalar("lower lcase", "string -> string",
           [](Row& row) { return row.Keep(LowerCase(row.Text(0))); }),
    Scalar("initcap", "string -> string",
           [](Row& row) {
             std::vector<std::string> words;
             for (const std::string_view word : Split(row.Text(0), " "))
               words.push_back(TitleCase(word));
             return row.Keep(Join(words, " "));
           }),
    Scalar("substring substr", "string, int, int=2147483647 -> string", Substring),
    Scalar("substring substr", "binary, int, int=2147483647 -> binary", Substring),
    Scalar("left", "string, int -> string", Left),
    Scalar("left", "binary, int -> binary", Left),
    Scalar("right", "string, int -> string",
           [](Row& row) -> Datum { return Units(row, 0).Part(-row.Long(1), row.Long(1)); }),
    Scalar("overlay", "string, string, int, int=-1 -> string", Overlay),
    Scalar("overlay", "binary, binary, int, int=-1 -> binary", Overlay),
    Scalar("lpad", "string, int, string? -> string", Padded<true>).Shown("lpad($1, $2, ${3: })"),
    Scalar("lpad", "binary, int, binary? -> binary", Padded<true>),
    Scalar("rpad", "string, int, string? -> string", Padded<false>).Shown("rpad($1, $2, ${3: })"),
    Scalar("rpad", "binary, int, binary? -> binary", Padded<false>),
    Scalar("trim", "string, string? -> string", Trim<true, true>),
    Scalar("ltrim", "string, string? -> string", Trim<true, false>),
    Scalar("rtrim", "string, string? -> string", Trim<false, true>),
    Macro("btrim", "string -> string", "trim($1)"),
    Macro("btrim", "string, string -> string", "trim($2, $1)"),
    Scalar("locate position", "string, string, int=1 -> int",
           [](Row& row) -> Datum {
             if (!row[2].IsNull() && (row[0].IsNull() || row[1].IsNull())) return {};
             return Locate(row.Text(0), row.Text(1), row.Long(2));
           })
        .With(kSeesNulls),
    Macro("instr", "string, string -> int", "locate($2, $1)"),
    Macro("charindex", "string, string, int=1 -> int", "locate($all)"),
    Composed("contains", "string, string -> boolean", Natively),
    Composed("startswith", "string, string -> boolean", Natively),
    Composed("endswith", "string, string -> boolean", Natively),
    Scalar("contains", "binary, binary -> boolean",
           [](Row& row) -> Datum { return row.Text(0).find(row.Text(1)) != kNone; }),
    Scalar("startswith", "binary, binary -> boolean",
           [](Row& row) -> Datum { return row.Text(0).starts_with(row.Text(1)); }),
    Scalar("endswith", "binary, binary -> boolean",
           [](Row& row) -> Datum { return row.Text(0).ends_with(row.Text(1)); }),
    Scalar("concat", "any...", Joined).Planned(Concat),
    Scalar("concat_ws", "string, any... -> string", JoinedWith)
        .Planned(OfTextsOrArrays)
        .With(kSeesNulls),
    Scalar("elt", "int, string, string... -> string", Elt).With(kSeesNulls),
    Scalar("repeat", "string, int -> string",
           [](Row& row) { return Repeated(row, row.Text(0), row.Long(1)); }),
    Scalar("space", "int -> string", [](Row& row) { return Repeated(row, " ", row.Long(0)); }),
    Scalar("replace", "string, string, string='' -> string", Replace),
    Scalar("translate", "string, string, string -> string", Translate),
    Scalar("reverse", "string -> string",
           [](Row& row) {
             std::u32string characters = Decode(row.Text(0));
             std::ranges::reverse(characters);
             return row.Keep(Encode(characters));
           }),
    Scalar(
        "reverse", "binary -> binary",
        [](Row& row) { return row.Keep(std::string(row.Text(0).rbegin(), row.Text(0).rend())); }),
    Scalar("substring_index", "string, string, int -> string", SubstringIndex),
    Scalar("split_part", "string, string, int -> string", SplitPart),
    Scalar("find_in_set", "string, string -> int",
           [](Row& row) -> Datum {
             const std::vector<std::string_view> parts = Split(row.Text(1), ",");
             const auto found = std::ranges::find(parts, row.Text(0));
             return found == parts.end() ? 0 : found - parts.begin() + 1;
           }),
    Scalar("ascii", "string -> int",
           [](Row& row) -> Datum {
             std::string_view text = row.Text(0);
             return text.empty() ? 0 : TakeCharacter(text);
           }),
    Scalar("chr char", "bigint -> string",
           [](Row& row) {
             return row.Keep(Encode(std::u32string(row.Long(0) < 0 ? 0 : 1, row.Long(0) & 0xFF)));
           }),
    Scalar("levenshtein", "string, string, int? -> int", Levenshtein),
    Scalar("soundex", "string -> string", Soundex),
    Scalar("mask",
           "str:string, upperChar:string='X', lowerChar:string='x', digitChar:string='n', "
           "otherChar:string=NULL -> string",
           Mask)
        .With(kNoCasts)
        .Planned(OfSingleCharacters)
        .With(kSeesNulls),
    Scalar("luhn_check", "string -> boolean", LuhnCheck),
    Macro("quote", "string -> string", R"(concat("'", replace($1, "'", "\\'"), "'"))"),
};

}  // namespace

Family StringFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
