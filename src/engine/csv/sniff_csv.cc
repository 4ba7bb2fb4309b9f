#include "engine/csv/sniff_csv.h"

#include "engine/csv/csv_session.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalType;
using duckdb::Value;

struct Findings : duckdb::TableFunctionData {
  bool SupportStatementCache() const override { return false; }

  std::vector<Value> row;
};

struct Progress : duckdb::GlobalTableFunctionState {
  bool done = false;
};

// With tabs and line ends spelt out.
Value Visible(const std::string& text) {
  using duckdb::StringUtil;
  return StringUtil::Replace(
      StringUtil::Replace(StringUtil::Replace(text, "\t", "\\t"), "\r", "\\r"), "\n", "\\n");
}

Value Character(char byte) {
  return byte == 0 ? "" : std::string(1, byte);
}

// Pins how numbers and dates are written, where the values decided it.
void PinSpellings(const CsvRelation& relation, duckdb::named_argument_map_t& pinned) {
  const csv::Conventions& conventions = relation.Table().GetConventions();
  if (conventions.DecimalPoint() == ',') pinned["decimal_separator"] = ",";
  if (const auto order = conventions.Order()) {
    pinned["date_order"] = order == csv::DateOrder::kDayFirst ? "dmy" : "mdy";
  }
}

// Why the files are read as they are.
Value Notes(const CsvRelation& relation) {
  const csv::Table& table = relation.Table();
  const std::vector<std::string>& reasons = table.FirstLayout().reasons;
  duckdb::vector<Value> notes(reasons.begin(), reasons.end());
  for (size_t index = 0; index < table.Columns().size(); ++index) {
    if (const auto note = table.ExplainType(index)) notes.emplace_back(*note);
  }
  return Value::LIST(LogicalType::VARCHAR, std::move(notes));
}

// The call that reads the files with nothing left to detect.
std::string Prompt(const Value& paths, const duckdb::named_argument_map_t& given,
                   const CsvRelation& relation) {
  const csv::Layout& layout = relation.Table().FirstLayout();
  const csv::Options& options = relation.Options().csv;
  duckdb::named_argument_map_t pinned;
  const auto& sheet = relation.Table().Sources()[0].sheet;
  if (sheet) {
    pinned["sheet"] = sheet->name;
  } else {
    if (!options.separator) pinned["delim"] = Visible(layout.dialect.separator);
    pinned["quote"] = Character(layout.dialect.quote);
    pinned["escape"] = Character(layout.dialect.escape);
  }
  if (layout.dialect.trims) pinned["trim"] = Value::BOOLEAN(true);
  pinned["skip"] = Value::UBIGINT(layout.skipped_lines);
  pinned["header"] = Value::BOOLEAN(layout.HasHeader());
  if (layout.header_lines > 1) pinned["header_rows"] = Value::UBIGINT(layout.header_lines);
  if (const size_t lines = relation.Table().FirstEndingLines();
      lines > 0 && lines <= limits::kCsvFooterLines) {
    pinned["skip_footer"] = Value::UBIGINT(lines);
  }
  PinSpellings(relation, pinned);
  duckdb::child_list_t<Value> types;
  for (size_t column = 0; column < relation.Table().Columns().size(); ++column) {
    const CsvColumn& each = relation.Columns()[column];
    types.emplace_back(duckdb::Identifier(each.name), each.type.ToString());
  }
  if (!relation.Options().all_varchar && relation.Options().types_by_name.empty() &&
      relation.Options().types_by_position.empty()) {
    pinned["types"] = Value::STRUCT(std::move(types));
  }
  for (const auto& [name, value] : given) pinned[name] = value;

  std::string call = (sheet ? "FROM read_xlsx(" : "FROM read_csv(") + paths.ToSQLString();
  for (const auto& [name, value] : pinned) call += ", " + name + "=" + value.ToSQLString();
  return call + ");";
}

duckdb::unique_ptr<duckdb::FunctionData> Bind(duckdb::ClientContext& context,
                                              duckdb::TableFunctionBindInput& input,
                                              duckdb::vector<LogicalType>& types,
                                              duckdb::vector<duckdb::Identifier>& names) {
  if (input.binder) input.binder->SetAlwaysRequireRebind();
  const auto relation =
      CsvSession::Of(context).Bind(context, input.inputs[0], input.named_parameters);
  if (relation->HasGuesses()) relation->Settle(context);

  duckdb::vector<Value> columns;
  for (size_t column = 0; column < relation->HiddenFilename(); ++column) {
    const CsvColumn& each = relation->Columns()[column];
    columns.push_back(Value::STRUCT({{"name", each.name}, {"type", each.type.ToString()}}));
  }
  auto findings = duckdb::make_uniq<Findings>();
  const auto add = [&](const char* name, const Value& value) {
    names.emplace_back(name);
    types.push_back(value.type());
    findings->row.push_back(value);
  };
  const csv::Layout& layout = relation->Table().FirstLayout();
  add("Delimiter", layout.dialect.separator);
  add("Quote", Character(layout.dialect.quote));
  add("Escape", Character(layout.dialect.escape));
  add("NewLineDelimiter", Visible(layout.line_end));
  add("SkipRows", Value::UINTEGER(layout.skipped_lines));
  add("HasHeader", Value::BOOLEAN(layout.HasHeader()));
  add("Columns", Value::LIST(columns[0].type(), columns));
  const auto& sheet = relation->Table().Sources()[0].sheet;
  add("Sheet", sheet ? Value(sheet->name) : Value(LogicalType::VARCHAR));
  add("Notes", Notes(*relation));
  add("Prompt", Prompt(input.inputs[0], input.named_parameters, *relation));
  return findings;
}

duckdb::unique_ptr<duckdb::GlobalTableFunctionState> Start(
    duckdb::ClientContext& /*context*/, duckdb::TableFunctionInitInput& /*input*/) {
  return duckdb::make_uniq<Progress>();
}

void Next(duckdb::ClientContext& /*context*/, duckdb::TableFunctionInput& input,
          duckdb::DataChunk& out) {
  if (std::exchange(input.global_state->Cast<Progress>().done, true)) return;
  const std::vector<Value>& row = input.bind_data->Cast<Findings>().row;
  for (size_t column = 0; column < row.size(); ++column) out.data[column].Append(row[column]);
  out.SetChildCardinality(1);
}

}  // namespace

duckdb::TableFunction SniffCsvFunction() {
  duckdb::TableFunction function("sniff_csv", {LogicalType::ANY}, Next, kGuarded<Bind>, Start);
  function.GetSignature().AddKwargs("options", LogicalType::ANY);
  return function;
}

}  // namespace lakelet::engine
