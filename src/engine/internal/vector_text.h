#pragma once

#include <string_view>

#include "engine/internal/duckdb.h"
#include "render/text_column.h"

namespace lakelet::engine {

// Each adds the first `count` values of `vector` to `out`, in one of the two notations.
void AddPlainText(duckdb::ClientContext& context, const duckdb::Vector& vector, size_t count,
                  render::TextColumn& out);
void AddJsonText(duckdb::ClientContext& context, const duckdb::Vector& vector, size_t count,
                 render::TextColumn& out);

// For a vector of text.
void AddStrings(const duckdb::Vector& vector, size_t count, render::TextColumn& out);

// As AddJsonText, but each leaf is a string, with the text that `add_leaves` gives.
using AddText = void (*)(duckdb::ClientContext&, const duckdb::Vector&, size_t,
                         render::TextColumn&);
void AddJsonOfTexts(duckdb::ClientContext& context, const duckdb::Vector& vector, size_t count,
                    AddText add_leaves, render::TextColumn& out);

// Calls `add(value)` for each value that is not NULL, and adds `null` to `out` for the others.
template <class Value, class Add>
void ForEachValue(const duckdb::Vector& vector, size_t count, std::string_view null,
                  render::TextColumn& out, Add add) {
  const auto values = vector.Values<Value>();
  for (size_t row = 0; row < count; ++row) {
    if (const auto value = values[row]; value.IsValid()) {
      add(value.GetValue());
    } else {
      out.AddNull(null);
    }
  }
}

inline std::string_view View(const duckdb::string_t& text) {
  return {text.GetData(), text.GetSize()};
}

}  // namespace lakelet::engine
