#include "operations/load.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "delta/loaded_files.h"
#include "engine/quote.h"
#include "operations/table_name.h"

namespace lakelet::operations {
namespace {

constexpr size_t kMostFaultsShown = 20;

void CheckContract(const std::vector<std::string>& paths, const LoadRequest& request,
                   const FileHost& host) {
  std::vector<std::string> faults;
  for (const FileCheck& file : Check(paths, LoadContract(request.contract, host), {}, host)) {
    if (file.verdict == Verdict::kPass) continue;
    if (!file.error.empty()) faults.push_back(file.error);
    for (const contract::Finding& finding : file.findings) {
      faults.push_back(fmt::format("'{}': {}", file.path, DescribeFinding(finding)));
    }
    if (faults.empty())
      faults.push_back(fmt::format("'{}': {}", file.path, VerdictName(file.verdict)));
  }
  if (faults.empty()) return;
  const bool more = faults.size() > kMostFaultsShown;
  if (more) faults.resize(kMostFaultsShown);
  throw Error(ErrorKind::kInvalidData,
              "Nothing was loaded, because not every file meets the contract:\n  {}{}",
              fmt::join(faults, "\n  "), more ? "\n  and more, which lakelet check lists" : "");
}

}  // namespace

LoadSummary Load(engine::Session& session, const LoadRequest& request, const FileHost& host) {
  if (TableParts(request.table).front() != "delta" && request.table.ends_with(".parquet")) {
    throw Error(ErrorKind::kUsage,
                "A load goes into a Delta table, and '{0}' is named like a file. To write one, run "
                "lakelet sql with COPY (FROM 'source') TO '{0}'",
                request.table);
  }
  // The files are found once, so that none can arrive between the check and the load.
  std::vector<std::string> paths;
  std::vector<std::string> quoted;
  for (const storage::FoundFile& file : FindDataFiles(request.files)) {
    if (!file.error.empty()) throw Error(ErrorKind::kNotFound, "{}", file.error);
    paths.push_back(file.path);
    quoted.push_back(engine::QuoteText(file.path));
  }
  const bool is_checked = !request.contract.contract.empty() || !request.contract.like.empty();
  const std::string as_checked =
      is_checked ? fmt::format(", checkedFiles = {}", delta::StampOfFiles(paths)) : "";
  if (is_checked) CheckContract(paths, request, host);
  const engine::Result::TextRow figures =
      session
          .Execute(fmt::format(
              "COPY INTO {} FILEFORMAT = AUTO FILES = ({}){} COPY_OPTIONS (force = "
              "{}, mergeSchema = {}{})",
              TableSql(request.table), fmt::join(quoted, ", "), host.csv.FormatOptions(),
              request.force, request.merge_schema, as_checked))
          .ReadAll()
          .at(0);
  const auto figure = [&](size_t column) { return std::stoll(figures.at(column).value_or("0")); };
  return {.rows = figure(1), .loaded_files = figure(2), .skipped_files = figure(3)};
}

}  // namespace lakelet::operations
