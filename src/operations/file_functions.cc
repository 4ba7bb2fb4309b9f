#include "operations/file_functions.h"

#include "base/error.h"
#include "catalog/mounts.h"
#include "engine/file_function.h"
#include "engine/tables.h"
#include "operations/file_report.h"

namespace lakelet::operations {
namespace {

using engine::FileCall;
using OptionType = engine::FileFunction::OptionType;

FileHost HostOf(const engine::FileContext& context) {
  return {.database = [&]() -> const engine::Database& { return context.database; },
          .threads = context.database.Options().threads,
          .on_notice = context.notify,
          .throw_if_stopped = context.throw_if_interrupted};
}

InspectOptions InspectOptionsOf(const FileCall& call) {
  return {.row_groups = call.Flag("row_groups"),
          .columns = call.Flag("columns"),
          .metadata = call.Flag("metadata")};
}

std::vector<ReportRow> RunInspect(const FileCall& call, const engine::FileContext& context) {
  const InspectOptions options = InspectOptionsOf(call);
  InspectReport report(options);
  std::vector<ReportRow> rows;
  for (const Inspection& file : Inspect(call.patterns, options, HostOf(context))) {
    rows.push_back(report.Row(file));
  }
  return rows;
}

std::vector<ReportRow> RunCheck(const FileCall& call, const engine::FileContext& context) {
  const FileHost host = HostOf(context);
  const auto path = [&](const char* option) {
    return catalog::LocalPath(engine::NamesOf(context.database), call.Text(option));
  };
  const ContractSource source{
      .contract = path("contract"), .table = call.Text("table_name"), .like = path("like_file")};
  CheckOptions options{.policy = {.allow_extra = call.Flag("allow_extra"),
                                  .allow_missing = call.Flag("allow_missing")},
                       .footer_only = call.Flag("footer_only"),
                       .allow_unchecked = call.Flag("allow_unchecked"),
                       .all_rules = call.Flag("all_rules")};
  if (const std::string rows = call.Text("min_rows"); !rows.empty()) {
    options.policy.min_rows = std::stoull(rows);
  } else if (source.contract.empty() && source.like.empty()) {
    throw Error(ErrorKind::kQuery, "lakelet_check needs contract, like_file or min_rows");
  }
  std::vector<ReportRow> rows;
  for (const FileCheck& file : Check(call.patterns, LoadContract(source, host), options, host)) {
    rows.push_back(CheckRow(file));
  }
  return rows;
}

}  // namespace

void AddFileFunctions(const engine::Database& database) {
  AddFileFunction(database, {.name = "lakelet_inspect",
                             .options = {{"columns", OptionType::kFlag},
                                         {"row_groups", OptionType::kFlag},
                                         {"metadata", OptionType::kFlag}},
                             .columns =
                                 [](const FileCall& call) {
                                   return InspectReport(InspectOptionsOf(call)).Columns();
                                 },
                             .run = RunInspect});
  AddFileFunction(database, {.name = "lakelet_check",
                             .options = {{"contract", OptionType::kText},
                                         {"table_name", OptionType::kText},
                                         {"like_file", OptionType::kText},
                                         {"min_rows", OptionType::kCount},
                                         {"allow_extra", OptionType::kFlag},
                                         {"allow_missing", OptionType::kFlag},
                                         {"allow_unchecked", OptionType::kFlag},
                                         {"footer_only", OptionType::kFlag},
                                         {"all_rules", OptionType::kFlag}},
                             .columns = [](const FileCall&) { return CheckColumns(); },
                             .run = RunCheck});
}

}  // namespace lakelet::operations
