// A frame as a view: the part of arrow.h that takes rows in.

#include <duckdb/function/table/arrow.hpp>
#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/parser/statement/create_statement.hpp>

#include "engine/arrow.h"
#include "engine/dialect/ast.h"
#include "engine/internal/arrow_stream.h"
#include "engine/internal/contexts.h"
#include "engine/internal/session_state.h"
#include "engine/internal/submit.h"

namespace lakelet::engine {
namespace {

using duckdb::ArrowArrayWrapper;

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
class ImportProducer final : public ArrowProducer {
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
    ArrowProducer::Export(std::make_unique<ImportProducer>(batches, std::move(columns)),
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
