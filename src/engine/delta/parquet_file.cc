#include "engine/delta/parquet_file.h"

#include <duckdb/catalog/catalog_entry/copy_function_catalog_entry.hpp>
#include <duckdb/parser/parsed_data/copy_info.hpp>

namespace lakelet::engine {
namespace {

constexpr idx_t kRowGroupRows = 122'880;
constexpr idx_t kRowGroupBytes = idx_t{64} << 20;

const duckdb::CopyFunction& ParquetFunction(ClientContext& context) {
  return duckdb::Catalog::GetEntry<duckdb::CopyFunctionCatalogEntry>(
             context, NameOf({"system", "main", "parquet"}))
      .function;
}

}  // namespace

ParquetFormat::ParquetFormat(ClientContext& context, const Columns& columns, const Options& options)
    : context_(context), function_(ParquetFunction(context)) {
  duckdb::vector<Identifier> names;
  duckdb::child_list_t<Value> unshredded;
  for (const auto& [name, type] : columns) {
    names.emplace_back(name);
    types_.push_back(type);
    if (type.id() == LogicalTypeId::VARIANT)
      unshredded.emplace_back(Identifier(name), Value("NULL"));
  }
  duckdb::CopyInfo info;
  info.options["compression"] = {Value(options.codec)};
  info.options["write_bloom_filter"] = {Value(false)};
  if (!options.field_ids.IsNull()) info.options["field_ids"] = {options.field_ids};
  if (!unshredded.empty()) info.options["shredding"] = {Value::STRUCT(std::move(unshredded))};
  duckdb::CopyFunctionBindInput input(info, function_.function_info);
  bound_ = function_.copy_to_bind(context, input, names, types_);
}

RowGroup ParquetFormat::NewRowGroup() const {
  return make_uniq<duckdb::ColumnDataCollection>(context_, types_);
}

bool ParquetFormat::IsFull(const duckdb::ColumnDataCollection& rows) {
  return rows.Count() >= kRowGroupRows || rows.SizeInBytes() >= kRowGroupBytes;
}

ParquetFile::ParquetFile(const ParquetFormat& format, const std::string& path)
    : format_(format),
      state_(format.function_.copy_to_initialize_global(format.context_, *format.bound_, path)) {
  format.function_.copy_to_get_written_statistics(format.context_, *format.bound_, *state_,
                                                  statistics_);
}

// Even a file that is to be deleted is finished: DuckDB can deadlock when it abandons pending
// writes.
ParquetFile::~ParquetFile() {
  try {
    if (state_) Close();
  } catch (...) {
    state_.reset();
  }
}

void ParquetFile::Write(RowGroup rows) {
  const auto encoded =
      format_.function_.prepare_batch(format_.context_, *format_.bound_, *state_, std::move(rows));
  format_.function_.flush_batch(format_.context_, *format_.bound_, *state_, *encoded);
}

uint64_t ParquetFile::Size() const {
  return format_.function_.file_size_bytes(*state_);
}

const duckdb::CopyFunctionFileStatistics& ParquetFile::Close() {
  const auto state = std::move(state_);
  format_.function_.copy_to_finalize(format_.context_, *format_.bound_, *state);
  return statistics_;
}

}  // namespace lakelet::engine
