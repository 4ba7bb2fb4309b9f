#include "engine/file_function.h"

#include <duckdb/main/settings.hpp>

#include "catalog/mounts.h"
#include "engine/delta/lakehouse.h"
#include "engine/internal/database_impl.h"
#include "engine/internal/errors.h"
#include "engine/internal/session_state.h"
#include "parquet/value.h"

namespace lakelet::engine {
namespace {

using duckdb::LogicalType;

struct Definition : duckdb::TableFunctionInfo {
  FileFunction function;
};

struct BoundCall : duckdb::TableFunctionData {
  const FileFunction* function = nullptr;
  FileCall call;
};

struct Output : duckdb::GlobalTableFunctionState {
  std::vector<std::vector<render::Cell>> rows;
  size_t next = 0;
};

LogicalType TypeOf(FileFunction::OptionType type) {
  if (type == FileFunction::OptionType::kFlag) return LogicalType::BOOLEAN;
  return type == FileFunction::OptionType::kCount ? LogicalType::UBIGINT : LogicalType::VARCHAR;
}

duckdb::unique_ptr<duckdb::FunctionData> Bind(duckdb::ClientContext& context,
                                              duckdb::TableFunctionBindInput& input,
                                              duckdb::vector<LogicalType>& types,
                                              duckdb::vector<duckdb::Identifier>& names) {
  auto bound = duckdb::make_uniq<BoundCall>();
  bound->function = &input.info->Cast<Definition>().function;
  const duckdb::Value& files = input.inputs[0];
  const bool is_list = !files.IsNull() && files.type().id() == duckdb::LogicalTypeId::LIST;
  for (const duckdb::Value& pattern :
       is_list ? duckdb::ListValue::GetChildren(files) : duckdb::vector<duckdb::Value>{files}) {
    if (pattern.IsNull()) throw Error(ErrorKind::kQuery, "A file's name cannot be NULL");
    bound->call.patterns.push_back(
        catalog::LocalPath(Lakehouse::Of(context).Names(), pattern.ToString()));
  }
  for (const auto& [name, value] : input.named_parameters) {
    if (value.IsNull()) continue;
    bound->call.options[duckdb::StringUtil::Lower(name.GetIdentifierName())] = value.ToString();
  }
  for (const render::Column& column : bound->function->columns(bound->call)) {
    names.emplace_back(column.name);
    types.push_back(duckdb::TransformStringToLogicalType(column.type, context));
  }
  return bound;
}

duckdb::unique_ptr<duckdb::GlobalTableFunctionState> Run(duckdb::ClientContext& context,
                                                         duckdb::TableFunctionInitInput& input) {
  const auto& bound = input.bind_data->Cast<BoundCall>();
  // These functions read files without DuckDB's file system, which would have enforced this.
  if (!duckdb::Settings::Get<duckdb::EnableExternalAccessSetting>(context)) {
    throw Error(ErrorKind::kQuery, "{} cannot read files while enable_external_access is off",
                bound.function->name);
  }
  SessionState& session = SessionState::Of(context);
  Database::Impl running{.options = session.Options(),
                         .duckdb = std::make_unique<duckdb::DuckDB>(*context.db)};
  auto output = duckdb::make_uniq<Output>();
  output->rows = bound.function->run(
      bound.call, {.database = Database(running),
                   .notify = [&](std::string_view notice) { session.Notify(std::string(notice)); },
                   .throw_if_interrupted = [&] { session.ThrowIfInterrupted(); }});
  return output;
}

void Emit(duckdb::ClientContext& context, duckdb::TableFunctionInput& input,
          duckdb::DataChunk& chunk) {
  auto& output = input.global_state->Cast<Output>();
  const size_t count = std::min<size_t>(output.rows.size() - output.next, STANDARD_VECTOR_SIZE);
  for (size_t column = 0; column < chunk.ColumnCount() && count > 0; ++column) {
    const bool is_nested = chunk.data[column].GetType().IsNested();
    duckdb::Vector texts(is_nested ? LogicalType::JSON() : LogicalType(LogicalType::VARCHAR));
    for (size_t row = 0; row < count; ++row) {
      const render::Cell& cell = output.rows[output.next + row][column];
      texts.Append(cell.plain ? duckdb::Value(parquet::TextOrEscapedBytes(is_nested ? cell.json
                                                                                    : *cell.plain))
                              : duckdb::Value());
    }
    duckdb::VectorOperations::Cast(context, texts, chunk.data[column], count);
  }
  chunk.SetChildCardinality(count);
  output.next += count;
}

}  // namespace

std::string FileCall::Text(const std::string& name) const {
  const auto option = options.find(name);
  return option == options.end() ? "" : option->second;
}

void AddFileFunction(const Database& database, FileFunction function) {
  Translated([&] {
    const auto definition = duckdb::make_shared_ptr<Definition>();
    definition->function = std::move(function);
    duckdb::TableFunction scan(
        duckdb::Identifier(definition->function.name),
        duckdb::FunctionSignature().AddPositionalOnly("files", LogicalType::ANY), Emit,
        kGuarded<Bind>, kGuarded<Run>);
    scan.function_info = definition;
    scan.GetSignature().WithTypedKwargs("options", [&](duckdb::TypedKwargs& options) {
      for (const auto& [name, type] : definition->function.options) {
        options.Add(duckdb::Identifier(name), TypeOf(type));
      }
    });
    duckdb::ExtensionLoader(*database.Internals().duckdb->instance, "lakelet")
        .RegisterFunction(scan);
  });
}

}  // namespace lakelet::engine
