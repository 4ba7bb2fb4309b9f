// CONVERT TO DELTA.

#include <filesystem>
#include <ranges>

#include "delta/name_index.h"
#include "delta/paths.h"
#include "delta/schema_changes.h"
#include "delta/text.h"
#include "engine/delta/handlers.h"
#include "engine/delta/parquet_schema.h"
#include "engine/delta/table_writer.h"
#include "engine/delta/types.h"
#include "storage/find_files.h"

namespace lakelet::engine {
namespace {

void CheckReadableInPlace(const parquet::Footer& footer) {
  for (const parquet::Column& column : footer.schema->columns) {
    const parquet::Type& type = column.type;
    const bool nanoseconds = type.kind == parquet::Kind::kTimestamp && type.scale > 6 &&
                             column.physical != parquet::Physical::kInt96;
    if (type.is_unsigned || nanoseconds || type.kind == parquet::Kind::kUuid ||
        type.kind == parquet::Kind::kNull ||
        (type.kind == parquet::Kind::kFloat && type.width < 32)) {
      throw Error(ErrorKind::kUnsupported,
                  "In '{}' the column '{}' is {}, which Delta readers lack. Use lakelet load, "
                  "which rewrites the files",
                  footer.path, column.path, parquet::StoredTypeName(type));
    }
  }
}

// Whether two types agree in every field that both have.
bool SameLeaves(const delta::Type& left, const delta::Type& right) {
  if (!left.IsNested() || left.id != right.id)
    return delta::TypeName(left) == delta::TypeName(right);
  return std::ranges::all_of(left.fields, [&](const delta::Field& field) {
    const delta::Field* other = delta::FindField(right, {field.name});
    return other == nullptr || SameLeaves(field.type, other->type);
  });
}

// Reads the folders `name=value` in a file's path below the root.
delta::PartitionValues PartitionsOf(const delta::Definition& table,
                                    const std::filesystem::path& file) {
  delta::PartitionValues values;
  for (const std::filesystem::path& part : file.parent_path()) {
    const std::string folder = part.string();
    const size_t equals = folder.find('=');
    if (equals == std::string::npos) continue;
    const std::string name = delta::DecodeUri(folder.substr(0, equals));
    const std::string text = delta::DecodeUri(folder.substr(equals + 1));
    const delta::Field* column =
        table.IsPartitionColumn(name) ? delta::FindField(table.schema, {name}) : nullptr;
    const bool is_null = text.empty() || text == delta::kNullPartition;
    if (column == nullptr || (!is_null && !delta::ParseScalar(text, column->type))) {
      throw Error(
          ErrorKind::kQuery,
          "The folder '{}' of '{}' does not fit. Declare its column and type with PARTITIONED BY",
          folder, file.string());
    }
    values.emplace_back(column->physical_name, is_null ? std::nullopt : std::optional(text));
  }
  if (values.size() != table.metadata.partition_columns.size()) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_UNEXPECTED_NUM_PARTITION_COLUMNS_FROM_FILE_NAME] '{}' is not in a folder "
                "for each partition column",
                file.string());
  }
  return values;
}

// From the rows, since footers leave out NaN and cut strings in ways that vary with their writer.
std::string StatisticsOf(const Queries& queries, const delta::Definition& table,
                         const delta::DataFile& file, const std::string& root, bool bounds) {
  const std::vector<delta::Leaf> leaves =
      bounds ? delta::StatsLeaves(table, {}) : std::vector<delta::Leaf>();
  Exprs columns = ListOf(Call("count_star", {}));
  for (const delta::Leaf& leaf : leaves) {
    const bool ordered =
        !leaf.field->type.IsNested() && leaf.field->type.id != delta::TypeId::kVariant;
    for (const char* aggregate : {"min", "max"})
      columns.push_back(ordered ? Call(aggregate, ListOf(ColumnRef(leaf.path)))
                                : Constant(Value()));
    columns.push_back(Call("count", ListOf(ColumnRef(leaf.path))));
  }
  ScanSpec scan{
      .root = root,
      .definition = std::make_shared<delta::Definition>(table),
      .files = std::make_shared<delta::Files>(1, std::make_shared<delta::DataFile>(file))};
  const std::vector<Value> row =
      queries.Fetch(Select(std::move(columns), ScanRelation(std::move(scan), "lakelet:file")))[0];
  const auto rows = row[0].GetValue<int64_t>();
  delta::FileStats stats{.rows = rows};
  for (size_t i = 1; i < row.size(); i += 3) {
    stats.columns.push_back(
        {ToScalar(row[i]), ToScalar(row[i + 1]), rows - row[i + 2].GetValue<int64_t>()});
  }
  return delta::StatsJson(stats, leaves);
}

}  // namespace

Outcome Run(const Queries& queries, const Target& target, const command::Convert& convert) {
  const std::shared_ptr<delta::Table> table = OpenTable(queries.Context(), target);
  if (table->Find()) return {};
  const std::string& root = table->Root();
  storage::Storage& storage = table->GetLog().Storage();
  if (!storage.Examine(root)) table->Latest();

  const std::vector<storage::FoundFile> files =
      storage::FindFiles({&root, 1}, [](std::string_view /*name*/) { return true; });
  delta::Definition definition = delta::Definition::Empty();
  parquet::FooterReader footers;
  std::shared_ptr<const parquet::Schema> last;
  for (const storage::FoundFile& file : files) {
    if (!file.error.empty()) throw Error(ErrorKind::kNotFound, "{}", file.error);
    const parquet::Footer footer = footers.Read(*storage.Open(file.path));
    if (std::exchange(last, footer.schema) == footer.schema) continue;
    CheckReadableInPlace(footer);
    const delta::NameIndex names(definition.schema.fields, &delta::Field::name);
    for (const delta::Field& column : SchemaOfFile(queries, footer).fields) {
      const std::optional<size_t> place = names.Find(column.name);
      const delta::Field* known = place ? &definition.schema.fields[*place] : nullptr;
      if (known != nullptr && !SameLeaves(known->type, column.type)) {
        throw Error(ErrorKind::kInvalidData,
                    "[DELTA_FAILED_TO_MERGE_FIELDS] In '{}' the column '{}' is {}, but in earlier "
                    "files it is {}. Use lakelet load, which rewrites them",
                    file.path, column.name, delta::TypeName(column.type),
                    delta::TypeName(known->type));
      }
      delta::MergeColumn(definition, place, column);
    }
  }
  for (const command::Column& column : convert.partition_by) {
    std::erase_if(definition.schema.fields, [&](const delta::Field& field) {
      return delta::SameName(field.name, column.path.back());
    });
    definition.schema.fields.push_back(FieldOf(queries, column));
    definition.metadata.partition_columns.push_back(column.path.back());
  }
  // As for a table that gains column mapping, the columns keep the names that they have in the
  // files.
  const delta::Definition unmapped = delta::Definition::Empty();
  definition.Settle(&unmapped);

  TableWriter writer(queries, table, nullptr);
  for (const storage::FoundFile& found : files) {
    const std::string path = found.path.substr(root.size() + 1);
    const storage::FileVersion version = storage.Open(found.path)->Version();
    delta::DataFile file{.path = delta::EncodeUri(path),
                         .partition_values = PartitionsOf(definition, path),
                         .size = static_cast<int64_t>(version.size),
                         .time = version.modified_ns / 1'000'000};
    file.stats = StatisticsOf(queries, definition, file, root, convert.statistics);
    writer.Transaction().Add(std::move(file));
  }
  delta::Operation operation{
      "CONVERT",
      {{"numFiles", std::to_string(files.size())},
       {"partitionedBy", delta::JsonList(definition.metadata.partition_columns)},
       {"collectStats", convert.statistics ? "true" : "false"},
       {"sourceFormat", "parquet"}},
      {{"numConvertedFiles", std::ssize(files)}}};
  writer.Transaction().SetDefinition(std::move(definition));
  writer.Commit(std::move(operation));
  return {};
}

}  // namespace lakelet::engine
