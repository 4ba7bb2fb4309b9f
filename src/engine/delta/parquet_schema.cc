#include "engine/delta/parquet_schema.h"

#include "engine/delta/types.h"

namespace lakelet::engine {
namespace {

void MarkInstants(std::vector<delta::Field>& fields, const std::vector<parquet::Field>& stored,
                  const parquet::Schema& schema) {
  for (size_t i = 0; i < std::min(fields.size(), stored.size()); ++i) {
    if (stored[i].IsNested()) {
      MarkInstants(fields[i].type.fields, stored[i].children, schema);
    } else if (schema.columns.at(stored[i].column).physical == parquet::Physical::kInt96) {
      fields[i].type.id = delta::TypeId::kTimestamp;
    }
  }
}

}  // namespace

delta::Type SchemaOfFile(const Queries& queries, const parquet::Footer& footer) {
  delta::Type schema;
  for (const NamedType& column : queries.Describe(Select({}, ReadParquet(footer.path)))) {
    schema.fields.push_back(delta::PlainField(column.name, ToDeltaType(column.type, column.name)));
  }
  MarkInstants(schema.fields, footer.schema->fields, *footer.schema);
  return schema;
}

}  // namespace lakelet::engine
