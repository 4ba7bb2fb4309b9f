#include "engine/csv/path_columns.h"

#include <duckdb/common/hive_partitioning.hpp>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "csv/rows.h"
#include "engine/csv/sql_types.h"
#include "render/escape.h"

namespace lakelet::engine {
namespace {

using duckdb::HivePartitioning;
using Partition = std::map<std::string, std::string>;

// By the same rules as the values in a file, so that `zip=02134` stays text.
duckdb::LogicalType GuessType(const std::vector<Partition>& partitions, const std::string& key) {
  csv::Evidence evidence;
  for (const Partition& partition : partitions) {
    const std::string& text = partition.at(key);
    if (text.empty() || HivePartitioning::IsNull(text)) continue;
    evidence.Observe(HivePartitioning::Unescape(text), {});
  }
  const csv::ColumnType type = evidence.Type();
  return SqlTypeOf(type.order == csv::DateOrder::kYearFirst ? type : csv::ColumnType());
}

}  // namespace

std::vector<CsvColumn> HiveColumns(duckdb::ClientContext& context,
                                   const std::vector<csv::Source>& sources,
                                   const CsvReadOptions& options) {
  if (options.hive_partitioning == false) return {};
  std::vector<Partition> partitions;
  for (const csv::Source& source : sources) {
    partitions.push_back(HivePartitioning::Parse(source.path));
    const auto key = &Partition::value_type::first;
    if (std::ranges::equal(partitions.front(), partitions.back(), {}, key, key)) continue;
    if (!options.hive_partitioning) return {};
    throw Error(ErrorKind::kInvalidData,
                "The folders of '{}' and '{}' name different partition columns. Pass "
                "hive_partitioning=false to ignore them",
                sources.front().path, source.path);
  }

  std::vector<CsvColumn> columns;
  size_t declared_count = 0;
  for (const auto& entry : partitions.front()) {
    const std::string& key = entry.first;
    CsvColumn& column = columns.emplace_back(CsvColumn{.name = key, .is_declared = true});
    const auto declared = std::ranges::find_if(options.hive_types, [&](const auto& named) {
      return csv::FoldCase(named.first) == csv::FoldCase(key);
    });
    if (declared != options.hive_types.end()) {
      column.type = declared->second;
      ++declared_count;
    } else {
      column.type =
          options.guess_hive_types ? GuessType(partitions, key) : duckdb::LogicalType::VARCHAR;
    }
    for (const Partition& partition : partitions) {
      column.by_source.push_back(
          HivePartitioning::GetValue(context, key, partition.at(key), column.type));
    }
  }
  if (declared_count < options.hive_types.size()) {
    throw Error(ErrorKind::kUsage, "hive_types names a column that the folders of '{}' do not",
                sources.front().path);
  }
  return columns;
}

CsvColumn FilenameColumn(const std::vector<csv::Source>& sources, std::string name) {
  CsvColumn column{
      .name = std::move(name), .type = duckdb::LogicalType::VARCHAR, .is_declared = true};
  for (const csv::Source& source : sources) {
    column.by_source.emplace_back(csv::IsUtf8(source.path) ? source.path
                                                           : render::Printable(source.path));
  }
  return column;
}

}  // namespace lakelet::engine
