#pragma once

#include "engine/internal/duckdb.h"
#include "render/text_column.h"

namespace lakelet::engine {

// Each adds the first `count` values of `vector` to `out`, in one of the two notations.
void AddPlainText(duckdb::ClientContext& context, const duckdb::Vector& vector, size_t count,
                  render::TextColumn& out);
void AddJsonText(duckdb::ClientContext& context, const duckdb::Vector& vector, size_t count,
                 render::TextColumn& out);

}  // namespace lakelet::engine
