// The commonest types are written straight into the column, and the rest go through DuckDB's cast.
// Both give the same text.

#include "engine/databricks/dialect.h"
#include "engine/internal/vector_text.h"
#include "render/number.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalTypeId;
using render::TextColumn;

template <class Number, class Write>
void AddNumbers(const duckdb::Vector& vector, size_t count, TextColumn& out, Write write) {
  ForEachValue<Number>(vector, count, "", out, [&](Number number) {
    out.End(write(number, out.Begin(render::kLongestNumber)));
  });
}

void AddStrings(const duckdb::Vector& vector, size_t count, TextColumn& out) {
  ForEachValue<duckdb::string_t>(vector, count, "", out,
                                 [&](const duckdb::string_t& text) { out.Add(View(text)); });
}

}  // namespace

void AddPlainText(duckdb::ClientContext& context, const duckdb::Vector& vector, size_t count,
                  TextColumn& out) {
  if (AddSparkText(context, vector, count, out)) return;
  switch (vector.GetType().id()) {
    case LogicalTypeId::INTEGER:
      AddNumbers<int32_t>(vector, count, out, render::WriteInteger);
      break;
    case LogicalTypeId::BIGINT:
      AddNumbers<int64_t>(vector, count, out, render::WriteInteger);
      break;
    case LogicalTypeId::DOUBLE:
      AddNumbers<double>(vector, count, out, render::WriteDouble);
      break;
    case LogicalTypeId::VARCHAR:
      AddStrings(vector, count, out);
      break;
    default:
      duckdb::Vector source = duckdb::Vector::Ref(vector);
      duckdb::Vector text(duckdb::LogicalType::VARCHAR, count);
      duckdb::VectorOperations::Cast(context, source, text, count);
      AddStrings(text, count, out);
  }
}

}  // namespace lakelet::engine
