#include "engine/internal/vector_text.h"

#include "render/escape.h"

namespace lakelet::engine {

void AddPlainText(duckdb::ClientContext& context, const duckdb::Vector& vector, size_t count,
                  render::TextColumn& out) {
  duckdb::Vector source = duckdb::Vector::Ref(vector);
  duckdb::Vector text(duckdb::LogicalType::VARCHAR, count);
  duckdb::VectorOperations::Cast(context, source, text, count);
  const auto values = text.Values<duckdb::string_t>();
  for (size_t row = 0; row < count; ++row) {
    const auto value = values[row];
    if (value.IsValid()) {
      out.Add({value.GetValue().GetData(), value.GetValue().GetSize()});
    } else {
      out.AddNull();
    }
  }
}

void AddJsonText(duckdb::ClientContext& context, const duckdb::Vector& vector, size_t count,
                 render::TextColumn& out) {
  render::TextColumn plain;
  AddPlainText(context, vector, count, plain);
  const bool bare = vector.GetType().IsNumeric() || vector.GetType() == duckdb::LogicalType::BOOLEAN;
  for (size_t row = 0; row < count; ++row) {
    if (plain.IsNull(row)) {
      out.AddNull("null");
    } else if (bare) {
      out.Add(plain[row]);
    } else {
      render::AddJsonString(plain[row], out);
    }
  }
}

}  // namespace lakelet::engine
