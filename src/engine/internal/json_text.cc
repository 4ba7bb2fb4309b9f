// A nested value is put together from its children, each of which is turned into text as a whole.

#include <duckdb/common/vector/array_vector.hpp>
#include <duckdb/common/vector/map_vector.hpp>
#include <duckdb/common/vector/union_vector.hpp>

#include "engine/internal/vector_text.h"
#include "render/escape.h"
#include "render/json.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalTypeId;
using duckdb::Vector;
using render::TextColumn;

class JsonWriter {
 public:
  JsonWriter(duckdb::ClientContext& context, const Vector& vector, size_t count, AddText add_leaves,
             TextColumn& out)
      : context_(context),
        vector_(Vector::Ref(vector)),
        count_(count),
        add_leaves_(add_leaves),
        out_(out) {}

  void Write() {
    const duckdb::LogicalType& type = vector_.GetType();
    if (type.IsJSONType() || type.id() == LogicalTypeId::VARIANT || type.GetAlias() == "variant") {
      WriteDocuments();
    } else if (type.id() == LogicalTypeId::VARCHAR) {
      TextColumn plain;
      AddStrings(vector_, count_, plain);
      render::AddJsonStrings(plain, out_);
    } else if (type.IsNested()) {
      vector_.Flatten();
      WriteNested();
    } else {
      const bool bare = type.IsNumeric() || type.id() == LogicalTypeId::BIGNUM ||
                        type.id() == LogicalTypeId::BOOLEAN;
      WriteFromPlainText(bare && add_leaves_ == nullptr ? render::AddJsonScalars
                                                        : render::AddJsonStrings);
    }
  }

 private:
  void WriteFromPlainText(void (*add)(const TextColumn&, TextColumn&)) {
    TextColumn plain;
    (add_leaves_ != nullptr ? add_leaves_ : AddPlainText)(context_, vector_, count_, plain);
    add(plain, out_);
  }

  void WriteDocuments() {
    Vector documents(duckdb::LogicalType::JSON(), count_);
    duckdb::VectorOperations::Cast(context_, vector_, documents, count_);
    ForEachValue<duckdb::string_t>(documents, count_, "null", out_, [&](const auto& text) {
      out_.Add(render::StrictJson(View(text)));
    });
  }

  void WriteNested() {
    switch (vector_.GetType().id()) {
      case LogicalTypeId::LIST:
        WriteLists();
        break;
      case LogicalTypeId::ARRAY:
        WriteArrays();
        break;
      case LogicalTypeId::MAP:
        WriteMaps();
        break;
      case LogicalTypeId::UNION:
        WriteUnions();
        break;
      default:
        WriteStructs();
    }
  }

  TextColumn Child(const Vector& child, size_t count) const {
    TextColumn text;
    if (count > 0) JsonWriter(context_, child, count, add_leaves_, text).Write();
    return text;
  }

  // Writes each row between `brackets`, from the items that `add_items(row)` appends to `text_`,
  // each followed by a comma.
  template <class AddItems>
  void WriteRows(std::string_view brackets, AddItems add_items) {
    const auto validity = vector_.Validity();
    for (size_t row = 0; row < count_; ++row) {
      if (!validity.IsValid(row)) {
        out_.AddNull("null");
        continue;
      }
      text_ = brackets[0];
      add_items(row);
      if (text_.back() == ',') text_.pop_back();
      out_.Add(text_ += brackets[1]);
    }
  }

  void AddItem(std::string_view json) { text_.append(json) += ','; }

  void WriteLists() {
    const auto* lists = duckdb::FlatVector::GetData<duckdb::list_entry_t>(vector_);
    const TextColumn items =
        Child(duckdb::ListVector::GetChild(vector_), duckdb::ListVector::GetListSize(vector_));
    WriteRows("[]", [&](size_t row) {
      for (size_t at = 0; at < lists[row].length; ++at) AddItem(items[lists[row].offset + at]);
    });
  }

  void WriteArrays() {
    const size_t size = duckdb::ArrayType::GetSize(vector_.GetType());
    const TextColumn items = Child(duckdb::ArrayVector::GetChild(vector_), count_ * size);
    WriteRows("[]", [&](size_t row) {
      for (size_t at = 0; at < size; ++at) AddItem(items[(row * size) + at]);
    });
  }

  // An object, whose keys are the map's as text.
  void WriteMaps() {
    const auto* maps = duckdb::FlatVector::GetData<duckdb::list_entry_t>(vector_);
    const size_t entries = duckdb::ListVector::GetListSize(vector_);
    TextColumn plain_keys;
    if (entries > 0)
      AddPlainText(context_, duckdb::MapVector::GetKeys(vector_), entries, plain_keys);
    TextColumn keys;
    render::AddJsonStrings(plain_keys, keys);
    const TextColumn values = Child(duckdb::MapVector::GetValues(vector_), entries);
    WriteRows("{}", [&](size_t row) {
      for (size_t at = maps[row].offset; at < maps[row].offset + maps[row].length; ++at) {
        text_.append(keys[at]) += ':';
        AddItem(values[at]);
      }
    });
  }

  struct Field {
    std::string key;  // with its colon
    TextColumn values;
  };

  std::vector<Field> Fields(bool named) const {
    std::vector<Field> fields;
    for (const Vector& child : duckdb::StructVector::GetEntries(vector_)) {
      const auto& name = duckdb::StructType::GetChildName(vector_.GetType(), fields.size());
      fields.push_back({.key = named ? render::JsonString(name.GetIdentifierName()) + ":" : "",
                        .values = Child(child, count_)});
    }
    return fields;
  }

  // An object, or an array if the fields have no names.
  void WriteStructs() {
    const bool named = vector_.GetType().id() != LogicalTypeId::TUPLE;
    const std::vector<Field> fields = Fields(named);
    WriteRows(named ? "{}" : "[]", [&](size_t row) {
      for (const auto& [key, values] : fields) {
        text_ += key;
        AddItem(values[row]);
      }
    });
  }

  // An object with the one member that is set. A union is stored as a tag, and then its members.
  void WriteUnions() {
    const std::vector<Field> fields = Fields(/*named=*/true);
    WriteRows("{}", [&](size_t row) {
      duckdb::union_tag_t tag = 0;
      if (!duckdb::UnionVector::TryGetTag(vector_, row, tag)) return;
      text_ += fields[tag + 1].key;
      AddItem(fields[tag + 1].values[row]);
    });
  }

  duckdb::ClientContext& context_;
  Vector vector_;
  size_t count_;
  AddText add_leaves_;  // null for numbers as numbers
  TextColumn& out_;
  std::string text_;
};

}  // namespace

void AddJsonText(duckdb::ClientContext& context, const Vector& vector, size_t count,
                 TextColumn& out) {
  JsonWriter(context, vector, count, nullptr, out).Write();
}

void AddJsonOfTexts(duckdb::ClientContext& context, const Vector& vector, size_t count,
                    AddText add_leaves, TextColumn& out) {
  JsonWriter(context, vector, count, add_leaves, out).Write();
}

}  // namespace lakelet::engine
