#include "engine/internal/submit.h"

#include "engine/csv/csv_session.h"
#include "engine/delta/query.h"
#include "engine/delta/statements.h"
#include "engine/files/outputs.h"
#include "engine/internal/errors.h"
#include "engine/internal/result_impl.h"
#include "engine/internal/session_state.h"
#include "engine/internal/unoptimized.h"
#include "engine/internal/wanted_format.h"

namespace lakelet::engine {
namespace {

// Whether it can be, or hold, a COPY to a file.
bool MayWriteFiles(duckdb::StatementType type) {
  using enum duckdb::StatementType;
  return type == COPY_STATEMENT || type == EXPORT_STATEMENT || type == EXECUTE_STATEMENT ||
         type == EXPLAIN_STATEMENT || type == MULTI_STATEMENT || type == SELECT_STATEMENT;
}

}  // namespace

Result Submit(duckdb::ClientContext& context, duckdb::unique_ptr<duckdb::SQLStatement> statement,
              BoundParameters& parameters) {
  SessionState& state = SessionState::Of(context);
  state.BeginStatement();
  if (!statement) return FinishedResult(std::nullopt);

  duckdb::unique_ptr<duckdb::QueryResult> query;
  bool streams = false;
  std::optional<uint64_t> changed_rows;
  const duckdb::ErrorData error =
      CsvSession::Of(context).RunUntilTypesHold(context, *statement, [&] {
        duckdb::unique_ptr<duckdb::SQLStatement> rest;
        try {
          rest = RunOwnStatement(context, *statement, parameters, changed_rows);
        } catch (const QueryFailure& failure) {
          return failure.Cause();
        } catch (const Error& failure) {
          return duckdb::ErrorData(ToDuckDb(failure));
        }
        query = nullptr;
        if (!rest) return duckdb::ErrorData();
        duckdb::QueryParameters options(duckdb::ChunkFormat::BufferManaged());
        const auto wanted = context.registered_state->Get<WantedFormat>(WantedFormat::kKey);
        if (wanted && rest->type == duckdb::StatementType::SELECT_STATEMENT) {
          options.format = wanted->format;
          wanted->was_used = true;
          state.HoldResult();
        }
        std::optional<Outputs> outputs;
        if (MayWriteFiles(rest->type)) outputs.emplace(context);
        {
          const UnoptimizedIfConstant quick(context, *rest);
          query = context.Submit(std::move(rest), parameters, options);
        }
        if (query->HasError()) return query->GetErrorObject();
        streams = !state.HoldsResult() &&
                  duckdb::StreamsByDefault(statement->type, *query, /*reads_to_the_end=*/false);
        if (!streams) query->Complete();
        if (query->HasError()) return query->GetErrorObject();
        if (outputs) outputs->Publish();
        return duckdb::ErrorData();
      });
  if (error.HasError()) throw FromDuckDb(error);
  if (!query) return FinishedResult(changed_rows);
  return streams ? StreamedResult(context, std::move(query))
                 : HeldResult(context, std::move(query));
}

}  // namespace lakelet::engine
