#include "engine/parquet/safe_scan.h"

#include <atomic>
#include <duckdb/catalog/catalog_entry/table_function_catalog_entry.hpp>
#include <duckdb/common/multi_file/multi_file_states.hpp>
#include <duckdb/parser/parsed_data/create_table_function_info.hpp>

#include "base/parallel.h"
#include "engine/internal/errors.h"
#include "engine/parquet/widening.h"
#include "parquet/footer.h"

namespace lakelet::engine {
namespace {

using duckdb::Identifier;
using duckdb::LogicalType;

// The same in every database of the process.
std::atomic<duckdb::table_function_bind_t> duckdb_bind;

// Our reader compares schemas far faster than DuckDB's would, so files that agree cost little.
bool SchemasMayDiffer(const duckdb::vector<duckdb::OpenFileInfo>& files, size_t threads) {
  std::vector<parquet::FooterReader> readers(threads);
  std::vector<std::string> firsts(threads);  // the first schema that each thread met
  std::atomic<bool> may_differ = false;
  ParallelFor(files.size(), threads, [&](size_t index, size_t worker) {
    if (may_differ) return;
    try {
      const parquet::Footer footer =
          readers[worker].Read(*storage::LocalStorage().Open(files[index].path));
      if (firsts[worker].empty()) firsts[worker] = footer.encoded_schema;
      if (firsts[worker] != footer.encoded_schema) may_differ = true;
    } catch (const Error& error) {
      // A broken file is for the scan to report, and only if no filter on partitions leaves it out.
      if (error.Kind() != ErrorKind::kInvalidData) may_differ = true;
    }
  });
  std::erase(firsts, "");
  return may_differ || std::ranges::adjacent_find(firsts, std::not_equal_to()) != firsts.end();
}

class DriftAwareReader : public duckdb::MultiFileReader {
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

  bool HasDrift() const { return has_drift_; }

 private:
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
      safe.AddFunction(std::move(function));
    }
    duckdb::CreateTableFunctionInfo info(std::move(safe));
    info.on_conflict = duckdb::OnCreateConflict::REPLACE_ON_CONFLICT;
    loader.RegisterFunction(std::move(info));
  }
}

}  // namespace lakelet::engine
