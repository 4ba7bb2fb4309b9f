#include "delta/statistics.h"

#include <simdjson.h>

#include <cmath>
#include <span>

#include "delta/ranges.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

namespace json = simdjson::ondemand;

constexpr size_t kStringPrefix = 32;
constexpr std::string_view kLastCharacter = "\U0010FFFF";

std::optional<int64_t> ParseRows(std::string_view text) {
  const std::optional<int64_t> rows = ParseInteger(text);
  return rows >= 0 && rows <= kMostInFile ? rows : std::nullopt;
}

void CollectLeaves(const Field& field, ColumnPath path, std::vector<Leaf>& leaves) {
  path.push_back(field.physical_name);
  if (field.type.id != TypeId::kStruct) {
    leaves.push_back({std::move(path), &field});
    return;
  }
  for (const Field& child : field.type.fields) CollectLeaves(child, path, leaves);
}

std::vector<Leaf> AllLeaves(const Definition& table) {
  std::vector<Leaf> leaves;
  for (const Field& field : table.schema.fields) {
    if (!table.IsPartitionColumn(field.name)) CollectLeaves(field, {}, leaves);
  }
  return leaves;
}

// Calls `visit` with each member of an object. Stops quietly at anything malformed.
template <class Json, class Visit>
void ForEachMember(Json& value, const Visit& visit) {
  json::object object;
  if (value.get_object().get(object) != simdjson::SUCCESS) return;
  for (auto member : object) {
    std::string_view key;
    json::value child;
    if (member.unescaped_key().get(key) != simdjson::SUCCESS ||
        member.value().get(child) != simdjson::SUCCESS) {
      return;
    }
    visit(key, child);
  }
}

template <class Visit>
void ForEachMemberOfText(const std::string& text, const Visit& visit) {
  thread_local json::parser parser;
  thread_local std::string padded;
  padded.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  padded = text;
  json::document document;
  if (parser.iterate(padded, padded.capacity()).get(document) == simdjson::SUCCESS) {
    ForEachMember(document, visit);
  }
}

// Numbers stay text, since a double would lose the digits of a decimal.
std::optional<std::string_view> TokenOf(json::value& value) {
  std::string_view text = value.raw_json_token();
  if (text.starts_with('"')) {
    if (value.get_string().get(text) != simdjson::SUCCESS) return std::nullopt;
    return text;
  }
  if (text.find_first_of("-0123456789") != 0) return std::nullopt;
  return text.substr(0, text.find_first_of(" \t\r\n"));
}

// Writers keep the order of the schema, so the search goes on from the leaf that was found last.
class LeafFinder {
 public:
  explicit LeafFinder(const std::vector<Leaf>& leaves) : leaves_(leaves) {}

  std::optional<size_t> Find(const std::vector<std::string_view>& path) {
    for (size_t step = 0; step < leaves_.size(); ++step) {
      if (std::ranges::equal(leaves_[last_].path, path)) return last_;
      if (++last_ == leaves_.size()) last_ = 0;
    }
    return std::nullopt;
  }

 private:
  const std::vector<Leaf>& leaves_;
  size_t last_ = 0;
};

// Calls `found(index, text)` for each of `leaves` that the object `value`, at `path`, has.
template <class Found>
void FindLeaves(json::value& value, std::vector<std::string_view>& path, LeafFinder& leaves,
                const Found& found) {
  ForEachMember(value, [&](std::string_view key, json::value& child) {
    path.push_back(key);
    if (child.raw_json_token().starts_with('{')) {
      if (path.size() < 128) FindLeaves(child, path, leaves, found);
    } else if (const std::optional<size_t> leaf = leaves.Find(path)) {
      if (const auto text = TokenOf(child)) found(*leaf, *text);
    }
    path.pop_back();
  });
}

std::string_view FirstCharacters(std::string_view text, size_t count) {
  for (size_t i = 0; i < text.size(); ++i) {
    const bool starts_character = (text[i] & 0xC0) != 0x80;
    if (starts_character && count-- == 0) return text.substr(0, i);
  }
  return text;
}

std::optional<std::string> StringBound(const std::string& text, bool upper) {
  std::string prefix(FirstCharacters(text, kStringPrefix));
  if (!upper || prefix.size() == text.size()) return prefix;
  const std::string_view rest = std::string_view(text).substr(prefix.size());
  if (rest.starts_with(kLastCharacter)) return std::nullopt;
  return prefix + std::string(static_cast<uint8_t>(rest.front()) < 0x7F ? "\x7F" : kLastCharacter);
}

// Empty if the bound is better left out.
std::string BoundJson(const Scalar& value, const Type& type, bool upper) {
  constexpr Int128 kFirstDay = -719'162;  // of the year 1
  constexpr Int128 kEndDay = 2'932'897;   // of the year 10000
  if (type.id == TypeId::kString) {
    const std::optional<std::string> bound = StringBound(std::get<std::string>(value), upper);
    return bound ? JsonString(*bound) : "";
  }
  if (type.id == TypeId::kFloat || type.id == TypeId::kDouble) {
    // All the digits of a float, so that the bound still holds if the column is widened.
    return std::isfinite(std::get<double>(value)) ? ScalarText(value, {TypeId::kDouble}) : "";
  }
  if (type.IsInteger() || type.id == TypeId::kDecimal) return ScalarText(value, type);
  const bool timestamp = type.id == TypeId::kTimestamp || type.id == TypeId::kTimestampNtz;
  if (!timestamp && type.id != TypeId::kDate) return "";
  const Int128 day = timestamp ? 86'400'000'000 : 1;
  const Int128 time = std::get<Int128>(value);
  if (time < kFirstDay * day || time >= kEndDay * day) return "";
  if (!timestamp) return JsonString(ScalarText(value, type));
  const std::string milliseconds = ScalarText(value, {TypeId::kTimestamp}).substr(0, 23);
  return JsonString(type.id == TypeId::kTimestamp ? milliseconds + "Z" : milliseconds);
}

// Nests the values of leaves that share their first `depth` names.
JsonObject Nest(std::span<const Leaf> leaves, std::span<const std::string> values, size_t depth) {
  JsonObject object;
  for (size_t first = 0, end = 0; first < leaves.size(); first = end) {
    const std::string& name = leaves[first].path[depth];
    while (end < leaves.size() && leaves[end].path[depth] == name) ++end;
    if (leaves[first].path.size() == depth + 1) {
      if (!values[first].empty()) object.Raw(name, values[first]);
    } else if (const JsonObject inner =
                   Nest(leaves.subspan(first, end - first), values.subspan(first), depth + 1);
               !inner.Empty()) {
      object.Raw(name, inner.Json());
    }
  }
  return object;
}

}  // namespace

std::optional<Leaf> FindLeaf(const Type& schema, const ColumnPath& path) {
  Leaf leaf;
  const Type* parent = &schema;
  for (const std::string& name : path) {
    leaf.field = parent->id == TypeId::kStruct ? FindField(*parent, {name}) : nullptr;
    if (leaf.field == nullptr) return std::nullopt;
    leaf.path.push_back(leaf.field->physical_name);
    parent = &leaf.field->type;
  }
  if (parent->id == TypeId::kStruct) return std::nullopt;
  return leaf;
}

std::vector<Leaf> StatsLeaves(const Definition& table, const std::vector<ColumnPath>& clustering) {
  const std::optional<std::string> listed = table.Property(property::kStatsColumns);
  std::set<const Field*> chosen;
  for (const ColumnPath& path : ParseColumnList(listed.value_or(""))) {
    std::vector<Leaf> inside;
    if (const Field* field = FindField(table.schema, path)) CollectLeaves(*field, {}, inside);
    for (const Leaf& leaf : inside) chosen.insert(leaf.field);
  }
  const auto first = static_cast<size_t>(
      ParseInteger(table.Property(property::kStatsColumnCount).value_or("")).value_or(32));
  std::vector<Leaf> leaves;
  size_t position = 0;
  for (Leaf& leaf : AllLeaves(table)) {
    if ((listed ? chosen.contains(leaf.field) : position++ < first) ||
        std::ranges::count(clustering, leaf.path) > 0) {
      leaves.push_back(std::move(leaf));
    }
  }
  return leaves;
}

FileStats ParseStats(const std::string& json, const std::vector<Leaf>& leaves) {
  FileStats stats{.columns = std::vector<ColumnStats>(leaves.size())};
  std::vector<std::string_view> path;
  ForEachMemberOfText(json, [&](std::string_view key, json::value& value) {
    if (key == "numRecords") stats.rows = ParseRows(TokenOf(value).value_or(""));
    if (leaves.empty() || (key != "minValues" && key != "maxValues" && key != "nullCount")) return;
    LeafFinder finder(leaves);
    FindLeaves(value, path, finder, [&](size_t index, std::string_view text) {
      ColumnStats& column = stats.columns[index];
      if (key == "nullCount") {
        column.nulls = ParseInteger(text);
      } else {
        (key == "minValues" ? column.min : column.max) =
            ParseScalar(text, leaves[index].field->type);
      }
    });
  });
  return stats;
}

std::string StatsJson(const FileStats& stats, const std::vector<Leaf>& leaves) {
  std::vector<std::string> mins(leaves.size());
  std::vector<std::string> maxes(leaves.size());
  std::vector<std::string> nulls(leaves.size());
  for (size_t i = 0; i < leaves.size(); ++i) {
    const ColumnStats& column = stats.columns[i];
    if (column.min) mins[i] = BoundJson(*column.min, leaves[i].field->type, false);
    if (column.max) maxes[i] = BoundJson(*column.max, leaves[i].field->type, true);
    if (column.nulls) nulls[i] = std::to_string(*column.nulls);
  }
  JsonObject json;
  json.Number("numRecords", stats.rows).Raw("minValues", Nest(leaves, mins, 0).Json());
  json.Raw("maxValues", Nest(leaves, maxes, 0).Json());
  return json.Raw("nullCount", Nest(leaves, nulls, 0).Json()).Json();
}

std::string LoosenStats(const std::string& json, int64_t rows) {
  JsonObject loose;
  loose.Number("numRecords", rows);
  ForEachMemberOfText(json, [&](std::string_view key, json::value& value) {
    std::string_view text;
    if (key != "numRecords" && key != "tightBounds" &&
        value.raw_json().get(text) == simdjson::SUCCESS) {
      loose.Raw(key, text);
    }
  });
  return loose.Flag("tightBounds", false).Json();
}

std::string NormalizeStats(const std::string& json, const Definition& table) {
  const std::vector<Leaf> leaves = AllLeaves(table);
  const FileStats stats = ParseStats(json, leaves);
  const std::string normal = StatsJson(stats, leaves);
  const bool loose = stats.rows && JsonText(json, "/tightBounds") == "false";
  return loose ? LoosenStats(normal, *stats.rows) : normal;
}

std::optional<int64_t> PhysicalRows(const DataFile& file) {
  constexpr std::string_view kUsualStart = "{\"numRecords\":";
  if (std::string_view text = file.stats; text.starts_with(kUsualStart)) {
    text.remove_prefix(kUsualStart.size());
    if (const auto rows = ParseRows(text.substr(0, text.find_first_of(",}")))) return rows;
  }
  return ParseStats(file.stats, {}).rows;
}

}  // namespace lakelet::delta
