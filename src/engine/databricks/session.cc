#include "engine/databricks/session.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>

namespace lakelet::engine {
namespace {

using duckdb::LogicalType;

void ToLocalTimes(duckdb::ClientContext& context, const std::string& region,
                  std::vector<int64_t>& times) {
  duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> arguments;
  arguments.push_back(duckdb::make_uniq<duckdb::BoundConstantExpression>(duckdb::Value(region)));
  arguments.push_back(
      duckdb::make_uniq<duckdb::BoundReferenceExpression>(LogicalType::TIMESTAMP_TZ, 0));
  const auto call =
      duckdb::FunctionBinder(context).BindScalarFunction("main", "timezone", std::move(arguments));
  duckdb::ExpressionExecutor executor(context, *call);
  for (size_t first = 0; first < times.size(); first += STANDARD_VECTOR_SIZE) {
    const size_t count = std::min<size_t>(STANDARD_VECTOR_SIZE, times.size() - first);
    duckdb::DataChunk input;
    input.data.emplace_back(LogicalType::TIMESTAMP_TZ, reinterpret_cast<uint8_t*>(&times[first]),
                            count);
    duckdb::Vector local(LogicalType::TIMESTAMP);
    executor.ExecuteExpression(input, local);
    local.Flatten();
    std::memcpy(&times[first], duckdb::FlatVector::GetData(local), count * sizeof(int64_t));
  }
}

}  // namespace

DatabricksSession& DatabricksSession::Of(duckdb::ClientContext& context) {
  return *context.registered_state->GetOrCreate<DatabricksSession>("lakelet_databricks");
}

spark::ZoneRules ZoneRulesOf(duckdb::DatabaseInstance& database) {
  // On a connection of its own, since any thread may ask, in a query or after it.
  return [&database](const std::string& region, std::vector<int64_t>& times) {
    const duckdb::Connection connection(database);
    try {
      connection.context->RunFunctionInTransaction(
          [&] { ToLocalTimes(*connection.context, region, times); });
      return true;
    } catch (const duckdb::Exception&) {
      return false;
    }
  };
}

std::string DuckDbZone(duckdb::ClientContext& context) {
  duckdb::Value zone;
  return context.TryGetCurrentSetting("TimeZone", zone) ? zone.ToString() : "UTC";
}

spark::Environment EnvironmentOf(duckdb::ClientContext& context) {
  const DatabricksSession& session = DatabricksSession::Of(context);
  std::string name = DuckDbZone(context);
  if (name == session.duckdb_zone) name = session.zone;
  spark::Environment environment{.rules = ZoneRulesOf(*context.db)};
  environment.zone = &spark::Context(environment).ZoneNamed(name);
  return environment;
}

}  // namespace lakelet::engine
