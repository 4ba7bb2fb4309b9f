#include "engine/dialect/commands.h"

#include "base/error.h"
#include "engine/internal/errors.h"

namespace lakelet::engine::command {
namespace {

struct Parsed final : duckdb::ParserExtensionParseData {
  explicit Parsed(std::shared_ptr<const Command> parsed) : command(std::move(parsed)) {}

  duckdb::unique_ptr<ParserExtensionParseData> Copy() const override {
    return make_uniq<Parsed>(command);
  }
  std::string ToString() const override { return "(a statement on a Delta table)"; }

  std::shared_ptr<const Command> command;
};

// DuckDB plans a command only when it is wrapped in one of its own statements.
duckdb::ParserExtensionPlanResult RefuseToPlan(
    duckdb::ParserExtensionInfo* /*info*/, ClientContext& /*context*/,
    duckdb::unique_ptr<duckdb::ParserExtensionParseData> /*parsed*/) {
  throw Error(ErrorKind::kUnsupported,
              "EXPLAIN and PREPARE do not take this statement. Run it by itself");
}

}  // namespace

duckdb::unique_ptr<duckdb::SQLStatement> ToStatement(Command command) {
  duckdb::ParserExtension extension;
  extension.plan_function = kGuarded<RefuseToPlan>;
  return make_uniq<duckdb::ExtensionStatement>(
      extension, make_uniq<Parsed>(std::make_shared<Command>(std::move(command))));
}

const Command* FromStatement(const duckdb::SQLStatement& statement) {
  if (statement.type != duckdb::StatementType::EXTENSION_STATEMENT) return nullptr;
  const auto& data = statement.Cast<duckdb::ExtensionStatement>().parse_data;
  const auto* parsed = dynamic_cast<const Parsed*>(data.get());
  return parsed == nullptr ? nullptr : parsed->command.get();
}

}  // namespace lakelet::engine::command
