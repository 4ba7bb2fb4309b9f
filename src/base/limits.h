#pragma once

#include <cstddef>

// Sizes past which input is refused. Each is above what people really bring, and is stated in
// docs/reliability.md.
namespace lakelet::limits {

// One CSV record, quoted line breaks included. The option `max_line_size` changes it.
inline constexpr size_t kCsvRecordBytes = size_t{64} << 20;
inline constexpr size_t kCsvColumns = 100'000;
inline constexpr size_t kCsvHeaderLines = 20;
inline constexpr size_t kCsvFooterLines = 1000;
inline constexpr size_t kCsvListedRejects = 1'000'000;

// Compressed input may grow to this size, and beyond it by so many times its own. gzip cannot
// reach the first ratio.
inline constexpr size_t kFreelyUnpackedBytes = size_t{256} << 20;
inline constexpr size_t kCsvCompressionRatio = 2000;
inline constexpr size_t kWorkbookCompressionRatio = 200;

// A sheet of a workbook as CSV text, which is held in memory, and as the XML that is streamed.
inline constexpr size_t kSheetBytes = size_t{2} << 30;
inline constexpr size_t kWorkbookPartBytes = size_t{8} << 30;

// A script of SQL or a list of stations, each of which is read whole.
inline constexpr size_t kTextFileBytes = size_t{256} << 20;
inline constexpr size_t kMadeUpStations = 100'000'000;

inline constexpr size_t kParquetFooterBytes = size_t{1} << 30;
inline constexpr size_t kParquetFields = 1'000'000;  // nested ones too; also metadata keys
inline constexpr size_t kParquetRowGroups = 10'000'000;
inline constexpr int kParquetNesting = 200;                     // a list or a map takes two levels
inline constexpr size_t kParquetPathBytes = size_t{256} << 20;  // of all columns' dotted names

inline constexpr size_t kContractBytes = size_t{4} << 20;
inline constexpr size_t kContractParts = 250'000;  // lines, commas and opening brackets
inline constexpr size_t kContractNesting = 450;

// Brackets and CASE in the `duckdb` dialect. The other's limits are in spark/errors.h.
inline constexpr int kSqlNesting = 1000;

// Levels of structs, arrays and maps in the schema of a Delta table.
inline constexpr size_t kDeltaSchemaDepth = 100;
inline constexpr size_t kDeltaActionBytes = size_t{32} << 20;  // one line of a commit

// One part of the name of a catalog, schema, table or view.
inline constexpr size_t kCatalogNameBytes = 255;

}  // namespace lakelet::limits
