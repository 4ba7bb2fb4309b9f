#include "delta/schema_changes.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "delta/features.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

Type& StructAt(Definition& table, const ColumnPath& path) {
  Type& type = path.empty() ? table.schema : FieldAt(table, path).type;
  if (type.id != TypeId::kStruct)
    throw Error(ErrorKind::kQuery, "'{}' is not a struct", fmt::join(path, "."));
  return type;
}

ColumnPath ParentOf(const ColumnPath& path) {
  return {path.begin(), path.end() - 1};
}

void Insert(Type& parent, Field field, const Place& place) {
  size_t index = place.first ? 0 : parent.fields.size();
  if (!place.after.empty()) {
    const std::optional<size_t> before = parent.Find(place.after);
    if (!before)
      throw Error(ErrorKind::kQuery, "[UNRESOLVED_COLUMN] There is no column '{}' to come after",
                  place.after);
    index = *before + 1;
  }
  parent.fields.insert(parent.fields.begin() + static_cast<ptrdiff_t>(index), std::move(field));
}

Field Take(Definition& table, const ColumnPath& path) {
  Field field = FieldAt(table, path);
  std::erase_if(StructAt(table, ParentOf(path)).fields,
                [&](const Field& each) { return each.name == field.name; });
  return field;
}

void RequireMapping(const Definition& table, std::string_view change) {
  if (table.Mapping() != ColumnMapping::kNone) return;
  throw Error(ErrorKind::kQuery,
              "[DELTA_UNSUPPORTED_{0}_COLUMN] {0} COLUMN needs column mapping, which some older "
              "readers lack. To turn it on: ALTER TABLE ... SET TBLPROPERTIES ('{1}' = 'name')",
              change, property::kMappingMode);
}

// Widens `type`, which is inside `owner` at `inside`, such as "element.value", and records that.
void Widen(Field& owner, Type& type, const Type& wider, const std::string& inside) {
  JsonObject change;
  change.Text("fromType", TypeName(type)).Text("toType", TypeName(wider));
  if (!inside.empty()) change.Text("fieldPath", inside);
  std::vector<std::string> changes = JsonElements(owner.Text(key::kTypeChanges).value_or(""));
  changes.push_back(change.Json());
  if (type.id != TypeId::kVoid)
    owner.Set(key::kTypeChanges, fmt::format("[{}]", fmt::join(changes, ",")));
  type = wider;
}

void Merge(Field& owner, Type& type, const Type& other, const std::string& inside, bool widen) {
  if (!type.IsNested()) {
    const bool same_kind = type.IsInteger() == other.IsInteger();
    if (type.id == TypeId::kVoid ||
        (widen && same_kind && TypeName(type) != TypeName(other) && CanWiden(type, other))) {
      Widen(owner, type, other, inside);
    }
    return;
  }
  if (type.id != other.id) return;
  for (const Field& field : other.fields) {
    Field* const own = FindField(type, {field.name});
    if (own == nullptr) {
      type.fields.push_back(field);
    } else if (type.id == TypeId::kStruct) {
      Merge(*own, own->type, field.type, "", widen);
    } else {
      Merge(owner, own->type, field.type, inside.empty() ? field.name : inside + "." + field.name,
            widen);
    }
  }
}

}  // namespace

Field& FieldAt(Definition& table, const ColumnPath& path) {
  if (Field* field = FindField(table.schema, path)) return *field;
  throw Error(ErrorKind::kQuery, "[UNRESOLVED_COLUMN] The table has no column '{}'",
              fmt::join(path, "."));
}

void AddColumn(Definition& table, const ColumnPath& parent, Field field, const Place& place) {
  const auto has = [&](std::string_view name) { return field.metadata.contains(name); };
  if (!field.nullable || has(key::kDefault) || has(key::kGenerated) || has(key::kIdentityStep)) {
    throw Error(ErrorKind::kUnsupported,
                "The rows already there would be NULL in '{}', so it cannot be added as NOT NULL, "
                "generated or with a default. Add it plain, UPDATE it, and then ALTER COLUMN",
                field.name);
  }
  Insert(StructAt(table, parent), std::move(field), place);
}

void DropColumn(Definition& table, const ColumnPath& path) {
  RequireMapping(table, "DROP");
  Take(table, path);
  if (table.IsPartitionColumn(path.front()) || StructAt(table, ParentOf(path)).fields.empty()) {
    throw Error(ErrorKind::kQuery,
                "'{}' cannot be dropped: it is a partition column, or the only column",
                fmt::join(path, "."));
  }
}

void RenameColumn(Definition& table, const ColumnPath& path, const std::string& name) {
  RequireMapping(table, "RENAME");
  StructAt(table, ParentOf(path));
  FieldAt(table, path).name = name;
  for (std::string& column : table.metadata.partition_columns) {
    if (SameName(column, path.front())) column = name;
  }
}

void MoveColumn(Definition& table, const ColumnPath& path, const Place& place) {
  Field field = Take(table, path);
  Insert(StructAt(table, ParentOf(path)), std::move(field), place);
}

void WidenColumn(Definition& table, const ColumnPath& path, const Type& type) {
  Type& old = FieldAt(table, path).type;
  if (TypeName(old) == TypeName(type)) return;
  if (old.id != TypeId::kVoid && !(CanWiden(old, type) && table.Enabled(property::kTypeWidening))) {
    throw Error(
        ErrorKind::kUnsupported,
        "[DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP] '{}' cannot change from {} to {}. {}",
        fmt::join(path, "."), TypeName(old), TypeName(type),
        CanWiden(old, type) ? "First set the property delta.enableTypeWidening = true"
                            : "Rewrite the table with CREATE OR REPLACE TABLE AS SELECT");
  }
  ColumnPath owner = path;
  while (owner.size() > 1 && FieldAt(table, ParentOf(owner)).type.id != TypeId::kStruct)
    owner.pop_back();
  Widen(FieldAt(table, owner), old, type,
        Lower(fmt::to_string(fmt::join(path.begin() + std::ssize(owner), path.end(), "."))));
}

void MergeColumn(Definition& table, std::optional<size_t> position, const Field& column) {
  if (position) {
    Field& own = table.schema.fields[*position];
    Merge(own, own.type, column.type, "", table.Enabled(property::kTypeWidening));
  } else {
    table.schema.fields.push_back(column);
  }
}

void InheritIdentity(Definition& table, const Definition& old) {
  table.metadata.id = old.metadata.id;
  table.metadata.created_time = old.metadata.created_time;
  MergeProtocol(table.protocol, old.protocol);
  StringMap& properties = table.metadata.configuration;
  if (const auto mode = old.Property(property::kMappingMode))
    properties.emplace(property::kMappingMode, *mode);
  if (const auto last = old.Property(property::kMaxColumnId))
    properties[std::string(property::kMaxColumnId)] = *last;
  if (const auto on = old.Property(property::kCommitTimes))
    properties.emplace(property::kCommitTimes, *on);
  for (const std::string_view name : {property::kCommitTimesVersion, property::kCommitTimesSince}) {
    if (const auto value = old.Property(name)) properties[std::string(name)] = *value;
  }
}

}  // namespace lakelet::delta
