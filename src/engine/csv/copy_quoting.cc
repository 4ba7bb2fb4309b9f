#include "engine/csv/copy_quoting.h"

#include <algorithm>
#include <duckdb/common/vector_operations/unary_executor.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/function/table/read_csv.hpp>
#include <duckdb/planner/binder.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>

#include "render/escape.h"
#include "render/text_column.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalType;
using duckdb::string_t;
using Expressions = duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>;

struct Quoting {
  char separator = ',';
  bool is_telling = false;  // as a name is, or a value alone on its line: separators are detected

  std::string_view Field(std::string_view text, render::TextColumn& scratch) const {
    scratch.Clear();
    // DuckDB's own reader takes # for a comment.
    if ((is_telling && (render::HasOtherSeparator(text) || text.find(',') != std::string::npos)) ||
        text.find('#') != std::string::npos) {
      render::AddQuotedCsvField(text, scratch);
    } else {
      render::AddCsvField(text, separator, scratch);
    }
    return scratch[0];
  }
};

duckdb::unique_ptr<duckdb::Expression> Quoted(duckdb::ClientContext& context, Quoting quoting,
                                              duckdb::unique_ptr<duckdb::Expression> value) {
  const auto run = [quoting](duckdb::DataChunk& texts, duckdb::ExpressionState& /*state*/,
                             duckdb::Vector& fields) {
    render::TextColumn scratch;
    duckdb::UnaryExecutor::Execute<string_t, string_t>(texts.data[0], fields, [&](string_t text) {
      const std::string_view field = quoting.Field({text.GetData(), text.GetSize()}, scratch);
      return duckdb::StringVector::AddString(fields, field.data(), field.size());
    });
  };
  Expressions arguments;
  arguments.push_back(
      duckdb::BoundCastExpression::AddCastToType(context, std::move(value), LogicalType::VARCHAR));
  return duckdb::FunctionBinder(context).BindScalarFunction(
      duckdb::make_shared_ptr<duckdb::ScalarFunction>(
          duckdb::ScalarFunction("csv_field", {LogicalType::VARCHAR}, LogicalType::VARCHAR, run)),
      std::move(arguments));
}

bool HasUsualQuoting(const duckdb::LogicalCopyToFile& copy) {
  const auto is_about_quoting = [](const auto& option) {
    constexpr std::array kNames = {"quote",      "escape",  "force_quote",     "nullstr",
                                   "null",       "comment", "prefix",          "date_format",
                                   "dateformat", "suffix",  "timestampformat", "timestamp_format"};
    return std::ranges::any_of(kNames, [&](const char* name) { return option.first == name; });
  };
  return copy.function.GetName() == "csv" && copy.order_columns.empty() &&
         (copy.partition_columns.empty() || !copy.write_partition_columns) &&
         std::none_of(copy.copy_info->options.begin(), copy.copy_info->options.end(),
                      is_about_quoting);
}

}  // namespace

void QuoteToReadBack(duckdb::Binder& binder, duckdb::LogicalCopyToFile& copy) {
  if (!HasUsualQuoting(copy)) return;
  auto& csv = copy.bind_data->Cast<duckdb::WriteCSVData>();
  auto& dialect = csv.options.dialect_options.state_machine_options;
  const std::string separator = dialect.delimiter.GetValue();
  if (separator != "," && separator != ";" && separator != "\t" && separator != "|") return;

  // The fields reach DuckDB's writer ready to be written.
  dialect.quote.Set('\0');
  render::TextColumn scratch;
  for (duckdb::Identifier& name : csv.options.name_list) {
    name = duckdb::Identifier(
        std::string(Quoting{separator[0], true}.Field(name.GetIdentifierName(), scratch)));
  }
  const Quoting quoting{separator[0], csv.cast_expressions.size() == 1};
  const auto bindings = copy.children[0]->GetColumnBindings();
  Expressions columns;
  size_t written = 0;
  for (size_t i = 0; i < copy.expected_types.size(); ++i) {
    LogicalType& type = copy.expected_types[i];
    columns.push_back(duckdb::make_uniq<duckdb::BoundColumnRefExpression>(type, bindings[i]));
    if (std::ranges::count(copy.partition_columns, i) > 0) continue;
    const size_t place = written++;
    if (type.IsNumeric() || type.IsTemporal() || type == LogicalType::BOOLEAN) continue;
    columns.back() = Quoted(binder.context, quoting, std::move(columns.back()));
    type = LogicalType::VARCHAR;
    csv.cast_expressions[place] = duckdb::make_uniq<duckdb::BoundReferenceExpression>(type, place);
  }
  auto fields =
      duckdb::make_uniq<duckdb::LogicalProjection>(binder.GenerateTableIndex(), std::move(columns));
  fields->AddChild(std::move(copy.children[0]));
  copy.children[0] = std::move(fields);
}

}  // namespace lakelet::engine
