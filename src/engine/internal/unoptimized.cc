#include "engine/internal/unoptimized.h"

#include <algorithm>
#include <duckdb/main/settings.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/statement/select_statement.hpp>

namespace lakelet::engine {
namespace {

constexpr duckdb::idx_t kSetting = duckdb::EnableOptimizerSetting::SettingIndex;

// Any function but those of the `databricks` dialect could be a macro that reads a table.
bool IsConstant(const duckdb::ParsedExpression& expression) {
  using enum duckdb::ExpressionClass;
  const duckdb::ExpressionClass kind = expression.GetExpressionClass();
  bool constant = kind == FUNCTION ? expression.Cast<duckdb::FunctionExpression>().FunctionName() ==
                                         "lakelet:spark"
                                   : kind == CONSTANT || kind == CAST || kind == PARAMETER;
  duckdb::ParsedExpressionIterator::EnumerateChildren(
      expression,
      [&](const duckdb::ParsedExpression& child) { constant = constant && IsConstant(child); });
  return constant;
}

bool SelectsConstants(const duckdb::SQLStatement& statement) {
  if (statement.type != duckdb::StatementType::SELECT_STATEMENT) return false;
  const duckdb::QueryNode& node = *statement.Cast<duckdb::SelectStatement>().node;
  if (node.type != duckdb::QueryNodeType::SELECT_NODE) return false;
  const auto& select = node.Cast<duckdb::SelectNode>();
  return select.from_table && select.from_table->type == duckdb::TableReferenceType::EMPTY_FROM &&
         node.modifiers.empty() && node.cte_map.map.empty() && !select.where_clause &&
         !select.having && !select.qualify && select.groups.group_expressions.empty() &&
         std::ranges::all_of(select.select_list,
                             [](const auto& item) { return IsConstant(*item); });
}

}  // namespace

UnoptimizedIfConstant::UnoptimizedIfConstant(duckdb::ClientContext& context,
                                             const duckdb::SQLStatement& statement) {
  if (context.config.user_settings.IsSet(kSetting) || !SelectsConstants(statement)) return;
  changed_ = &context.config.user_settings;
  changed_->SetUserSetting(kSetting, duckdb::Value::BOOLEAN(false));
}

UnoptimizedIfConstant::~UnoptimizedIfConstant() {
  if (changed_ != nullptr) changed_->ClearSetting(kSetting);
}

}  // namespace lakelet::engine
