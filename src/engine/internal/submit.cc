#include "engine/internal/submit.h"

#include "engine/internal/errors.h"
#include "engine/internal/result_impl.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {

Result Submit(duckdb::ClientContext& context, duckdb::unique_ptr<duckdb::SQLStatement> statement,
              BoundParameters& parameters) {
  SessionState& state = SessionState::Of(context);
  state.BeginStatement();

  const duckdb::StatementType type = statement->type;
  auto query = context.Submit(std::move(statement), parameters,
                              duckdb::QueryParameters(duckdb::ChunkFormat::BufferManaged()));
  if (query->HasError()) throw FromDuckDb(query->GetErrorObject());

  if (!state.HoldsResult() && duckdb::StreamsByDefault(type, *query, /*reads_to_the_end=*/false)) {
    return StreamedResult(context, std::move(query));
  }
  return HeldResult(context, std::move(query));
}

}  // namespace lakelet::engine
