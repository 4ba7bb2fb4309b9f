#pragma once

#include <cstddef>
#include <string>

#include "engine/session.h"

// Defined by whichever Arrow library the caller uses.
struct ArrowArrayStream;

// Rows in and out through Arrow's C stream interface.
namespace lakelet::engine {

inline constexpr size_t kArrowBatchRows = size_t{1} << 17;

// Makes `out` a stream of the result's remaining rows, which are made as they are read. Its release
// destroys the result. A batch ends once it has `batch_rows` rows, give or take 2,048, or 64 MiB.
// A failure while reading is the stream's own error, with our message.
void ExportArrow(Result result, ArrowArrayStream& out, size_t batch_rows = kArrowBatchRows);

// The same, but every row is read before it returns, so the stream needs nothing of the session.
void ExportArrowAtOnce(Result result, ArrowArrayStream& out);

// The same for a statement that is still to run. It is quicker, since a query's threads then make
// Arrow straight away. `prefers_views` asks for text as string views, which Polars need not
// convert.
void QueryToArrow(Session& session, std::string_view sql, const std::vector<Parameter>& parameters,
                  ArrowArrayStream& out, bool prefers_views = false);

// Takes over `stream`, reads it to the end, and creates or replaces a temporary view of its
// batches. They are not copied, and are released with the view, on any thread.
void CreateArrowView(Session& session, const std::string& name, ArrowArrayStream& stream);

}  // namespace lakelet::engine
