#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/dialect/ast.h"
#include "engine/internal/errors.h"
#include "engine/internal/submit.h"

namespace lakelet::engine {

struct NamedType {
  std::string name;
  LogicalType type;
};
using Columns = std::vector<NamedType>;

// The failure of a query, which keeps what DuckDB said of it.
class QueryFailure : public Error {
 public:
  explicit QueryFailure(const duckdb::ErrorData& cause)
      : Error(FromDuckDb(cause)), cause_(std::make_shared<duckdb::ErrorData>(cause)) {}

  const duckdb::ErrorData& Cause() const { return *cause_; }

 private:
  std::shared_ptr<const duckdb::ErrorData> cause_;
};

// Takes the rows of a query on the threads that make them.
class RowSink {
 public:
  virtual ~RowSink() = default;

  // Called first, once the query is bound.
  virtual void Begin(ClientContext& context, const Columns& columns) = 0;

  // Called by each thread for a function of its own, never by two at once.
  using Consumer = std::function<void(DataChunk&)>;
  virtual Consumer NewConsumer() = 0;

  // Called after the last row, while the query is still open.
  virtual void End() {}
};

// Runs the queries that one statement is made of, one after another, in the statement's session and
// with its parameters. Everything here throws Error.
class Queries {
 public:
  explicit Queries(ClientContext& context) : context_(context) {}
  Queries(ClientContext& context, const duckdb::SQLStatement& statement,
          BoundParameters& parameters)
      : context_(context), statement_(&statement), parameters_(&parameters) {}

  ClientContext& Context() const { return context_; }

  // With `in_order` one thread takes all the rows, in the query's order.
  void Drain(Query query, RowSink& sink, bool in_order = false) const;

  // For results known to be small.
  std::vector<std::vector<Value>> Fetch(Query query) const;
  Value Evaluate(Expr expression) const;

  Columns Describe(Query query) const;

  // The same for a query without parameters, but with CSV types as they were guessed.
  Columns Bind(Query query) const;

  // Runs one of DuckDB's own statements to its end.
  duckdb::unique_ptr<duckdb::QueryResult> Run(
      duckdb::unique_ptr<duckdb::SQLStatement> statement) const;

 private:
  duckdb::unique_ptr<duckdb::QueryResult> Run(Query query) const;

  ClientContext& context_;
  const duckdb::SQLStatement* statement_ = nullptr;
  BoundParameters* parameters_ = nullptr;
};

// Runs work that needs DuckDB's catalog, whether or not a query is being bound.
void InTransaction(ClientContext& context, const std::function<void()>& work);

// Exactly one file, whatever characters its name has.
Relation ReadParquet(const std::string& path);

}  // namespace lakelet::engine
