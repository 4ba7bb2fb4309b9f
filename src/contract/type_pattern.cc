#include "contract/type_pattern.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <limits>

#include "base/limits.h"
#include "parquet/meaning.h"

namespace lakelet::contract {
namespace {

using enum parquet::Kind;

// SQL's FLOAT(n) is a double if it asks for more bits of precision than this.
constexpr int kFloatBits = std::numeric_limits<float>::digits;

struct Spelling {
  std::string_view names;  // each between commas
  parquet::Type type;
};

constexpr parquet::Type Integer(int width, bool is_unsigned = false) {
  return {.kind = kInteger, .width = width, .is_unsigned = is_unsigned};
}

// Where Arrow and PostgreSQL disagree, as on int8, Arrow wins. A duration is stored as int64.
constexpr std::array<Spelling, 28> kSpellings{{
    {",null,void,", {.kind = kNull}},
    {",bool,boolean,", {.kind = kBool}},
    {",int8,tinyint,byte,", Integer(8)},
    {",int16,smallint,short,int2,", Integer(16)},
    {",int32,int,integer,int4,", Integer(32)},
    {",int64,bigint,long,duration,", Integer(64)},
    {",uint8,utinyint,", Integer(8, true)},
    {",uint16,usmallint,", Integer(16, true)},
    {",uint32,uinteger,", Integer(32, true)},
    {",uint64,ubigint,", Integer(64, true)},
    {",halffloat,float16,", {.kind = kFloat, .width = 16}},
    {",float,float32,float4,real,", {.kind = kFloat, .width = 32}},
    {",double,float64,float8,double precision,", {.kind = kFloat, .width = 64}},
    {",decimal,numeric,number,decimal32,decimal64,decimal128,decimal256,", {.kind = kDecimal}},
    {",string,large_string,string_view,utf8,large_utf8,text,varchar,varchar2,nvarchar,char,nchar,"
     "character,character varying,",
     {.kind = kString}},
    {",json,arrow.json,", {.kind = kJson}},
    {",uuid,arrow.uuid,", {.kind = kUuid}},
    {",binary,large_binary,binary_view,blob,bytea,bytes,varbinary,", {.kind = kBinary}},
    {",fixed_size_binary,", {.kind = kFixedBinary}},
    {",date,date32,date64,", {.kind = kDate}},
    {",time,time32,time64,", {.kind = kTime, .scale = 6}},
    {",timestamp,datetime,timestamp_ntz,timestamp without time zone,",
     {.kind = kTimestamp, .scale = 6}},
    {",timestamptz,timestamp_tz,timestamp_ltz,timestamp with time zone,",
     {.kind = kTimestamp, .scale = 6, .is_utc = true}},
    {",list,large_list,fixed_size_list,list_view,large_list_view,array,", {.kind = kList}},
    {",map,", {.kind = kMap}},
    {",struct,", {.kind = kStruct}},
    {",hugeint,", Integer(128)},
    {",uhugeint,", Integer(128, true)},
}};

std::string_view Trim(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// Splits at the commas that are outside any brackets.
std::vector<std::string_view> SplitArguments(std::string_view text) {
  std::vector<std::string_view> parts;
  int depth = 0;
  size_t start = 0;
  for (size_t at = 0; at <= text.size(); ++at) {
    const char next = at < text.size() ? text[at] : ',';
    if (next == '<' || next == '(' || next == '[') ++depth;
    if (next == '>' || next == ')' || next == ']') --depth;
    if (next != ',' || depth != 0) continue;
    parts.push_back(Trim(text.substr(start, at - start)));
    start = at + 1;
  }
  return parts;
}

std::optional<int> ParseCount(std::string_view text) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count < 0) return std::nullopt;
  return count;
}

std::optional<TypePattern> FromName(std::string_view name) {
  const std::string key = ',' + std::string(name) + ',';
  for (const auto& [names, type] : kSpellings) {
    if (names.find(key) == std::string_view::npos) continue;
    return TypePattern{.type = type,
                       .fixes_width = type.width != 0,
                       .fixes_zone = name != "timestamp" && name != "datetime"};
  }
  return std::nullopt;
}

// Arrow's `timestamp[us, tz=UTC]` and SQL's `TIMESTAMP(6)`. Parquet stores seconds as milliseconds.
bool ReadClockArguments(const std::vector<std::string_view>& arguments, TypePattern& pattern) {
  pattern.fixes_scale = true;
  if (const std::optional<int> digits = ParseCount(arguments[0])) {
    pattern.type.scale = (std::clamp(*digits, 1, 9) + 2) / 3 * 3;
    return arguments.size() == 1;
  }
  constexpr std::array<std::string_view, 4> kUnits{"s", "ms", "us", "ns"};
  const auto unit = static_cast<int>(std::ranges::find(kUnits, arguments[0]) - kUnits.begin());
  pattern.type.scale = 3 * std::max(unit, 1);
  pattern.type.is_utc = arguments.size() > 1;
  pattern.fixes_zone = true;
  return unit < std::ssize(kUnits);
}

std::optional<TypePattern> Parse(std::string_view text, int depth);

// A child is `type`, `name: type` or, in DuckDB's structs, `name type`.
std::optional<TypePattern> ParseChild(std::string_view text, bool is_named, int depth) {
  if (text.ends_with(" not null")) text.remove_suffix(std::string_view(" not null").size());
  if (text.ends_with("')")) text = text.substr(0, text.rfind("('"));  // Arrow names a map's parts
  const std::string_view head = text.substr(0, text.find_first_of("<(["));
  size_t name_end = head.find(':');
  if (name_end == std::string_view::npos && is_named) name_end = head.find(' ');
  if (name_end == std::string_view::npos) return is_named ? std::nullopt : Parse(text, depth + 1);
  std::optional<TypePattern> child = Parse(text.substr(name_end + 1), depth + 1);
  if (child) child->name = Trim(text.substr(0, name_end));
  return child;
}

bool ReadArguments(const std::vector<std::string_view>& arguments, TypePattern& pattern,
                   int depth) {
  parquet::Type& type = pattern.type;
  if (type.kind >= kList) {
    for (const std::string_view argument : arguments) {
      std::optional<TypePattern> child = ParseChild(argument, type.kind == kStruct, depth);
      if (!child) return false;
      pattern.children.push_back(std::move(*child));
    }
    return type.kind == kStruct || arguments.size() == (type.kind == kMap ? 2U : 1U);
  }
  if (type.kind == kTime || type.kind == kTimestamp) return ReadClockArguments(arguments, pattern);
  if (type.kind == kString) pattern.length = ParseCount(arguments[0]);
  if (type.kind == kFloat && ParseCount(arguments[0]) > kFloatBits) type.width = 64;
  if (type.kind != kDecimal && type.kind != kFixedBinary) return true;
  const std::optional<int> width = ParseCount(arguments[0]);
  const std::optional<int> scale = arguments.size() > 1 ? ParseCount(arguments[1]) : 0;
  if (!width || !scale || *width == 0 || *scale > *width) return false;
  type.width = *width;
  type.scale = *scale;
  pattern.fixes_width = pattern.fixes_scale = true;
  return true;
}

// The type of the items of SQL's `INT[]` or `INT[3]`. Two of Arrow's names end as the second does.
std::optional<std::string_view> ItemOfArray(std::string_view text) {
  const size_t open = text.rfind('[');
  if (open == std::string_view::npos || !text.ends_with(']')) return std::nullopt;
  const std::string_view item = Trim(text.substr(0, open));
  const std::string_view size = text.substr(open + 1, text.size() - open - 2);
  const bool is_arrows =
      item == "fixed_size_binary" || (item.starts_with("fixed_size_list") && item.ends_with('>'));
  return size.empty() || (ParseCount(size) && !is_arrows) ? std::optional(item) : std::nullopt;
}

std::optional<TypePattern> Parse(std::string_view text, int depth) {
  if (depth > limits::kParquetNesting) return std::nullopt;
  text = Trim(text);
  if (const std::optional<std::string_view> inside = ItemOfArray(text)) {
    const std::optional<TypePattern> item = Parse(*inside, depth + 1);
    if (!item) return std::nullopt;
    return TypePattern{.type = {.kind = kList}, .children = {*item}};
  }
  const size_t open = text.find_first_of("<([");
  if (open == std::string_view::npos) return FromName(text);
  const size_t close = text.find_last_of(text[open] == '<' ? ">" : ")]");
  if (close == std::string_view::npos || close < open) return std::nullopt;
  const std::string_view name = Trim(text.substr(0, open));
  const std::string_view after = name == "fixed_size_list" ? "" : text.substr(close + 1);
  const auto arguments = SplitArguments(text.substr(open + 1, close - open - 1));
  if (arguments.empty()) return std::nullopt;
  if (name == "extension") return FromName(arguments[0]);
  if (name == "dictionary") return FromName(arguments[0].substr(arguments[0].find('=') + 1));
  std::optional<TypePattern> pattern = FromName(std::string(name).append(after));
  if (pattern && !ReadArguments(arguments, *pattern, depth)) return std::nullopt;
  if (pattern && name == "duration") {
    pattern->duration = std::string("duration[").append(arguments[0]).append("]");
  }
  return pattern;
}

bool EqualsIgnoringCase(std::string_view lower, std::string_view other) {
  return std::ranges::equal(lower, other, [](unsigned char left, unsigned char right) {
    return left == std::tolower(right);
  });
}

}  // namespace

bool TypePattern::Matches(const parquet::Field& field) const {
  const parquet::Type& found = field.type;
  if (found.kind != type.kind || found.is_unsigned != type.is_unsigned) return false;
  if (fixes_width && found.width != type.width) return false;
  if (fixes_scale && found.scale != type.scale) return false;
  if (fixes_zone && found.is_utc != type.is_utc) return false;
  const std::string_view unit = DurationName(field);
  if (!duration.empty() && !unit.empty() && unit != duration) return false;
  if (children.empty()) return true;
  if (type.kind != kStruct) {
    return std::ranges::equal(children, field.children, &TypePattern::Matches);
  }
  return children.size() == field.children.size() &&
         std::ranges::all_of(children, [&](const TypePattern& child) {
           return std::ranges::any_of(field.children, [&](const parquet::Field& part) {
             return EqualsIgnoringCase(child.name, part.name) && child.Matches(part);
           });
         });
}

std::optional<TypePattern> ParseTypePattern(std::string_view text) {
  return Parse(text, 0);
}

}  // namespace lakelet::contract
