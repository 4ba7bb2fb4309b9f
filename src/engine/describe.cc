#include "engine/describe.h"

#include <duckdb/planner/planner.hpp>

#include "engine/internal/contexts.h"
#include "engine/internal/errors.h"
#include "engine/internal/script.h"

namespace lakelet::engine {
namespace {

bool IsRepeatable(duckdb::LogicalOperator& op) {
  bool repeatable = op.type != duckdb::LogicalOperatorType::LOGICAL_SAMPLE;
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(
      op, [&](auto* expression) { repeatable = repeatable && (*expression)->IsConsistent(); });
  for (const auto& child : op.children) repeatable = repeatable && IsRepeatable(*child);
  return repeatable;
}

}  // namespace

Description Describe(Session& session, const std::string& query) {
  duckdb::ClientContext& context = ContextOf(session.Internals());
  Script script(context, query);
  auto statement = script.Advance() && !script.HasMore() ? script.Take() : nullptr;
  if (!statement || statement->type != duckdb::StatementType::SELECT_STATEMENT) {
    throw Error(ErrorKind::kQuery, "Expected one query");
  }
  Description description;
  Translated([&] {
    context.ClearInterrupt();
    context.RunFunctionInTransaction([&] {
      duckdb::Planner planner(context);
      planner.CreatePlan(std::move(statement));
      if (!planner.properties.bound_all_parameters || planner.properties.parameter_count > 0) {
        throw Error(ErrorKind::kQuery, "This SQL cannot take parameters such as ? or $1");
      }
      description.is_repeatable = IsRepeatable(*planner.plan);
      for (const duckdb::LogicalType& type : planner.types) {
        description.columns.push_back(
            {.name = planner.names[description.columns.size()].GetIdentifierName(),
             .type = type.id() == duckdb::LogicalTypeId::SQLNULL ? "NULL" : type.ToString(),
             .numeric = type.IsNumeric()});
      }
    });
  });
  return description;
}

}  // namespace lakelet::engine
