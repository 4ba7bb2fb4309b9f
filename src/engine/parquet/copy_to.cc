#include "engine/parquet/copy_to.h"

#include "engine/internal/errors.h"
#include "engine/parquet/row_group_encoder.h"
#include "engine/parquet/stored_types.h"

namespace lakelet::engine {
namespace {

using duckdb::FunctionData;
using duckdb::GlobalFunctionData;
using duckdb::PreparedBatchData;
using parquet::Codec;

// Levels are counted in a byte, and each list or map takes two.
constexpr int kDeepestNesting = 100;

std::optional<parquet::Field> StoredField(const std::string& name, const LogicalType& type,
                                          int depth = 0) {
  const std::optional<parquet::Type> stored = StoredType(type);
  if (!stored || name.empty() || depth > kDeepestNesting) return std::nullopt;
  parquet::Field field{.name = name, .type = *stored};
  duckdb::child_list_t<LogicalType> children;
  if (type.id() == LogicalTypeId::STRUCT) {
    children = duckdb::StructType::GetChildTypes(type);
  } else if (type.id() == LogicalTypeId::LIST) {
    children = {{"element", duckdb::ListType::GetChildType(type)}};
  } else if (type.id() == LogicalTypeId::MAP) {
    children = {{"key", duckdb::MapType::KeyType(type)},
                {"value", duckdb::MapType::ValueType(type)}};
  }
  for (const auto& [child_name, child_type] : children) {
    std::optional<parquet::Field> child = StoredField(TextOf(child_name), child_type, depth + 1);
    if (!child) return std::nullopt;
    field.children.push_back(std::move(*child));
  }
  if (field.IsNested() && field.children.empty()) return std::nullopt;
  if (type.id() == LogicalTypeId::MAP) field.children[0].nullable = false;
  return field;
}

std::optional<Codec> CodecIn(const duckdb::CopyInfo& info) {
  std::optional<Codec> codec = Codec::kSnappy;
  for (const auto& [name, values] : info.options) {
    if (name != "compression" && name != "codec") return std::nullopt;
    codec = parquet::CodecNamed(duckdb::StringUtil::Lower(values.at(0).ToString()));
  }
  return codec;
}

// What all the files of a COPY share.
struct Format {
  Format(std::vector<parquet::Field> fields, Codec chosen)
      : layout(std::move(fields)), codec(chosen), encoders(layout, codec) {}

  const parquet::Layout layout;
  const Codec codec;
  EncoderPool encoders;
};

struct Bound final : duckdb::TableFunctionData {
  explicit Bound(std::shared_ptr<Format> shared) : format(std::move(shared)) {}
  duckdb::unique_ptr<FunctionData> Copy() const override { return make_uniq<Bound>(format); }
  std::shared_ptr<Format> format;
};

// Through DuckDB's file system, which keeps a COPY's files out of sight until it has succeeded.
class Output final : public storage::OutputFile {
 public:
  Output(ClientContext& context, const std::string& path)
      : handle_(duckdb::FileSystem::GetFileSystem(context).OpenFile(
            path,
            duckdb::FileFlags::FILE_FLAGS_WRITE | duckdb::FileFlags::FILE_FLAGS_FILE_CREATE_NEW)) {}

  void Append(std::string_view bytes) override {
    handle_->Write(const_cast<char*>(bytes.data()), bytes.size());
  }

 private:
  duckdb::unique_ptr<duckdb::FileHandle> handle_;
};

struct File final : GlobalFunctionData {
  File(ClientContext& context, const std::string& path, std::shared_ptr<Format> shared)
      : format(std::move(shared)),
        writer(std::make_unique<Output>(context, path), format->layout, format->codec) {}

  std::shared_ptr<Format> format;
  parquet::Writer writer;
};

struct Batch final : PreparedBatchData {
  explicit Batch(EncodedRowGroup encoded) : group(std::move(encoded)) {}
  EncodedRowGroup group;
};

duckdb::unique_ptr<GlobalFunctionData> Open(ClientContext& context, FunctionData& bound,
                                            const std::string& path) {
  return make_uniq<File>(context, path, bound.Cast<Bound>().format);
}

duckdb::unique_ptr<PreparedBatchData> Encode(
    ClientContext& /*context*/, FunctionData& bound, GlobalFunctionData& /*file*/,
    duckdb::unique_ptr<duckdb::ColumnDataCollection> rows) {
  return make_uniq<Batch>(bound.Cast<Bound>().format->encoders.Encode(std::move(rows)));
}

void Append(ClientContext& /*context*/, FunctionData& /*bound*/, GlobalFunctionData& file,
            PreparedBatchData& batch) {
  file.Cast<File>().writer.Append(batch.Cast<Batch>().group);
}

void Close(ClientContext& /*context*/, FunctionData& /*bound*/, GlobalFunctionData& file) {
  file.Cast<File>().writer.Close();
}

}  // namespace

void UseOwnEncoder(duckdb::LogicalCopyToFile& copy) {
  using duckdb::LogicalCopyToFile;
  if (copy.function.GetName() != "parquet" || !copy.order_columns.empty() ||
      copy.return_type == duckdb::CopyFunctionReturnType::WRITTEN_FILE_STATISTICS) {
    return;
  }
  const std::optional<Codec> codec = CodecIn(*copy.copy_info);
  if (!codec) return;
  const auto names = LogicalCopyToFile::GetNamesWithoutPartitions(
      copy.names, copy.partition_columns, copy.write_partition_columns);
  const auto types = LogicalCopyToFile::GetTypesWithoutPartitions(
      copy.expected_types, copy.partition_columns, copy.write_partition_columns);
  std::vector<parquet::Field> fields;
  for (size_t i = 0; i < names.size(); ++i) {
    std::optional<parquet::Field> field = StoredField(TextOf(names[i]), types[i]);
    if (!field) return;
    fields.push_back(std::move(*field));
  }
  copy.bind_data = make_uniq<Bound>(std::make_shared<Format>(std::move(fields), *codec));

  duckdb::CopyFunction function("parquet");
  function.extension = copy.function.extension;
  function.execution_mode = copy.function.execution_mode;
  function.copy_to_initialize_local = [](duckdb::ExecutionContext& /*context*/,
                                         FunctionData& /*bound*/) {
    return make_uniq<duckdb::LocalFunctionData>();
  };
  function.copy_to_initialize_global = kGuarded<Open>;
  function.prepare_batch = kGuarded<Encode>;
  function.flush_batch = kGuarded<Append>;
  function.copy_to_finalize = kGuarded<Close>;
  function.file_size_bytes = [](GlobalFunctionData& file) -> idx_t {
    return file.Cast<File>().writer.Size();
  };
  copy.function = std::move(function);
}

}  // namespace lakelet::engine
