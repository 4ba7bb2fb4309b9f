#include "server/sql/column_types.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/limits.h"
#include "delta/text.h"
#include "server/api_error.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

struct Spelling {
  const char* type_name;
  const char* words;  // the usual one first
};

// In the order of delta::TypeId.
constexpr auto kSpellings = std::to_array<Spelling>({
    {"BYTE", "tinyint byte"},
    {"SHORT", "smallint short"},
    {"INT", "int integer"},
    {"LONG", "bigint long"},
    {"FLOAT", "float real"},
    {"DOUBLE", "double"},
    {"BOOLEAN", "boolean bool"},
    {"STRING", "string varchar char text"},
    {"BINARY", "binary blob"},
    {"DATE", "date"},
    {"TIMESTAMP", "timestamp timestamp_ltz"},
    {"TIMESTAMP_NTZ", "timestamp_ntz"},
    {"VARIANT", "variant"},
    {"NULL", "void null"},
    {"DECIMAL", "decimal dec numeric"},
    {"ARRAY", "array"},
    {"MAP", "map"},
    {"STRUCT", "struct"},
});

const Spelling* SpellingOf(const std::string& word) {
  const auto* found = std::ranges::find_if(
      kSpellings, [&](const Spelling& each) { return IsOneOf(word, each.words); });
  return found == kSpellings.end() ? nullptr : found;
}

bool IsWordLetter(unsigned char c) {
  return std::isalnum(c) != 0 || c == '_' || c >= 0x80;
}

class TypeParser {
 public:
  explicit TypeParser(std::string_view ddl) : ddl_(ddl), rest_(Trim(ddl)) {}

  delta::Type Whole() {
    delta::Type type = Next(0);
    Require(rest_.empty());
    return type;
  }

 private:
  void Require(bool sound) const {
    if (!sound) throw Invalid("'{}' is not a column type, such as BIGINT or ARRAY<STRING>", ddl_);
  }

  bool Take(std::string_view text) {
    if (Lower(rest_.substr(0, text.size())) != text) return false;
    rest_ = Trim(rest_.substr(text.size()));
    return true;
  }

  std::string Word() {
    std::string word;
    while (rest_.starts_with('`')) {
      const size_t end = rest_.find('`', 1);
      Require(end != std::string_view::npos);
      word.append(word.empty() ? "" : "`").append(rest_.substr(1, end - 1));
      rest_.remove_prefix(end + 1);
    }
    if (word.empty()) {
      word.assign(rest_.begin(), std::ranges::find_if_not(rest_, IsWordLetter));
      rest_.remove_prefix(word.size());
    }
    Require(!word.empty());
    rest_ = Trim(rest_);
    return word;
  }

  int64_t Count() {
    const std::optional<int64_t> number = delta::ParseInteger(Word());
    Require(number.has_value());
    return *number;
  }

  delta::Type Next(size_t depth) {
    const Spelling* spelling = SpellingOf(Lower(Word()));
    Require(spelling != nullptr && depth < lakelet::limits::kDeltaSchemaDepth);
    delta::Type type{.id = static_cast<delta::TypeId>(spelling - kSpellings.data())};
    if (type.IsNested()) {
      Require(Take("<"));
      AddFields(type, depth + 1);
      Require(Take(">"));
    } else if (type.id == delta::TypeId::kDecimal || type.id == delta::TypeId::kString) {
      const bool sized = Take("(");
      const int64_t size = sized ? Count() : 10;
      const int64_t scale = sized && Take(",") ? Count() : 0;
      Require(!sized || Take(")"));
      if (type.id == delta::TypeId::kString) return type;
      Require(size >= 1 && size <= 38 && scale <= size);
      type.precision = size;
      type.scale = scale;
    }
    return type;
  }

  void AddFields(delta::Type& type, size_t depth) {
    if (type.id == delta::TypeId::kArray) {
      type.fields.push_back(delta::PlainField("element", Next(depth)));
    } else if (type.id == delta::TypeId::kMap) {
      type.fields.push_back(delta::PlainField("key", Next(depth)));
      Require(Take(","));
      type.fields.push_back(delta::PlainField("value", Next(depth)));
    } else {
      do {
        std::string name = Word();
        Take(":");
        type.fields.push_back(delta::PlainField(std::move(name), Next(depth)));
        type.fields.back().nullable = !Take("not null");
      } while (Take(","));
    }
  }

  std::string_view ddl_;
  std::string_view rest_;
};

}  // namespace

Json DescribeType(std::string_view ddl) {
  const std::string word = Lower({ddl.begin(), std::ranges::find_if_not(ddl, IsWordLetter)});
  const Spelling* spelling = SpellingOf(word);
  Json type;
  type["type_text"] = ddl;
  type["type_name"] = spelling == nullptr || ddl.ends_with(']') ? "STRING" : spelling->type_name;
  if (word == "interval") {
    type["type_name"] = "INTERVAL";
    type["type_interval_type"] = Upper(Trim(ddl.substr(word.size())));
  } else if (word == "table") {
    type["type_name"] = "TABLE_TYPE";
  } else if (type["type_name"] == "DECIMAL") {
    const delta::Type decimal = ParseType(ddl);
    type["type_precision"] = decimal.precision;
    type["type_scale"] = decimal.scale;
  }
  return type;
}

delta::Type ParseType(std::string_view ddl) {
  return TypeParser(ddl).Whole();
}

std::string TypeText(const delta::Type& type) {
  if (type.id == delta::TypeId::kDecimal) return delta::TypeName(type);
  std::string word = Split(kSpellings[static_cast<size_t>(type.id)].words, ' ')[0];
  if (!type.IsNested()) return word;
  std::vector<std::string> parts;
  for (const delta::Field& field : type.fields) {
    const auto is_plain = [](unsigned char c) { return IsWordLetter(c) && c < 0x80; };
    const std::string name =
        std::ranges::all_of(field.name, is_plain) ? field.name : SqlName({field.name});
    parts.push_back((type.id == delta::TypeId::kStruct ? name + ":" : "") + TypeText(field.type));
  }
  return fmt::format("{}<{}>", word, fmt::join(parts, ","));
}

}  // namespace lakelet::server
