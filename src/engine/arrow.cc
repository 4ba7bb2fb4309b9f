#include "engine/arrow.h"

#include <duckdb/common/arrow/arrow_appender.hpp>
#include <duckdb/function/table/arrow.hpp>
#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/parser/statement/create_statement.hpp>

#include <cerrno>
#include <deque>

#include "engine/dialect/ast.h"
#include "engine/internal/contexts.h"
#include "engine/internal/errors.h"
#include "engine/internal/submit.h"

namespace lakelet::engine {
namespace {

using duckdb::ArrowArrayWrapper;

// Well below the 2 GiB that a column's 32-bit offsets can span.
constexpr size_t kBatchBytes = size_t{64} << 20;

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
    if (ready_.empty() && !ReadBatch()) return;
    ready_.front().MoveTo(out);
    ready_.pop_front();
  }

  bool ReadBatch() {
    if (!result_) return false;
    duckdb::ArrowAppender appender(types_, STANDARD_VECTOR_SIZE, properties_, {});
    do {
      const std::unique_ptr<render::Batch> batch = result_->Next();
      if (!batch) {
        result_.reset();
        break;
      }
      appender.Append(ChunkOf(*batch), 0, batch->Rows(), batch->Rows());
    } while (appender.RowCount() < batch_rows_ && appender.ByteSize() < kBatchBytes);
    if (appender.RowCount() == 0) return false;
    ready_.emplace_back().arrow_array = appender.Finalize();
    return true;
  }

 private:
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

// A shallow copy of a schema or an array, which keeps the batches alive until it is released.
template <class Part>
void Lend(const Part& part, const std::shared_ptr<ImportedBatches>& owner, Part& out) {
  out = part;
  out.private_data = new std::shared_ptr<ImportedBatches>(owner);
  out.release = [](Part* lent) {
    delete static_cast<std::shared_ptr<ImportedBatches>*>(lent->private_data);
    lent->release = nullptr;
  };
}

class ImportProducer final : public Producer {
 public:
  explicit ImportProducer(std::shared_ptr<ImportedBatches> batches)
      : batches_(std::move(batches)) {}

  void Schema(ArrowSchema& out) override { Lend(batches_->schema.arrow_schema, batches_, out); }

  void Next(ArrowArray& out) override {
    if (next_ < batches_->arrays.size()) {
      Lend(batches_->arrays[next_++]->arrow_array, batches_, out);
    }
  }

 private:
  std::shared_ptr<ImportedBatches> batches_;
  size_t next_ = 0;
};

struct ImportFactory final : duckdb::ArrowScanFactory {
  void GetSchema(ArrowSchema& out) override { ImportProducer(batches).Schema(out); }

  duckdb::unique_ptr<duckdb::ArrowArrayStreamWrapper> ProduceStream(
      duckdb::ArrowStreamParameters& /*parameters*/) override {
    auto stream = make_uniq<duckdb::ArrowArrayStreamWrapper>();
    Producer::Export(std::make_unique<ImportProducer>(batches), stream->arrow_array_stream);
    return stream;
  }

  std::shared_ptr<ImportedBatches> batches = std::make_shared<ImportedBatches>();
};

}  // namespace

void ExportArrow(Result result, ArrowArrayStream& out, size_t batch_rows) {
  Translated([&] {
    Producer::Export(std::make_unique<ResultProducer>(std::move(result), batch_rows), out);
  });
}

void ExportArrowAtOnce(Result result, ArrowArrayStream& out) {
  Translated([&] {
    auto producer = std::make_unique<ResultProducer>(std::move(result), kArrowBatchRows);
    while (producer->ReadBatch()) {
    }
    Producer::Export(std::move(producer), out);
  });
}

void CreateArrowView(Session& session, const std::string& name, ArrowArrayStream& stream) {
  Translated([&] {
    duckdb::ArrowArrayStreamWrapper source;
    source.arrow_array_stream = stream;
    stream.release = nullptr;

    const auto factory = duckdb::make_shared_ptr<ImportFactory>();
    source.GetSchema(factory->batches->schema);
    if (std::string_view(factory->batches->schema.arrow_schema.format) != "+s") {
      throw Error(ErrorKind::kUsage, "This is a single column. Pass a table or a frame");
    }
    for (auto array = source.GetNextChunk(); array->arrow_array.release != nullptr;
         array = source.GetNextChunk()) {
      factory->batches->arrays.push_back(array);
    }

    Relation scan = TableCall("arrow_scan_dumb", {});
    scan->Cast<duckdb::TableFunctionRef>().bind_info = factory;
    auto view = make_uniq<duckdb::CreateViewInfo>(NameOf({name}));
    view->temporary = true;
    view->on_conflict = duckdb::OnCreateConflict::REPLACE_ON_CONFLICT;
    view->query = make_uniq<duckdb::SelectStatement>();
    view->query->node = Select({}, std::move(scan));
    auto statement = make_uniq<duckdb::CreateStatement>();
    statement->info = std::move(view);
    session.Execute("SELECT 1");  // ends whatever came before, and forgets its interrupt
    BoundParameters none;
    Submit(ContextOf(session.Internals()), std::move(statement), none);
  });
}

}  // namespace lakelet::engine
