#include "spark/functions/to_json.h"

#include <algorithm>
#include <cmath>

#include "spark/functions/text_options.h"
#include "spark/json.h"

namespace lakelet::spark {
namespace {

// A type, with the keys of its structs ready to be written.
struct Layout {
  const Type* type;
  size_t index = 0;  // among the fields of its struct
  std::string key;   // ,"name":
  std::vector<Layout> parts;
};

Layout LayoutOf(const Type& type, bool sorts) {
  Layout layout{&type};
  const std::vector<Field>& fields = type.Fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    Layout& part = layout.parts.emplace_back(LayoutOf(fields[i].type, sorts));
    part.index = i;
    part.key = "," + JsonString(fields[i].name) + ":";
  }
  if (sorts && type == kStruct) {
    std::ranges::stable_sort(layout.parts, {}, [&](const Layout& part) -> std::string_view {
      return fields[part.index].name;
    });
  }
  return layout;
}

class JsonWriter {
 public:
  explicit JsonWriter(Row& row)
      : row_(row), options_(row, 1), layout_(LayoutOf(row.types[0], sorts_)) {}

  Datum operator()(Row& row) {
    text_.clear();
    AddOther(row[0], layout_);
    return row.Keep(text_.View());
  }

 private:
  void Add(const Datum& value, const Layout& layout) {
    if (value.IsNull()) {
      text_ += "null";
    } else if (*layout.type == kString) {
      AppendJsonString(value.Text(), text_);
    } else {
      AddOther(value, layout);
    }
  }

  [[gnu::noinline]] void AddOther(const Datum& value, const Layout& layout) {
    const Type& type = *layout.type;
    if (type == kStruct) {
      AddFields(value, layout);
    } else if (type == kMap) {
      AddEntries(value, layout);
    } else if (type == kArray) {
      text_ += '[';
      for (const Datum& item : value.Items()) {
        if (&item != value.Items().data()) text_ += ',';
        Add(item, layout.parts[0]);
      }
      text_ += ']';
    } else if (type == kBinary) {
      AppendJsonString(Base64(value.Text()), text_);
    } else if (type.IsFloating() ? std::isfinite(value.Real())
                                 : type.id <= kDecimal || type == kVariant) {
      text_ += options_.Write(value, type);
    } else {
      AppendJsonString(options_.Write(value, type), text_);
    }
  }

  void AddFields(const Datum& value, const Layout& layout) {
    const size_t start = text_.size();
    for (const Layout& field : layout.parts) {
      if (value[field.index].IsNull() && skips_nulls_) continue;
      text_ += field.key;
      Add(value[field.index], field);
    }
    Close(start);
  }

  // Spark writes a key as it holds it.
  std::string_view KeyText(const Datum& key, const Type& type) {
    if (type == kString) return key.Text();
    std::string name = ToText(key, type.IsDatetime() ? kLong : type, Zone::Utc());
    if (type == kStruct && type.Fields().size() == 1)
      name = "[" + name.substr(1, name.size() - 2) + "]";
    return row_.Keep(name).Text();
  }

  void AddEntries(const Datum& map, const Layout& layout) {
    const auto name = [&](size_t i) { return KeyText(map[i][0], *layout.parts[0].type); };
    std::vector<std::pair<std::string_view, size_t>> sorted;
    for (size_t i = 0; sorts_ && i < map.Items().size(); ++i) sorted.emplace_back(name(i), i);
    std::ranges::sort(sorted);
    const size_t start = text_.size();
    for (size_t place = 0; place < map.Items().size(); ++place) {
      const size_t i = sorts_ ? sorted[place].second : place;
      text_ += ',';
      AppendJsonString(name(i), text_);
      text_ += ':';
      Add(map[i][1], layout.parts[1]);
    }
    Close(start);
  }

  // Makes an object of the members from `start` on, each of which follows a comma.
  void Close(size_t start) {
    if (text_.size() == start) text_ += ',';
    text_[start] = '{';
    text_ += '}';
  }

  Row& row_;
  const TextOptions options_;
  const bool sorts_ = options_.IsOn("sortKeys", false);
  const bool skips_nulls_ = options_.IsOn("ignoreNullFields", true);
  const Layout layout_;
  TextBuffer text_;
};

}  // namespace

Datum ToJson(Row& batch) {
  return EachRowBy<JsonWriter>(batch);
}

}  // namespace lakelet::spark
