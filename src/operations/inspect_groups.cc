#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "operations/inspect.h"
#include "parquet/meaning.h"

namespace lakelet::operations {
namespace {

using parquet::Field;

std::string KeyOf(const parquet::Schema& schema) {
  std::string key;
  for (const Field& field : schema.fields) key += field.name + '\0' + MeantTypeName(field) + '\0';
  return key;
}

void AddDifferences(const std::vector<Field>& usual, const std::vector<Field>& other,
                    const std::string& prefix, std::vector<std::string>& differences) {
  std::unordered_map<std::string_view, const Field*> unmatched;
  for (const Field& field : usual) unmatched.emplace(field.name, &field);
  const Field* previous = nullptr;
  bool is_reordered = false;
  for (const Field& field : other) {
    const std::string name = prefix + field.name;
    const auto match = unmatched.extract(field.name);
    if (match.empty()) {
      differences.push_back(fmt::format("adds {} {}", name, MeantTypeName(field)));
      continue;
    }
    const Field& same = *match.mapped();
    is_reordered = is_reordered || (previous != nullptr && &same < previous);
    previous = &same;
    if (same.type.kind == parquet::Kind::kStruct && field.type == same.type) {
      AddDifferences(same.children, field.children, name + '.', differences);
    } else if (MeantTypeName(field) != MeantTypeName(same)) {
      differences.push_back(
          fmt::format("has {} as {}, not {}", name, MeantTypeName(field), MeantTypeName(same)));
    }
  }
  for (const Field& field : usual) {
    if (unmatched.contains(field.name)) differences.push_back("lacks " + prefix + field.name);
  }
  if (is_reordered) {
    differences.push_back(prefix.empty() ? "has its columns in another order"
                                         : fmt::format("has {}* in another order", prefix));
  }
}

}  // namespace

std::vector<SchemaGroup> GroupBySchema(std::span<const Inspection> files) {
  std::vector<SchemaGroup> groups;
  std::unordered_map<std::string, size_t> by_key;
  std::unordered_map<const parquet::Schema*, size_t> by_schema;  // most files share theirs
  for (const Inspection& file : files) {
    if (!file.error.empty()) continue;
    const auto [known, is_new] = by_schema.try_emplace(file.schema.get());
    if (is_new)
      known->second = by_key.try_emplace(KeyOf(*file.schema), groups.size()).first->second;
    if (known->second == groups.size()) groups.emplace_back();
    groups[known->second].files.push_back(&file);
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](const SchemaGroup& group) { return group.files.size(); });
  for (size_t index = 1; index < groups.size(); ++index) {
    AddDifferences(groups[0].files[0]->schema->fields, groups[index].files[0]->schema->fields, "",
                   groups[index].differences);
  }
  return groups;
}

}  // namespace lakelet::operations
