#include "engine/delta/checkpoint_codec.h"

#include <fmt/ranges.h>

#include <duckdb/common/vector/vector_iterator.hpp>

#include "delta/ranges.h"
#include "engine/delta/parquet_file.h"
#include "engine/delta/query.h"
#include "engine/delta/types.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {
namespace {

using duckdb::string_t;
using duckdb::Vector;

// Small row groups spread over a reader's threads, which reuse their buffers.
constexpr idx_t kRowGroupActions = 16'384;

// The loose JSON of a value: leaves other than whole numbers and booleans become strings.
std::string ValueJson(const Value& value) {
  if (value.IsNull()) return "null";
  const LogicalType& type = value.type();
  delta::JsonObject object;
  if (type.id() == LogicalTypeId::STRUCT) {
    const auto& children = duckdb::StructValue::GetChildren(value);
    for (idx_t i = 0; i < children.size(); ++i) {
      object.Raw(TextOf(duckdb::StructType::GetChildName(type, i)), ValueJson(children[i]));
    }
    return object.Json();
  }
  if (type.id() == LogicalTypeId::MAP) {
    for (const Value& entry : duckdb::MapValue::GetChildren(value)) {
      const auto& pair = duckdb::StructValue::GetChildren(entry);
      object.Raw(pair[0].ToString(), ValueJson(pair[1]));
    }
    return object.Json();
  }
  if (type.id() == LogicalTypeId::LIST) {
    std::vector<std::string> elements;
    for (const Value& each : duckdb::ListValue::GetChildren(value))
      elements.push_back(ValueJson(each));
    return fmt::format("[{}]", fmt::join(elements, ","));
  }
  const bool bare = type.IsIntegral() || type.id() == LogicalTypeId::BOOLEAN;
  return bare ? value.ToString() : delta::JsonString(value.ToString());
}

// One field of a column of structs. It reads as null if it is absent or has another type.
class Member {
 public:
  Member(Vector* parent, std::string_view name) {
    if (parent == nullptr || parent->GetType().id() != LogicalTypeId::STRUCT) return;
    auto& entries = duckdb::StructVector::GetEntries(*parent);
    for (idx_t i = 0; i < entries.size(); ++i) {
      if (TextOf(duckdb::StructType::GetChildName(parent->GetType(), i)) == name)
        vector_ = &entries[i];
    }
  }

  Vector* Get() const { return vector_; }
  bool Has(idx_t row) const {
    return vector_ != nullptr && !duckdb::FlatVector::IsNull(*vector_, row);
  }

  std::optional<std::string> Text(idx_t row) const {
    if (!Has(row) || vector_->GetType().InternalType() != duckdb::PhysicalType::VARCHAR) return {};
    return duckdb::FlatVector::GetData<string_t>(*vector_)[row].GetString();
  }

  std::optional<int64_t> Number(idx_t row) const {
    if (!Has(row)) return {};
    if (vector_->GetType().id() != LogicalTypeId::BIGINT)
      return vector_->GetValue(row).GetValue<int64_t>();
    return duckdb::FlatVector::GetData<int64_t>(*vector_)[row];
  }

  std::string Json(idx_t row) const { return Has(row) ? ValueJson(vector_->GetValue(row)) : ""; }

 private:
  Vector* vector_ = nullptr;
};

// Reads the `add` or `remove` column straight from its vectors, since nearly all rows are those.
void ReadFiles(Vector& column, idx_t count, bool removed, delta::Files& files) {
  const auto member = [&](std::string_view name) { return Member(&column, name); };
  const Member path = member("path");
  const Member size = member("size");
  const Member time = member(removed ? "deletionTimestamp" : "modificationTime");
  const Member stats = member("stats");
  const Member stats_struct = member("stats_parsed");
  const Member tags = member("tags");
  const Member base_row_id = member("baseRowId");
  const Member row_version = member("defaultRowCommitVersion");
  const Member provider = member("clusteringProvider");
  const Member vector = member("deletionVector");
  const Member values = member("partitionValues");
  const bool is_map = values.Get() != nullptr && values.Get()->GetType().id() == LogicalTypeId::MAP;
  Vector* const entries = is_map ? &duckdb::ListVector::GetChildMutable(*values.Get()) : nullptr;
  const Member keys(entries, "key");
  const Member texts(entries, "value");

  for (idx_t row = 0; row < count; ++row) {
    if (!path.Has(row)) continue;
    auto file = std::make_shared<delta::DataFile>(delta::DataFile{
        .path = path.Text(row).value_or(""),
        .size = size.Number(row).value_or(0),
        .time = time.Number(row).value_or(0),
        .stats = stats.Has(row) ? stats.Text(row).value_or("") : stats_struct.Json(row),
        .tags = tags.Json(row),
        .base_row_id = base_row_id.Number(row),
        .default_row_commit_version = row_version.Number(row),
        .clustering_provider = provider.Text(row).value_or(""),
        .extended = !removed || values.Has(row),
        .stats_from_struct = !stats.Has(row) && stats_struct.Has(row)});
    if (is_map && values.Has(row)) {
      const auto list = duckdb::FlatVector::GetData<duckdb::list_entry_t>(*values.Get())[row];
      for (idx_t i = list.offset; i < list.offset + list.length; ++i) {
        file->partition_values.emplace_back(keys.Text(i).value_or(""), texts.Text(i));
      }
    }
    if (vector.Has(row)) {
      const auto part = [&](std::string_view name) { return Member(vector.Get(), name); };
      file->deletion_vector = std::make_shared<delta::DeletionVector>(
          delta::DeletionVector{.storage_type = part("storageType").Text(row).value_or(""),
                                .path_or_inline = part("pathOrInlineDv").Text(row).value_or(""),
                                .offset = part("offset").Number(row),
                                .size = part("sizeInBytes").Number(row).value_or(0),
                                .cardinality = part("cardinality").Number(row).value_or(0)});
    }
    delta::CheckNumbers(*file);
    files.push_back(std::move(file));
  }
}

// Collects the actions of each thread's rows apart, and joins them in the order of the file.
class ActionSink final : public RowSink {
 public:
  struct Batch {
    delta::Files adds;
    delta::Files removes;
    std::string others;  // lines of JSON
  };

  void Begin(ClientContext& /*context*/, const Columns& columns) override { columns_ = columns; }

  Consumer NewConsumer() override {
    return [this](DataChunk& rows) {
      rows.Flatten();
      Batch batch;
      for (idx_t i = 0; i + 1 < rows.ColumnCount(); ++i)
        Read(columns_[i].name, rows.data[i], batch);
      const auto position = rows.data.back().GetValue(0).GetValue<int64_t>();
      const std::scoped_lock lock(mutex_);
      batches_[position] = std::move(batch);
    };
  }

  void MoveTo(const std::string& path, delta::Actions& actions) {
    for (auto& [position, batch] : batches_) {
      std::ranges::move(batch.adds, std::back_inserter(actions.adds));
      std::ranges::move(batch.removes, std::back_inserter(actions.removes));
      delta::ParseActions(std::move(batch.others), path, actions);
    }
  }

 private:
  static void Read(const std::string& action, Vector& column, Batch& batch) {
    if (action == "add" || action == "remove") {
      ReadFiles(column, column.size(), action == "remove",
                action == "add" ? batch.adds : batch.removes);
      return;
    }
    for (idx_t row = 0; row < column.size(); ++row) {
      if (duckdb::FlatVector::IsNull(column, row)) continue;
      batch.others +=
          delta::JsonObject().Raw(action, ValueJson(column.GetValue(row))).Json() + "\n";
    }
  }

  Columns columns_;
  std::mutex mutex_;
  std::map<int64_t, Batch> batches_;
};

using Fields = duckdb::child_list_t<LogicalType>;

// https://github.com/delta-io/delta/blob/master/PROTOCOL.md#checkpoint-schema
Fields CheckpointColumns(bool v2) {
  const LogicalType text = LogicalType::VARCHAR;
  const LogicalType number = LogicalType::BIGINT;
  const LogicalType small = LogicalType::INTEGER;
  const LogicalType flag = LogicalType::BOOLEAN;
  const LogicalType map = LogicalType::MAP(text, text);
  const LogicalType list = LogicalType::LIST(text);
  const auto record = [](Fields fields) { return LogicalType::STRUCT(std::move(fields)); };
  const auto file = [&](Fields fields) {
    const Fields vector = {{"storageType", text},
                           {"pathOrInlineDv", text},
                           {"offset", small},
                           {"sizeInBytes", small},
                           {"cardinality", number}};
    fields.insert(fields.begin(), {{"path", text},
                                   {"partitionValues", map},
                                   {"size", number},
                                   {"dataChange", flag},
                                   {"deletionVector", record(vector)},
                                   {"baseRowId", number},
                                   {"defaultRowCommitVersion", number}});
    return record(std::move(fields));
  };
  Fields columns = {
      {"txn", record({{"appId", text}, {"version", number}, {"lastUpdated", number}})},
      {"add", file({{"modificationTime", number},
                    {"tags", map},
                    {"clusteringProvider", text},
                    {"stats", text}})},
      {"remove", file({{"deletionTimestamp", number}, {"extendedFileMetadata", flag}})},
      {"metaData", record({{"id", text},
                           {"name", text},
                           {"description", text},
                           {"format", record({{"provider", text}, {"options", map}})},
                           {"schemaString", text},
                           {"partitionColumns", list},
                           {"configuration", map},
                           {"createdTime", number}})},
      {"protocol", record({{"minReaderVersion", small},
                           {"minWriterVersion", small},
                           {"readerFeatures", list},
                           {"writerFeatures", list}})},
      {"domainMetadata", record({{"domain", text}, {"configuration", text}, {"removed", flag}})}};
  if (v2) {
    columns.emplace_back("checkpointMetadata", record({{"version", number}, {"tags", map}}));
    columns.emplace_back("sidecar", record({{"path", text},
                                            {"sizeInBytes", number},
                                            {"modificationTime", number},
                                            {"tags", map}}));
  }
  return columns;
}

// The description of a type that json_transform takes.
std::string StructureJson(const LogicalType& type) {
  if (type.id() == LogicalTypeId::LIST) return R"(["VARCHAR"])";
  if (type.id() != LogicalTypeId::STRUCT) return delta::JsonString(type.ToString());
  delta::JsonObject object;
  for (const auto& [name, child] : duckdb::StructType::GetChildTypes(type)) {
    object.Raw(TextOf(name), StructureJson(child));
  }
  return object.Json();
}

class FileSink final : public RowSink {
 public:
  explicit FileSink(std::string path) : path_(std::move(path)) {}

  void Begin(ClientContext& context, const Columns& columns) override {
    std::vector<delta::Field> fields;
    for (const auto& [name, type] : columns)
      fields.push_back(delta::PlainField(name, ToDeltaType(type, name)));
    format_.emplace(context, storage::LocalStorage(), fields, "snappy");
    file_.emplace(*format_, path_);
    rows_.emplace(format_->NewEncoder());
  }

  Consumer NewConsumer() override {
    return [this](DataChunk& rows) {
      rows_->Append(rows);
      if (std::cmp_greater_equal(rows_->Count(), kRowGroupActions)) file_->Append(rows_->Finish());
    };
  }

  void End() override {
    file_->Append(rows_->Finish());
    file_->Close();
  }

 private:
  std::string path_;
  std::optional<ParquetFormat> format_;
  std::optional<ParquetFile> file_;
  std::optional<RowGroupEncoder> rows_;
};

class Codec final : public delta::CheckpointCodec {
 public:
  explicit Codec(duckdb::DatabaseInstance& database) : database_(database) {}

  void Read(const std::string& path, delta::Actions& actions) override {
    const duckdb::Connection connection(database_);
    ActionSink sink;
    try {
      Exprs columns =
          ListOf(Expr(make_uniq<duckdb::StarExpression>()), ColumnRef({"file_row_number"}));
      Queries(*connection.context).Drain(Select(std::move(columns), ReadParquet(path)), sink);
    } catch (const Error& error) {
      throw Error(error.Kind(), "Cannot read the checkpoint '{}': {}", path, error.what());
    }
    sink.MoveTo(path, actions);
  }

  void Write(const std::string& path, const delta::Actions& actions) override {
    Rows lines{.columns = {{"line", LogicalType::VARCHAR}}};
    for (std::string& line : delta::ActionLines(actions))
      lines.values.push_back({Value(std::move(line))});
    const auto type =
        LogicalType::STRUCT(CheckpointColumns(actions.checkpoint_version.has_value()));
    Expr action =
        Call("json_transform", ListOf(ColumnRef({"line"}), Constant(StructureJson(type))));
    Expr columns =
        make_uniq<duckdb::FunctionExpression>(Identifier("unnest"), ListOf(std::move(action)));
    const duckdb::Connection connection(database_);
    FileSink sink(path);
    Queries(*connection.context)
        .Drain(Select(ListOf(std::move(columns)), RelationOf(lines)), sink, /*in_order=*/true);
  }

 private:
  duckdb::DatabaseInstance& database_;
};

}  // namespace

std::unique_ptr<delta::CheckpointCodec> MakeCheckpointCodec(duckdb::DatabaseInstance& database) {
  return std::make_unique<Codec>(database);
}

}  // namespace lakelet::engine
