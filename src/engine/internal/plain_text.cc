// The commonest types are written straight into the column, and the rest go through DuckDB's cast.
// Both give the same text.

#include "engine/databricks/dialect.h"
#include "engine/internal/vector_text.h"
#include "render/calendar.h"
#include "render/number.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalTypeId;
using render::TextColumn;

// `write(value, end)` gives each its text, which takes up to `size` bytes for all.
template <class Value, class Write>
void AddValues(const duckdb::Vector& vector, size_t count, size_t size, TextColumn& out,
               Write write) {
  duckdb::UnifiedVectorFormat format;
  vector.ToUnifiedFormat(format);
  const auto* const values = reinterpret_cast<const Value*>(format.data);
  const duckdb::sel_t* const positions = format.sel->data();
  const bool all_valid = format.validity.CannotHaveNull();
  const size_t first = out.Size();
  out.AddEach(count, size, [&, values, positions, all_valid](size_t row, char* end) {
    const size_t position = positions != nullptr ? positions[row] : row;
    if (all_valid || format.validity.RowIsValid(position)) return write(values[position], end);
    out.SetNull(first + row);
    return end;
  });
}

template <class Value>
bool AreAllBetween(const duckdb::Vector& vector, size_t count, int64_t least, int64_t most) {
  const auto values = vector.Values<Value>();
  for (size_t row = 0; row < count; ++row) {
    const auto value = values[row];
    if (value.IsValid() && (value.GetValue() < least || value.GetValue() > most)) return false;
  }
  return true;
}

// Returns false, and adds nothing, for values that it has no quick way for.
bool AddDirectly(const duckdb::Vector& vector, size_t count, TextColumn& out) {
  using render::kFirstPlainDay, render::kLastPlainDay, render::kMicrosPerDay;
  const size_t numbers_size = count * render::kLongestNumber;
  switch (vector.GetType().id()) {
    case LogicalTypeId::INTEGER:
      AddValues<int32_t>(vector, count, numbers_size, out, render::WriteInteger);
      return true;
    case LogicalTypeId::BIGINT:
      AddValues<int64_t>(vector, count, numbers_size, out, render::WriteInteger);
      return true;
    case LogicalTypeId::DOUBLE:
      AddValues<double>(vector, count, numbers_size, out, render::WriteDouble);
      return true;
    case LogicalTypeId::DATE:
      if (!AreAllBetween<int32_t>(vector, count, kFirstPlainDay, kLastPlainDay)) return false;
      AddValues<int32_t>(vector, count, count * render::kLongestMoment, out, render::WriteDate);
      return true;
    case LogicalTypeId::TIMESTAMP:
      if (!AreAllBetween<int64_t>(vector, count, kFirstPlainDay * kMicrosPerDay,
                                  ((kLastPlainDay + 1) * kMicrosPerDay) - 1)) {
        return false;
      }
      AddValues<int64_t>(vector, count, count * render::kLongestMoment, out,
                         render::WriteTimestamp);
      return true;
    case LogicalTypeId::VARCHAR:
      AddStrings(vector, count, out);
      return true;
    default:
      return false;
  }
}

}  // namespace

void AddStrings(const duckdb::Vector& vector, size_t count, TextColumn& out) {
  using duckdb::string_t;
  size_t size = 0;
  const auto texts = vector.Values<string_t>();
  for (size_t row = 0; row < count; ++row) {
    if (const auto text = texts[row]; text.IsValid()) size += text.GetValue().GetSize();
  }
  AddValues<string_t>(vector, count, size, out, [](const string_t& text, char* end) {
    // No text has fewer bytes to read than this.
    constexpr size_t kPiece = string_t::INLINE_LENGTH;
    const size_t length = text.GetSize();
    if (length > 2 * kPiece) return std::copy_n(text.GetData(), length, end);
    const char* const bytes = text.GetData();
    const size_t last = std::max(length, kPiece) - kPiece;
    std::memcpy(end, bytes, kPiece);
    std::memcpy(end + last, bytes + last, kPiece);
    return end + length;
  });
}

void AddPlainText(duckdb::ClientContext& context, const duckdb::Vector& vector, size_t count,
                  TextColumn& out) {
  if (AddSparkText(context, vector, count, out) || AddDirectly(vector, count, out)) return;
  duckdb::Vector source = duckdb::Vector::Ref(vector);
  duckdb::Vector text(duckdb::LogicalType::VARCHAR, count);
  duckdb::VectorOperations::Cast(context, source, text, count);
  AddStrings(text, count, out);
}

}  // namespace lakelet::engine
