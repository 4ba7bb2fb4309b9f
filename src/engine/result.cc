#include "engine/result.h"

#include <deque>

#include "engine/databricks/dialect.h"
#include "engine/detach.h"
#include "engine/internal/contexts.h"
#include "engine/internal/errors.h"
#include "engine/internal/result_impl.h"
#include "engine/internal/session_state.h"
#include "engine/internal/vector_text.h"
#include "engine/internal/wanted_format.h"
#include "render/text_column.h"
#include "spark/errors.h"

namespace lakelet::engine {

struct Result::Impl {
  duckdb::shared_ptr<duckdb::ClientContext> context;
  std::vector<render::Column> columns;
  std::optional<uint64_t> changed_rows;
  bool is_plan = false;
  // At most one of these is set.
  std::unique_ptr<duckdb::QueryResultStream<>> stream;
  duckdb::unique_ptr<duckdb::QueryResult> held;
  mutable std::deque<std::unique_ptr<render::Batch>> ahead;  // read, but not yet handed out
  mutable bool is_detached = false;
};

namespace {

class ChunkBatch : public render::Batch {
 public:
  ChunkBatch(duckdb::shared_ptr<duckdb::ClientContext> context,
             duckdb::unique_ptr<duckdb::DataChunk> chunk)
      : context_(std::move(context)), chunk_(std::move(chunk)) {}

  size_t Rows() const override { return chunk_->size(); }
  duckdb::DataChunk& Chunk() const { return *chunk_; }

  void Text(size_t column, render::Notation notation, render::TextColumn& out) const override {
    const auto add = notation == render::Notation::kJson ? AddJsonText : AddPlainText;
    Translated([&] { add(*context_, chunk_->data[column], Rows(), out); });
  }

 private:
  duckdb::shared_ptr<duckdb::ClientContext> context_;  // knows the time zone, and owns the memory
  duckdb::unique_ptr<duckdb::DataChunk> chunk_;
};

bool IsDatabricks(duckdb::ClientContext& context) {
  return SessionState::Of(context).SqlDialect() == Dialect::kDatabricks;
}

std::string TypeName(duckdb::ClientContext& context, const duckdb::LogicalType& type) {
  if (IsDatabricks(context)) return SparkTypeName(type);
  return type.id() == duckdb::LogicalTypeId::SQLNULL ? "NULL" : type.ToString();
}

std::vector<render::Column> ColumnsOf(duckdb::ClientContext& context,
                                      const duckdb::QueryResult& query) {
  std::vector<render::Column> columns;
  for (const duckdb::LogicalType& type : query.GetTypes()) {
    columns.push_back({.name = query.ColumnName(columns.size()).GetIdentifierName(),
                       .type = TypeName(context, type),
                       .numeric = type.IsNumeric()});
  }
  return columns;
}

}  // namespace

Result FinishedResult(std::optional<uint64_t> changed_rows) {
  return Result(std::make_unique<Result::Impl>(Result::Impl{.changed_rows = changed_rows}));
}

Result StreamedResult(duckdb::ClientContext& context,
                      duckdb::unique_ptr<duckdb::QueryResult> query) {
  auto impl = std::make_unique<Result::Impl>();
  impl->context = context.shared_from_this();
  impl->columns = ColumnsOf(context, *query);
  impl->stream = std::make_unique<duckdb::QueryResultStream<>>(std::move(query));
  return Result(std::move(impl));
}

Result HeldResult(duckdb::ClientContext& context, duckdb::unique_ptr<duckdb::QueryResult> query) {
  query->Complete();
  if (query->HasError()) throw FromDuckDb(query->GetErrorObject());

  auto impl = std::make_unique<Result::Impl>();
  impl->context = context.shared_from_this();
  const duckdb::StatementReturnType returns = query->GetStatementProperties().return_type;
  if (returns == duckdb::StatementReturnType::QUERY_RESULT) {
    impl->columns = ColumnsOf(context, *query);
    impl->is_plan = query->GetStatementType() == duckdb::StatementType::EXPLAIN_STATEMENT;
    impl->held = std::move(query);
  } else if (returns == duckdb::StatementReturnType::CHANGED_ROWS) {
    if (const auto count = query->Fetch()) {
      impl->changed_rows = count->GetValue(0, 0).GetValue<uint64_t>();
    }
  }
  return Result(std::move(impl));
}

Result::Result(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Result::Result(Result&&) noexcept = default;
Result& Result::operator=(Result&&) noexcept = default;
Result::~Result() = default;

bool Result::IsPlan() const {
  return impl_->is_plan;
}

std::optional<uint64_t> Result::ChangedRows() const {
  return impl_->changed_rows;
}

const std::vector<render::Column>& Result::Columns() const {
  return impl_->columns;
}

std::unique_ptr<render::Batch> Result::Next() {
  if (impl_->is_detached && impl_->ahead.empty()) return nullptr;
  if (!impl_->ahead.empty()) {
    std::unique_ptr<render::Batch> batch = std::move(impl_->ahead.front());
    impl_->ahead.pop_front();
    return batch;
  }
  return Translated([&]() -> std::unique_ptr<render::Batch> {
    duckdb::unique_ptr<duckdb::DataChunk> chunk;
    if (const auto& stream = impl_->stream) {
      if (!stream->HasError()) chunk = stream->Fetch();
      if (stream->HasError()) {
        const Error error = FromDuckDb(stream->GetErrorObject());
        throw IsDatabricks(*impl_->context) ? spark::WithClass(error) : Error(error);
      }
    } else if (impl_->held) {
      SessionState::Of(*impl_->context).ThrowIfInterrupted();
      chunk = impl_->held->Fetch();
    }
    if (!chunk) return nullptr;
    return std::make_unique<ChunkBatch>(impl_->context, std::move(chunk));
  });
}

std::vector<Result::TextRow> Result::ReadAll() {
  std::vector<TextRow> rows;
  while (const std::unique_ptr<render::Batch> batch = Next()) {
    const size_t first = rows.size();
    rows.resize(first + batch->Rows(), TextRow(Columns().size()));
    for (size_t column = 0; column < Columns().size(); ++column) {
      render::TextColumn text;
      batch->Text(column, render::Notation::kPlain, text);
      for (size_t row = 0; row < text.Size(); ++row) {
        if (!text.IsNull(row)) rows[first + row][column] = text[row];
      }
    }
  }
  return rows;
}

bool ReadAhead(Result& result) {
  std::unique_ptr<render::Batch> first = result.Next();
  std::unique_ptr<render::Batch> second = first ? result.Next() : nullptr;
  const Result::Impl& impl = result.Internals();
  const bool is_all = !second;
  if (second) impl.ahead.push_front(std::move(second));
  if (first) impl.ahead.push_front(std::move(first));
  impl.is_detached = impl.is_detached || is_all;
  return is_all;
}

Result Detach(Result& result) {
  if (const Result::Impl& impl = result.Internals(); impl.stream && !impl.is_detached) {
    std::deque<std::unique_ptr<render::Batch>> rest;
    while (auto batch = result.Next()) rest.push_back(std::move(batch));
    impl.ahead = std::move(rest);
    impl.is_detached = true;
  }
  return std::exchange(result, FinishedResult(std::nullopt));
}

duckdb::ClientContext& ContextOf(const Result::Impl& result) {
  return *result.context;
}

const duckdb::vector<duckdb::LogicalType>& TypesOf(const Result::Impl& result) {
  return result.stream ? result.stream->GetTypes() : result.held->GetTypes();
}

duckdb::QueryResult& HeldQueryOf(const Result::Impl& result) {
  return *result.held;
}

duckdb::DataChunk& ChunkOf(const render::Batch& batch) {
  return static_cast<const ChunkBatch&>(batch).Chunk();
}

}  // namespace lakelet::engine
