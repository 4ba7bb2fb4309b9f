#include "spark/json.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "spark/calendar.h"
#include "spark/text.h"

namespace lakelet::spark {
namespace {

constexpr int kMaxDepth = 1000;
constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t/";
constexpr std::string_view kEscapes = "\"\\bfnrt/";

// Sets the high bit of the first of eight bytes that is `quote`, a backslash or a control code, and
// perhaps of later ones. Such a byte is below what is subtracted from it.
inline uint64_t SpecialBits(const char* at, char quote) {
  const uint64_t bytes = EightBytes(at);
  const uint64_t below = ((bytes ^ (kEachByte * quote)) - kEachByte) |
                         ((bytes ^ (kEachByte * '\\')) - kEachByte) | (bytes - (kEachByte * ' '));
  return below & ~bytes & (kEachByte * 0x80);
}

// The first such byte, or else `end`.
inline const char* FindSpecial(const char* at, const char* end, char quote) {
  for (; end - at >= 8; at += 8) {
    if (const uint64_t bits = SpecialBits(at, quote); bits != 0)
      return at + (std::countr_zero(bits) / 8);
  }
  while (at != end && *at != quote && *at != '\\' && (*at & 0xE0) != 0) ++at;
  return at;
}

bool NeedsEscapes(std::string_view text) {
  const char* end = text.data() + text.size();
  if (text.size() < 8) return FindSpecial(text.begin(), end, '"') != end;
  uint64_t bits = SpecialBits(end - 8, '"');
  for (const char* at = text.data(); end - at > 8; at += 8) bits |= SpecialBits(at, '"');
  return bits != 0;
}

bool IsSpace(char c) {
  return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

std::optional<char32_t> TakeCodeUnit(std::string_view& rest) {
  if (rest.size() < 5 || rest[0] != 'u') return std::nullopt;
  char32_t unit = 0;
  for (const char c : rest.substr(1, 4)) {
    if (DigitValue(c) < 0 || DigitValue(c) > 15) return std::nullopt;
    unit = (unit * 16) + DigitValue(c);
  }
  rest.remove_prefix(5);
  return unit;
}

// Each step takes the place at which it starts, and returns its end, or null at a fault.
class Reader {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): a level is set when it is reached
  Reader(std::string_view text, Context& memory, const JsonSyntax& syntax)
      : end_(text.data() + text.size()), memory_(memory), syntax_(syntax) {}

  [[gnu::always_inline]] const char* Value(const char* at, Json& json, int depth) {
    at = SkipSpaces(at);
    if (at == end_) return nullptr;
    if (*at == '"' || *at == '\'') {
      json.form = Json::kText;
      return String(at, json.text);
    }
    if (*at == '{') return Items<Json::kObject>(at + 1, json, depth);
    if (*at == '[') return Items<Json::kList>(at + 1, json, depth);
    return Word(at, json);
  }

  // Checks a value, and reads only what `steps` lead to in it.
  const char* Seek(const char* at, std::span<const PathStep> steps, std::optional<Json>& found,
                   int depth) {
    if (steps.empty()) return Value(at, found.emplace(), depth);
    const PathStep& step = steps[0];
    bool seen = false;
    size_t index = 0;
    const auto each = [&](const char* item, std::string_view key) {
      const bool wanted =
          step.form == PathStep::kKey ? SameText(key, step.key) : index++ == step.index;
      if (!wanted || std::exchange(seen, true)) return Skip(item, depth + 1);
      return Seek(item, steps.subspan(1), found, depth + 1);
    };
    if (step.form == PathStep::kKey && Take(at, '{'))
      return ForEachItem<Json::kObject>(at, depth, each);
    if (step.form == PathStep::kIndex && Take(at, '['))
      return ForEachItem<Json::kList>(at, depth, each);
    return Skip(at, depth);
  }

 private:
  // The items at one depth stand end to end, so those of each list or object do too.
  struct Level {
    Json* next;
    Json* end;
  };

  const char* SkipSpaces(const char* at) const {
    while (at != end_ && *at <= ' ' && IsSpace(*at)) ++at;
    return at;
  }

  bool Take(const char*& at, char c) const {
    if (at == end_ || *at != c) {
      at = SkipSpaces(at);
      if (at == end_ || *at != c) return false;
    }
    ++at;
    return true;
  }

  // Moves the items from `first` on to a place with room for more, and returns that.
  [[gnu::noinline]] Json* Enlarge(Level& level, Json* first, const char* at) {
    const size_t most_left = ((end_ - at) / 2) + 1;
    const size_t count = level.next - first;
    const size_t room = count + std::min(std::max<size_t>(count, 12), most_left);
    Json* place = memory_.Allocate<Json>(room);
    level = {std::uninitialized_copy_n(first, count, place), place + room};
    return place;
  }

  // From after the opening bracket. `each` is a step that is also given the item's key.
  template <Json::Form form, class Each>
  [[gnu::always_inline]] const char* ForEachItem(const char* at, int depth, const Each& each) {
    constexpr char kEnd = form == Json::kList ? ']' : '}';
    if (Take(at, kEnd)) return at;
    if (depth + 1 >= kMaxDepth) return nullptr;
    do {
      std::string_view key;
      if (form == Json::kObject) {
        at = String(SkipSpaces(at), key);
        if (at == nullptr || !Take(at, ':')) return nullptr;
      }
      at = each(at, key);
      if (at == nullptr) return nullptr;
    } while (Take(at, ','));
    return Take(at, kEnd) ? at : nullptr;
  }

  template <Json::Form form>
  const char* Items(const char* start, Json& json, int depth) {
    while (reached_ <= depth) levels_[reached_++] = {};
    Level& level = levels_[depth];
    Json* first = level.next;
    const char* end = ForEachItem<form>(start, depth, [&](const char* at, std::string_view key) {
      if (level.next == level.end) first = Enlarge(level, first, at);
      return Value(at, *new (level.next++) Json{.key = key}, depth + 1);
    });
    json.form = form;
    json.items = {first, level.next};
    return end;
  }

  template <Json::Form form>
  const char* SkipItems(const char* start, int depth) {
    return ForEachItem<form>(start, depth, [&](const char* at, std::string_view /*key*/) {
      return Skip(at, depth + 1);
    });
  }

  [[gnu::always_inline]] const char* Skip(const char* at, int depth) {
    at = SkipSpaces(at);
    if (at == end_) return nullptr;
    if (*at == '{') return SkipItems<Json::kObject>(at + 1, depth);
    if (*at == '[') return SkipItems<Json::kList>(at + 1, depth);
    Json unused;
    return *at == '"' || *at == '\'' ? String(at, unused.text) : Word(at, unused);
  }

  [[gnu::always_inline]] const char* Number(const char* at) const {
    const auto take = [&](char c) {
      const bool found = at != end_ && *at == c;
      if (found) ++at;
      return found;
    };
    const auto digits = [&] {
      const char* first = at;
      while (at != end_ && IsDigit(*at)) ++at;
      return at - first;
    };
    take('-');
    const bool zero = at != end_ && *at == '0' && !syntax_.leading_zeros;
    if (const auto count = digits(); count == 0 || (zero && count > 1)) return nullptr;
    if (take('.') && digits() == 0) return nullptr;
    if (take('e') || take('E')) {
      if (!take('-')) take('+');
      if (digits() == 0) return nullptr;
    }
    return at;
  }

  [[gnu::always_inline]] const char* Word(const char* at, Json& json) const {
    const auto ends = [](char c) { return c == ',' || c == '}' || c == ']' || IsSpace(c); };
    json.form = Json::kNumber;
    if (const char* end = Number(at); end != nullptr) {
      json.text = {at, end};
      return end == end_ || ends(*end) ? end : nullptr;
    }
    const char* end = at;
    while (end != end_ && (IsLetter(*end) || !ends(*end))) ++end;
    json.text = {at, end};
    if (SameText(json.text, "true") || SameText(json.text, "false")) {
      json.form = Json::kTruth;
    } else if (SameText(json.text, "null")) {
      json.form = Json::kNull;
    } else if (!syntax_.non_numbers ||
               !HasWord("NaN Infinity +Infinity -Infinity +INF -INF", json.text)) {
      return nullptr;
    }
    return at + json.text.size();
  }

  [[gnu::always_inline]] const char* String(const char* at, std::string_view& text) {
    if (at == end_) return nullptr;
    if (*at == '"') {
      const char* end = FindSpecial(at + 1, end_, '"');
      text = {at + 1, end};
      if (end != end_ && *end == '"') return end + 1;
    }
    const char* end = RareString(at);
    text = rare_;
    return end;
  }

  // One that has escapes, control codes or single quotes. It becomes `rare_`.
  [[gnu::noinline]] const char* RareString(const char* at) {
    const char quote = *at++;
    if (quote != '"' && (quote != '\'' || !syntax_.single_quotes)) return nullptr;
    decoded_.clear();
    while (true) {
      const char* special = FindSpecial(at, end_, quote);
      if (special == end_) return nullptr;
      decoded_.append(at, special - at);
      std::string_view rest(special + 1, end_);
      if (*special == quote) {
        rare_ = memory_.Keep(decoded_).Text();
        return rest.data();
      }
      if (*special == '\\' ? !Escape(rest) : !syntax_.control_codes) return nullptr;
      if (*special != '\\') decoded_ += *special;
      at = rest.data();
    }
  }

  bool Escape(std::string_view& rest) {
    if (std::optional<char32_t> unit = TakeCodeUnit(rest)) {
      if (*unit >= 0xD800 && *unit < 0xDC00 && rest.starts_with("\\u")) {
        rest.remove_prefix(1);
        unit = 0x10000 + ((*unit - 0xD800) << 10) + (TakeCodeUnit(rest).value_or(0) & 0x3FF);
      }
      AppendCharacter(decoded_, *unit);
      return true;
    }
    if (rest.empty()) return false;
    const size_t known = kEscapes.find(rest[0]);
    if (known >= kEscapes.size() && (rest[0] != '\'' || !syntax_.single_quotes)) return false;
    decoded_ += known < kEscapes.size() ? kEscaped[known] : '\'';
    rest.remove_prefix(1);
    return true;
  }

  const char* const end_;
  Context& memory_;
  const JsonSyntax syntax_;
  std::string decoded_;
  std::string_view rare_;
  int reached_ = 0;
  std::array<Level, kMaxDepth> levels_;
};

}  // namespace

bool Json::IsInteger() const {
  return form == kNumber &&
         std::ranges::all_of(text, [](char c) { return IsDigit(c) || c == '-'; });
}

const Json* Json::Member(std::string_view name) const {
  for (const Json& item : items) {
    if (form == kObject && SameText(item.key, name)) return &item;
  }
  return nullptr;
}

std::optional<Json> ParseJson(std::string_view text, Context& memory, const JsonSyntax& syntax) {
  Json json;
  if (Reader(text, memory, syntax).Value(text.begin(), json, 0) == nullptr) return std::nullopt;
  return json;
}

std::optional<Json> ParseJsonAt(std::string_view text, std::span<const PathStep> steps,
                                Context& memory, const JsonSyntax& syntax) {
  std::optional<Json> found;
  if (Reader(text, memory, syntax).Seek(text.begin(), steps, found, 0) == nullptr) found.reset();
  return found;
}

void AppendJsonString(std::string_view text, TextBuffer& json) {
  if (!NeedsEscapes(text)) {
    char* out = json.Extend(text.size() + 2);
    *out = '"';
    *WriteText(text, out + 1) = '"';
    return;
  }
  json += '"';
  for (const char *at = text.data(), *end = at + text.size();;) {
    const char* special = FindSpecial(at, end, '"');
    json += std::string_view(at, special);
    if (special == end) break;
    if (const size_t known = kEscaped.find(*special); known < kEscaped.size()) {
      (json += '\\') += kEscapes[known];
    } else {
      (json += "\\u00") += Hex({special, 1});
    }
    at = special + 1;
  }
  json += '"';
}

std::string JsonString(std::string_view text) {
  TextBuffer json;
  AppendJsonString(text, json);
  return std::string(json.View());
}

void AppendJson(const Json& json, NumberSpelling number, TextBuffer& text) {
  if (json.form == Json::kText) {
    AppendJsonString(json.text, text);
  } else if (json.form == Json::kNumber && number != nullptr) {
    text += number(json);
  } else if (json.form < Json::kList) {
    text += json.text;
  } else {
    text += json.form == Json::kList ? '[' : '{';
    for (const Json& item : json.items) {
      if (&item != json.items.data()) text += ',';
      if (json.form == Json::kObject) {
        AppendJsonString(item.key, text);
        text += ':';
      }
      AppendJson(item, number, text);
    }
    text += json.form == Json::kList ? ']' : '}';
  }
}

std::string JsonText(const Json& json, NumberSpelling number) {
  TextBuffer text;
  AppendJson(json, number, text);
  return std::string(text.View());
}

JsonPath::JsonPath(std::string_view path) {
  Cursor cursor{path};
  const auto take_key = [&](std::string_view ends) {
    steps.push_back(
        {PathStep::kKey, std::string(cursor.rest.substr(0, cursor.rest.find_first_of(ends)))});
    cursor.rest.remove_prefix(steps.back().key.size());
    return !steps.back().key.empty();
  };
  for (is_valid = cursor.Take('$'); is_valid && !cursor.rest.empty();) {
    if (cursor.TakeWord("[*]")) {
      steps.push_back({PathStep::kEach});
      finds_several = true;
    } else if (cursor.Take('.')) {
      is_valid = take_key(".[");
    } else if (cursor.TakeWord("['")) {
      is_valid = take_key("'") && cursor.TakeWord("']");
    } else if (cursor.TakeWord("[\"")) {
      is_valid = take_key("\"") && cursor.TakeWord("\"]");
    } else {
      const std::optional<int64_t> index = cursor.Take('[') ? cursor.Digits(1, 18) : std::nullopt;
      is_valid = index && cursor.Take(']');
      steps.push_back({PathStep::kIndex, "", static_cast<size_t>(index.value_or(0))});
    }
  }
}

const Json* Follow(const Json& json, const PathStep& step) {
  if (step.form == PathStep::kKey) return json.Member(step.key);
  return json.form == Json::kList && step.index < json.items.size() ? &json.items[step.index]
                                                                    : nullptr;
}

}  // namespace lakelet::spark
