#include "engine/arrow.h"

#include <duckdb/common/arrow/arrow_appender.hpp>
#include <duckdb/common/arrow/arrow_format.hpp>
#include <duckdb/function/table/arrow.hpp>
#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/parser/statement/create_statement.hpp>

#include <cerrno>
#include <deque>

#include "base/pipeline.h"
#include "engine/dialect/ast.h"
#include "engine/internal/contexts.h"
#include "engine/internal/errors.h"
#include "engine/internal/session_state.h"
#include "engine/internal/submit.h"
#include "engine/internal/wanted_format.h"

namespace lakelet::engine {
namespace {

using duckdb::ArrowArrayWrapper;

// Well below the 2 GiB that a column's 32-bit offsets can span.
constexpr size_t kBatchBytes = size_t{64} << 20;
// Few enough for their chunks to be still in the cache when they are converted.
constexpr size_t kPieceRows = size_t{1} << 15;

// What stands behind a C stream.
class Producer {
 public:
  virtual ~Producer() = default;

  virtual void Schema(ArrowSchema& out) = 0;
  // Leaves `out` released after the last batch.
  virtual void Next(ArrowArray& out) = 0;

  static void Export(std::unique_ptr<Producer> producer, ArrowArrayStream& out) {
    out.private_data = producer.release();
    out.get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
      return Of(stream).Reporting([&] { Of(stream).Schema(*schema); });
    };
    out.get_next = [](ArrowArrayStream* stream, ArrowArray* array) {
      array->release = nullptr;
      return Of(stream).Reporting([&] { Of(stream).Next(*array); });
    };
    out.get_last_error = [](ArrowArrayStream* stream) { return Of(stream).error_.c_str(); };
    out.release = [](ArrowArrayStream* stream) {
      delete &Of(stream);
      stream->release = nullptr;
    };
  }

 private:
  static Producer& Of(ArrowArrayStream* stream) {
    return *static_cast<Producer*>(stream->private_data);
  }

  int Reporting(const std::function<void()>& work) {
    try {
      Translated(work);
      return 0;
    } catch (const Error& error) {
      error_ = error.what();
      return error.Kind() == ErrorKind::kInterrupted ? ECANCELED : EIO;
    }
  }

  std::string error_;
};

class ResultProducer final : public Producer {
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
  }

  void Next(ArrowArray& out) override {
    if (ready_.empty()) ready_.push_back(Convert(STANDARD_VECTOR_SIZE, [&] { return NextRows(); }));
    ready_.front().MoveTo(out);
    ready_.pop_front();
  }

  // For a result that was made as Arrow.
  void TakeAll() {
    duckdb::QueryResult& query = HeldQueryOf(result_->Internals());
    while (auto array = query.Fetch<duckdb::ArrowFormat>()) ready_.push_back(std::move(*array));
    result_.reset();
  }

  // Converts on every thread.
  void ReadAll() {
    struct Piece {
      std::deque<std::unique_ptr<render::Batch>> batches;
      size_t rows = 0;
      std::vector<ArrowArrayWrapper> arrays;
    };
    std::vector<Piece> pieces(context_->db->NumberOfThreads());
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
        piece.arrays.push_back(Convert(piece.rows, [&] {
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
  ArrowArrayWrapper Convert(size_t capacity,
                            const std::function<std::unique_ptr<render::Batch>()>& next) const {
    duckdb::ArrowAppender appender(types_, capacity, properties_, {});
    while (const std::unique_ptr<render::Batch> batch = next()) {
      appender.Append(ChunkOf(*batch), 0, batch->Rows(), batch->Rows());
      if (appender.RowCount() >= batch_rows_ || appender.ByteSize() >= kBatchBytes) break;
    }
    ArrowArrayWrapper array;
    if (appender.RowCount() > 0) array.arrow_array = appender.Finalize();
    return array;
  }

  size_t batch_rows_;
  duckdb::shared_ptr<ClientContext> context_;
  std::optional<Result> result_;
  duckdb::ClientProperties properties_;
  duckdb::vector<LogicalType> types_;
  duckdb::vector<std::string> names_;
  std::deque<ArrowArrayWrapper> ready_;
};

struct ImportedBatches {
  duckdb::ArrowSchemaWrapper schema;
  std::vector<duckdb::shared_ptr<ArrowArrayWrapper>> arrays;
};

// Makes `part`, a shallow copy of a schema or an array, keep `owner` alive until it is released.
template <class Part>
void Lend(std::shared_ptr<const void> owner, Part& part) {
  part.private_data = new std::shared_ptr<const void>(std::move(owner));
  part.release = [](Part* lent) {
    delete static_cast<std::shared_ptr<const void>*>(lent->private_data);
    lent->release = nullptr;
  };
}

// Gives the columns that a scan asks for. A frame may be one long batch, which is cut so that
// threads can share it.
class ImportProducer final : public Producer {
 public:
  ImportProducer(std::shared_ptr<ImportedBatches> batches, std::vector<size_t> columns)
      : batches_(std::move(batches)), columns_(std::move(columns)) {}

  void Schema(ArrowSchema& out) override { Lend(batches_, out = batches_->schema.arrow_schema); }

  void Next(ArrowArray& out) override {
    if (next_batch_ == batches_->arrays.size()) return;
    const ArrowArray& whole = batches_->arrays[next_batch_]->arrow_array;
    const int64_t rows = std::min<int64_t>(whole.length - next_row_, DEFAULT_ROW_GROUP_SIZE);
    const auto slice = std::make_shared<Slice>(Slice{.owner = batches_});
    for (const size_t column : columns_) {
      ArrowArray& part = slice->columns.emplace_back(*whole.children[column]);
      part.offset += whole.offset + next_row_;
      part.length = rows;
      if (part.null_count != 0) part.null_count = -1;  // unknown
    }
    for (ArrowArray& part : slice->columns) slice->pointers.push_back(&part);
    out = whole;
    out.offset = 0;
    out.length = rows;
    out.n_children = std::ssize(columns_);
    out.children = slice->pointers.data();
    Lend(slice, out);
    next_row_ += rows;
    if (next_row_ < whole.length) return;
    next_row_ = 0;
    ++next_batch_;
  }

 private:
  struct Slice {
    std::shared_ptr<ImportedBatches> owner;
    std::vector<ArrowArray> columns;
    std::vector<ArrowArray*> pointers;
  };

  std::shared_ptr<ImportedBatches> batches_;
  std::vector<size_t> columns_;
  size_t next_batch_ = 0;
  int64_t next_row_ = 0;
};

struct ImportFactory final : duckdb::ArrowScanFactory {
  void GetSchema(ArrowSchema& out) override { ImportProducer(batches, {}).Schema(out); }

  duckdb::unique_ptr<duckdb::ArrowArrayStreamWrapper> ProduceStream(
      duckdb::ArrowStreamParameters& parameters) override {
    std::vector<size_t> columns;
    for (const auto& [place, column] : parameters.projected_columns.filter_to_col) {
      columns.resize(std::max<size_t>(columns.size(), place + 1));
      columns[place] = column;
    }
    auto stream = make_uniq<duckdb::ArrowArrayStreamWrapper>();
    Producer::Export(std::make_unique<ImportProducer>(batches, std::move(columns)),
                     stream->arrow_array_stream);
    return stream;
  }

  std::shared_ptr<ImportedBatches> batches = std::make_shared<ImportedBatches>();
};

// DuckDB's own scans either convert every column, or leave filters to the stream.
struct FrameScan : duckdb::ArrowTableFunction {
  static constexpr const char* kName = "lakelet_frame";

  static void RegisterOnce(duckdb::DatabaseInstance& database) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    duckdb::ExtensionLoader loader(database, "lakelet");
    if (loader.TryGetTableFunction(kName)) return;
    duckdb::TableFunction scan(kName, duckdb::FunctionSignature(), ArrowScanFunction, ArrowScanBind,
                               ArrowScanInitGlobal, ArrowScanInitLocal);
    scan.get_partition_data = ArrowGetPartitionData;
    scan.projection_pushdown = true;
    scan.cardinality = [](ClientContext& /*context*/, const duckdb::FunctionData* bound) {
      auto& factory = *bound->Cast<duckdb::ArrowScanFunctionData>().factory;
      idx_t rows = 0;
      for (const auto& array : static_cast<const ImportFactory&>(factory).batches->arrays) {
        rows += array->arrow_array.length;
      }
      return make_uniq<duckdb::NodeStatistics>(rows, rows);
    };
    loader.RegisterFunction(std::move(scan));
  }
};

}  // namespace

void ExportArrow(Result result, ArrowArrayStream& out, size_t batch_rows) {
  Translated([&] {
    Producer::Export(std::make_unique<ResultProducer>(std::move(result), batch_rows), out);
  });
}

void ExportArrowAtOnce(Result result, ArrowArrayStream& out) {
  Translated([&] {
    auto producer = std::make_unique<ResultProducer>(std::move(result), kPieceRows);
    producer->ReadAll();
    Producer::Export(std::move(producer), out);
  });
}

void QueryToArrow(Session& session, std::string_view sql, const std::vector<Parameter>& parameters,
                  ArrowArrayStream& out) {
  auto& states = *ContextOf(session.Internals()).registered_state;
  const auto wanted = states.GetOrCreate<WantedFormat>(WantedFormat::kKey);
  wanted->format = duckdb::make_shared_ptr<duckdb::ArrowFormat>(kArrowBatchRows);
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
    producer->TakeAll();
    Producer::Export(std::move(producer), out);
  });
}

void CreateArrowView(Session& session, const std::string& name, ArrowArrayStream& stream) {
  Translated([&] {
    duckdb::ArrowArrayStreamWrapper source;
    source.arrow_array_stream = stream;
    stream.release = nullptr;

    const auto factory = duckdb::make_shared_ptr<ImportFactory>();
    ArrowSchema& schema = factory->batches->schema.arrow_schema;
    if (source.arrow_array_stream.get_schema(&source.arrow_array_stream, &schema) != 0) {
      throw Error(ErrorKind::kInvalidData, "The frame's columns cannot be read");
    }
    if (std::string_view(schema.format) != "+s") {
      throw Error(ErrorKind::kUsage, "This is a single column. Pass a table or a frame");
    }
    for (auto array = source.GetNextChunk(); array->arrow_array.release != nullptr;
         array = source.GetNextChunk()) {
      factory->batches->arrays.push_back(array);
    }

    ClientContext& context = ContextOf(session.Internals());
    FrameScan::RegisterOnce(*context.db);
    Relation scan = TableCall(FrameScan::kName, {});
    scan->Cast<duckdb::TableFunctionRef>().bind_info = factory;
    auto view = make_uniq<duckdb::CreateViewInfo>(NameOf({name}));
    view->temporary = true;
    view->on_conflict = duckdb::OnCreateConflict::REPLACE_ON_CONFLICT;
    view->query = make_uniq<duckdb::SelectStatement>();
    view->query->node = Select({}, std::move(scan));
    auto statement = make_uniq<duckdb::CreateStatement>();
    statement->info = std::move(view);
    SessionState::Of(context).SetInterrupted(false);
    BoundParameters none;
    Submit(context, std::move(statement), none);
  });
}

}  // namespace lakelet::engine
