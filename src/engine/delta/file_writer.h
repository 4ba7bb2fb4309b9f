#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "delta/statistics.h"
#include "delta/transaction.h"
#include "engine/delta/parquet_file.h"

namespace lakelet::engine {

// Writes a table's rows to new files, partition by partition, from any number of threads and
// queries. Rows that wait for their row group to fill count against the memory limit, and spill.
class FileWriter {
 public:
  enum class Kind : uint8_t { kData, kChanges };

  // `extras` are columns to store after the table's own. Make it inside a query.
  FileWriter(ClientContext& context, delta::Transaction& transaction, Kind kind,
             const std::vector<delta::Field>& extras);
  ~FileWriter();

  // One thread's rows. It belongs to the writer, and lasts until the next EndQuery.
  class Local;
  Local& NewLocal();

  // `rows` has the table's columns. Extras that are not given are null.
  void Append(Local& local, DataChunk& rows, std::span<const duckdb::Vector* const> extras = {});

  // Takes over the rows that the threads of a query still hold.
  void EndQuery();

  // Writes what is left, and returns all the files.
  std::vector<delta::DataFile> Finish();

  // For a caller that decides for itself which rows go in which file. NewPath is relative to the
  // table. Seal closes a file, and gives `action` its size, time and statistics.
  const ParquetFormat& Format() const { return *format_; }
  const std::vector<size_t>& StoredColumns() const { return stored_columns_; }
  std::string NewPath(const delta::PartitionValues& values) const;
  void Seal(ParquetFile& file, delta::DataFile& action) const;

 private:
  struct OpenFile;
  struct Partition {
    delta::PartitionValues values;
    std::shared_ptr<OpenFile> file;
    RowGroup waiting;
  };
  struct Buffer {
    Partition* partition = nullptr;
    RowGroup rows;
    std::vector<duckdb::sel_t> selection;
  };

  Partition& PartitionOf(DataChunk& rows, idx_t row);
  void Stream(Local& local, DataChunk& stored);
  void Route(Local& local, DataChunk& rows, DataChunk& stored);
  void Distribute(Local& local);
  void Write(Partition& partition, RowGroup rows);
  void Write(Partition& partition, const EncodedRowGroup& rows);
  void Retire(std::shared_ptr<OpenFile>& file);
  void Close(OpenFile& file);

  ClientContext& context_;
  delta::Transaction& transaction_;
  const delta::Definition& table_;
  const Kind kind_;
  const std::vector<size_t> partition_columns_;
  const std::vector<delta::Leaf> leaves_;
  const uint64_t target_bytes_;
  std::vector<size_t> stored_columns_;
  duckdb::vector<LogicalType> stored_types_;
  std::string codec_;
  std::optional<ParquetFormat> format_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Local>> locals_;
  std::map<delta::PartitionValues, Partition> partitions_;
  std::list<Partition*> open_;  // oldest first
  size_t files_begun_ = 0;
  std::map<size_t, delta::DataFile> finished_;
};

}  // namespace lakelet::engine
