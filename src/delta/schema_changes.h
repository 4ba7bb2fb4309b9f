#pragma once

#include <string>

#include "delta/definition.h"

// Changes to a table's columns that leave its files readable. Each throws if it would not. The
// definition must be settled afterwards.
namespace lakelet::delta {

// Where a field goes in its struct. By default, last.
struct Place {
  bool first = false;
  std::string after;
};

// Throws if there is no such field.
Field& FieldAt(Definition& table, const ColumnPath& path);

void AddColumn(Definition& table, const ColumnPath& parent, Field field, const Place& place);
void DropColumn(Definition& table, const ColumnPath& path);
void RenameColumn(Definition& table, const ColumnPath& path, const std::string& name);
void MoveColumn(Definition& table, const ColumnPath& path, const Place& place);
void WidenColumn(Definition& table, const ColumnPath& path, const Type& type);

// Schema evolution: adds the column, or the fields of it that the table lacks, and widens what it
// has if the table enables type widening.
// `position` is that of the table's column of this name, if it has one.
void MergeColumn(Definition& table, std::optional<size_t> position, const Field& column);

// The definition for a table that takes the place of `old` in the same log.
void InheritIdentity(Definition& table, const Definition& old);

}  // namespace lakelet::delta
