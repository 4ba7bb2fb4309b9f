#include "engine/delta/parquet_file.h"

#include "base/error.h"
#include "engine/delta/types.h"
#include "engine/parquet/stored_types.h"

namespace lakelet::engine {
namespace {

using delta::TypeId;
using parquet::Kind;

parquet::Type StoredType(const delta::Field& field) {
  if (field.type.id == TypeId::kVariant) return {Kind::kStruct};
  if (const auto stored = engine::StoredType(ToDuckDbType(field.type))) return *stored;
  throw Error(ErrorKind::kUnsupported, "Lakelet cannot write '{}', a void inside another type",
              field.name);
}

// All but the keys of maps may be null, so that files stay right when a NOT NULL is dropped.
std::vector<parquet::Field> StoredFields(const std::vector<delta::Field>& fields) {
  std::vector<parquet::Field> stored;
  for (const delta::Field& field : fields) {
    parquet::Field& each =
        stored.emplace_back(parquet::Field{.name = field.physical_name,
                                           .type = StoredType(field),
                                           .children = StoredFields(field.type.fields),
                                           .id = field.id});
    if (field.type.id == TypeId::kMap) each.children[0].nullable = false;
    if (field.type.id != TypeId::kVariant) continue;
    each.arrow.extension = parquet::kVariantExtension;
    for (const char* name : {"metadata", "value"})
      each.children.push_back({.name = name, .type = {Kind::kBinary}, .nullable = false});
  }
  return stored;
}

const parquet::Field* FieldAt(const std::vector<parquet::Field>& fields,
                              std::span<const std::string> path) {
  const auto found = std::ranges::find(fields, path.front(), &parquet::Field::name);
  if (found == fields.end()) return nullptr;
  return path.size() == 1 ? &*found : FieldAt(found->children, path.subspan(1));
}

}  // namespace

ParquetFormat::ParquetFormat(ClientContext& context, storage::Storage& storage,
                             const std::vector<delta::Field>& fields, std::string_view codec)
    : context_(context),
      storage_(storage),
      layout_(StoredFields(fields)),
      // The protocol lets a writer use a codec of its own choice in place of one that it lacks.
      codec_(parquet::CodecNamed(codec).value_or(parquet::Codec::kSnappy)),
      encoders_(layout_, codec_) {
  for (const delta::Field& field : fields) types_.push_back(ToDuckDbType(field.type, true));
}

RowGroup ParquetFormat::NewRowGroup() const {
  return make_uniq<duckdb::ColumnDataCollection>(context_, types_);
}

bool ParquetFormat::IsFull(const duckdb::ColumnDataCollection& rows) {
  return RowGroupEncoder::IsFull(rows.Count(), rows.SizeInBytes());
}

ParquetFile::ParquetFile(const ParquetFormat& format, const std::string& path)
    : Writer(format.storage_.CreateStream(path), format.layout_, format.codec_), format_(format) {}

delta::FileStats ParquetFile::StatsOf(const std::vector<delta::Leaf>& leaves) const {
  delta::FileStats stats{.rows = Rows()};
  for (const delta::Leaf& leaf : leaves) {
    delta::ColumnStats& column = stats.columns.emplace_back();
    const parquet::Field* field = FieldAt(format_.layout_.Fields(), leaf.path);
    if (field == nullptr) continue;
    const parquet::Statistics& written = StatisticsOf(field->column);
    column.nulls = written.NullsAt(field->definition_level);
    if (field->IsNested() || written.nans > 0) continue;
    column.min = written.min;
    column.max = written.max;
  }
  return stats;
}

}  // namespace lakelet::engine
