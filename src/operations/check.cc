#include "operations/check.h"

#include <array>
#include <map>

#include "base/error.h"
#include "contract/footer_evidence.h"
#include "contract/odcs.h"
#include "operations/check_scan.h"
#include "operations/csv_file.h"

namespace lakelet::operations {
namespace {

using contract::Evidence;
using contract::Finding;
using contract::Measure;
using contract::Outcome;

// Keeps the plan for the schema that a thread met last.
class PlanCache {
 public:
  const contract::Plan& For(const std::shared_ptr<const parquet::Schema>& schema,
                            const contract::Contract& contract, const contract::Policy& policy) {
    if (schema != schema_) {
      plan_ = MakePlan(contract, policy, *schema, /*is_text=*/false);
      schema_ = schema;
    }
    return plan_;
  }

 private:
  std::shared_ptr<const parquet::Schema> schema_;
  contract::Plan plan_;
};

// The check of one file.
class Checker {
 public:
  Checker(const CheckOptions& options, FileWorker& worker, FileCheck& file)
      : options_(options), worker_(worker), file_(file) {}

  void CheckParquet(const contract::Contract& contract, PlanCache& plans) {
    const parquet::Footer footer = worker_.ReadFooter(file_.path);
    file_.version = footer.version;
    file_.rows = footer.rows;
    const contract::Plan& plan = plans.For(footer.schema, contract, options_.policy);
    for (const Finding& finding : plan.findings) Record(finding);

    std::vector<Question> questions;
    std::map<std::vector<size_t>, std::string> relations;  // by their row groups
    std::vector<contract::FooterEvidence> evidence = WeighFooter(plan.measures, footer);
    for (size_t index = 0; index < evidence.size(); ++index) {
      const Measure& measure = plan.measures[index];
      auto& [tally, certain, in_doubt] = evidence[index];
      if (options_.footer_only || measure.rule.threshold.Accepts(tally.count, footer.rows)) {
        Record(Judge(measure, tally, footer.rows, Evidence::kFooter));
      } else {
        std::string& from = relations[in_doubt];
        if (from.empty()) from = ParquetRows(footer, in_doubt);
        questions.push_back({.measure = &measure, .from = from, .counted_elsewhere = certain});
      }
    }
    Ask(questions, {.rows = footer.rows});
  }

  void CheckCsv(const contract::Contract& contract) {
    file_.version = worker_.VersionOf(file_.path);
    if (options_.footer_only) {
      return Record({.rule = "footer-only",
                     .outcome = Outcome::kUndecided,
                     .found = "a CSV file has no footer"});
    }
    const parquet::Schema schema = DescribeCsv(worker_.Session(), file_.path, worker_.Csv()).schema;
    const contract::Plan plan = MakePlan(contract, options_.policy, schema, /*is_text=*/true);
    for (const Finding& finding : plan.findings) Record(finding);

    const std::string from = CsvRows(file_.path, worker_.Csv(), schema, plan.measures);
    std::vector<Question> questions;
    for (const Measure& measure : plan.measures) {
      questions.push_back({.measure = &measure, .from = from});
    }
    Ask(questions, {.text_rows = from});
  }

 private:
  void Ask(const std::vector<Question>& questions, const ScanSource& source) {
    if (questions.empty() && source.rows) return;
    const Answers answers = Scan(worker_.Session(), questions, source);
    if (worker_.VersionOf(file_.path) != file_.version) {
      throw Error(ErrorKind::kIo,
                  "'{}' changed while it was being checked. Try again when its writer has finished",
                  file_.path);
    }
    file_.rows = answers.rows;
    for (const Finding& finding : answers.findings) Record(finding);
  }

  void Record(const Finding& finding) {
    if (finding.evidence == Evidence::kFooter) ++file_.from_footer;
    if (finding.evidence == Evidence::kData) ++file_.from_data;
    if (finding.outcome != Outcome::kPass || options_.all_rules) file_.findings.push_back(finding);
  }

  const CheckOptions& options_;
  FileWorker& worker_;
  FileCheck& file_;
};

Verdict VerdictOf(const FileCheck& file, const CheckOptions& options) {
  if (!file.error.empty()) return Verdict::kError;
  Verdict verdict = Verdict::kPass;
  for (const Finding& finding : file.findings) {
    if (finding.outcome == Outcome::kFail) return Verdict::kFail;
    if (finding.outcome == Outcome::kUndecided ||
        (finding.outcome == Outcome::kNotChecked && !options.allow_unchecked)) {
      verdict = Verdict::kUndecided;
    }
  }
  return verdict;
}

}  // namespace

contract::Contract LoadContract(const ContractSource& source, const FileHost& host) {
  if (!source.contract.empty() && !source.like.empty()) {
    throw Error(ErrorKind::kUsage, "Give a contract or a file to be like, but not both");
  }
  if (!source.contract.empty()) {
    return contract::ReadContract(*host.storage->Open(source.contract), source.table);
  }
  if (source.like.empty()) return {};
  FileWorker worker(host);
  if (!IsCsv(source.like)) return contract::ContractLike(*worker.ReadFooter(source.like).schema);
  return contract::ContractLike(DescribeCsv(worker.Session(), source.like, host.csv).schema);
}

std::vector<FileCheck> Check(std::span<const std::string> patterns,
                             const contract::Contract& contract, const CheckOptions& options,
                             const FileHost& host) {
  for (const char* option : {"types", "dtypes", "column_types", "columns"}) {
    if (!host.csv.Has(option)) continue;
    throw Error(ErrorKind::kUsage, "A check takes types from its contract, not from --csv {}",
                option);
  }
  const std::vector<storage::FoundFile> found = FindDataFiles(patterns);
  std::vector<FileCheck> files(found.size());
  for (size_t index = 0; index < files.size(); ++index) files[index].path = found[index].path;

  std::vector<PlanCache> plans(std::max<size_t>(host.threads, 1));
  std::vector<std::string> errors = ForEachFile(found, host, [&](size_t index, FileWorker& worker) {
    Checker checker(options, worker, files[index]);
    if (IsCsv(files[index].path)) {
      checker.CheckCsv(contract);
    } else {
      checker.CheckParquet(contract, plans[worker.Number()]);
    }
  });
  for (size_t index = 0; index < files.size(); ++index) {
    files[index].error = std::move(errors[index]);
    files[index].verdict = VerdictOf(files[index], options);
  }
  return files;
}

std::string_view VerdictName(Verdict verdict) {
  constexpr std::array kNames{"pass", "fail", "undecided", "error"};
  return kNames.at(static_cast<size_t>(verdict));
}

std::string DescribeFinding(const Finding& finding) {
  const std::string subject = (finding.column.empty() ? "" : finding.column + ": ") + finding.rule;
  if (finding.evidence == Evidence::kNone) {
    return fmt::format("{}: {}, as {}", subject, OutcomeName(finding.outcome), finding.found);
  }
  return fmt::format("{}: {}expected {}, found {} (from the {})", subject,
                     finding.outcome == Outcome::kPass ? "passes: " : "", finding.expected,
                     finding.found, EvidenceName(finding.evidence));
}

}  // namespace lakelet::operations
