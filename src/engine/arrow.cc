#include "engine/arrow.h"

#include <duckdb/common/arrow/arrow_converter.hpp>
#include <duckdb/main/retained_result_collection.hpp>

#include <deque>

#include "base/pipeline.h"
#include "engine/dialect/ast.h"
#include "engine/internal/arrow_builder.h"
#include "engine/internal/arrow_stream.h"
#include "engine/internal/contexts.h"
#include "engine/internal/errors.h"
#include "engine/internal/wanted_format.h"

namespace lakelet::engine {
namespace {

using duckdb::ArrowArrayWrapper;

// Well below the 2 GiB that a column's 32-bit offsets can span.
constexpr size_t kBatchBytes = size_t{64} << 20;
// Few enough for their chunks to be still in the cache when they are converted.
constexpr size_t kPieceRows = size_t{1} << 15;

// Lets a query's own threads make its rows as Arrow.
class BatchFormat final : public duckdb::ResultFormatBase<BatchFormat> {
 public:
  using T = ArrowArrayWrapper;
  static constexpr const char* NAME = "lakelet_arrow";  // NOLINT(readability-identifier-naming)

  struct GlobalState : duckdb::ResultFormatGlobalState {
    duckdb::ResultFormatContext context;
  };

  explicit BatchFormat(bool has_views) : has_views_(has_views) {}

  static duckdb::unique_ptr<T> UnpackUnit(duckdb::unique_ptr<duckdb::ResultUnit> unit) {
    return unit ? make_uniq<T>(std::move(static_cast<Unit&>(*unit).array)) : nullptr;
  }

  const char* Name() const override { return NAME; }

  duckdb::unique_ptr<duckdb::ResultFormatGlobalState> InitGlobal(
      const duckdb::ResultFormatContext& context) override {
    auto global = make_uniq<GlobalState>();
    global->context = context;
    return global;
  }

  duckdb::unique_ptr<duckdb::ResultFormatLocalState> InitLocal(
      duckdb::ResultFormatGlobalState& global) override {
    return make_uniq<Local>(static_cast<GlobalState&>(global).context, has_views_);
  }

  void AppendToUnit(duckdb::ResultFormatGlobalState& /*global*/,
                    duckdb::ResultFormatLocalState& local, DataChunk& chunk) override {
    Guard([&] { BuilderOf(local).Append(chunk); });
  }

  bool IsUnitFinished(duckdb::ResultFormatLocalState& local) override {
    return BuilderOf(local).Rows() >= kPieceRows || BuilderOf(local).Bytes() >= kBatchBytes;
  }

  duckdb::unique_ptr<duckdb::ResultUnit> FinishUnit(
      duckdb::ResultFormatGlobalState& /*global*/, duckdb::ResultFormatLocalState& local) override {
    return BuilderOf(local).Rows() == 0 ? nullptr : make_uniq<Unit>(BuilderOf(local));
  }

 private:
  struct Local : duckdb::ResultFormatLocalState {
    Local(const duckdb::ResultFormatContext& context, bool has_views)
        : builder(context.types, context.client_properties, has_views) {}
    ArrowBuilder builder;
  };

  struct Unit : duckdb::ResultUnit {
    explicit Unit(ArrowBuilder& builder)
        : ResultUnit(builder.Rows(), builder.Bytes()), array(builder.Finish()) {}
    ArrowArrayWrapper array;
  };

  static ArrowBuilder& BuilderOf(duckdb::ResultFormatLocalState& local) {
    return static_cast<Local&>(local).builder;
  }

  bool has_views_;
};

class ResultProducer final : public ArrowProducer {
 public:
  ResultProducer(Result result, size_t batch_rows)
      : batch_rows_(batch_rows), result_(std::move(result)) {
    if (!result_->ReturnsRows()) throw Error(ErrorKind::kUsage, "The statement gave no rows");
    context_ = ContextOf(result_->Internals()).shared_from_this();
    properties_ = context_->GetClientProperties();
    types_ = TypesOf(result_->Internals());
    for (const render::Column& column : result_->Columns()) names_.push_back(column.name);
    duckdb::ArrowSchemaWrapper refused_now_if_unsupported;
    Schema(refused_now_if_unsupported.arrow_schema);
  }

  void Schema(ArrowSchema& out) override {
    duckdb::ArrowConverter::ToArrowSchema(&out, types_, names_, properties_);
    for (size_t index = 0; has_views_ && index < types_.size(); ++index) {
      if (ArrowBuilder::IsPlainText(types_[index])) out.children[index]->format = "vu";
    }
  }

  void Next(ArrowArray& out) override {
    if (ready_.empty()) {
      ArrowBuilder builder(types_, properties_);
      ready_.push_back(Convert(builder, [&] { return NextRows(); }));
    }
    ready_.front().MoveTo(out);
    ready_.pop_front();
  }

  // For a result that was made as Arrow.
  void TakeAll(bool has_views) {
    duckdb::QueryResult& query = HeldQueryOf(result_->Internals());
    has_views_ = has_views;
    for (const auto& array : query.Collection<BatchFormat>()) ready_.push_back(std::move(*array));
    result_.reset();
  }

  // Converts on every thread.
  void ReadAll() {
    struct Piece {
      ArrowBuilder builder;
      std::deque<std::unique_ptr<render::Batch>> batches;
      size_t rows = 0;
      std::vector<ArrowArrayWrapper> arrays;
    };
    std::deque<Piece> pieces;
    while (pieces.size() < context_->db->NumberOfThreads()) {
      pieces.push_back({ArrowBuilder(types_, properties_)});
    }
    const auto read = [&](size_t worker) {
      Piece& piece = pieces[worker];
      for (piece.rows = 0; piece.rows < batch_rows_;) {
        std::unique_ptr<render::Batch> batch = NextRows();
        if (!batch) break;
        piece.rows += piece.batches.emplace_back(std::move(batch))->Rows();
      }
      return piece.rows > 0;
    };
    const auto work = [&](size_t worker) {
      Piece& piece = pieces[worker];
      while (!piece.batches.empty()) {
        piece.arrays.push_back(Convert(piece.builder, [&] {
          std::unique_ptr<render::Batch> batch;
          if (piece.batches.empty()) return batch;
          batch = std::move(piece.batches.front());
          piece.batches.pop_front();
          return batch;
        }));
      }
    };
    const auto write = [&](size_t worker) {
      for (ArrowArrayWrapper& array : pieces[worker].arrays) ready_.push_back(std::move(array));
      pieces[worker].arrays.clear();
    };
    ParallelPipeline(pieces.size(), {read, work, write});
  }

 private:
  std::unique_ptr<render::Batch> NextRows() {
    std::unique_ptr<render::Batch> batch = result_ ? result_->Next() : nullptr;
    if (!batch) result_.reset();
    return batch;
  }

  // Gives a released array if `next` has no rows.
  ArrowArrayWrapper Convert(ArrowBuilder& builder,
                            const std::function<std::unique_ptr<render::Batch>()>& next) const {
    while (const std::unique_ptr<render::Batch> batch = next()) {
      builder.Append(ChunkOf(*batch));
      if (builder.Rows() >= batch_rows_ || builder.Bytes() >= kBatchBytes) break;
    }
    return builder.Finish();
  }

  size_t batch_rows_;
  bool has_views_ = false;
  duckdb::shared_ptr<ClientContext> context_;
  std::optional<Result> result_;
  duckdb::ClientProperties properties_;
  duckdb::vector<LogicalType> types_;
  duckdb::vector<std::string> names_;
  std::deque<ArrowArrayWrapper> ready_;
};

}  // namespace

void ExportArrow(Result result, ArrowArrayStream& out, size_t batch_rows) {
  Translated([&] {
    ArrowProducer::Export(std::make_unique<ResultProducer>(std::move(result), batch_rows), out);
  });
}

void ExportArrowAtOnce(Result result, ArrowArrayStream& out) {
  Translated([&] {
    auto producer = std::make_unique<ResultProducer>(std::move(result), kPieceRows);
    producer->ReadAll();
    ArrowProducer::Export(std::move(producer), out);
  });
}

void QueryToArrow(Session& session, std::string_view sql, const std::vector<Parameter>& parameters,
                  ArrowArrayStream& out, bool prefers_views) {
  auto& states = *ContextOf(session.Internals()).registered_state;
  const auto wanted = states.GetOrCreate<WantedFormat>(WantedFormat::kKey);
  wanted->format = duckdb::make_shared_ptr<BatchFormat>(prefers_views);
  std::optional<Result> result;
  try {
    result = session.Execute(sql, parameters);
  } catch (...) {
    states.Remove(WantedFormat::kKey);
    throw;
  }
  states.Remove(WantedFormat::kKey);
  if (!wanted->was_used) return ExportArrowAtOnce(std::move(*result), out);
  Translated([&] {
    auto producer = std::make_unique<ResultProducer>(std::move(*result), kArrowBatchRows);
    producer->TakeAll(prefers_views);
    ArrowProducer::Export(std::move(producer), out);
  });
}

}  // namespace lakelet::engine
