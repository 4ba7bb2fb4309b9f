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

Term OfOneKind(Call& call) {
  if (call.Was(0, kBinary) != call.Was(1, kBinary)) call.Mismatch();
  return call.Run(call.result);
}

char* WriteCopies(std::string_view part, int64_t copies, char* out) {
  if (part.size() == 1) return std::fill_n(out, copies, part[0]);
  while (!part.empty() && copies-- > 0) out = WriteText(part, out);
  return out;
}

template <bool left>
Datum Padded(Row& row) {
  const Units input(row, 0);
  const bool binary = row.result == kBinary;
  const Units pad = row.Count() > 2 ? Units(row, 2) : Units({binary ? "" : " ", 1}, true);
  if (binary && row.Long(1) < 0) Fail("INVALID_PARAMETER_VALUE", "A length cannot be negative");
  const int64_t missing = row.Long(1) - input.Size();
  if (missing <= 0 || pad.text.empty()) return input.Part(1, row.Long(1));
  CheckSize(pad.bytes ? missing : Int128{missing} * std::ssize(pad.text) / pad.Size());
  const int64_t copies = pad.text.size() == 1 ? missing : missing / pad.Size();
  const std::string_view rest = pad.Part(1, missing - (copies * pad.Size()));
  char* out = row.Room(input.text.size() + (copies * pad.text.size()) + rest.size());
  if (!left) out = WriteText(input.text, out);
  out = WriteText(rest, WriteCopies(pad.text, copies, out));
  return row.Written(left ? WriteText(input.text, out) : out);
}

// Beside a bare NULL, Spark takes the other for a string.
Term OfTypedBinaries(Call& call) {
  return call.Was(0, kVoid) || call.Was(2, kVoid) ? Constant({}, kString) : call.Run(kBinary);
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
  std::string_view text = row.arguments.back().Text();
  if (row.Count() > 1) return Stripped<left, right>(text, row.Text(0));
  while (left && text.starts_with(' ')) text.remove_prefix(1);
  while (right && text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// One byte is found much sooner than a text of one byte.
size_t Find(std::string_view text, std::string_view part, size_t from = 0) {
  return part.size() == 1 ? text.find(part[0], from) : text.find(part, from);
}

int64_t Locate(std::string_view part, std::string_view text, int64_t start) {
  if (start < 1 || part.empty()) return start < 1 ? 0 : 1;
  const size_t found = Find(text, part, start == 1 ? 0 : CharacterOffset(text, start - 1));
  return found == kNone ? 0 : CharacterCount(text.substr(0, found)) + 1;
}

Datum Joined(Row& row) {
  size_t size = 0;
  for (const Datum& part : row.arguments) size += part.Text().size();
  char* out = row.Room(size);
  for (const Datum& part : row.arguments) out = WriteText(part.Text(), out);
  return row.Written(out);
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
  const auto for_each_piece = [&](const auto& visit) {
    std::string_view separator;
    for (const Datum& argument : row.arguments.subspan(1)) {
      for (const Datum& part :
           argument.Kind() == Datum::Form::kItems ? argument.Items() : std::span(&argument, 1)) {
        if (part.IsNull()) continue;
        visit(std::exchange(separator, row.Text(0)));
        visit(part.Text());
      }
    }
  };
  size_t size = 0;
  for_each_piece([&](std::string_view piece) { size += piece.size(); });
  CheckSize(size);
  char* out = row.Room(size);
  for_each_piece([&](std::string_view piece) { out = WriteText(piece, out); });
  return row.Written(out);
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
  times = std::max<int64_t>(times, 0);
  return row.Written(WriteCopies(part, times, row.Room(times * part.size())));
}

Datum Replace(Row& row) {
  std::string_view text = row.Text(0);
  const std::string_view old = row.Text(1);
  const std::string_view fresh = row.Text(2);
  if (old.empty()) return text;
  size_t most = text.size();
  if (fresh.size() > old.size()) {
    size_t count = 0;
    for (size_t at = Find(text, old); at != kNone; at = Find(text, old, at + old.size())) ++count;
    CheckSize(Int128{count} * fresh.size());
    most += count * fresh.size();
  }
  char* out = row.Room(most);
  for (size_t at = Find(text, old); at != kNone; at = Find(text, old)) {
    out = WriteText(fresh, WriteText(text.substr(0, at), out));
    text.remove_prefix(at + old.size());
  }
  return row.Written(WriteText(text, out));
}

// No byte of a longer character is ASCII, so such text can be changed byte by byte.
Datum TranslateAscii(Row& row) {
  constexpr uint8_t kDropped = 0xFF;
  std::array<uint8_t, 256> becomes{};
  std::iota(becomes.begin(), becomes.end(), 0);
  const std::string_view from = row.Text(1);
  const std::string_view to = row.Text(2);
  for (size_t i = from.size(); i-- > 0;) becomes[from[i]] = i < to.size() ? to[i] : kDropped;
  char* out = row.Room(row.Text(0).size());
  for (const uint8_t byte : row.Text(0)) {
    if (becomes[byte] != kDropped) *out++ = static_cast<char>(becomes[byte]);
  }
  return row.Written(out);
}

Datum Translate(Row& row) {
  if (IsAscii(row.Text(1)) && IsAscii(row.Text(2))) return TranslateAscii(row);
  const std::u32string from = Decode(row.Text(1));
  const std::u32string to = Decode(row.Text(2));
  std::u32string result;
  for (const char32_t c : Decode(row.Text(0))) {
    const size_t at = from.find(c);
    if (at == kNone || at < to.size()) result += at == kNone ? c : to[at];
  }
  return row.Keep(Encode(result));
}

Datum Reversed(Row& row) {
  const std::string_view text = row.Text(0);
  char* start = row.Room(text.size());
  char* end = std::ranges::reverse_copy(text, start).out;
  if (row.result == kBinary || IsAscii(text)) return row.Written(end);
  for (char* at = start; at != end; ++at) {  // the first byte of a character now comes last
    if (StartsCharacter(*at)) std::reverse(std::exchange(start, at + 1), at + 1);
  }
  return row.Written(end);
}

template <char* (*write)(std::string_view, char*)>
Datum InCase(Row& row) {
  return row.Written(write(row.Text(0), row.Room(kCaseGrowth * row.Text(0).size())));
}

Datum InitialCapitals(Row& row) {
  char* out = row.Room(kCaseGrowth * row.Text(0).size());
  if (IsAscii(row.Text(0))) {
    char previous = ' ';
    char* end = WriteLowerCase(row.Text(0), out);
    for (char& c : std::span(out, end))
      c = static_cast<char>(c - (0x20 * ((std::exchange(previous, c) == ' ') & IsLetter(c))));
    return row.Written(end);
  }
  for (std::string_view rest = row.Text(0);; *out++ = ' ') {
    const std::string_view word = rest.substr(0, rest.find(' '));
    if (!word.empty() && (word[0] & 0x80) == 0) {
      char* first = std::exchange(out, WriteLowerCase(word, out));
      if (IsLetter(*first)) *first &= ~0x20;
    } else {
      out = WriteText(TitleCase(word), out);
    }
    if (word.size() == rest.size()) return row.Written(out);
    rest.remove_prefix(word.size() + 1);
  }
}

Datum SubstringIndex(Row& row) {
  const std::string_view text = row.Text(0);
  const std::string_view separator = row.Text(1);
  if (separator.empty() || row.Long(2) == 0) return text.substr(0, 0);
  const bool forward = row.Long(2) > 0;
  size_t at = forward ? kNone : text.size();
  for (int64_t count = std::abs(row.Long(2)); count > 0; --count) {
    if (!forward && at == 0) return text;
    at = forward ? Find(text, separator, at + 1) : text.rfind(separator, at - 1);
    if (at == kNone) return text;
  }
  return forward ? text.substr(0, at) : text.substr(at + separator.size());
}

Datum SplitPart(Row& row) {
  if (row.Long(2) == 0)
    Fail("INVALID_INDEX_OF_ZERO", "The parts are counted from 1, or back from -1");
  std::string_view text = row.Text(0);
  const std::string_view separator = row.Text(1);
  const auto next = [&] { return separator.empty() ? kNone : Find(text, separator); };
  int64_t index = row.Long(2) - 1;
  if (index < 0) index += std::ssize(Split(text, separator)) + 1;
  for (size_t end = next(); index >= 0; --index, end = next()) {
    if (index == 0) return text.substr(0, end);
    if (end == kNone) break;
    text.remove_prefix(end + separator.size());
  }
  return std::string_view("");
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
    Scalar("upper ucase", "string -> string", InCase<WriteUpperCase>),
    Scalar("lower lcase", "string -> string", InCase<WriteLowerCase>),
    Scalar("initcap", "string -> string", InitialCapitals),
    Scalar("substring substr", "string, int, int=2147483647 -> string", Substring),
    Scalar("substring substr", "binary, int, int=2147483647 -> binary", Substring),
    Scalar("left", "string, int -> string", Left),
    Scalar("left", "binary, int -> binary", Left),
    Scalar("right", "string, int -> string",
           [](Row& row) -> Datum { return Units(row, 0).Part(-row.Long(1), row.Long(1)); }),
    Scalar("overlay", "string, string, int, int=-1 -> string", Overlay).Planned(OfOneKind),
    Scalar("overlay", "binary, binary, int, int=-1 -> binary", Overlay).Planned(OfOneKind),
    Scalar("lpad", "string, int, string? -> string", Padded<true>).Shown("lpad($1, $2, ${3: })"),
    Scalar("lpad", "binary, int, binary? -> binary", Padded<true>).Planned(OfTypedBinaries),
    Scalar("rpad", "string, int, string? -> string", Padded<false>).Shown("rpad($1, $2, ${3: })"),
    Scalar("rpad", "binary, int, binary? -> binary", Padded<false>).Planned(OfTypedBinaries),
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
    Scalar("reverse", "string -> string", Reversed),
    Scalar("reverse", "binary -> binary", Reversed),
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
    Macro("quote", "string -> string", R"(concat("'", replace($1, "'", "\\'"), "'"))"),
};

}  // namespace

Family StringFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
