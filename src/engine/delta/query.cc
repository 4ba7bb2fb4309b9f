#include "engine/delta/query.h"

#include <duckdb/execution/operator/helper/physical_result_collector.hpp>
#include <duckdb/main/prepared_statement_data.hpp>
#include <duckdb/parser/statement/select_statement.hpp>

#include "engine/internal/errors.h"
#include "engine/internal/handoff.h"

namespace lakelet::engine {
namespace {

// Ends a plan in a RowSink.
class Collector final : public duckdb::PhysicalResultCollector {
 public:
  Collector(duckdb::PreparedStatementData& data, RowSink& sink, bool in_order)
      : PhysicalResultCollector(*data.physical_plan, data), sink_(sink), in_order_(in_order) {}

  bool ParallelSink() const override { return !in_order_; }
  bool SinkOrderDependent() const override { return in_order_; }

  duckdb::unique_ptr<duckdb::LocalSinkState> GetLocalSinkState(
      duckdb::ExecutionContext& /*context*/) const override {
    return make_uniq<Local>();
  }

  duckdb::SinkResultType Sink(duckdb::ExecutionContext& /*context*/, DataChunk& chunk,
                              duckdb::OperatorSinkInput& input) const override {
    RowSink::Consumer& consumer = input.local_state.Cast<Local>().consumer;
    Guard([&] {
      if (!consumer) {
        const std::scoped_lock lock(mutex_);
        consumer = sink_.NewConsumer();
      }
      if (chunk.size() > 0) consumer(chunk);
    });
    handoff_.Give();
    return duckdb::SinkResultType::NEED_MORE_INPUT;
  }

  duckdb::SinkFinalizeType Finalize(duckdb::Pipeline& /*pipeline*/, duckdb::Event& /*event*/,
                                    ClientContext& /*context*/,
                                    duckdb::OperatorSinkFinalizeInput& /*input*/) const override {
    handoff_.Take();
    Guard([&] { sink_.End(); });
    return duckdb::SinkFinalizeType::READY;
  }

  duckdb::unique_ptr<duckdb::QueryResult> GetResult(
      duckdb::GlobalSinkState& /*state*/) const override {
    auto none =
        make_uniq<duckdb::ColumnDataCollection>(duckdb::Allocator::DefaultAllocator(), types);
    return make_uniq<duckdb::QueryResult>(statement_type, properties, names, std::move(none),
                                          duckdb::ClientProperties());
  }

 private:
  struct Local : duckdb::LocalSinkState {
    RowSink::Consumer consumer;
  };

  RowSink& sink_;
  bool in_order_;
  mutable std::mutex mutex_;
  Handoff handoff_;
};

}  // namespace

duckdb::unique_ptr<duckdb::QueryResult> Queries::Run(
    duckdb::unique_ptr<duckdb::SQLStatement> statement) const {
  return Translated([&] {
    duckdb::QueryParameters options;
    if (statement_ != nullptr) {
      statement->query = statement_->query;  // errors point into it
      statement->named_param_map = statement_->named_param_map;
      options.statement_args = parameters_;
    }
    auto result = context_.Query(std::move(statement), options);
    if (result->HasError()) throw QueryFailure(result->GetErrorObject());
    return result;
  });
}

duckdb::unique_ptr<duckdb::QueryResult> Queries::Run(Query query) const {
  auto statement = make_uniq<duckdb::SelectStatement>();
  statement->node = std::move(query);
  return Run(duckdb::unique_ptr<duckdb::SQLStatement>(std::move(statement)));
}

void Queries::Drain(Query query, RowSink& sink, bool in_order) const {
  context_.config.get_result_collector = [&](ClientContext& context,
                                             duckdb::PreparedStatementData& data) {
    Columns columns;
    for (size_t i = 0; i < data.types.size(); ++i)
      columns.push_back({TextOf(data.names[i]), data.types[i]});
    Guard([&] { sink.Begin(context, columns); });
    return make_uniq<Collector>(data, sink, in_order);
  };
  try {
    Run(std::move(query));
  } catch (...) {
    context_.config.get_result_collector = nullptr;
    throw;
  }
  context_.config.get_result_collector = nullptr;
}

std::vector<std::vector<Value>> Queries::Fetch(Query query) const {
  const auto result = Run(std::move(query));
  std::vector<std::vector<Value>> rows;
  while (const auto chunk = result->Fetch()) {
    for (idx_t row = 0; row < chunk->size(); ++row) {
      std::vector<Value>& values = rows.emplace_back();
      for (const duckdb::Vector& column : chunk->data) values.push_back(column.GetValue(row));
    }
  }
  return rows;
}

Value Queries::Evaluate(Expr expression) const {
  return Fetch(Select(ListOf(std::move(expression)), nullptr)).at(0).at(0);
}

Columns Queries::Describe(Query query) const {
  const auto result = Run(Select({}, Subquery(std::move(query), "query"), Constant(Value(false))));
  Columns columns;
  for (const LogicalType& type : result->GetTypes()) {
    columns.push_back({TextOf(result->ColumnName(columns.size())), type});
  }
  return columns;
}

Columns Queries::Bind(Query query) const {
  Columns columns;
  Translated([&] {
    InTransaction(context_, [&] {
      const duckdb::BoundStatement bound = duckdb::Binder::CreateBinder(context_)->Bind(*query);
      for (size_t i = 0; i < bound.types.size(); ++i)
        columns.push_back({TextOf(bound.names[i]), bound.types[i]});
    });
  });
  return columns;
}

void InTransaction(ClientContext& context, const std::function<void()>& work) {
  if (context.transaction.HasActiveTransaction()) {
    work();
  } else {
    context.RunFunctionInTransaction(work);
  }
}

Relation ReadParquet(const std::string& path) {
  // A file with an option is not taken for a pattern.
  const Value file =
      Value::STRUCT({{"filename", path}, {"validate_external_file_cache", Value(true)}});
  return TableCall("read_parquet", ListOf(Constant(Value::LIST({file})),
                                          Named("hive_partitioning", Constant(Value(false)))));
}

}  // namespace lakelet::engine
