#include "engine/delta/scan.h"

#include <duckdb/catalog/catalog_entry/table_function_catalog_entry.hpp>
#include <duckdb/common/multi_file/multi_file_states.hpp>
#include <duckdb/common/type_visitor.hpp>
#include <duckdb/function/partition_stats.hpp>

#include "delta/deletion_vector.h"
#include "delta/statistics.h"
#include "delta/text.h"
#include "engine/delta/file_list.h"
#include "engine/delta/lakehouse.h"
#include "engine/delta/stored_casts.h"
#include "engine/delta/types.h"
#include "engine/delta/upkeep.h"
#include "engine/internal/errors.h"
#include "engine/parquet/flat_reader.h"

namespace lakelet::engine {
namespace {

using ColumnSpec = duckdb::MultiFileColumnDefinition;
using ColumnSpecs = duckdb::vector<ColumnSpec>;

constexpr const char* kScanFunction = "lakelet_delta_scan";

struct ScanInfo final : duckdb::TableFunctionInfo {
  explicit ScanInfo(ScanSpec from) : scan(std::make_shared<ScanSpec>(std::move(from))) {}

  std::shared_ptr<const ScanSpec> scan;
  std::shared_ptr<delta::Predicate> read;
};

class RowFilter final : public duckdb::DeleteFilter {
 public:
  explicit RowFilter(ScanSpec::Rows rows) : rows_(std::move(rows)) {}

  idx_t Filter(duckdb::row_t first, idx_t count, duckdb::SelectionVector& kept) override {
    kept.Initialize(STANDARD_VECTOR_SIZE);
    return rows_.set->Select(static_cast<uint64_t>(first), count, rows_.wanted, kept.data());
  }

 private:
  ScanSpec::Rows rows_;
};

ColumnSpec SpecOf(const delta::Field& field) {
  ColumnSpec spec(field.name, ToDuckDbType(field.type));
  spec.default_expression = Constant(Value(spec.type));
  for (const delta::Field& child : field.type.fields) spec.children.push_back(SpecOf(child));
  return spec;
}

// A file nearly always has a column where the table has it, or a few places before.
ColumnSpec* FindStored(const delta::Field& field, size_t place, ColumnSpecs& stored, bool by_id) {
  const auto is_it = [&](const ColumnSpec& column) {
    if (!by_id || !field.id) return delta::SameName(TextOf(column.name), field.physical_name);
    return !column.identifier.IsNull() && column.GetIdentifierFieldId() == field.id;
  };
  for (size_t at = std::min(place + 1, stored.size()); at-- > 0;) {
    if (is_it(stored[at])) return &stored[at];
  }
  const auto found = std::ranges::find_if(stored, is_it);
  return found == stored.end() ? nullptr : &*found;
}

// Points `spec`, and all inside it, at the file's columns by their names in that file.
void Match(const delta::Field& field, ColumnSpec& spec, ColumnSpec* stored, bool by_id) {
  spec.identifier = Value(stored == nullptr ? "lakelet:absent" : TextOf(stored->name));
  if (stored == nullptr) return;
  if (stored->type.id() == spec.type.id()) {
    const bool is_map = field.type.id == delta::TypeId::kMap;
    ColumnSpecs& children = is_map ? stored->children.at(0).children : stored->children;
    for (size_t i = 0; i < field.type.fields.size(); ++i) {
      const delta::Field& child = field.type.fields[i];
      Match(child, spec.children[i],
            field.type.id == delta::TypeId::kStruct ? FindStored(child, i, children, by_id)
                                                    : &children.at(i),
            by_id);
    }
  }
  if (field.type.id == delta::TypeId::kVariant && stored->type.id() == LogicalTypeId::STRUCT) {
    if (stored->children.size() != 2 || stored->children[0].type != stored->children[1].type) {
      throw Error(ErrorKind::kUnsupported,
                  "The variant '{}' is shredded in a file that does not mark it as a variant",
                  field.name);
    }
    spec.type = stored->type;  // DecodeVariants takes it from there
  } else if (field.type.IsNested()) {
    duckdb::child_list_t<LogicalType> children;
    for (const ColumnSpec& child : spec.children) children.emplace_back(child.name, child.type);
    spec.type = NestedType(field.type.id, std::move(children));
  }
}

// Some writers misstate a file's size, so that is only a reason to count its rows.
void CheckIsLoggedFile(const delta::DataFile& logged, const std::string& path) {
  const std::optional<storage::FileVersion> file = storage::LocalStorage().Examine(path);
  if (!file || std::cmp_equal(file->size, logged.size)) return;
  const std::optional<int64_t> rows = delta::PhysicalRows(logged);
  if (!rows || *rows == RowsInFile(path)) return;
  throw Error(ErrorKind::kInvalidData,
              "'{}' has {} rows, but the log says {}, so it is not the file that was committed. "
              "Restore it from a copy",
              path, RowsInFile(path), *rows);
}

class Reader final : public FlatFirstReader {
 public:
  Reader(std::shared_ptr<const ScanSpec> scan, std::shared_ptr<delta::Predicate> read)
      : scan_(std::move(scan)), read_(std::move(read)) {}

  static duckdb::unique_ptr<MultiFileReader> Make(const duckdb::BoundTableFunction& function) {
    const auto& info = function.function_info->Cast<ScanInfo>();
    return make_uniq<Reader>(info.scan, info.read);
  }

  const ScanSpec& GetScan() const { return *scan_; }

  duckdb::unique_ptr<MultiFileReader> Copy() const override {
    return make_uniq<Reader>(scan_, read_);
  }

  duckdb::shared_ptr<duckdb::MultiFileList> CreateFileList(
      ClientContext& /*context*/, duckdb::vector<duckdb::OpenFileInfo> /*files*/,
      const duckdb::FileGlobInput& /*glob*/) override {
    return duckdb::make_shared_ptr<FileList>(scan_, read_);
  }

  bool Bind(duckdb::MultiFileOptions& options, duckdb::MultiFileList& /*files*/,
            duckdb::vector<LogicalType>& types, duckdb::vector<Identifier>& names,
            duckdb::MultiFileReaderBindData& data) override {
    options.auto_detect_hive_partitioning = false;
    for (const delta::Field& field : scan_->definition->schema.fields)
      data.schema.push_back(SpecOf(field));
    for (const ScanSpec::Extra& extra : scan_->extras) data.schema.push_back(SpecOf(extra.field));
    if (scan_->row_numbers) data.schema.emplace_back(kRowColumn, LogicalType::BIGINT);
    for (const ColumnSpec& column : data.schema) {
      names.push_back(column.name);
      types.push_back(column.type);
    }
    return true;
  }

  void BindOptions(duckdb::MultiFileOptions& /*options*/, duckdb::MultiFileList& /*files*/,
                   duckdb::vector<LogicalType>& /*types*/, duckdb::vector<Identifier>& /*names*/,
                   duckdb::MultiFileReaderBindData& /*data*/) override {}

  duckdb::shared_ptr<duckdb::BaseFileReader> CreateReader(
      ClientContext& context, duckdb::GlobalTableFunctionState& state,
      const duckdb::OpenFileInfo& file, idx_t position,
      const duckdb::MultiFileBindData& data) override {
    if (auto flat = OpenFlat(context, file)) return flat;
    Guard([&] {
      if (storage::LocalStorage().Examine(file.path)) return;
      throw Error(ErrorKind::kNotFound,
                  "[DELTA_FILE_NOT_FOUND] This version of '{}' needs '{}', which is gone: it was "
                  "vacuumed, or deleted by hand. Read a newer version, or restore the file",
                  scan_->root, file.path);
    });
    return MultiFileReader::CreateReader(context, state, file, position, data);
  }

  duckdb::ReaderInitializeType InitializeReader(
      duckdb::MultiFileReaderData& file, const duckdb::MultiFileBindData& data,
      const ColumnSpecs& columns, const duckdb::vector<duckdb::ColumnIndex>& wanted,
      duckdb::optional_ptr<duckdb::TableFilterSet> filters, ClientContext& context,
      duckdb::MultiFileGlobalState& state) override {
    const size_t index =
        state.file_list.Cast<FileList>().IndexAt(file.reader->file_list_idx.GetIndex());
    SettleReader(context, file, data, state, [&](size_t column, duckdb::BaseFileReader& reader) {
      return Guard([&] { return StoredColumn(column, reader); });
    });
    ColumnSpecs specs = columns;
    duckdb::vector<duckdb::ColumnIndex> ids = wanted;
    Guard([&] {
      for (idx_t i = 0; i < ids.size(); ++i) {
        const idx_t column = ids[i].GetPrimaryIndex();
        if (scan_->row_numbers && column + 1 == specs.size()) {
          ids[i] = duckdb::ColumnIndex(COLUMN_IDENTIFIER_FILE_ROW_NUMBER);
        } else if (column < specs.size()) {
          const std::optional<Value> constant = Locate(index, column, specs[column], *file.reader);
          if (constant) file.constant_map.Add(duckdb::MultiFileGlobalIndex(i), *constant);
        }
      }
      CheckIsLoggedFile(*(*scan_->files)[index], file.reader->GetFileName());
      SelectRows(index, *file.reader);
    });
    FinalizeBind(file, data.file_options, data.reader_bind, specs, ids, context, nullptr);
    duckdb::virtual_column_map_t virtual_columns = data.virtual_columns;
    virtual_columns.emplace(COLUMN_IDENTIFIER_FILE_ROW_NUMBER,
                            duckdb::TableColumn(kRowColumn, LogicalType::BIGINT));
    const auto result = CreateMapping(context, file, specs, ids, filters, state.file_list,
                                      data.reader_bind, virtual_columns);
    for (auto& [index, filtered] : file.reader->expression_map) IgnoreTimeZone(filtered.expression);
    for (idx_t i = 0; i < file.expressions.size(); ++i) {
      IgnoreTimeZone(file.expressions[i]);
      const idx_t column = ids[i].GetPrimaryIndex();
      if (column < specs.size() && specs[column].type != columns[column].type) {
        DecodeVariants(context, file.expressions[i], columns[column].type);
      }
    }
    return result;
  }

 private:
  // Null for the row numbers.
  const delta::Field* FieldOf(size_t column) const {
    const std::vector<delta::Field>& own = scan_->definition->schema.fields;
    if (column < own.size()) return &own[column];
    column -= own.size();
    return column < scan_->extras.size() ? &scan_->extras[column].field : nullptr;
  }

  bool FindsColumnsById() const {
    return scan_->definition->Mapping() == delta::ColumnMapping::kId;
  }

  ColumnSpec* StoredColumn(size_t column, duckdb::BaseFileReader& reader) const {
    const delta::Field* field = FieldOf(column);
    if (field == nullptr) return nullptr;
    return FindStored(*field, column, reader.columns, FindsColumnsById());
  }

  // A column's one value in a file, or else nothing, and `spec` then says where the file has it.
  std::optional<Value> Locate(size_t file, size_t column, ColumnSpec& spec,
                              duckdb::BaseFileReader& reader) const {
    const delta::Definition& table = *scan_->definition;
    const size_t own = table.schema.fields.size();
    const delta::Field& field = *FieldOf(column);
    if (column < own && table.IsPartitionColumn(field.name)) {
      return ToValue(delta::PartitionValue(*(*scan_->files)[file], field), field.type);
    }
    if (column >= own && scan_->extras[column - own].constant) {
      if (std::optional<Value> constant = scan_->extras[column - own].constant(file))
        return constant;
    }
    const bool by_id = FindsColumnsById();
    const auto has_id = [](const ColumnSpec& stored) { return !stored.identifier.IsNull(); };
    if (by_id && std::ranges::none_of(reader.columns, has_id)) {
      throw Error(ErrorKind::kInvalidData,
                  "The table finds its columns by id, but '{}' has no field ids",
                  reader.GetFileName());
    }
    ColumnSpec* const stored = StoredColumn(column, reader);
    if (stored == nullptr || field.type.id == delta::TypeId::kVoid) return Value(spec.type);
    Match(field, spec, stored, by_id);
    return std::nullopt;
  }

  void SelectRows(size_t index, duckdb::BaseFileReader& reader) const {
    const delta::DataFile& file = *(*scan_->files)[index];
    ScanSpec::Rows rows = scan_->rows ? scan_->rows(index) : ScanSpec::Rows{};
    if (!rows.set && file.deletion_vector) {
      rows.set = std::make_shared<delta::RowSet>(
          delta::ReadDeletedRows(storage::LocalStorage(), scan_->root, file));
    }
    if (rows.set) reader.deletion_filter = make_uniq<RowFilter>(std::move(rows));
  }

  std::shared_ptr<const ScanSpec> scan_;
  std::shared_ptr<delta::Predicate> read_;
};

const FileList& FilesOf(const duckdb::FunctionData& data) {
  return data.Cast<duckdb::MultiFileBindData>().file_list->Cast<FileList>();
}

// Lets count(*) be answered from the log.
duckdb::vector<duckdb::PartitionStatistics> CountRows(ClientContext& /*context*/,
                                                      duckdb::GetPartitionStatsInput& input) {
  const std::optional<int64_t> rows = FilesOf(*input.bind_data).ExactRows();
  if (!rows) return {};
  duckdb::PartitionStatistics all;
  all.count = static_cast<idx_t>(*rows);
  all.count_type = duckdb::CountType::COUNT_EXACT;
  return {all};
}

// read_parquet, less all that would take a footer's word for what the table holds.
duckdb::TableFunction ScanFunction(ClientContext& context) {
  const auto& entry = duckdb::Catalog::GetEntry<duckdb::TableFunctionCatalogEntry>(
      context, NameOf({"system", "main", "parquet_scan"}));
  duckdb::TableFunction function = *entry.functions.functions.at(0);
  function.SetName("delta_scan");
  function.get_multi_file_reader = Reader::Make;
  function.init_global = Reader::StartScan;
  function.serialize = nullptr;
  function.deserialize = nullptr;
  function.verify_serialization = false;
  function.statistics = [](ClientContext& /*context*/, const duckdb::FunctionData* data,
                           duckdb::column_t column) { return FilesOf(*data).Estimate(column); };
  function.statistics_extended = nullptr;
  function.late_materialization = false;
  function.supports_pushdown_extract = nullptr;
  function.projection_expression_pushdown = nullptr;
  function.get_partition_info = nullptr;
  function.supports_pushdown_type = [](const duckdb::FunctionData& data, idx_t column) {
    const auto& types = data.Cast<duckdb::MultiFileBindData>().types;
    return column >= types.size() ||
           !duckdb::TypeVisitor::Contains(types[column], LogicalTypeId::VARIANT);
  };
  function.get_partition_stats = CountRows;
  function.get_table_entry = [](duckdb::optional_ptr<const duckdb::FunctionData> data) {
    return FilesOf(*data).GetScan().entry;
  };
  return function;
}

duckdb::unique_ptr<duckdb::FunctionData> Bind(ClientContext& context,
                                              duckdb::TableFunction& function, ScanInfo info,
                                              duckdb::vector<LogicalType>& types,
                                              duckdb::vector<Identifier>& names) {
  if (info.scan->is_read) info.read = ReadSet::Of(context).AddScan(info.scan->root);
  duckdb::vector<Value> inputs = {Value(info.scan->root)};
  function.function_info = duckdb::make_shared_ptr<ScanInfo>(std::move(info));
  duckdb::named_argument_map_t options;
  options["can_have_nan"] = Value(true);
  duckdb::vector<LogicalType> no_types;
  duckdb::vector<Identifier> no_names;
  duckdb::BoundTableFunction bound(function);
  const duckdb::TableFunctionRef no_call;
  duckdb::TableFunctionBindInput input(inputs, options, no_types, no_names, nullptr, nullptr, bound,
                                       no_call);
  return function.bind(context, input, types, names);
}

duckdb::unique_ptr<duckdb::FunctionData> BindCall(ClientContext& context,
                                                  duckdb::TableFunctionBindInput& input,
                                                  duckdb::vector<LogicalType>& types,
                                                  duckdb::vector<Identifier>& names) {
  const auto* info = dynamic_cast<const ScanInfo*>(input.ref.bind_info.get());
  if (info == nullptr) throw Error(ErrorKind::kQuery, "To read a Delta table, write delta.`path`");
  duckdb::TableFunction function = ScanFunction(context);
  auto data = Bind(context, function, *info, types, names);
  input.table_function = duckdb::BoundTableFunction(function);
  return data;
}

}  // namespace

ScanSpec ScanSpec::Of(const delta::SnapshotPtr& snapshot) {
  return {.root = snapshot->root,
          .definition = snapshot->definition,
          .files = {snapshot, &snapshot->files},
          .is_read = true};
}

duckdb::TableFunction BindScan(ClientContext& context, ScanSpec scan,
                               duckdb::unique_ptr<duckdb::FunctionData>& bind_data) {
  duckdb::TableFunction function = ScanFunction(context);
  duckdb::vector<LogicalType> types;
  duckdb::vector<Identifier> names;
  bind_data = Bind(context, function, ScanInfo(std::move(scan)), types, names);
  return function;
}

Relation ScanRelation(ScanSpec scan, const std::string& alias) {
  Relation call = TableCall(kScanFunction, {});
  call->Cast<duckdb::TableFunctionRef>().bind_info =
      duckdb::make_shared_ptr<ScanInfo>(std::move(scan));
  call->alias = Identifier(alias);
  return call;
}

void RegisterScan(duckdb::ExtensionLoader& loader) {
  loader.RegisterFunction(duckdb::TableFunction(kScanFunction, duckdb::FunctionSignature(), nullptr,
                                                kGuarded<BindCall>));
}

}  // namespace lakelet::engine
