#include "server/sql/column_types.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "base/limits.h"
#include "server/api_error.h"
#include "server/text.h"
#include "spark/syntax/parser.h"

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

std::string FirstWord(std::string_view ddl) {
  return Lower({ddl.begin(), std::ranges::find_if_not(ddl, IsWordLetter)});
}

// Nothing if a Delta table cannot have it.
std::optional<delta::Type> DeltaType(const spark::Type& type, size_t depth) {
  const std::string name = type.WithFields({}).Name();
  const Spelling* spelling = SpellingOf(FirstWord(name));
  if (spelling == nullptr || depth >= lakelet::limits::kDeltaSchemaDepth) return std::nullopt;
  delta::Type converted{.id = static_cast<delta::TypeId>(spelling - kSpellings.data())};
  converted.precision = type.precision;
  converted.scale = type.scale;
  for (const spark::Field& field : type.Fields()) {
    std::optional<delta::Type> child = DeltaType(field.type, depth + 1);
    if (!child) return std::nullopt;
    converted.fields.push_back(delta::PlainField(field.name, std::move(*child)));
  }
  if (converted.IsNested() && converted.fields.empty()) return std::nullopt;
  return converted;
}

}  // namespace

Json DescribeType(std::string_view ddl) {
  const std::string word = FirstWord(ddl);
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
  // A word alone may also be the API's name for a type, or another system's.
  const Spelling* alone = SpellingOf(Lower(Trim(ddl)));
  const std::string_view words = alone != nullptr ? alone->words : "";
  try {
    const std::string_view text = alone != nullptr ? words.substr(0, words.find(' ')) : ddl;
    if (std::optional<delta::Type> type = DeltaType(spark::ParseType(text), 0))
      return std::move(*type);
  } catch (const Error&) {
    // It is refused below, without a place in a statement that the client never wrote.
  }
  throw Invalid("'{}' is not a column type, such as BIGINT or ARRAY<STRING>", ddl);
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
