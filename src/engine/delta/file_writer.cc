#include "engine/delta/file_writer.h"

#include <duckdb/function/create_sort_key.hpp>
#include <duckdb/parallel/task_scheduler.hpp>

#include "base/clock.h"
#include "base/parallel.h"
#include "base/uuid.h"
#include "delta/features.h"
#include "delta/paths.h"
#include "delta/text.h"
#include "delta/upkeep_settings.h"
#include "engine/delta/types.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {
namespace {

constexpr size_t kOpenFiles = 100;
constexpr size_t kLongestFolderName = 255;

// Handing a partition its rows has a fixed cost, so a thread first gathers enough for each.
constexpr size_t kRowsPerAppend = 256;
constexpr size_t kStagedBytes = size_t{16} << 20;

// Fewer rows than this share a row group with those of other threads and queries.
constexpr idx_t kRowsForOwnGroup = 16'384;

// It goes in the names of files, and another writer may have put anything in the property.
std::string CodecOf(const delta::Definition& table) {
  std::string codec = delta::Lower(table.Property(delta::property::kCompression).value_or(""));
  const bool is_word =
      !codec.empty() && codec.size() < 16 &&
      std::ranges::all_of(codec, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return is_word ? codec : "snappy";
}

}  // namespace

class FileWriter::Local {
 public:
  std::unordered_map<std::string, Buffer> buffers;  // by the sort key of the partition's values
  std::optional<RowGroupEncoder> encoder;           // for a table without partitions
  DataChunk staged;              // rows that are not yet in their partitions' buffers
  std::vector<Buffer*> touched;  // those that select some of them
};

struct FileWriter::OpenFile {
  OpenFile(const ParquetFormat& format, const std::string& path) : parquet(format, path) {}

  ParquetFile parquet;
  delta::DataFile action;
  size_t number = 0;
  size_t writers = 0;
  bool retired = false;  // its last writer closes it
};

FileWriter::FileWriter(ClientContext& context, delta::Transaction& transaction, Kind kind,
                       const std::vector<delta::Field>& extras)
    : context_(context),
      transaction_(transaction),
      table_(transaction.GetDefinition()),
      kind_(kind),
      partition_columns_(table_.PartitionFields()),
      leaves_(delta::StatsLeaves(table_, transaction.ClusteringColumns())),
      target_bytes_(delta::TargetFileBytes(table_)),
      codec_(CodecOf(table_)) {
  const bool store_partitions = delta::Supports(table_.protocol, "materializePartitionColumns");
  std::vector<delta::Field> fields;
  for (size_t i = 0; i < table_.schema.fields.size(); ++i) {
    const delta::Field& field = table_.schema.fields[i];
    if (field.type.id == delta::TypeId::kVoid ||
        (table_.IsPartitionColumn(field.name) && !store_partitions))
      continue;
    stored_columns_.push_back(i);
    fields.push_back(field);
  }
  fields.insert(fields.end(), extras.begin(), extras.end());
  for (const delta::Field& field : fields) stored_types_.push_back(ToDuckDbType(field.type));
  format_.emplace(context, transaction.GetTable().GetLog().Storage(), fields, codec_);
}

FileWriter::~FileWriter() = default;

FileWriter::Local& FileWriter::NewLocal() {
  const std::scoped_lock lock(mutex_);
  return *locals_.emplace_back(std::make_unique<Local>());
}

FileWriter::Partition& FileWriter::PartitionOf(DataChunk& rows, idx_t row) {
  delta::PartitionValues values;
  for (const size_t column : partition_columns_) {
    const delta::Field& field = table_.schema.fields[column];
    std::optional<std::string>& text =
        values.emplace_back(field.physical_name, std::nullopt).second;
    if (const auto value = ToScalar(rows.GetValue(column, row)))
      text = delta::ScalarText(*value, field.type);
    if (text == "") {
      text.reset();
      SessionState::Of(context_).Notify(fmt::format(
          "Delta stores an empty value of the partition column '{}' as NULL", field.name));
    }
  }
  const std::scoped_lock lock(mutex_);
  return partitions_.try_emplace(values, Partition{.values = values}).first->second;
}

void FileWriter::Append(Local& local, DataChunk& rows,
                        std::span<const duckdb::Vector* const> extras) {
  DataChunk stored;
  stored.InitializeEmpty(stored_types_);
  for (size_t i = 0; i < stored_types_.size(); ++i) {
    const size_t extra = i - stored_columns_.size();
    if (i < stored_columns_.size()) {
      stored.data[i].Reference(rows.data[stored_columns_[i]]);
    } else if (extra < extras.size()) {
      stored.data[i].Reference(*extras[extra]);
    } else {
      stored.data[i].Reference(Value(stored_types_[i]), duckdb::count_t(rows.size()));
    }
  }
  stored.CheckCardinality(rows.size());
  if (partition_columns_.empty()) {
    Stream(local, stored);
  } else {
    Route(local, rows, stored);
  }
}

void FileWriter::Stream(Local& local, DataChunk& stored) {
  Buffer& buffer = local.buffers[""];
  if (buffer.partition == nullptr) {
    buffer.partition = &PartitionOf(stored, 0);
    buffer.rows = format_->NewRowGroup();
  }
  if (local.encoder) {
    local.encoder->Append(stored);
  } else {
    buffer.rows->Append(stored);
    if (buffer.rows->Count() < kRowsForOwnGroup && !ParquetFormat::IsFull(*buffer.rows)) return;
    local.encoder.emplace(format_->NewEncoder());
    local.encoder->Append(*buffer.rows);
    buffer.rows.reset();
  }
  if (local.encoder->IsFull()) Write(*buffer.partition, local.encoder->Finish());
}

void FileWriter::Route(Local& local, DataChunk& rows, DataChunk& stored) {
  DataChunk values;
  for (const size_t column : partition_columns_)
    values.data.push_back(duckdb::Vector::Ref(rows.data[column]));
  const duckdb::OrderModifiers order(duckdb::OrderType::ASCENDING,
                                     duckdb::OrderByNullType::NULLS_LAST);
  duckdb::Vector keys(LogicalType::BLOB);
  duckdb::CreateSortKeyHelpers::CreateSortKey(
      values, duckdb::vector<duckdb::OrderModifiers>(values.data.size(), order), keys);

  if (local.staged.data.empty()) local.staged.Initialize(context_, stored_types_, rows.size());
  const idx_t first = local.staged.size();
  local.staged.Append(stored, duckdb::VectorAppendMode::ALLOW_RESIZE);
  std::string key;
  Buffer* buffer = nullptr;
  for (const auto& row : keys.Values<duckdb::string_t>()) {
    const std::string_view next(row.GetValue().GetData(), row.GetValue().GetSize());
    if (buffer == nullptr || next != key) {
      key = next;
      buffer = &local.buffers[key];
    }
    if (buffer->partition == nullptr) buffer->partition = &PartitionOf(rows, row.GetIndex());
    if (buffer->selection.empty()) local.touched.push_back(buffer);
    buffer->selection.push_back(static_cast<duckdb::sel_t>(first + row.GetIndex()));
  }
  if (local.staged.size() >= local.touched.size() * kRowsPerAppend ||
      local.staged.GetAllocationSize() >= kStagedBytes) {
    Distribute(local);
  }
}

void FileWriter::Distribute(Local& local) {
  for (Buffer* buffer : std::exchange(local.touched, {})) {
    for (size_t done = 0; done < buffer->selection.size(); done += STANDARD_VECTOR_SIZE) {
      const size_t count = std::min<size_t>(STANDARD_VECTOR_SIZE, buffer->selection.size() - done);
      DataChunk slice;
      slice.InitializeEmpty(stored_types_);
      slice.Slice(local.staged, duckdb::SelectionVector(&buffer->selection[done], count), count);
      if (!buffer->rows) buffer->rows = format_->NewRowGroup();
      buffer->rows->Append(slice);
    }
    buffer->selection.clear();
    if (ParquetFormat::IsFull(*buffer->rows)) Write(*buffer->partition, std::move(buffer->rows));
  }
  local.staged.Destroy();
}

std::string FileWriter::NewPath(const delta::PartitionValues& values) const {
  std::string path = kind_ == Kind::kChanges ? "_change_data/" : "";
  for (const auto& [name, value] : values) {
    // Values come from the log, so a folder that cannot be named is simply left out.
    const std::string folder = delta::PartitionFolder(name, value);
    if (folder.size() <= kLongestFolderName) path += folder + "/";
  }
  return fmt::format("{}{}-{:05}-{}-c000.{}.parquet", path,
                     kind_ == Kind::kChanges ? "cdc" : "part", files_begun_, UuidText(RandomUuid()),
                     codec_);
}

void FileWriter::Write(Partition& partition, RowGroup rows) {
  Write(partition, format_->Encode(std::move(rows)));
}

void FileWriter::Write(Partition& partition, const EncodedRowGroup& rows) {
  std::unique_lock lock(mutex_);
  if (!partition.file) {
    if (open_.size() == kOpenFiles) {
      Retire(open_.front()->file);
      open_.pop_front();
    }
    const std::string path = NewPath(partition.values);
    partition.file = std::make_shared<OpenFile>(*format_, transaction_.NewFile(path));
    partition.file->action = {.path = delta::EncodeUri(path), .partition_values = partition.values};
    partition.file->number = files_begun_++;
    open_.push_back(&partition);
  }
  const std::shared_ptr<OpenFile> file = partition.file;
  ++file->writers;
  lock.unlock();
  file->parquet.Append(rows);
  lock.lock();
  --file->writers;
  if (file->retired) {
    if (file->writers == 0) Close(*file);
  } else if (file->parquet.Size() >= target_bytes_) {
    Retire(partition.file);
    open_.remove(&partition);
  }
}

void FileWriter::Retire(std::shared_ptr<OpenFile>& file) {
  file->retired = true;
  if (file->writers == 0) Close(*file);
  file.reset();
}

void FileWriter::Seal(ParquetFile& file, delta::DataFile& action) const {
  file.Close();
  action.stats = delta::StatsJson(file.StatsOf(leaves_), leaves_);
  action.size = static_cast<int64_t>(file.Size());
  action.time = NowMs();
}

void FileWriter::Close(OpenFile& file) {
  Seal(file.parquet, file.action);
  finished_.emplace(file.number, std::move(file.action));
}

void FileWriter::EndQuery() {
  for (const std::unique_ptr<Local>& local : std::exchange(locals_, {})) {
    Distribute(*local);
    for (auto& [key, buffer] : local->buffers) {
      if (local->encoder && local->encoder->Count() > 0)
        Write(*buffer.partition, local->encoder->Finish());
      if (!buffer.rows) continue;
      RowGroup& waiting = buffer.partition->waiting;
      if (!waiting) {
        waiting = std::move(buffer.rows);
      } else if (buffer.rows->Count() >= STANDARD_VECTOR_SIZE / 2) {
        waiting->Combine(*buffer.rows);
      } else {  // its memory is mostly unused, and many queries may each bring a few rows
        for (DataChunk& chunk : buffer.rows->Chunks()) waiting->Append(chunk);
      }
      if (ParquetFormat::IsFull(*waiting)) Write(*buffer.partition, std::move(waiting));
    }
  }
}

std::vector<delta::DataFile> FileWriter::Finish() {
  std::vector<Partition*> unwritten;
  idx_t rows = 0;
  for (auto& [values, partition] : partitions_) {
    if (!partition.waiting) continue;
    unwritten.push_back(&partition);
    rows += partition.waiting->Count();
  }
  const auto threads =
      static_cast<size_t>(duckdb::TaskScheduler::GetScheduler(context_).NumberOfThreads());
  ParallelFor(unwritten.size(), rows > STANDARD_VECTOR_SIZE ? threads : 1,
              [&](size_t i, size_t /*worker*/) {
                SessionState::Of(context_).ThrowIfInterrupted();
                Write(*unwritten[i], std::move(unwritten[i]->waiting));
              });
  for (Partition* partition : std::exchange(open_, {})) Retire(partition->file);
  std::vector<delta::DataFile> files;
  for (auto& [number, file] : std::exchange(finished_, {})) files.push_back(std::move(file));
  return files;
}

}  // namespace lakelet::engine
