#include "table/arguments.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "render/unicode.h"
#include "table/error.h"

namespace lakelet::table {
namespace {

std::string Shown(const Datum& datum) {
  constexpr size_t kWidth = 40;
  if (const auto* text = datum.If<std::string>()) {
    return fmt::format("the text '{}'", render::Shorten(*text, kWidth));
  }
  if (const auto number = NumberOf(datum)) return fmt::format("{}", *number);
  if (const auto* flag = datum.If<bool>()) return *flag ? "true" : "false";
  if (datum.If<Datum::List>() != nullptr) return "a list";
  if (datum.If<Datum::Fields>() != nullptr) return "an object";
  return datum.IsNull() ? "nothing" : "this kind of value";
}

}  // namespace

std::string Unspelled(std::string_view name) {
  std::string plain;
  for (const unsigned char letter : name) {
    if (letter != '_') plain += static_cast<char>(std::tolower(letter));
  }
  return plain;
}

void CheckName(std::string_view name) {
  if (name.empty() || name.find('\0') != std::string_view::npos) {
    throw Error(ErrorKind::kUsage, "A name cannot be empty or hold a NUL character");
  }
}

std::optional<double> NumberOf(const Datum& datum) {
  if (const auto* integer = datum.If<int64_t>()) return static_cast<double>(*integer);
  if (const auto* real = datum.If<double>()) return *real;
  return std::nullopt;
}

Arguments::Arguments(Datum fields, Spelling spelling)
    : fields_(std::make_shared<Datum>(std::move(fields))), spelling_(spelling) {
  if (fields_->If<Datum::Fields>() == nullptr) Refuse("options", "an object", *fields_);
}

const Datum* Arguments::Find(std::string_view name) {
  if (std::ranges::find(asked_, name) == asked_.end()) asked_.emplace_back(name);
  const std::string wanted = Unspelled(name);
  for (const auto& [key, value] : *fields_->If<Datum::Fields>()) {
    if (Unspelled(key) == wanted && !value.IsNull()) return &value;
  }
  return nullptr;
}

const Datum& Arguments::Required(std::string_view name) {
  if (const Datum* value = Find(name)) return *value;
  throw TableError(Fault::kArgumentType, "The argument {} is missing", Spell(name));
}

std::string Arguments::Text(std::string_view name) {
  const Datum& value = Required(name);
  if (const auto* text = value.If<std::string>()) return *text;
  Refuse(name, "text", value);
}

std::string Arguments::Text(std::string_view name, std::string_view otherwise) {
  return Find(name) != nullptr ? Text(name) : std::string(otherwise);
}

std::string Arguments::Name(std::string_view name) {
  std::string text = Text(name);
  CheckName(text);
  return text;
}

std::string Arguments::Choice(std::string_view name, const Names& choices) {
  const Datum* value = Find(name);
  return value != nullptr ? ChoiceIn(*value, name, choices) : choices[0];
}

std::string Arguments::ChoiceIn(const Datum& value, std::string_view name,
                                const Names& choices) const {
  const auto* text = value.If<std::string>();
  if (text == nullptr) Refuse(name, "text", value);
  for (const std::string& choice : choices) {
    if (Unspelled(choice) == Unspelled(*text)) return choice;
  }
  throw Error(ErrorKind::kUsage, "{} must be one of '{}', not {}", Spell(name),
              fmt::join(choices, "', '"), Shown(value));
}

bool Arguments::Flag(std::string_view name, bool otherwise) {
  const Datum* value = Find(name);
  if (value == nullptr) return otherwise;
  if (const auto* flag = value->If<bool>()) return *flag;
  Refuse(name, "true or false", *value);
}

double Arguments::Number(std::string_view name, double least, double most) {
  const Datum& value = Required(name);
  const std::optional<double> number = NumberOf(value);
  if (!number) Refuse(name, "a number", value);
  if (*number >= least && *number <= most) return *number;
  const bool low = *number < least;
  throw Error(ErrorKind::kUsage, "{} must be at {} {}, not {}", Spell(name), low ? "least" : "most",
              low ? least : most, *number);
}

int64_t Arguments::Integer(std::string_view name, int64_t least, int64_t most) {
  const double number = Number(name, static_cast<double>(least), static_cast<double>(most));
  if (number != std::trunc(number)) Refuse(name, "a whole number", Required(name));
  return static_cast<int64_t>(number);
}

std::optional<int64_t> Arguments::OptionalInteger(std::string_view name, int64_t least,
                                                  int64_t most) {
  if (Find(name) == nullptr) return std::nullopt;
  return Integer(name, least, most);
}

Names Arguments::Texts(std::string_view name) {
  Required(name);
  Names texts = OptionalTexts(name);
  if (texts.empty()) throw Error(ErrorKind::kUsage, "{} cannot be an empty list", Spell(name));
  return texts;
}

Names Arguments::OptionalTexts(std::string_view name) {
  const Datum* value = Find(name);
  if (value == nullptr) return {};
  Names texts;
  const auto add = [&](const Datum& item) {
    if (item.If<std::string>() == nullptr) Refuse(name, "text or a list of texts", item);
    texts.push_back(*item.If<std::string>());
  };
  if (const auto* list = value->If<Datum::List>()) {
    std::ranges::for_each(*list, add);
  } else {
    add(*value);
  }
  return texts;
}

const Datum::Fields& Arguments::Object(std::string_view name) {
  const Datum& value = Required(name);
  if (const auto* fields = value.If<Datum::Fields>()) return *fields;
  Refuse(name, spelling_ == Spelling::kSnakeCase ? "a dict with text keys" : "an object", value);
}

std::vector<std::pair<std::string, std::string>> Arguments::TextsByName(std::string_view name) {
  std::vector<std::pair<std::string, std::string>> texts;
  for (const auto& [key, value] : Object(name)) {
    if (value.If<std::string>() == nullptr) Refuse(name, "a text for each key", value);
    texts.emplace_back(key, *value.If<std::string>());
  }
  return texts;
}

void Arguments::Finish() const {
  for (const auto& [key, value] : *fields_->If<Datum::Fields>()) {
    if (value.IsNull() || std::ranges::find(asked_, Unspelled(key), Unspelled) != asked_.end()) {
      continue;
    }
    Names known;
    for (const std::string& name : asked_) known.push_back(Spell(name));
    throw TableError(Fault::kArgumentType, "There is no option {}. {}{}", key,
                     known.empty() ? "It takes none" : "It takes ", fmt::join(known, ", "));
  }
}

std::string Arguments::Spell(std::string_view name) const {
  if (spelling_ == Spelling::kCamelCase) return std::string(name);
  std::string snake;
  for (const unsigned char letter : name) {
    if (std::isupper(letter) != 0) snake += '_';
    snake += static_cast<char>(std::tolower(letter));
  }
  return snake;
}

void Arguments::Refuse(std::string_view name, std::string_view expected, const Datum& found) const {
  throw TableError(Fault::kArgumentType, "{} must be {}, not {}", Spell(name), expected,
                   Shown(found));
}

}  // namespace lakelet::table
