#include "engine/parquet/safe_scan.h"

#include <atomic>
#include <duckdb/catalog/catalog_entry/table_function_catalog_entry.hpp>
#include <duckdb/common/multi_file/table_function_multi_file.hpp>
#include <duckdb/parser/parsed_data/create_table_function_info.hpp>

#include "base/parallel.h"
#include "engine/internal/errors.h"
#include "engine/parquet/flat_reader.h"
#include "engine/parquet/widening.h"
#include "parquet/footer.h"
#include "parquet/meaning.h"

namespace lakelet::engine {
namespace {

using duckdb::Identifier;
using duckdb::LogicalType;

// The same in every database of the process.
std::atomic<duckdb::table_function_bind_t> duckdb_bind;

// DuckDB reads a duration as a bare integer, so it would put seconds beside milliseconds.
void RefuseMixedUnits(const duckdb::vector<duckdb::OpenFileInfo>& files,
                      const std::vector<parquet::Durations>& durations) {
  duckdb::case_insensitive_map_t<std::pair<size_t, std::string>> firsts;  // a file, and its unit
  for (size_t file = 0; file < files.size(); ++file) {
    for (const auto& [column, unit] : durations[file]) {
      const auto& [first_file, first_unit] = firsts.try_emplace(column, file, unit).first->second;
      if (unit == first_unit) continue;
      throw Error(ErrorKind::kInvalidData,
                  "The column '{}' is {} in '{}', but {} in '{}', and a query sees only the "
                  "numbers. `lakelet inspect` shows which files differ. Read them apart",
                  column, unit, files[file].path, first_unit, files[first_file].path);
    }
  }
}

// Our reader compares schemas far faster than DuckDB's would, so files that agree cost little.
// Throws for a difference that DuckDB cannot see.
bool SchemasMayDiffer(const duckdb::vector<duckdb::OpenFileInfo>& files, size_t threads) {
  struct Worker {
    parquet::FooterReader reader;
    std::string first_schema;
    std::shared_ptr<const parquet::Schema> last_schema;
  };
  std::vector<Worker> workers(threads);
  std::vector<parquet::Durations> durations(files.size());
  std::atomic<bool> may_differ = false;
  ParallelFor(files.size(), threads, [&](size_t index, size_t number) {
    Worker& worker = workers[number];
    try {
      const parquet::Footer footer =
          worker.reader.Read(*storage::LocalStorage().Open(files[index].path));
      if (std::exchange(worker.last_schema, footer.schema) == footer.schema) return;
      if (worker.first_schema.empty()) worker.first_schema = footer.encoded_schema;
      if (worker.first_schema != footer.encoded_schema) may_differ = true;
      for (const parquet::Field& field : footer.schema->fields) {
        AddDurations(field, field.name, durations[index]);
      }
    } catch (const Error& error) {
      // A broken file is for the scan to report, and only if no filter on partitions leaves it out.
      if (error.Kind() != ErrorKind::kInvalidData) may_differ = true;
    }
  });
  RefuseMixedUnits(files, durations);
  std::erase_if(workers, [](const Worker& worker) { return worker.first_schema.empty(); });
  return may_differ || std::ranges::adjacent_find(workers, std::not_equal_to(),
                                                  &Worker::first_schema) != workers.end();
}

// Whether a file has each column that the scan takes from its files, in the same place.
bool HasColumnsOf(const duckdb::MultiFileBindData& scan, const duckdb::BaseFileReader& file) {
  for (size_t i = 0; i < scan.names.size(); ++i) {
    if (scan.IsGeneratedColumn(i)) continue;
    if (i >= file.columns.size() || file.columns[i].name != scan.names[i]) return false;
  }
  return true;
}

class DriftAwareReader : public FlatFirstReader {
 public:
  static duckdb::unique_ptr<duckdb::MultiFileReader> Make(
      const duckdb::BoundTableFunction& /*function*/) {
    return duckdb::make_uniq<DriftAwareReader>();
  }

  using MultiFileReader::CreateFileList;
  duckdb::shared_ptr<duckdb::MultiFileList> CreateFileList(
      duckdb::ClientContext& context, duckdb::vector<duckdb::OpenFileInfo> files,
      const duckdb::FileGlobInput& glob) override {
    threads_ = context.db->NumberOfThreads();
    return MultiFileReader::CreateFileList(context, std::move(files), glob);
  }

  bool Bind(duckdb::MultiFileOptions& options, duckdb::MultiFileList& files,
            duckdb::vector<LogicalType>& types, duckdb::vector<Identifier>& names,
            duckdb::MultiFileReaderBindData& bound) override {
    if (MultiFileReader::Bind(options, files, types, names, bound)) return true;  // a given schema
    if (!options.union_by_name &&
        files.GetExpandResult() == duckdb::FileExpandResult::MULTIPLE_FILES) {
      options.union_by_name = has_drift_ = SchemasMayDiffer(files.GetAllFiles(), threads_);
    }
    return false;
  }

  using MultiFileReader::CreateReader;
  duckdb::shared_ptr<duckdb::BaseFileReader> CreateReader(
      duckdb::ClientContext& context, duckdb::GlobalTableFunctionState& state,
      const duckdb::OpenFileInfo& file, duckdb::idx_t position,
      const duckdb::MultiFileBindData& scan) override {
    if (auto flat = OpenIfAlike(context, file, scan)) return flat;
    return MultiFileReader::CreateReader(context, state, file, position, scan);
  }

  duckdb::ReaderInitializeType InitializeReader(
      duckdb::MultiFileReaderData& file, const duckdb::MultiFileBindData& scan,
      const duckdb::vector<duckdb::MultiFileColumnDefinition>& columns,
      const duckdb::vector<duckdb::ColumnIndex>& wanted,
      duckdb::optional_ptr<duckdb::TableFilterSet> filters, duckdb::ClientContext& context,
      duckdb::MultiFileGlobalState& state) override {
    // The first file comes already open, in the reader from which DuckDB took the schema.
    duckdb::shared_ptr<duckdb::BaseFileReader> spare;
    if (file.file_state == duckdb::MultiFileFileState::OPEN) {
      if (auto flat = OpenIfAlike(context, file.reader->file, scan)) {
        flat->file_list_idx = file.reader->file_list_idx;
        spare = std::exchange(file.reader, std::move(flat));
      }
    }
    const auto find_stored = [&](size_t column, duckdb::BaseFileReader& reader) {
      return scan.IsGeneratedColumn(column) ? nullptr : &reader.columns.at(column);
    };
    SettleReader(context, file, scan, state, find_stored, std::move(spare));
    return MultiFileReader::InitializeReader(file, scan, columns, wanted, filters, context, state);
  }

  bool HasDrift() const { return has_drift_; }

 private:
  static duckdb::shared_ptr<duckdb::BaseFileReader> OpenIfAlike(
      duckdb::ClientContext& context, const duckdb::OpenFileInfo& file,
      const duckdb::MultiFileBindData& scan) {
    // Any option but the one that Bind adds may change what the bytes mean.
    const auto& options = scan.bind_data->Cast<duckdb::TableFunctionMultiFileData>().options;
    if (options.named_parameters.size() != 1 || !scan.reader_bind.schema.empty() ||
        scan.file_options.union_by_name) {
      return nullptr;
    }
    auto flat = OpenFlat(context, file);
    return flat && HasColumnsOf(scan, *flat) ? flat : nullptr;
  }

  size_t threads_ = 1;
  bool has_drift_ = false;
};

// DuckDB has matched the columns by name, but settles for any type that a cast can reach.
void WidenWithoutLoss(duckdb::ClientContext& context, duckdb::MultiFileBindData& scan) {
  duckdb::identifier_map_t<size_t> positions;
  for (size_t index = 0; index < scan.names.size(); ++index) positions[scan.names[index]] = index;
  for (const auto& partition : scan.reader_bind.hive_partitioning_indexes) {
    positions.erase(scan.names[partition.index]);
  }
  for (const auto& file : scan.union_readers) {
    for (size_t index = 0; index < file->names.size(); ++index) {
      const Identifier name(file->names[index]);
      const auto position = positions.find(name);
      const LogicalType& type = file->types[index];
      if (position == positions.end() || type == scan.types[position->second]) continue;
      const auto statistics = HasLongIntegers(type) ? file->GetStatistics(context, name) : nullptr;
      LogicalType& common = scan.types[position->second];
      common = WidenToHold(common, {.file = file->GetFileName(),
                                    .name = file->names[index],
                                    .type = type,
                                    .statistics = statistics.get()});
    }
  }
  scan.columns =
      duckdb::MultiFileColumnDefinition::ColumnsFromNamesAndTypes(scan.names, scan.types);
}

duckdb::unique_ptr<duckdb::FunctionData> Bind(duckdb::ClientContext& context,
                                              duckdb::TableFunctionBindInput& input,
                                              duckdb::vector<LogicalType>& types,
                                              duckdb::vector<Identifier>& names) {
  // It is ignored where the file counts its NaNs.
  if (!input.named_parameters.contains("can_have_nan")) {
    input.named_parameters["can_have_nan"] = duckdb::Value::BOOLEAN(true);
  }
  auto bound = duckdb_bind.load()(context, input, types, names);
  auto& scan = bound->Cast<duckdb::MultiFileBindData>();
  const auto* reader = dynamic_cast<const DriftAwareReader*>(scan.multi_file_reader.get());
  if (reader != nullptr && reader->HasDrift()) {
    WidenWithoutLoss(context, scan);
    types = scan.types;
  }
  return bound;
}

}  // namespace

void MakeParquetScansSafe(duckdb::DatabaseInstance& database) {
  duckdb::ExtensionLoader loader(database, "lakelet");
  for (const char* name : {"read_parquet", "parquet_scan"}) {
    duckdb::TableFunctionSet safe{Identifier(name)};
    for (const auto& original : loader.GetTableFunction(name).functions.functions) {
      duckdb::TableFunction function = *original;
      duckdb_bind = std::exchange(function.bind, kGuarded<Bind>);
      function.get_multi_file_reader = DriftAwareReader::Make;
      function.init_global = FlatFirstReader::StartScan;
      safe.AddFunction(std::move(function));
    }
    duckdb::CreateTableFunctionInfo info(std::move(safe));
    info.on_conflict = duckdb::OnCreateConflict::REPLACE_ON_CONFLICT;
    loader.RegisterFunction(std::move(info));
  }
}

}  // namespace lakelet::engine
