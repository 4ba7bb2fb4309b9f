#include "delta/definition.h"

#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "base/uuid.h"
#include "delta/features.h"
#include "delta/ranges.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

// Calls `visit` on every field of every struct, parents first.
void ForEachNamedField(Type& type, const std::function<void(Field&)>& visit) {
  for (Field& field : type.fields) {
    if (type.id == TypeId::kStruct) visit(field);
    ForEachNamedField(field.type, visit);
  }
}

void ResolvePhysicalNames(Type& schema, ColumnMapping mapping) {
  ForEachNamedField(schema, [&](Field& field) {
    field.physical_name = field.name;
    field.id.reset();
    if (mapping == ColumnMapping::kNone) return;
    const std::optional<std::string> name = field.Text(key::kPhysicalName);
    const std::optional<int64_t> id = field.Number(key::kMappingId);
    if (!name || !id) {
      throw Error(ErrorKind::kInvalidData,
                  "The table maps its columns, but '{}' has no physical name or id", field.name);
    }
    field.physical_name = *name;
    field.id = static_cast<int32_t>(Within(INT32_MAX, *id, "column id"));
  });
}

// Columns that predate column mapping keep their names in files.
void AssignPhysicalNames(Definition& table, bool keep_names) {
  int64_t last_id = ParseInteger(table.Property(property::kMaxColumnId).value_or("")).value_or(0);
  ForEachNamedField(table.schema, [&](const Field& field) {
    last_id = std::max(last_id, field.Number(key::kMappingId).value_or(0));
  });
  ForEachNamedField(table.schema, [&](Field& field) {
    if (field.metadata.contains(key::kMappingId)) return;
    last_id = Within(INT32_MAX - 1, last_id, "column id") + 1;
    field.Set(key::kMappingId, std::to_string(last_id));
    field.Set(key::kPhysicalName,
              JsonString(keep_names ? field.name : "col-" + UuidText(RandomUuid())));
  });
  table.metadata.configuration[std::string(property::kMaxColumnId)] = std::to_string(last_id);
}

void CheckFields(const Type& type) {
  std::set<std::string> names;
  for (const Field& field : type.fields) {
    if (!names.insert(Lower(field.name)).second) {
      throw Error(ErrorKind::kQuery,
                  "[DELTA_DUPLICATE_COLUMNS_FOUND] Two columns are named '{}'. Rename one",
                  field.name);
    }
    CheckFields(field.type);
  }
}

void CheckColumns(const Definition& table) {
  CheckFields(table.schema);
  const std::vector<size_t> partitions = table.PartitionFields();
  if (std::set(partitions.begin(), partitions.end()).size() < partitions.size()) {
    throw Error(ErrorKind::kQuery, "A partition column is named twice");
  }
  if (!partitions.empty() && partitions.size() >= table.schema.fields.size()) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_CANNOT_USE_ALL_COLUMNS_FOR_PARTITION] A table needs at least one column "
                "that is not a partition column");
  }
  for (const size_t index : partitions) {
    const Field& field = table.schema.fields[index];
    if (field.type.IsNested() || field.type.id == TypeId::kVariant) {
      throw Error(ErrorKind::kQuery,
                  "[DELTA_INVALID_PARTITION_COLUMN_TYPE] A table cannot be partitioned by '{}', "
                  "which has the type {}",
                  field.name, TypeName(field.type));
    }
  }
  for (const char* name : {"_change_type", "_commit_version", "_commit_timestamp"}) {
    if (table.Enabled(property::kChangeFeed) && table.schema.Find(name)) {
      throw Error(ErrorKind::kQuery,
                  "[DELTA_TABLE_ALREADY_CONTAINS_CDC_COLUMNS] The change feed needs the name '{}' "
                  "for itself. Rename that column",
                  name);
    }
  }
}

// Spark refuses these characters in the columns of a Parquet file.
bool NeedsMapping(const Field& field) {
  return field.name.find_first_of(" \t\n,;{}()=") != std::string::npos;
}

void SettleMapping(Definition& table, const Definition* before) {
  const std::string mode = Lower(table.Property(property::kMappingMode).value_or(""));
  if (mode.empty() && AnyField(table.schema, NeedsMapping) &&
      (before == nullptr || !AnyField(before->schema, NeedsMapping))) {
    table.metadata.configuration[std::string(property::kMappingMode)] = "name";
  }
  RaiseProtocol(table);
  const ColumnMapping from = before == nullptr ? table.Mapping() : before->Mapping();
  const bool enabling = from == ColumnMapping::kNone && table.Mapping() == ColumnMapping::kName;
  if (from != table.Mapping() && !enabling) {
    throw Error(ErrorKind::kUnsupported,
                "[DELTA_UNSUPPORTED_COLUMN_MAPPING_MODE_CHANGE] The only change of column mapping "
                "that keeps a table's files readable is from 'none' to 'name'");
  }
  if (table.Mapping() != ColumnMapping::kNone) AssignPhysicalNames(table, enabling);
  ResolvePhysicalNames(table.schema, table.Mapping());
}

}  // namespace

Definition Definition::Load(Protocol protocol, Metadata metadata) {
  CheckReadable(protocol);
  if (!SameName(metadata.provider, "parquet")) {
    throw Error(ErrorKind::kUnsupported, "Its files are '{}', not Parquet", metadata.provider);
  }
  Definition table{std::move(protocol), std::move(metadata)};
  if (!table.metadata.schema.empty()) table.schema = ParseSchema(table.metadata.schema);
  ResolvePhysicalNames(table.schema, table.Mapping());
  CheckTypeChanges(table.schema);
  return table;
}

Definition Definition::Empty() {
  return {.metadata = {.id = UuidText(RandomUuid()), .created_time = NowMs()}};
}

void Definition::Settle(const Definition* before) {
  SettleMapping(*this, before);
  CheckColumns(*this);
  for (std::string& name : metadata.partition_columns) name = FindField(schema, {name})->name;
  if (Enabled(property::kRowTracking)) {
    metadata.configuration.emplace(property::kRowIdColumn, "_row-id-col-" + UuidText(RandomUuid()));
    metadata.configuration.emplace(property::kRowVersionColumn,
                                   "_row-commit-version-col-" + UuidText(RandomUuid()));
  }
  metadata.schema = TypeJson(schema);
  ParseSchema(metadata.schema);  // a schema past the limits could never be read back
}

std::optional<std::string> Definition::Property(std::string_view name) const {
  const auto found = metadata.configuration.find(name);
  if (found == metadata.configuration.end()) return std::nullopt;
  return found->second;
}

bool Definition::Enabled(std::string_view name) const {
  return SameName(Property(name).value_or(""), "true") && SupportsSwitch(protocol, name);
}

ColumnMapping Definition::Mapping() const {
  const std::string mode = Lower(Property(property::kMappingMode).value_or("none"));
  if (mode == "none" || !Supports(protocol, "columnMapping")) return ColumnMapping::kNone;
  if (mode == "name") return ColumnMapping::kName;
  if (mode == "id") return ColumnMapping::kId;
  throw Error(ErrorKind::kUnsupported, "The column mapping mode '{}' is not supported", mode);
}

bool Definition::IsPartitionColumn(std::string_view name) const {
  return std::ranges::any_of(metadata.partition_columns,
                             [&](const std::string& each) { return SameName(each, name); });
}

std::vector<size_t> Definition::PartitionFields() const {
  std::vector<size_t> fields;
  for (const std::string& name : metadata.partition_columns) {
    const std::optional<size_t> index = schema.Find(name);
    if (!index) {
      throw Error(ErrorKind::kQuery,
                  "[DELTA_PARTITION_COLUMN_NOT_FOUND] The table has no column '{}' to partition by",
                  name);
    }
    fields.push_back(*index);
  }
  return fields;
}

StringMap Definition::Constraints() const {
  StringMap constraints;
  for (const auto& [name, expression] : metadata.configuration) {
    if (Lower(name).starts_with(property::kConstraintPrefix)) {
      constraints.emplace(name.substr(property::kConstraintPrefix.size()), expression);
    }
  }
  return constraints;
}

}  // namespace lakelet::delta
