#include "engine/csv/csv_rejects.h"

#include <algorithm>

#include "base/limits.h"
#include "engine/csv/csv_session.h"
#include "engine/csv/row_reader.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalType;
using duckdb::Value;

constexpr size_t kShownBytes = 1000;

struct Reject {
  size_t source;
  uint64_t offset;
  uint64_t line;
  size_t column;
  std::string reason;
  std::string text;
};

// Of a type of its own, so that no plan rule takes it for a scan of the rows.
struct Request : duckdb::TableFunctionData {
  explicit Request(std::shared_ptr<const CsvRelation> relation) : data(std::move(relation)) {}
  bool SupportStatementCache() const override { return false; }

  CsvScanData data;
};

struct Listing : duckdb::GlobalTableFunctionState {
  std::vector<Reject> rejects;
  size_t next = 0;
};

Value TextOf(std::string text) {
  if (!csv::IsUtf8(text)) {
    std::ranges::replace_if(text, [](char byte) { return (byte & 0x80) != 0; }, '?');
  }
  return text;
}

duckdb::unique_ptr<duckdb::FunctionData> Bind(duckdb::ClientContext& context,
                                              duckdb::TableFunctionBindInput& input,
                                              duckdb::vector<LogicalType>& types,
                                              duckdb::vector<duckdb::Identifier>& names) {
  if (input.binder) input.binder->SetAlwaysRequireRebind();
  duckdb::named_argument_map_t arguments = input.named_parameters;
  arguments["ignore_errors"] = Value::BOOLEAN(true);
  names = {"filename", "line", "field", "reason", "text"};
  types = {LogicalType::VARCHAR, LogicalType::BIGINT, LogicalType::BIGINT, LogicalType::VARCHAR,
           LogicalType::VARCHAR};
  return duckdb::make_uniq<Request>(
      CsvSession::Of(context).Bind(context, input.inputs[0], arguments));
}

void NumberLines(const csv::Table& table, std::vector<Reject>& rejects) {
  std::ranges::sort(rejects, {},
                    [](const Reject& each) { return std::pair(each.source, each.offset); });
  for (auto next = rejects.begin(); next != rejects.end();) {
    const size_t source = next->source;
    std::vector<uint64_t> offsets;
    for (auto each = next; each != rejects.end() && each->source == source; ++each) {
      offsets.push_back(each->offset);
    }
    const csv::Input input(table.Sources()[source], table.GetOptions());
    for (const uint64_t line : input.LinesAt(offsets)) (next++)->line = line;
  }
}

duckdb::unique_ptr<duckdb::GlobalTableFunctionState> Start(duckdb::ClientContext& context,
                                                           duckdb::TableFunctionInitInput& input) {
  const CsvScanData& data = input.bind_data->Cast<Request>().data;
  const csv::Table& table = data.relation->Table();
  auto listing = duckdb::make_uniq<Listing>();
  std::vector<Reject>& rejects = listing->rejects;
  csv::Scan scan(table, data.sources, [](const std::string& /*notice*/) {});
  scan.OnRejection([&](csv::Rejection each) {
    if (rejects.size() == limits::kCsvListedRejects) {
      throw Error(ErrorKind::kLimit,
                  "'{}' has over {} rows that do not fit, which is too many to list. Read it "
                  "without ignore_errors to see the first",
                  table.Sources()[each.source].path, limits::kCsvListedRejects);
    }
    rejects.push_back({each.source, each.offset, 0, each.column, std::move(each.reason),
                       std::string(each.line.substr(0, kShownBytes))});
  });
  CsvRowReader reader(context, data, scan, {duckdb::COLUMN_IDENTIFIER_EMPTY});
  duckdb::DataChunk rows;
  rows.Initialize(context, {LogicalType::BOOLEAN});
  do {
    rows.Reset();
    reader.Next(rows);
  } while (rows.size() > 0);
  NumberLines(table, rejects);
  return listing;
}

void Next(duckdb::ClientContext& /*context*/, duckdb::TableFunctionInput& input,
          duckdb::DataChunk& out) {
  const csv::Table& table = input.bind_data->Cast<Request>().data.relation->Table();
  auto& listing = input.global_state->Cast<Listing>();
  size_t count = 0;
  for (; count < csv::kBatchRows && listing.next < listing.rejects.size(); ++count) {
    const Reject& reject = listing.rejects[listing.next++];
    out.data[0].Append(TextOf(table.Sources()[reject.source].path));
    out.data[1].Append(Value::BIGINT(static_cast<int64_t>(reject.line)));
    out.data[2].Append(Value::BIGINT(static_cast<int64_t>(reject.column + 1)));
    out.data[3].Append(TextOf(reject.reason));
    out.data[4].Append(TextOf(reject.text));
  }
  out.SetChildCardinality(count);
}

}  // namespace

duckdb::TableFunction CsvRejectsFunction() {
  duckdb::TableFunction function("csv_rejects", {LogicalType::ANY}, Next, kGuarded<Bind>,
                                 kGuarded<Start>);
  function.GetSignature().AddKwargs("options", LogicalType::ANY);
  return function;
}

}  // namespace lakelet::engine
