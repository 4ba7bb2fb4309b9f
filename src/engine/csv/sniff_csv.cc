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

// The call that reads the files with nothing left to detect.
std::string Prompt(const Value& paths, const duckdb::named_argument_map_t& given,
                   const CsvRelation& relation) {
  const csv::Layout& layout = relation.Table().FirstLayout();
  const csv::Options& options = relation.Options().csv;
  duckdb::named_argument_map_t pinned;
  if (!options.separator) pinned["delim"] = Visible(layout.dialect.separator);
  pinned["quote"] = Character(layout.dialect.quote);
  pinned["escape"] = Character(layout.dialect.escape);
  pinned["skip"] = Value::UBIGINT(layout.skipped_lines);
  pinned["header"] = Value::BOOLEAN(layout.has_header);
  duckdb::child_list_t<Value> types;
  for (size_t column = 0; column < relation.Table().Columns().size(); ++column) {
    const CsvColumn& each = relation.Columns()[column];
    types.emplace_back(duckdb::Identifier(each.name), each.type.ToString());
  }
  if (relation.Options().types_by_name.empty() && relation.Options().types_by_position.empty()) {
    pinned["types"] = Value::STRUCT(std::move(types));
  }
  for (const auto& [name, value] : given) pinned[name] = value;

  std::string call = "FROM read_csv(" + paths.ToSQLString();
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
  add("HasHeader", Value::BOOLEAN(layout.has_header));
  add("Columns", Value::LIST(columns[0].type(), columns));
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
