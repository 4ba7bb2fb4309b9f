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

constexpr ptrdiff_t kBlockBytes = 16;
using Block [[gnu::vector_size(kBlockBytes)]] = uint8_t;

// Sets all the bits of each byte that is `quote`, a backslash or a control code.
inline std::array<uint64_t, 2> SpecialBytes(const char* at, char quote) {
  Block bytes;
  std::memcpy(&bytes, at, sizeof bytes);
  return std::bit_cast<std::array<uint64_t, 2>>((bytes == static_cast<uint8_t>(quote)) |
                                                (bytes == '\\') | (bytes < ' '));
}

// The first such byte, or else `end`.
inline const char* FindSpecial(const char* at, const char* end, char quote) {
  for (;; at += kBlockBytes) {
    const char* block = at;
    std::array<char, kBlockBytes> last{};  // whose first zero is at the end
    if (const auto left = static_cast<size_t>(end - at); left < last.size()) {
      WriteText({at, left}, last.data());
      block = last.data();
    }
    const auto [low, high] = SpecialBytes(block, quote);
    if ((low | high) != 0)
      return at + (low != 0 ? 0 : 8) + (std::countr_zero(low != 0 ? low : high) / 8);
  }
}

bool NeedsEscapes(std::string_view text) {
  const char* end = text.data() + text.size();
  if (text.size() < kBlockBytes) return FindSpecial(text.begin(), end, '"') != end;
  const auto any_at = [](const char* at) {
    const auto [low, high] = SpecialBytes(at, '"');
    return low | high;
  };
  uint64_t bits = any_at(end - kBlockBytes);
  for (const char* at = text.data(); end - at > kBlockBytes; at += kBlockBytes) bits |= any_at(at);
  return bits != 0;
}

// False if a key comes twice.
bool SortKeys(std::span<Json> members) {
  const auto in_order = [&] {
    return std::ranges::adjacent_find(members, std::ranges::greater_equal(), &Json::key) ==
           members.end();
  };
  if (in_order()) return true;
  std::ranges::sort(members, {}, &Json::key);
  return in_order();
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

// A text as the values in it that are not objects, each with all that stands before it. The last
// has no value, and closes the objects.
struct Slot {
  std::string_view before;
  Json* value = nullptr;
  int depth = 0;
};
using Slots = std::vector<Slot>;

// Each step takes the place at which it starts, and returns its end, or null at a fault.
class Reader {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): a level is set when it is reached
  Reader(Context& memory, const JsonSyntax& syntax) : memory_(memory), syntax_(syntax) {}

  bool Read(std::string_view text, Json& json) {
    end_ = text.end();
    return Value(text.begin(), json, 0) != nullptr;
  }

  // Of the text that has just been read into `json`.
  Slots SlotsOf(std::string_view text, Json& json) {
    Slots slots = {{.before = text.substr(0, 0)}};
    const char* end = FindSlots(text.begin(), json, 0, slots);
    slots.back().before = {slots.back().before.begin(), end};
    return slots;
  }

  // Reads a text into the tree that the slots are of. False if it has other keys or spaces.
  [[gnu::flatten]] bool Fill(std::string_view text, const Slots& slots) {
    end_ = text.end();
    const char* at = text.begin();
    for (const auto& [before, value, depth] : slots) {
      if (end_ - at < std::ssize(before) || !SameText(before, {at, before.size()})) return false;
      if (value == nullptr) break;
      value->text = {};
      value->items = {};
      at = Value(at + before.size(), *value, depth);
      if (at == nullptr) return false;
    }
    return true;
  }

 private:
  // The items at one depth stand end to end, so those of each list or object do too.
  struct Level {
    Json* next;
    Json* end;
  };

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

  const char* FindSlots(const char* at, Json& json, int depth, Slots& slots) {
    at = SkipSpaces(at);
    if (json.form != Json::kObject) {
      Json unused;
      const char* end = Value(at, unused, depth);
      slots.back() = {{slots.back().before.begin(), at}, &json, depth};
      slots.push_back({.before = {end, end}});
      return end;
    }
    auto next = json.items.begin();
    return ForEachItem<Json::kObject>(at + 1, depth, [&](const char* item, std::string_view key) {
      const auto member =
          syntax_.sorts_keys ? std::ranges::lower_bound(json.items, key, {}, &Json::key) : next++;
      return FindSlots(item, *member, depth + 1, slots);
    });
  }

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
  [[gnu::noinline]] const char* Items(const char* start, Json& json, int depth) {
    while (reached_ <= depth) levels_[reached_++] = {};
    Level& level = levels_[depth];
    Json* first = level.next;
    const char* end = ForEachItem<form>(start, depth, [&](const char* at, std::string_view key) {
      if (level.next == level.end) first = Enlarge(level, first, at);
      return Value(at, *new (level.next++) Json{.key = key}, depth + 1);
    });
    json.form = form;
    json.items = {first, level.next};
    const bool sorts = form == Json::kObject && syntax_.sorts_keys && end != nullptr;
    return sorts && !SortKeys(json.items) ? nullptr : end;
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

  const char* end_ = nullptr;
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

[[gnu::flatten]] const Json* Json::Member(std::string_view name) const {
  for (const Json& item : items) {
    if (form == kObject && SameText(item.key, name)) return &item;
  }
  return nullptr;
}

std::optional<Json> ParseJson(std::string_view text, Context& memory, const JsonSyntax& syntax) {
  Json json;
  return Reader(memory, syntax).Read(text, json) ? std::optional(json) : std::nullopt;
}

struct JsonSeries::State {
  State(Context& memory, const JsonSyntax& syntax) : reader(memory, syntax) {}

  Reader reader;
  Json model;
  Slots slots;  // of the model
  Json other;
  int score = 1;  // up for a text that is like the model, and down for one that is not
  int models_left = 2;
};

JsonSeries::JsonSeries(Context& memory, const JsonSyntax& syntax)
    : state_(std::make_unique<State>(memory, syntax)) {}

JsonSeries::~JsonSeries() = default;

const Json* JsonSeries::Read(std::string_view text) {
  constexpr int kHopeless = -4;
  auto& [reader, model, slots, other, score, models_left] = *state_;
  if (!slots.empty() && score > kHopeless && reader.Fill(text, slots)) {
    ++score;
    return &model;
  }
  --score;
  other = {};
  if (!reader.Read(text, other)) return nullptr;
  if (score >= 0 || models_left == 0) return &other;
  model = other;
  slots = reader.SlotsOf(text, model);
  score = 1;
  --models_left;
  return &model;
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
