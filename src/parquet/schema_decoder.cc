#include "parquet/schema_decoder.h"

#include <simdutf.h>

#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "parquet/schema_element.h"

namespace lakelet::parquet {
namespace {

// Where an element stands: its path, and the levels at which it has a value.
struct Place {
  std::string path;
  int depth = 0;
  int definition = 0;
  int repetition = 0;
};

class TreeBuilder {
 public:
  TreeBuilder(std::vector<SchemaElement> elements, std::string_view file)
      : elements_(std::move(elements)), file_(file) {}

  Schema Build() && {
    schema_.fields = Children(Take(), {});
    if (next_ != elements_.size()) ThrowDamaged(file_, "the schema has fields outside its root");
    return std::move(schema_);
  }

 private:
  const SchemaElement& Peek(size_t ahead = 0) const {
    if (next_ + ahead >= elements_.size()) ThrowDamaged(file_, "the schema ends too soon");
    return elements_[next_ + ahead];
  }

  const SchemaElement& Take() {
    const SchemaElement& element = Peek();
    ++next_;
    return element;
  }

  Place Enter(const SchemaElement& element, const Place& parent) {
    if (parent.depth == limits::kParquetNesting) {
      throw Error(ErrorKind::kLimit, "'{}' nests its columns more than {} levels deep", file_,
                  limits::kParquetNesting);
    }
    path_bytes_ += parent.path.size() + element.name.size();
    if (path_bytes_ > limits::kParquetPathBytes) {
      throw Error(ErrorKind::kLimit, "The names of the columns of '{}' take more than {} MiB",
                  file_, limits::kParquetPathBytes >> 20U);
    }
    if (!simdutf::validate_utf8(element.name.data(), element.name.size())) {
      ThrowDamaged(file_, "the name of a column is not UTF-8");
    }
    return {
        .path = (parent.depth == 0 ? "" : parent.path + '.').append(element.name),
        .depth = parent.depth + 1,
        .definition = parent.definition + (element.repetition == Repetition::kRequired ? 0 : 1),
        .repetition = parent.repetition + (element.repetition == Repetition::kRepeated ? 1 : 0)};
  }

  void Note(const Place& place, std::string_view oddity) {
    schema_.notes.push_back(fmt::format("'{}' {}", place.path, oddity));
  }

  Field NewField(const SchemaElement& element, const Type& type, const Place& place) const {
    return {.name = std::string(element.name),
            .type = type,
            .nullable = element.repetition == Repetition::kOptional,
            .id = element.id,
            .column = schema_.columns.size(),
            .definition_level = place.definition,
            .repetition_level = place.repetition};
  }

  std::vector<Field> Children(const SchemaElement& group, const Place& place) {
    std::vector<Field> fields;
    for (int32_t index = 0; index < group.children; ++index) fields.push_back(NextField(place));
    return fields;
  }

  // The next element as a field. One that repeats outside a list is a list of itself.
  Field NextField(const Place& parent) {
    const SchemaElement& element = Take();
    if (element.repetition != Repetition::kRepeated) return Value(element, parent);
    Field list = NewField(element, {.kind = Kind::kList}, parent);
    list.children.push_back(Value(element, parent));
    return list;
  }

  // One occurrence of an element that has just been taken.
  Field Value(const SchemaElement& element, const Place& parent) {
    const Place place = Enter(element, parent);
    Field field = NewField(element, element.type, place);
    if (!element.oddity.empty()) Note(place, element.oddity);
    if (element.physical) {
      if (element.is_enum) field.arrow.name = "binary";
      schema_.columns.push_back({.path = place.path,
                                 .physical = *element.physical,
                                 .type = element.type,
                                 .has_order = element.has_order,
                                 .definition_level = place.definition,
                                 .repetition_level = place.repetition});
      return field;
    }
    if (field.type.kind != Kind::kStruct && !HasEntries(element)) {
      Note(place, "is marked as a list or map but is not laid out as one, so it is a struct");
      field.type.kind = Kind::kStruct;
    }
    if (field.type.kind == Kind::kStruct) {
      field.children = Children(element, place);
    } else if (field.type.kind == Kind::kList) {
      field.children.push_back(ListElement(element, place));
    } else {
      ReadMapEntries(field, place);
    }
    return field;
  }

  // Whether a list or map that has just been taken holds the one repeated field that it should.
  bool HasEntries(const SchemaElement& group) const {
    if (group.children != 1 || Peek().repetition != Repetition::kRepeated) return false;
    return group.type.kind == Kind::kList || Peek().children == 1 || Peek().children == 2;
  }

  // By the format's rules for backward compatibility, the repeated field is either a wrapper
  // around the element or the element itself.
  Field ListElement(const SchemaElement& list, const Place& place) {
    const SchemaElement& repeated = Take();
    const bool is_wrapper = repeated.children == 1 && Peek().repetition != Repetition::kRepeated &&
                            repeated.name != "array" &&
                            repeated.name != fmt::format("{}_tuple", list.name);
    return is_wrapper ? NextField(Enter(repeated, place)) : Value(repeated, place);
  }

  void ReadMapEntries(Field& map, const Place& place) {
    const SchemaElement& entries = Take();
    map.children = Children(entries, Enter(entries, place));
    if (map.children.size() == 1) {
      Note(place, "is a map with keys but no values, so it is a list of the keys");
      map.type.kind = Kind::kList;
    } else if (map.children[0].nullable) {
      Note(place, "is a map whose keys may be null, which the format forbids");
    }
  }

  std::vector<SchemaElement> elements_;
  std::string_view file_;
  size_t next_ = 0;
  size_t path_bytes_ = 0;
  Schema schema_;
};

}  // namespace

Schema DecodeSchema(std::string_view encoded, std::string_view path) {
  std::vector<SchemaElement> elements;
  ThriftReader in(encoded, ThriftReader::kList, path);
  in.List([&] {
    if (elements.size() == limits::kParquetFields) {
      throw Error(ErrorKind::kLimit, "'{}' has more than {} fields", path, limits::kParquetFields);
    }
    elements.push_back(ReadSchemaElement(in));
  });
  return TreeBuilder(std::move(elements), path).Build();
}

std::vector<size_t> FixedLengths(std::string_view encoded) {
  std::vector<size_t> lengths;
  bool is_root = true;
  ThriftReader in(encoded, ThriftReader::kList, "");
  in.List([&] {
    if (std::exchange(is_root, false)) return;
    const SchemaElement element = ReadSchemaElement(in);
    if (element.physical) lengths.push_back(static_cast<size_t>(element.length));
  });
  return lengths;
}

}  // namespace lakelet::parquet
