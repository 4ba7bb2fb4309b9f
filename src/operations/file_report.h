#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "operations/check.h"
#include "operations/inspect.h"
#include "render/rows.h"

// Inspections and verdicts as rows, one for each file: the same for the command line, for SQL and
// for the libraries. The columns' types are SQL's, and nested values are held as JSON.
namespace lakelet::operations {

using ReportRow = std::vector<render::Cell>;

class InspectReport {
 public:
  explicit InspectReport(const InspectOptions& options) : options_(options) {}

  std::vector<render::Column> Columns() const;
  ReportRow Row(const Inspection& file);

 private:
  InspectOptions options_;
  std::shared_ptr<const parquet::Schema> last_schema_;
  render::Cell last_fields_;
};

std::vector<render::Column> CheckColumns();
ReportRow CheckRow(const FileCheck& file);

// A row as a JSON object on one line, without the keys whose values are null.
std::string JsonObject(std::span<const render::Column> columns, const ReportRow& row);

}  // namespace lakelet::operations
