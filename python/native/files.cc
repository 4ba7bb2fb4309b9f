// `lakelet.inspect` and `lakelet.check`. Each gives a line of JSON for each file, and its notices.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "bridge.h"
#include "operations/file_report.h"
#include "render/escape.h"
#include "table/arguments.h"
#include "table/error.h"
#include "values.h"

namespace lakelet::python {
namespace {

using table::Arguments;
using table::Names;
using Operation = Names (*)(Arguments&, const operations::FileHost&);

Names Inspect(Arguments& arguments, const operations::FileHost& host) {
  const operations::InspectOptions options{.row_groups = arguments.Flag("rowGroups"),
                                           .columns = arguments.Flag("columns"),
                                           .metadata = arguments.Flag("metadata")};
  operations::InspectReport report(options);
  const std::vector<render::Column> columns = report.Columns();
  Names lines;
  for (const auto& file : operations::Inspect(arguments.Texts("files"), options, host)) {
    lines.push_back(operations::JsonObject(columns, report.Row(file)));
  }
  return lines;
}

Names Check(Arguments& arguments, const operations::FileHost& host) {
  const operations::ContractSource source{.contract = arguments.Text("contract", ""),
                                          .table = arguments.Text("table", ""),
                                          .like = arguments.Text("like", "")};
  operations::CheckOptions options{.footer_only = arguments.Flag("footerOnly"),
                                   .allow_unchecked = arguments.Flag("allowUnchecked"),
                                   .all_rules = arguments.Flag("allRules")};
  contract::Policy& policy = options.policy;
  policy.allow_extra = arguments.Flag("allowExtra");
  policy.allow_missing = arguments.Flag("allowMissing");
  policy.min_rows = arguments.OptionalInteger("minRows");
  policy.absent = arguments.OptionalTexts("absent");
  if (!source.contract.empty() && !source.like.empty()) {
    throw Error(ErrorKind::kUsage, "Give contract or like, but not both");
  }
  if (source.contract.empty() && source.like.empty() && !policy.min_rows && policy.absent.empty()) {
    throw Error(ErrorKind::kUsage, "Say what to check: contract, like, min_rows or absent");
  }
  const std::vector<render::Column> columns = operations::CheckColumns();
  Names lines;
  for (const auto& file :
       operations::Check(arguments.Texts("files"), LoadContract(source, host), options, host)) {
    lines.push_back(operations::JsonObject(columns, CheckRow(file)));
  }
  return lines;
}

std::pair<Names, Names> Run(const char* name, Operation operation, nb::handle given) {
  std::optional<engine::Database> database;
  std::atomic<bool> stopped = false;
  std::mutex notices_mutex;
  Names lines;
  Names notices;
  try {
    Arguments arguments(DatumOf(given), table::Spelling::kSnakeCase);
    const operations::FileHost host{.database = [&]() -> const engine::Database& {
                                      return database ? *database : database.emplace();
                                    },
                                    .threads = std::max(1U, std::thread::hardware_concurrency()),
                                    .on_notice =
                                        [&](std::string_view notice) {
                                          const std::scoped_lock lock(notices_mutex);
                                          notices.push_back(render::Printable(notice));
                                        },
                                    .throw_if_stopped =
                                        [&] {
                                          if (stopped)
                                            throw Error(ErrorKind::kInterrupted, "Interrupted");
                                        },
                                    .csv = operations::CsvOptions(arguments.OptionalTexts("csv"))};
    RunInterruptibly([&] { lines = operation(arguments, host); }, [&] { stopped = true; });
  } catch (const Error& error) {
    throw table::TableError(error, fmt::format("{}(): {}", name, error.what()));
  }
  return {lines, notices};
}

}  // namespace

void AddFileOperations(nb::module_& module) {
  module.def("inspect", [](nb::handle arguments) { return Run("inspect", Inspect, arguments); });
  module.def("check", [](nb::handle arguments) { return Run("check", Check, arguments); });
}

}  // namespace lakelet::python
