#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "engine/internal/duckdb.h"
#include "parquet/checksums.h"
#include "parquet/footer.h"

// DuckDB opens a file several times in one query, and takes it to be the same each time and
// throughout. It also passes over Parquet's checksums.
namespace lakelet::engine {

void RegisterChecksumSetting(duckdb::DatabaseInstance& database);

// Gives the bytes that a file had when the query first opened it, or else throws, as it does for a
// checksum that fails. Callable from any thread.
struct CheckedFile {
  struct Piece {
    uint64_t offset = 0;
    std::span<char> out;
  };

  void Read(std::span<const Piece> pieces) const;

  std::unique_ptr<storage::InputFile> bytes;
  std::optional<parquet::Footer> footer;  // unless only DuckDB could make sense of it
  std::optional<parquet::Checksums> checksums;
};

// Each is null unless `path` is a regular file with something in it.
std::shared_ptr<const CheckedFile> OpenCheckedParquet(duckdb::ClientContext& context,
                                                      const std::string& path);
duckdb::unique_ptr<duckdb::FileHandle> OpenChecked(duckdb::ClientContext& context,
                                                   const std::string& path,
                                                   const duckdb::FileOpenFlags& flags);

}  // namespace lakelet::engine
