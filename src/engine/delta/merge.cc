#include <fmt/ranges.h>

#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/parser.hpp>

#include "delta/schema_changes.h"
#include "engine/databricks/binding.h"
#include "engine/delta/assignments.h"
#include "engine/delta/handlers.h"
#include "engine/delta/row_changes.h"
#include "engine/delta/types.h"

namespace lakelet::engine {
namespace {

using duckdb::MergeActionType;
using duckdb::MergeIntoAction;
using Group = duckdb::MergeActionCondition;
using Action = Clause::Action;

// In every row of the source, so it also tells whether a joined row has one.
constexpr const char* kSourceRows = "lakelet:source_rows";

std::string AliasOf(const duckdb::TableRef& table) {
  if (!table.alias.empty()) return TextOf(table.alias);
  if (table.type != duckdb::TableReferenceType::BASE_TABLE) return "lakelet:source";
  return TextOf(table.Cast<duckdb::BaseTableRef>().Table());
}

bool TakesAll(const MergeIntoAction& action) {
  if (action.action_type == MergeActionType::MERGE_UPDATE) return !action.update_info;
  return action.action_type == MergeActionType::MERGE_INSERT && action.expressions.empty() &&
         !action.default_values;
}

Columns SourceColumns(const Queries& queries, const duckdb::MergeQueryNode& merge) {
  Query source = Select({}, merge.source->Copy());
  source->cte_map = merge.cte_map.Copy();
  return queries.Describe(std::move(source));
}

class Merger {
 public:
  Merger(const Queries& queries, const Target& target, const command::Merge& merge)
      : writer_(queries, OpenTable(queries.Context(), target)),
        node_(*merge.node),
        evolve_(merge.evolve_schema),
        target_(AliasOf(*node_.target)),
        source_(AliasOf(*node_.source)),
        source_columns_(SourceColumns(queries, node_)),
        source_names_(source_columns_, &NamedType::name) {}

  Outcome Run() {
    if (evolve_) Evolve();
    RowChanges changes{.alias = target_,
                       .from = JoinedRows(),
                       .source_rows = ColumnRef({source_, kSourceRows}),
                       .statement = &node_};
    std::vector<std::pair<Group, Action>> kinds;
    for (const auto& [group, actions] : node_.actions) {
      for (const auto& action : actions) {
        changes.clauses.push_back(ClauseOf(group, *action));
        kinds.emplace_back(group, changes.clauses.back().action);
      }
    }
    const auto matched = node_.actions.find(Group::WHEN_MATCHED);
    changes.allow_repeats = matched != node_.actions.end() && !matched->second[0]->condition &&
                            matched->second[0]->action_type == MergeActionType::MERGE_DELETE;
    const ChangeCounts counts = ApplyChanges(writer_, std::move(changes));

    const auto total = [&](Group group, Action action) {
      int64_t sum = 0;
      for (size_t i = 0; i < kinds.size(); ++i)
        sum += kinds[i] == std::pair(group, action) ? counts.by_clause[i] : 0;
      return sum;
    };
    delta::Operation operation{"MERGE", Parameters(), {{"numSourceRows", counts.source_rows}}};
    int64_t changed = operation.metrics["numTargetRowsInserted"] =
        total(Group::WHEN_NOT_MATCHED_BY_TARGET, Action::kInsert);
    for (const auto& [action, verb] :
         {std::pair(Action::kUpdate, "Updated"), std::pair(Action::kDelete, "Deleted")}) {
      const int64_t with = operation.metrics[fmt::format("numTargetRowsMatched{}", verb)] =
          total(Group::WHEN_MATCHED, action);
      const int64_t without =
          operation.metrics[fmt::format("numTargetRowsNotMatchedBySource{}", verb)] =
              total(Group::WHEN_NOT_MATCHED_BY_SOURCE, action);
      changed += operation.metrics[fmt::format("numTargetRows{}", verb)] = with + without;
    }
    operation.metrics["numOutputRows"] = changed - operation.metrics["numTargetRowsDeleted"];
    writer_.Commit(std::move(operation), /*even_if_empty=*/false);
    return {.changed_rows = changed};
  }

 private:
  // Adds the source's columns that the clauses write, and widens types where the table allows it.
  void Evolve() {
    delta::Definition table = writer_.Definition();
    for (const auto& [group, actions] : node_.actions) {
      for (const auto& action : actions) {
        const auto& named =
            action->update_info ? action->update_info->columns : action->insert_columns;
        const ColumnPositions positions(table);
        const delta::NameIndex assigned(named, [&](const Identifier& name) {
          return std::string(AssignedPath(positions, target_, TextOf(name)).front());
        });
        for (const NamedType& column : source_columns_) {
          if (!TakesAll(*action) && !assigned.Find(column.name)) continue;
          delta::MergeColumn(table, positions.Find(column.name),
                             delta::PlainField(column.name, ToDeltaType(column.type, column.name)));
        }
      }
    }
    if (delta::TypeJson(table.schema) != delta::TypeJson(writer_.Definition().schema))
      writer_.Redefine(std::move(table));
  }

  Relation JoinedRows() const {
    const Expr count =
        duckdb::Parser(writer_.Runner().Context()).ParseSingleExpression("count(*) OVER ()");
    Query source =
        Select(ListOf(Expr(make_uniq<duckdb::StarExpression>()), Named(kSourceRows, count->Copy())),
               node_.source->Copy());
    Expr condition = node_.join_condition ? node_.join_condition->Copy() : nullptr;
    for (const Identifier& name : node_.using_columns) {
      condition = And(std::move(condition),
                      Compare(ExpressionType::COMPARE_EQUAL, ColumnRef({target_, TextOf(name)}),
                              ColumnRef({source_, TextOf(name)})));
    }
    constexpr std::array kJoins = {duckdb::JoinType::INNER, duckdb::JoinType::RIGHT,
                                   duckdb::JoinType::LEFT, duckdb::JoinType::OUTER};
    const size_t join = node_.actions.count(Group::WHEN_NOT_MATCHED_BY_TARGET) +
                        (2 * node_.actions.count(Group::WHEN_NOT_MATCHED_BY_SOURCE));
    return Join(kJoins[join], writer_.TargetRelation(target_), Subquery(std::move(source), source_),
                std::move(condition));
  }

  // A clause for rows without a partner sees only their side, so a bare name there is not
  // ambiguous.
  Expr InScope(Group group, const ColumnPositions& target, Expr value) const {
    if (!value) return value;
    const bool of_source = group == Group::WHEN_NOT_MATCHED_BY_TARGET;
    duckdb::ParsedExpressionIterator::VisitExpressionMutable<
        duckdb::ColumnRefExpression>(*value, [&](duckdb::ColumnRefExpression& column) {
      auto& names = column.ColumnNamesMutable();
      const std::string first = TextOf(names.front());
      const bool aliased =
          column.IsQualified() && (names.front() == target_ || names.front() == source_);
      const bool in_target = aliased ? names.front() == target_ : target.Find(first).has_value();
      const bool in_source =
          aliased ? names.front() == source_ : source_names_.Find(first).has_value();
      const bool shared_key = std::ranges::count(node_.using_columns, names.front()) > 0;
      if (!aliased && in_target && in_source && (group != Group::WHEN_MATCHED || shared_key)) {
        names.emplace(names.begin(), of_source ? source_ : target_);
      } else if (group != Group::WHEN_MATCHED && in_target != in_source && in_source != of_source) {
        throw Error(
            ErrorKind::kQuery,
            "[DELTA_MERGE_UNRESOLVED_EXPRESSION] {} is in the {}, which has no row in this clause",
            column.ToString(), of_source ? "target" : "source");
      }
    });
    return value;
  }

  // What `SET *` and `INSERT *` stand for: the source's columns of the same names.
  void AssignAll(bool updating, duckdb::UpdateSetInfo& all) const {
    for (const delta::Field& column : writer_.Definition().schema.fields) {
      if (source_names_.Find(column.name)) {
        if (updating && column.metadata.contains(delta::key::kIdentityStep)) continue;
        all.columns.emplace_back(column.name);
        all.expressions.push_back(ColumnRef({source_, column.name}));
      } else if (!evolve_ && !IsComputed(column)) {
        throw Error(ErrorKind::kQuery,
                    "[DELTA_MERGE_UNRESOLVED_EXPRESSION] * matches columns by name, and the source "
                    "has no '{}'. List the columns",
                    column.name);
      }
    }
  }

  Exprs InsertedRow(const duckdb::vector<Identifier>& columns, const Exprs& values) const {
    const delta::Definition& table = writer_.Definition();
    std::vector<std::string> names = duckdb::IdentifiersToStrings(columns);
    if (names.empty() && !values.empty()) names = PositionalColumns(table, values.size());
    if (names.size() != values.size())
      throw Error(ErrorKind::kQuery, "INSERT names {} columns, but has {} values", names.size(),
                  values.size());
    std::vector<std::string> given;
    std::vector<size_t> places;
    for (size_t i = 0; i < names.size(); ++i) {
      if (IsDefault(*values[i])) continue;
      given.push_back(names[i]);
      places.push_back(i);
    }
    Exprs row;
    for (const std::optional<size_t> source : MatchColumns(table, given))
      row.push_back(source ? values[places[*source]]->Copy() : nullptr);
    return row;
  }

  Clause ClauseOf(Group group, const MergeIntoAction& action) const {
    const auto has = [](const std::string& alias, const char* column, bool present) {
      return Operator(
          present ? ExpressionType::OPERATOR_IS_NOT_NULL : ExpressionType::OPERATOR_IS_NULL,
          ColumnRef({alias, column}));
    };
    const ColumnPositions target(writer_.Definition());
    const bool inserting = group == Group::WHEN_NOT_MATCHED_BY_TARGET;
    Clause clause{.condition =
                      And(has(target_, kRowColumn, !inserting),
                          has(source_, kSourceRows, group != Group::WHEN_NOT_MATCHED_BY_SOURCE))};
    if (action.condition)
      clause.condition =
          When(std::move(clause.condition), InScope(group, target, action.condition->Copy()));

    const MergeActionType type = action.action_type;
    if (type == MergeActionType::MERGE_DO_NOTHING) return clause;
    if (type == MergeActionType::MERGE_ERROR ||
        inserting != (type == MergeActionType::MERGE_INSERT)) {
      throw Error(ErrorKind::kUnsupported,
                  "On a Delta table, MERGE can INSERT rows that are NOT MATCHED, and UPDATE or "
                  "DELETE the others");
    }
    if (type == MergeActionType::MERGE_DELETE) {
      clause.action = Action::kDelete;
    } else if (TakesAll(action)) {
      duckdb::UpdateSetInfo all;
      AssignAll(!inserting, all);
      clause.values = inserting ? InsertedRow(all.columns, all.expressions)
                                : UpdatedRow(writer_.Definition(), target_, all);
    } else {
      clause.values = inserting ? InsertedRow(action.insert_columns, action.expressions)
                                : UpdatedRow(writer_.Definition(), target_, *action.update_info);
    }
    if (!clause.values.empty()) clause.action = inserting ? Action::kInsert : Action::kUpdate;
    for (Expr& value : clause.values) value = InScope(group, target, std::move(value));
    return clause;
  }

  delta::StringMap Parameters() const {
    delta::StringMap parameters = {
        {"predicate",
         node_.join_condition ? delta::JsonList({SqlText(*node_.join_condition)}) : "[]"}};
    for (const auto& [group, key] :
         {std::pair(Group::WHEN_MATCHED, "matchedPredicates"),
          std::pair(Group::WHEN_NOT_MATCHED_BY_TARGET, "notMatchedPredicates"),
          std::pair(Group::WHEN_NOT_MATCHED_BY_SOURCE, "notMatchedBySourcePredicates")}) {
      std::vector<std::string> clauses;
      if (const auto found = node_.actions.find(group); found != node_.actions.end()) {
        for (const auto& action : found->second) {
          delta::JsonObject clause;
          if (action->condition) clause.Text("predicate", SqlText(*action->condition));
          const std::string verb =
              duckdb::EnumUtil::ToString(action->action_type).substr(std::strlen("MERGE_"));
          clauses.push_back(clause.Text("actionType", duckdb::StringUtil::Lower(verb)).Json());
        }
      }
      parameters[key] = fmt::format("[{}]", fmt::join(clauses, ","));
    }
    return parameters;
  }

  TableWriter writer_;
  const duckdb::MergeQueryNode& node_;
  bool evolve_;
  std::string target_;
  std::string source_;
  Columns source_columns_;
  delta::NameIndex source_names_;
};

}  // namespace

Outcome Run(const Queries& queries, const Target& target, const command::Merge& merge) {
  if (merge.by_position || !merge.node->returning_list.empty()) {
    throw Error(ErrorKind::kUnsupported,
                "MERGE into a Delta table supports neither BY POSITION nor RETURNING");
  }
  return Merger(queries, target, merge).Run();
}

}  // namespace lakelet::engine
