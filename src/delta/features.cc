#include "delta/features.h"

#include <fmt/ranges.h>

#include <array>
#include <ranges>

#include "base/error.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

constexpr int kListingReader = 3;
constexpr int kListingWriter = 7;

struct Feature {
  std::string_view name;
  int reader = 1;  // the lowest versions that have it
  int writer = kListingWriter;
  std::string_view property;   // switches it on when true
  std::string_view field_key;  // switches it on when a field has this metadata
  std::optional<TypeId> type;  // switches it on when a field has this type
};

constexpr auto kFeatures = std::to_array<Feature>({
    {.name = "appendOnly", .writer = 2, .property = property::kAppendOnly},
    {.name = "invariants", .writer = 2, .field_key = key::kInvariants},
    {.name = "checkConstraints", .writer = 3},
    {.name = "changeDataFeed", .writer = 4, .property = property::kChangeFeed},
    {.name = "generatedColumns", .writer = 4, .field_key = key::kGenerated},
    {.name = "columnMapping", .reader = 2, .writer = 5},
    {.name = "identityColumns", .writer = 6, .field_key = key::kIdentityStep},
    {.name = "allowColumnDefaults", .field_key = key::kDefault},
    {.name = "checkpointProtection", .reader = 1},
    {.name = "clustering"},
    {.name = "domainMetadata"},
    {.name = "inCommitTimestamp", .property = property::kCommitTimes},
    {.name = "materializePartitionColumns"},
    {.name = "rowTracking", .property = property::kRowTracking},
    {.name = "deletionVectors", .reader = 3, .property = property::kDeletionVectors},
    {.name = "timestampNtz", .reader = 3, .type = TypeId::kTimestampNtz},
    {.name = "typeWidening", .reader = 3, .property = property::kTypeWidening},
    {.name = "typeWidening-preview", .reader = 3},
    {.name = "v2Checkpoint", .reader = 3},
    {.name = "vacuumProtocolCheck", .reader = 3},
    {.name = "variantShredding", .reader = 3},
    {.name = "variantShredding-preview", .reader = 3},
    {.name = "variantType", .reader = 3, .type = TypeId::kVariant},
    {.name = "variantType-preview", .reader = 3},
});

const Feature* FindFeature(std::string_view name) {
  for (const Feature& feature : kFeatures) {
    if (SameName(feature.name, name)) return &feature;
  }
  return nullptr;
}

void CheckKnown(const std::set<std::string, std::less<>>& names, std::string_view action) {
  std::vector<std::string> unknown;
  std::ranges::copy_if(names, std::back_inserter(unknown),
                       [](const std::string& name) { return FindFeature(name) == nullptr; });
  if (!unknown.empty()) {
    throw Error(ErrorKind::kUnsupported,
                "[DELTA_UNSUPPORTED_FEATURES_FOR_{}] The table needs features that Lakelet does "
                "not support: {}",
                action, fmt::join(unknown, ", "));
  }
}

void CheckVersion(int version, int highest, std::string_view role) {
  if (version > highest) {
    throw Error(ErrorKind::kUnsupported,
                "[DELTA_INVALID_PROTOCOL_VERSION] The table needs {} version {} of the Delta "
                "protocol, and Lakelet supports up to {}",
                role, version, highest);
  }
}

// Raises the versions. A side that begins to list its features lists all that it had.
void RaiseVersions(Protocol& protocol, int reader, int writer) {
  const std::vector<std::string> names = FeatureNames(protocol);
  protocol.reader = std::max(protocol.reader, reader);
  protocol.writer =
      std::max({protocol.writer, writer, reader == kListingReader ? kListingWriter : 1});
  for (const std::string& name : names) {
    const Feature* feature = FindFeature(name);
    if (protocol.writer == kListingWriter) protocol.writer_features.insert(name);
    if (protocol.reader == kListingReader && feature != nullptr && feature->reader > 1) {
      protocol.reader_features.insert(name);
    }
  }
}

bool Uses(const Definition& table, const Feature& feature) {
  if (feature.name == "checkConstraints") return !table.Constraints().empty();
  if (feature.name == "v2Checkpoint") return table.Property(property::kCheckpointPolicy) == "v2";
  if (feature.name == "columnMapping") {
    return !SameName(table.Property(property::kMappingMode).value_or("none"), "none");
  }
  return SameName(table.Property(feature.property).value_or(""), "true") ||
         AnyField(table.schema, [&](const Field& field) {
           return field.type.id == feature.type || field.metadata.contains(feature.field_key);
         });
}

}  // namespace

void CheckReadable(const Protocol& protocol) {
  CheckVersion(protocol.reader, kListingReader, "reader");
  CheckKnown(protocol.reader_features, "READ");
}

void CheckWritable(const Definition& table) {
  CheckVersion(table.protocol.writer, kListingWriter, "writer");
  CheckKnown(table.protocol.writer_features, "WRITE");
}

void CheckTypeChanges(const Type& schema) {
  AnyField(schema, [](const Field& field) {
    for (const std::string& change : JsonElements(field.Text(key::kTypeChanges).value_or(""))) {
      const Type from = ParsePrimitive(JsonText(change, "/fromType").value_or(""));
      const Type to = ParsePrimitive(JsonText(change, "/toType").value_or(""));
      // While the feature was in preview, a decimal needed only the digits of the integer's own
      // type.
      const bool to_decimal = from.IsInteger() && to.id == TypeId::kDecimal;
      if (!CanWiden(from, to) && !to_decimal && from.id != TypeId::kVoid &&
          TypeName(from) != TypeName(to)) {
        throw Error(ErrorKind::kUnsupported,
                    "[DELTA_UNSUPPORTED_TYPE_CHANGE_IN_SCHEMA] The column '{}' changed from {} to "
                    "{}, which is not a widening that Lakelet knows",
                    field.name, TypeName(from), TypeName(to));
      }
    }
    return false;
  });
}

bool Supports(const Protocol& protocol, std::string_view feature) {
  if (protocol.writer >= kListingWriter) {
    return protocol.writer_features.contains(feature) ||
           protocol.writer_features.contains(std::string(feature) + "-preview");
  }
  const Feature* known = FindFeature(feature);
  return known != nullptr && known->reader <= protocol.reader && known->writer <= protocol.writer;
}

bool SupportsSwitch(const Protocol& protocol, std::string_view property) {
  return std::ranges::all_of(kFeatures, [&](const Feature& feature) {
    return feature.property != property || Supports(protocol, feature.name);
  });
}

std::vector<std::string> FeatureNames(const Protocol& protocol) {
  std::set<std::string, std::less<>> names = protocol.writer_features;
  for (const Feature& feature : kFeatures) {
    if (protocol.writer < kListingWriter && Supports(protocol, feature.name)) {
      names.emplace(feature.name);
    }
  }
  return {names.begin(), names.end()};
}

void AddFeature(Protocol& protocol, std::string_view feature) {
  const Feature* known = FindFeature(feature);
  if (known == nullptr) {
    throw Error(ErrorKind::kUnsupported, "Lakelet does not support the table feature '{}'",
                feature);
  }
  if (Supports(protocol, known->name)) return;
  if (known->name == "rowTracking" || known->name == "clustering") {
    AddFeature(protocol, "domainMetadata");
  }
  RaiseVersions(protocol, known->reader, known->writer);
  if (protocol.writer == kListingWriter) protocol.writer_features.emplace(known->name);
  if (protocol.reader == kListingReader && known->reader > 1) {
    protocol.reader_features.emplace(known->name);
  }
}

void MergeProtocol(Protocol& protocol, const Protocol& other) {
  RaiseVersions(protocol, other.reader, other.writer);
  for (const std::string& name : FeatureNames(other)) AddFeature(protocol, name);
}

void RaiseProtocol(Definition& table) {
  // Listed features go first: a legacy version raised before them would list all that it implies.
  for (const Feature& feature : std::views::reverse(kFeatures)) {
    if (Uses(table, feature)) AddFeature(table.protocol, feature.name);
  }
  const auto not_null = [](const Field& field) { return !field.nullable; };
  if (AnyField(table.schema, not_null)) AddFeature(table.protocol, "invariants");
}

}  // namespace lakelet::delta
