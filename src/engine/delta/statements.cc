#include "engine/delta/statements.h"

#include <duckdb/catalog/catalog_search_path.hpp>
#include <duckdb/main/client_data.hpp>
#include <duckdb/parser/query_node/insert_query_node.hpp>
#include <duckdb/parser/statement/create_statement.hpp>
#include <duckdb/parser/statement/delete_statement.hpp>
#include <duckdb/parser/statement/drop_statement.hpp>
#include <duckdb/parser/statement/explain_statement.hpp>
#include <duckdb/parser/statement/insert_statement.hpp>
#include <duckdb/parser/statement/multi_statement.hpp>
#include <duckdb/parser/statement/select_statement.hpp>
#include <duckdb/parser/statement/update_statement.hpp>
#include <random>
#include <thread>

#include "delta/conflicts.h"
#include "engine/csv/csv_session.h"
#include "engine/delta/catalog_adapter.h"
#include "engine/delta/handlers.h"
#include "engine/delta/scan.h"
#include "engine/delta/settings.h"
#include "engine/delta/table_functions.h"
#include "engine/delta/table_paths.h"
#include "engine/delta/turn.h"
#include "engine/delta/upkeep.h"
#include "engine/dialect/dialect.h"
#include "engine/internal/session_state.h"

namespace lakelet::engine {
namespace {

using duckdb::StatementType;
using Statement = duckdb::unique_ptr<duckdb::SQLStatement>;

constexpr int kAttempts = 30;

// Whether a query can depend on which catalogs exist. One over files alone cannot.
bool NamesCatalogs(duckdb::QueryNode& query) {
  bool found = false;
  std::vector<Identifier> bare_names;
  VisitRelations(query, [&](duckdb::TableRef& relation) {
    if (relation.type == duckdb::TableReferenceType::BASE_TABLE) {
      const std::vector<std::string> parts =
          PartsOf(relation.Cast<duckdb::BaseTableRef>().GetQualifiedName());
      if (parts.size() == 1 && catalog::IsValidPart(parts[0])) bare_names.emplace_back(parts[0]);
      found = found || (parts.size() > 1 && Identifier(parts[0]) != kPathCatalog);
    } else if (relation.type == duckdb::TableReferenceType::TABLE_FUNCTION) {
      const auto& call =
          relation.Cast<duckdb::TableFunctionRef>().function->Cast<duckdb::FunctionExpression>();
      found = found || call.FunctionName().StartsWith("duckdb_") ||
              call.FunctionName().StartsWith("query");
    } else if (relation.type == duckdb::TableReferenceType::SHOW_REF) {
      const Query& described = relation.Cast<duckdb::ShowRef>().query;
      found = found || !described || NamesCatalogs(*described);
    }
  });
  if (found || bare_names.empty()) return found;
  const duckdb::identifier_set_t local_names = LocalNames(query);
  return std::ranges::any_of(bare_names,
                             [&](const Identifier& name) { return !local_names.contains(name); });
}

bool NamesCatalogs(duckdb::SQLStatement& statement) {
  switch (statement.type) {
    case StatementType::SELECT_STATEMENT:
      return NamesCatalogs(*statement.Cast<duckdb::SelectStatement>().node);
    case StatementType::EXPLAIN_STATEMENT:
      return NamesCatalogs(*statement.Cast<duckdb::ExplainStatement>().stmt);
    case StatementType::COPY_STATEMENT: {
      const Query& query = statement.Cast<duckdb::CopyStatement>().info->select_statement;
      return !query || NamesCatalogs(*query);
    }
    case StatementType::SET_STATEMENT:
    case StatementType::TRANSACTION_STATEMENT:
      return false;
    default:
      return true;
  }
}

bool IsShowTables(const duckdb::QueryNode& query) {
  if (query.type != duckdb::QueryNodeType::SELECT_NODE) return false;
  const Relation& from = query.Cast<duckdb::SelectNode>().from_table;
  if (!from || from->type != duckdb::TableReferenceType::SHOW_REF) return false;
  const auto& show = from->Cast<duckdb::ShowRef>();
  return show.show_type == duckdb::ShowType::SHOW_SPECIAL && show.GetTableName() == "\"tables\"" &&
         query.Equals(Select({}, from->Copy()).get());
}

// Finds the work of a statement. Each of its functions gives nothing if the statement is DuckDB's.
class Dispatcher {
 public:
  Dispatcher(const Queries& queries, duckdb::SQLStatement& statement, Turn& turn)
      : queries_(queries), context_(queries.Context()), statement_(statement), turn_(turn) {}

  std::optional<Outcome> Dispatch() {
    if (const command::Command* parsed = command::FromStatement(statement_))
      return std::visit(*this, *parsed);
    switch (statement_.type) {
      case StatementType::SELECT_STATEMENT:
        if (!IsShowTables(*statement_.Cast<duckdb::SelectStatement>().node)) return std::nullopt;
        return ShowTables(context_);
      case StatementType::INSERT_STATEMENT:
        return Insert(*statement_.Cast<duckdb::InsertStatement>().node);
      case StatementType::DELETE_STATEMENT: {
        const auto& node = *statement_.Cast<duckdb::DeleteStatement>().node;
        return On(NameOf(*node.table), node, Identifier(statement_.query).StartsWith("truncate"));
      }
      case StatementType::UPDATE_STATEMENT: {
        const auto& node = *statement_.Cast<duckdb::UpdateStatement>().node;
        return On(NameOf(*node.table), node);
      }
      case StatementType::COPY_STATEMENT: {
        const auto& copy = statement_.Cast<duckdb::CopyStatement>();
        if (Identifier(copy.info->format) == "delta") {
          throw Error(ErrorKind::kUnsupported,
                      "COPY has no format delta. CREATE TABLE './path' AS writes a query's rows to "
                      "a Delta table, and FROM './path' reads one");
        }
        return copy.info->is_from ? On(PartsOf(copy.info->GetQualifiedName()), copy) : std::nullopt;
      }
      case StatementType::CREATE_STATEMENT:
        return Create(*statement_.Cast<duckdb::CreateStatement>().info);
      case StatementType::DROP_STATEMENT: {
        const duckdb::DropInfo& drop = *statement_.Cast<duckdb::DropStatement>().info;
        const bool relation = drop.type == duckdb::CatalogType::TABLE_ENTRY ||
                              drop.type == duckdb::CatalogType::VIEW_ENTRY;
        return relation ? On(PartsOf(drop.GetQualifiedName()), drop) : std::nullopt;
      }
      default:
        return std::nullopt;
    }
  }

  template <class Command>
  std::optional<Outcome> operator()(const Command& parsed) {
    if constexpr (std::is_same_v<Command, command::Use> ||
                  std::is_same_v<Command, command::ListFiles>) {
      return Run(queries_, parsed);
    } else if constexpr (std::is_same_v<Command, command::Volume> ||
                         std::is_same_v<Command, command::Grants>) {
      if (parsed.verb != Command::Verb::kShow) RefuseInTransaction();
      return Run(queries_, parsed);
    } else if constexpr (requires { parsed.is_catalog; }) {
      if (!parsed.is_catalog && !IsOurCatalog(context_, FullSchemaName(context_, parsed.name)[0]))
        return std::nullopt;
      RefuseInTransaction();
      return Run(queries_, parsed);
    } else if constexpr (std::is_same_v<Command, command::Merge>) {
      return On(NameOf(*parsed.node->target), parsed);
    } else if constexpr (std::is_same_v<Command, command::Convert>) {
      return On({kPathCatalog, parsed.path}, parsed);
    } else {
      if constexpr (std::is_same_v<Command, command::Optimize> ||
                    std::is_same_v<Command, command::Fsck>) {
        OpenTable(context_, parsed.name);  // DuckDB has no such statement for its own tables
      }
      return On(parsed.name, parsed);
    }
  }

 private:
  static command::Name NameOf(const duckdb::TableRef& table) {
    return PartsOf(table.Cast<duckdb::BaseTableRef>().GetQualifiedName());
  }

  void RefuseInTransaction() const {
    if (context_.transaction.IsAutoCommit()) return;
    throw Error(
        ErrorKind::kUnsupported,
        "A Delta table or the catalog cannot be changed between BEGIN and COMMIT, since each "
        "statement is a commit of its own. Run it outside the transaction");
  }

  template <class Command, class... More>
  std::optional<Outcome> On(const command::Name& name, const Command& parsed, More... more) {
    constexpr bool kCreates = std::is_same_v<Command, command::CreateTable> ||
                              std::is_same_v<Command, duckdb::CreateViewInfo>;
    const std::optional<Target> target = Resolve(context_, name, kCreates);
    if (!target) return std::nullopt;
    RefuseInTransaction();
    if constexpr (requires { parsed.returning_list; }) {
      if (!parsed.returning_list.empty())
        throw Error(ErrorKind::kUnsupported, "RETURNING is not supported on a Delta table");
    }
    turn_.Await(context_, target->location);
    try {
      return Run(queries_, *target, parsed, more...);
    } catch (const Error& error) {
      ThrowIfVacuumedMeanwhile(context_, target->location, error);
      throw;
    }
  }

  std::optional<Outcome> Insert(const duckdb::InsertQueryNode& node) {
    // DuckDB then asks the catalog to plan it, which refuses.
    if (node.on_conflict_info || !node.returning_list.empty()) return std::nullopt;
    command::Insert insert{
        .name = PartsOf(node.qualified_name),
        .columns = duckdb::IdentifiersToStrings(node.columns),
        .by_name = node.column_order == duckdb::InsertColumnOrder::INSERT_BY_NAME};
    if (node.select_statement) insert.query = node.select_statement->node->Copy();
    if (insert.query && !node.cte_map.map.empty()) {
      insert.query = Select({}, Subquery(std::move(insert.query), "query"));
      insert.query->cte_map = node.cte_map.Copy();
    }
    return On(insert.name, insert);
  }

  std::optional<Outcome> Create(duckdb::CreateInfo& info) {
    using duckdb::CatalogType;
    const command::Name name = PartsOf(info.GetQualifiedName());
    if (info.temporary) return std::nullopt;
    if (info.type == CatalogType::VIEW_ENTRY) return On(name, info.Cast<duckdb::CreateViewInfo>());
    // The catalog holds none of these, so they last as long as the session.
    const bool transient =
        info.type == CatalogType::MACRO_ENTRY || info.type == CatalogType::TABLE_MACRO_ENTRY ||
        info.type == CatalogType::TYPE_ENTRY || info.type == CatalogType::SEQUENCE_ENTRY;
    info.temporary =
        transient && name.size() == 1 && IsOurCatalog(context_, FullSchemaName(context_, {})[0]);
    return std::nullopt;
  }

  const Queries& queries_;
  ClientContext& context_;
  duckdb::SQLStatement& statement_;
  Turn& turn_;
};

// A statement that lost a race changed nothing, so running it again is as if it had come later.
std::optional<Outcome> DispatchUntilCommitted(const Queries& queries,
                                              duckdb::SQLStatement& statement) {
  ClientContext& context = queries.Context();
  Turn turn;
  for (int attempt = 1;; ++attempt) {
    if (context.transaction.IsAutoCommit()) ReadSet::Of(context).Clear();
    const auto start = std::chrono::steady_clock::now();
    try {
      return Dispatcher(queries, statement, turn).Dispatch();
    } catch (const delta::Conflict&) {
      if (attempt == kAttempts) throw;
    }
    turn.NoteLoss();
    if (turn.IsHeld()) continue;
    std::random_device random;
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    std::this_thread::sleep_for(std::chrono::duration<double>(
        std::uniform_real_distribution<>(0, std::min(took.count() * attempt, 1.0))(random)));
    SessionState::Of(context).ThrowIfInterrupted();
  }
}

}  // namespace

Outcome Figures(delta::Operation& operation,
                std::initializer_list<std::tuple<int64_t, const char*, const char*>> figures) {
  std::vector<std::pair<std::string, int64_t>> row;
  for (const auto& [figure, column, metric] : figures) {
    row.emplace_back(column, figure);
    operation.metrics[metric] = figure;
  }
  return Figures(row);
}

Outcome Figures(const std::vector<std::pair<std::string, int64_t>>& figures) {
  Rows rows{.values = {{}}};
  for (const auto& [name, figure] : figures) {
    rows.columns.emplace_back(name, LogicalType::BIGINT);
    rows.values[0].push_back(Value::BIGINT(figure));
  }
  return {.rows = std::move(rows)};
}

void RegisterDelta(duckdb::DatabaseInstance& database, const std::string& home) {
  RegisterCatalogs(database, home);
  duckdb::ExtensionLoader loader(database, "lakelet");
  RegisterScan(loader);
  RegisterTableFunctions(loader);
  RegisterTablePaths(database);
  RegisterDeltaSettings(database);
}

Statement RunOwnStatement(ClientContext& context, duckdb::SQLStatement& statement,
                          BoundParameters& parameters, std::optional<uint64_t>& changed_rows) {
  // A new session has no schema set, and neither has one after RESET search_path.
  if (context.client_data->catalog_search_path->GetSetPaths().empty()) UseDefaultSchema(context);
  if (NamesCatalogs(statement)) SyncCatalogs(context);
  const Queries queries(context, statement, parameters);

  // A PIVOT is preceded by statements that find its columns.
  duckdb::SQLStatement* last = &statement;
  if (statement.type == StatementType::MULTI_STATEMENT) {
    auto& steps = statement.Cast<duckdb::MultiStatement>().statements;
    const StatementType type = steps.back()->type;
    if (type == StatementType::EXTENSION_STATEMENT || type == StatementType::INSERT_STATEMENT) {
      for (size_t i = 0; i + 1 < steps.size(); ++i) queries.Run(steps[i]->Copy());
      last = steps.back().get();
    }
  }

  const std::optional<Outcome> outcome = DispatchUntilCommitted(queries, *last);
  if (!outcome) {
    const command::Command* parsed = command::FromStatement(*last);
    if (parsed == nullptr) return statement.Copy();
    if (SessionState::Of(context).SqlDialect() == Dialect::kDatabricks &&
        !std::holds_alternative<command::Use>(*parsed)) {
      throw Error(ErrorKind::kUnsupported,
                  "In the databricks dialect this statement takes a Delta table, and not a "
                  "temporary one or one of DuckDB's");
    }
    return ParseForDuckDb(context, statement.query);
  }
  CsvSession::Of(context).AcceptGuesses();
  if (outcome->changed_rows) changed_rows = *outcome->changed_rows;
  if (!outcome->rows) return nullptr;
  auto select = make_uniq<duckdb::SelectStatement>();
  select->node = Select({}, RelationOf(*outcome->rows));
  select->named_param_map = statement.named_param_map;
  return select;
}

}  // namespace lakelet::engine
