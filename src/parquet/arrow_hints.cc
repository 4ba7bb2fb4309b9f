#include "parquet/arrow_hints.h"

#include <simdutf.h>

#include <array>
#include <nlohmann/json.hpp>

#include "parquet/flat_table.h"

namespace lakelet::parquet {
namespace {

// Ids from Message.fbs and Schema.fbs in the Arrow columnar format.
constexpr int kMessageHeader = 2;
constexpr int kSchemaFields = 1;
constexpr int kFieldTypeTag = 2;
constexpr int kFieldType = 3;
constexpr int kFieldDictionary = 4;
constexpr int kFieldChildren = 5;
constexpr int kFieldMetadata = 6;

enum class Tag : uint8_t {
  kNone = 0,
  kDecimal = 7,
  kTimestamp = 10,
  kList = 12,
  kStruct = 13,
  kFixedSizeList = 16,
  kMap = 17,
  kDuration = 18,
  kLargeBinary = 19,
  kLargeUtf8 = 20,
  kLargeList = 21,
  kBinaryView = 23,
  kUtf8View = 24,
  kListView = 25,
  kLargeListView = 26,
};

constexpr size_t kMaxExtensionMetadata = 4096;

std::string_view CheckedText(std::string_view text) {
  if (!simdutf::validate_utf8(text.data(), text.size())) {
    throw Error(ErrorKind::kInvalidData, "a text is not UTF-8");
  }
  return text;
}

void ApplyField(const FlatTable& origin, Field& field);

bool ApplyChildren(const FlatTable& origin, Field& field) {
  if (origin.Size(kFieldChildren) != field.children.size()) return false;
  for (size_t index = 0; index < field.children.size(); ++index) {
    ApplyField(origin.Item(kFieldChildren, index), field.children[index]);
  }
  return true;
}

std::string_view ListName(Tag tag) {
  switch (tag) {
    case Tag::kList:
      return "list";
    case Tag::kLargeList:
      return "large_list";
    case Tag::kFixedSizeList:
      return "fixed_size_list";
    case Tag::kListView:
      return "list_view";
    case Tag::kLargeListView:
      return "large_list_view";
    default:
      return "";
  }
}

void ApplyNested(const FlatTable& origin, Tag tag, const FlatTable& type, Field& field) {
  const Kind kind = field.type.kind;
  if (kind == Kind::kStruct && tag == Tag::kStruct) {
    ApplyChildren(origin, field);
  } else if (kind == Kind::kList && !ListName(tag).empty() && ApplyChildren(origin, field)) {
    field.arrow.name = ListName(tag);
    if (tag == Tag::kFixedSizeList) field.arrow.detail = fmt::format("[{}]", type.Scalar<int>(0));
  } else if (kind == Kind::kMap && tag == Tag::kMap && origin.Size(kFieldChildren) == 1) {
    ApplyChildren(origin.Item(kFieldChildren, 0), field);
    if (type.Scalar<uint8_t>(0) != 0) field.arrow.detail = ", keys_sorted";
  }
}

void ApplyLeaf(Tag tag, const FlatTable& type, Field& field) {
  const Type& stored = field.type;
  ArrowHint& hint = field.arrow;
  if (stored.kind == Kind::kString && tag == Tag::kLargeUtf8) hint.name = "large_string";
  if (stored.kind == Kind::kString && tag == Tag::kUtf8View) hint.name = "string_view";
  if (stored.kind == Kind::kBinary && tag == Tag::kLargeBinary) hint.name = "large_binary";
  if (stored.kind == Kind::kBinary && tag == Tag::kBinaryView) hint.name = "binary_view";
  if (stored.kind == Kind::kDecimal && tag == Tag::kDecimal) {
    hint.name =
        fmt::format("decimal{}({}, {})", type.Scalar<int>(2, 128), stored.width, stored.scale);
  }
  if (stored.is_utc && tag == Tag::kTimestamp) {
    const std::string_view zone = CheckedText(type.Text(1));
    if (zone.empty() || zone == "UTC") return;
    hint.name = StoredTypeName(stored);
    hint.name.replace(hint.name.find("UTC"), 3, zone);
    hint.adds_meaning = true;
  }
  if (stored == Type{.kind = Kind::kInteger, .width = 64} && tag == Tag::kDuration) {
    constexpr std::array kUnits{"s", "ms", "us", "ns"};
    const auto unit = type.Scalar<uint16_t>(0, 1);
    if (unit >= kUnits.size()) return;
    hint.name = fmt::format("duration[{}]", kUnits.at(unit));
    hint.adds_meaning = true;
  }
}

void ApplyDictionary(const FlatTable& dictionary, Field& field) {
  if (field.type.kind != Kind::kString && field.type.kind != Kind::kBinary) return;
  const std::optional<FlatTable> index = dictionary.Table(1);
  field.arrow.name =
      fmt::format("dictionary<values={}, indices={}int{}, ordered={:d}>", ArrowTypeName(field),
                  index && index->Scalar<uint8_t>(1) == 0 ? "u" : "",
                  index ? index->Scalar<int>(0) : 32, dictionary.Scalar<uint8_t>(2) != 0);
  field.arrow.adds_meaning = true;
}

// The named members of an extension's metadata, as ", shape=[2,2]".
std::string ExtensionParameters(std::string_view metadata,
                                std::initializer_list<const char*> keys) {
  if (metadata.size() > kMaxExtensionMetadata) return "";
  const auto members = nlohmann::json::parse(metadata, nullptr, /*allow_exceptions=*/false);
  std::string text;
  for (const char* key : keys) {
    if (!members.contains(key) || members[key].empty()) continue;
    std::string value = members[key].dump();
    std::erase(value, '"');
    text += fmt::format(", {}={}", key, value);
  }
  return text;
}

// Only Arrow's canonical extensions are shown, as its reader knows no others until told.
void ApplyExtension(const FlatTable& origin, Field& field) {
  std::string_view name;
  std::string_view metadata;
  for (size_t index = 0, size = origin.Size(kFieldMetadata); index < size; ++index) {
    const FlatTable entry = origin.Item(kFieldMetadata, index);
    if (entry.Text(0) == "ARROW:extension:name") name = entry.Text(1);
    if (entry.Text(0) == "ARROW:extension:metadata") metadata = entry.Text(1);
  }
  std::string& shown = field.arrow.extension;
  if (name == "arrow.uuid" || name == "arrow.json" || name == "arrow.bool8") {
    shown = name;
  } else if (name == "arrow.opaque") {
    shown = fmt::format("{}[storage_type={}{}]", name, ArrowTypeName(field),
                        ExtensionParameters(metadata, {"type_name", "vendor_name"}));
  } else if (name == "arrow.fixed_shape_tensor" && field.type.kind == Kind::kList) {
    shown = fmt::format("{}[value_type={}{}]", name, ArrowTypeName(field.children[0]),
                        ExtensionParameters(metadata, {"shape", "permutation", "dim_names"}));
  }
  if (!shown.empty() && field.type.kind != Kind::kUuid && field.type.kind != Kind::kJson) {
    field.arrow.adds_meaning = true;
  }
}

void ApplyField(const FlatTable& origin, Field& field) {
  const auto tag = origin.Scalar<Tag>(kFieldTypeTag);
  const std::optional<FlatTable> type = origin.Table(kFieldType);
  if (const std::optional<FlatTable> dictionary = origin.Table(kFieldDictionary)) {
    ApplyDictionary(*dictionary, field);
  } else if (type && field.IsNested()) {
    ApplyNested(origin, tag, *type, field);
  } else if (type) {
    ApplyLeaf(tag, *type, field);
  }
  ApplyExtension(origin, field);
}

std::string DecodeBase64(std::string_view text) {
  std::string bytes(simdutf::maximal_binary_length_from_base64(text.data(), text.size()), '\0');
  const simdutf::result result = simdutf::base64_to_binary(text.data(), text.size(), bytes.data());
  if (result.error != simdutf::SUCCESS) throw Error(ErrorKind::kInvalidData, "it is not base64");
  bytes.resize(result.count);
  return bytes;
}

}  // namespace

void ApplyArrowHints(std::string_view base64, Schema& schema) {
  try {
    const std::string message = DecodeBase64(base64);
    // A length comes first and, since Arrow 0.15, a marker before that.
    const size_t prefix = message.starts_with("\xFF\xFF\xFF\xFF") ? 8 : 4;
    FlatBuffer buffer(std::string_view(message).substr(std::min(prefix, message.size())));
    const std::optional<FlatTable> origin = FlatTable::Root(buffer).Table(kMessageHeader);
    if (!origin || origin->Size(kSchemaFields) != schema.fields.size()) {
      throw Error(ErrorKind::kInvalidData, "it describes other columns");
    }
    std::vector<Field> fields = schema.fields;
    for (size_t index = 0; index < fields.size(); ++index) {
      ApplyField(origin->Item(kSchemaFields, index), fields[index]);
    }
    schema.fields = std::move(fields);
  } catch (const Error& error) {
    schema.notes.push_back(
        fmt::format("the key {} was ignored: {}", kArrowSchemaKey, error.what()));
  }
}

}  // namespace lakelet::parquet
