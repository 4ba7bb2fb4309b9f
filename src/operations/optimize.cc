#include "operations/optimize.h"

#include <fmt/ranges.h>

#include "delta/definition.h"
#include "engine/quote.h"
#include "operations/table_name.h"
#include "operations/upkeep_text.h"
#include "render/quantity.h"
#include "render/text_column.h"

namespace lakelet::operations {

std::string OptimizeSql(const OptimizeRequest& request) {
  std::string sql = (request.purge ? "REORG TABLE " : "OPTIMIZE ") + TableSql(request.table);
  if (request.full) sql += " FULL";
  // The line break ends a comment in the condition.
  if (!request.where.empty()) sql += fmt::format(" WHERE ({}\n)", request.where);
  std::vector<std::string> columns;
  for (const std::string& list : request.zorder_by) {
    for (delta::ColumnPath& path : delta::ParseColumnList(list)) {
      for (std::string& name : path) name = engine::QuoteName(name);
      columns.push_back(fmt::to_string(fmt::join(path, ".")));
    }
  }
  if (!columns.empty()) sql += fmt::format(" ZORDER BY ({})", fmt::join(columns, ", "));
  if (request.purge) sql += " APPLY (PURGE)";
  return request.dry_run ? sql + " DRY RUN" : sql;
}

std::string DescribeOptimize(const OptimizeRequest& request, engine::Result& result) {
  render::TextColumn metrics;
  result.Next()->Text(1, render::Notation::kJson, metrics);
  const auto figure = [&](std::string_view pointer) {
    return std::stoll(delta::JsonText(metrics[0], pointer).value_or("0"));
  };
  const delta::Tally removed{figure("/numFilesRemoved"), figure("/filesRemoved/totalSize")};
  const delta::Tally added{figure("/numFilesAdded"), figure("/filesAdded/totalSize")};
  const int64_t skipped = figure("/totalFilesSkipped");
  if (removed.files == 0) {
    return fmt::format("Nothing to do: {} left as {}, and no commit made.\n",
                       render::Quantity(skipped, "file"), skipped == 1 ? "it is" : "they are");
  }
  std::string text =
      fmt::format("{} {} in {}", request.dry_run ? "Would rewrite" : "Rewrote", TallyText(removed),
                  render::Quantity(figure("/partitionsOptimized"), "partition"));
  if (!request.dry_run) text += " as " + TallyText(added);
  if (const int64_t rows = figure("/deletionVectorStats/numDeletionVectorRowsRemoved"); rows > 0) {
    text += ", without " + render::Quantity(rows, "deleted row");
  }
  text +=
      skipped > 0 ? fmt::format(", leaving {}.\n", render::Quantity(skipped, "other file")) : ".\n";
  return text + (request.dry_run ? "Nothing was changed.\n"
                                 : "The old files stay on disk for time travel, until lakelet "
                                   "vacuum deletes them.\n");
}

}  // namespace lakelet::operations
