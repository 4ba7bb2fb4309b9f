#include "engine/databricks/binding.h"

#include <pwd.h>
#include <unistd.h>

#include <deque>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/expression/list.hpp>
#include <duckdb/planner/operator/logical_order.hpp>

#include "engine/databricks/moments.h"
#include "engine/databricks/session.h"
#include "engine/databricks/translator.h"
#include "engine/databricks/values.h"
#include "engine/delta/lakehouse.h"
#include "engine/internal/errors.h"
#include "engine/internal/session_state.h"
#include "spark/errors.h"

namespace lakelet::engine {
namespace {

using spark::Term;
using spark::TermData;

constexpr const char* kFunctionName = "lakelet:spark";

using NamedOperator = std::pair<std::string_view, ExpressionType>;
constexpr auto kComparisons = std::to_array<NamedOperator>({
    {"=", ExpressionType::COMPARE_EQUAL},
    {"<", ExpressionType::COMPARE_LESSTHAN},
    {"<=", ExpressionType::COMPARE_LESSTHANOREQUALTO},
    {">", ExpressionType::COMPARE_GREATERTHAN},
    {">=", ExpressionType::COMPARE_GREATERTHANOREQUALTO},
    {"<=>", ExpressionType::COMPARE_NOT_DISTINCT_FROM},
});
constexpr auto kOperators = std::to_array<NamedOperator>({
    {"not", ExpressionType::OPERATOR_NOT},
    {"isnull", ExpressionType::OPERATOR_IS_NULL},
    {"isnotnull", ExpressionType::OPERATOR_IS_NOT_NULL},
    {"in", ExpressionType::COMPARE_IN},
    {"coalesce", ExpressionType::OPERATOR_COALESCE},
});

BoundExpr BoundConstant(Value value) {
  return make_uniq<duckdb::BoundConstantExpression>(std::move(value));
}

bool IsNullConstant(const Term& term) {
  return term->value && term->value->IsNull();
}

// Turns one call's bound arguments into terms, and the term that they resolve to back.
class Binding {
 public:
  Binding(ClientContext& context, duckdb::QueryLocation place)
      : context_(context), place_(place), row_(EnvironmentOf(context)) {}

  spark::Context& Memory() { return row_; }

  Term Argument(BoundExpr expression, bool is_literal = false) {
    const spark::Type type = SparkType(expression->GetReturnType());
    if (type.Contains(spark::kVariant) && expression->GetReturnType() != DuckDbType(type)) {
      expression = Cast(std::move(expression), DuckDbType(type, LogicalType::JSON()));
    }
    expression = Cast(std::move(expression), DuckDbType(type));
    TermData term{.form = TermData::kArgument,
                  .type = type,
                  .is_literal = is_literal,
                  .index = arguments_.size()};
    Value value;
    if (expression->GetExpressionClass() == duckdb::ExpressionClass::BOUND_CONSTANT) {
      term.value = Read(expression->Cast<duckdb::BoundConstantExpression>().GetValue(), type);
    } else if (expression->IsFoldable() && expression->IsConsistent() &&
               duckdb::ExpressionExecutor::TryEvaluateScalar(context_, *expression, value)) {
      term.value = Read(value, type);
      expression = BoundConstant(value.WithType(expression->GetReturnType()));
    }
    arguments_.push_back({std::move(expression)});
    return Term(std::move(term));
  }

  BoundExpr Finish(const Term& term) {
    const Term folded = Folded(term);
    CountUses(folded);
    return Build(folded);
  }

  BoundExpr Cast(BoundExpr value, const LogicalType& type) const {
    return duckdb::BoundCastExpression::AddCastToType(context_, std::move(value), type);
  }

 private:
  struct Use {
    BoundExpr expression;
    int count = 0;
  };

  spark::Datum Read(const Value& value, const spark::Type& type) {
    if (value.IsNull()) return {};
    return constants_.emplace_back(duckdb::Vector(value, duckdb::count_t(1)), type).Get(0, row_);
  }

  // Runs the kernels whose arguments are all known.
  Term Folded(const Term& term) {
    if (term->children.empty() && term->form != TermData::kKernel) return term;
    TermData folded = *term.operator->();
    spark::Datums values;
    std::vector<spark::Type> types;
    for (Term& child : folded.children) {
      child = Folded(child);
      if (child->value) values.push_back(*child->value);
      types.push_back(child->type);
    }
    if (term->form == TermData::kKernel && values.size() == types.size() &&
        (term->traits & spark::kVolatile) == 0) {
      if ((term->traits & spark::kSeesNulls) == 0 &&
          std::ranges::any_of(values, &spark::Datum::IsNull))
        return spark::Constant({}, term->type);
      row_.arguments = row_.List(values).Items();
      row_.types = types;
      row_.result = term->type;
      try {
        return spark::Constant(spark::RunKernel(term->kernel, term->traits, row_)[0], term->type);
      } catch (const Error&) {
        // It is raised again if a row ever needs the value.
      }
    }
    return Term(std::move(folded));
  }

  void CountUses(const Term& term) {
    if (term->form == TermData::kArgument) ++arguments_[term->index].count;
    for (const Term& child : term->children) CountUses(child);
  }

  BoundExpr Build(const Term& term) {
    if (term->form == TermData::kConstant) return BoundConstant(ToValue(*term->value, term->type));
    if (term->form == TermData::kArgument) {
      auto& [expression, count] = arguments_[term->index];
      if (--count == 0) return std::move(expression);
      if (expression->IsVolatile() || expression->HasSubquery())
        spark::Refuse("a subquery or a random number here");
      return expression->Copy();
    }
    BoundExprs children;
    for (const Term& child : term->children) children.push_back(Build(child));
    const LogicalType type = DuckDbType(term->type);
    if (term->form == TermData::kKernel)
      return Kernel(term->kernel, term->traits, type, std::move(children));
    return Cast(Native(term, type, std::move(children)), type);
  }

  BoundExpr Kernel(spark::Kernel kernel, unsigned traits, const LogicalType& type,
                   BoundExprs arguments) {
    return BindKernel(context_, {kernel, traits, &row_.SessionZone(), place_}, type,
                      std::move(arguments));
  }

  BoundExpr Native(const Term& term, const LogicalType& type, BoundExprs children) {
    std::string_view name = term->name;
    if (name == "cast") return std::move(children[0]);
    // DuckDB would never compute the left side. Whether Spark does depends on its plan, so the one
    // safe answer to a fault there is the error.
    if (spark::HasWord("+ - * / % decimal_product = < <= > >= ~~", name) &&
        IsNullConstant(term->children[1]) && children[0]->CanThrow()) {
      children.pop_back();
      return Kernel([](spark::Row&) { return spark::Datum(); }, 0, type, std::move(children));
    }
    for (const auto& [symbol, comparison] : kComparisons) {
      if (name == symbol)
        return duckdb::BoundComparisonExpression::Create(comparison, std::move(children[0]),
                                                         std::move(children[1]));
    }
    for (const auto& [word, kind] : kOperators) {
      if (name != word) continue;
      auto call = make_uniq<duckdb::BoundOperatorExpression>(kind, type);
      call->GetChildrenMutable() = std::move(children);
      return call;
    }
    if (name == "and" || name == "or") {
      auto both = make_uniq<duckdb::BoundConjunctionExpression>(
          name == "and" ? ExpressionType::CONJUNCTION_AND : ExpressionType::CONJUNCTION_OR);
      both->GetChildrenMutable() = std::move(children);
      return both;
    }
    if (name == "case") {
      auto choice = make_uniq<duckdb::BoundCaseExpression>(type);
      for (size_t i = 0; i + 1 < children.size(); i += 2) {
        choice->CaseChecksMutable().push_back({std::move(children[i]), std::move(children[i + 1])});
      }
      choice->ElseMutable() = std::move(children.back());
      return choice;
    }
    if (name == "decimal_product") {
      if (term->type.precision > 18) return WideProduct(term, type, std::move(children));
      name = "*";
    }
    BoundExpr call = duckdb::FunctionBinder(context_).BindScalarFunction("main", Identifier(name),
                                                                         std::move(children));
    call->SetQueryLocation(place_);
    return call;
  }

  // The kernel takes factors of 64 or 128 bits, the wider first.
  BoundExpr WideProduct(const Term& term, const LogicalType& type, BoundExprs factors) {
    for (size_t i = 0; i < 2; ++i) {
      const spark::Type& factor = term->children[i]->type;
      if (factor.precision < 10)
        factors[i] = Cast(std::move(factors[i]), LogicalType::DECIMAL(18, factor.scale));
    }
    if (term->children[1]->type.precision > 18) std::swap(factors[0], factors[1]);
    return Kernel(nullptr, 0, type, std::move(factors));
  }

  ClientContext& context_;
  duckdb::QueryLocation place_;
  spark::Row row_;
  std::vector<Use> arguments_;
  std::deque<VectorReader> constants_;
};

const std::string& TextIn(const BoundExpr& constant) {
  if (constant->GetExpressionClass() != duckdb::ExpressionClass::BOUND_CONSTANT ||
      constant->GetReturnType() != LogicalType::VARCHAR) {
    throw duckdb::BinderException("This function is a part of the databricks dialect");
  }
  return duckdb::StringValue::Get(constant->Cast<duckdb::BoundConstantExpression>().GetValue());
}

// What only the session knows. It is looked up each time, since a view may outlive a value.
Value SessionValue(ClientContext& context, const std::string& function, const std::string& name) {
  if (function == "$variable") {
    const auto& variables = DatabricksSession::Of(context).variables;
    if (!variables.contains(name))
      spark::Fail("UNRESOLVED_VARIABLE", "There is no variable `{}`", name);
    return variables.at(name).value;
  }
  if (name != "user") return FullSchemaName(context, {})[name == "catalog" ? 0 : 1];
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  getpwuid_r(getuid(), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? std::string(entry.pw_name) : std::to_string(getuid());
}

// The first argument is the function's name, and perhaps a space and a digit for the literals.
BoundExpr BindCall(duckdb::FunctionBindExpressionInput& input) {
  BoundExprs& children = input.children;
  const std::string& head = TextIn(children[0]);
  const std::string function = head.substr(0, head.find(' '));
  const unsigned literals = function == head ? 0 : head.back() - '0';
  const duckdb::QueryLocation place = children[0]->GetQueryLocation();
  try {
    if (function == "$source") return std::move(children.back());
    if (function == "$variable" || function == "$session") {
      return BoundConstant(SessionValue(input.context, function, TextIn(children.back())));
    }
    Binding binding(input.context, place);
    spark::Terms arguments;
    for (size_t i = 1; i < children.size(); ++i) {
      arguments.push_back(binding.Argument(std::move(children[i]), i <= 2 && (literals & i) != 0));
    }
    const Term term = spark::Resolve(function, std::move(arguments), binding.Memory());
    BoundExpr result = binding.Finish(term);
    // A table holds DuckDB's own kind of variant.
    if (function != "$assign" || !term->type.Contains(spark::kVariant)) return result;
    return binding.Cast(
        binding.Cast(std::move(result), DuckDbType(term->type, LogicalType::JSON())),
        DuckDbType(term->type, LogicalType::VARIANT()));
  } catch (const Error& error) {
    throw ToDuckDb(error, place);
  }
}

// ORDER BY may name a column whose type is known only now.
void OrderAsSpark(ClientContext& context, duckdb::LogicalOperator& plan) {
  for (const auto& child : plan.children) OrderAsSpark(context, *child);
  if (plan.type != duckdb::LogicalOperatorType::LOGICAL_ORDER_BY) return;
  for (duckdb::BoundOrderByNode& key : plan.Cast<duckdb::LogicalOrder>().orders) {
    if (!key.expression->GetReturnType().IsNested()) continue;
    Binding binding(context, {});
    key.expression = binding.Finish(spark::Ordered(binding.Argument(std::move(key.expression))));
  }
}

void BeforeOptimizing(duckdb::OptimizerExtensionInput& input,
                      duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
  if (SessionState::Of(input.context).SqlDialect() == Dialect::kDatabricks)
    OrderAsSpark(input.context, *plan);
}

bool FieldsLineUp(const spark::Type& from, const spark::Type& to) {
  if (!from.IsNested() || from.id != to.id) return true;
  return std::ranges::equal(from.Fields(), to.Fields(),
                            [&](const spark::Field& given, const spark::Field& wanted) {
                              return FieldsLineUp(given.type, wanted.type) &&
                                     (Identifier(given.name) == wanted.name ||
                                      !HasName(to.Fields(), given.name, &spark::Field::name));
                            });
}

}  // namespace

void RegisterSparkCalls(duckdb::DatabaseInstance& database) {
  duckdb::ScalarFunction function(kFunctionName, duckdb::vector<LogicalType>{LogicalType::VARCHAR},
                                  LogicalType::BOOLEAN, duckdb::ScalarFunction::NopFunction,
                                  nullptr, nullptr, nullptr, LogicalType::ANY);
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetBindExpressionCallback(BindCall);
  duckdb::ExtensionLoader loader(database, "lakelet");
  loader.RegisterFunction(std::move(function));
  RegisterKernels(loader);
  RegisterMoments(loader);

  duckdb::OptimizerExtension rule;
  rule.pre_optimize_function = kGuarded<BeforeOptimizing>;
  duckdb::OptimizerExtension::Register(database.config, rule);
}

Expr SparkCall(const std::string& function, Exprs arguments, duckdb::QueryLocation place,
               unsigned literals) {
  arguments.insert(arguments.begin(),
                   duckdb::ConstantExpression::String(
                       literals == 0 ? function : fmt::format("{} {}", function, literals)));
  arguments[0]->SetQueryLocation(place);
  auto call = make_uniq<duckdb::FunctionExpression>(NameOf({"system", "main", kFunctionName}),
                                                    std::move(arguments));
  call->SetQueryLocation(place);
  return call;
}

std::optional<std::string> SparkSourceOf(const duckdb::ParsedExpression& expression) {
  if (expression.GetExpressionClass() != duckdb::ExpressionClass::FUNCTION) return std::nullopt;
  const auto& call = expression.Cast<duckdb::FunctionExpression>();
  const auto text = [&](size_t i) {
    return call.GetArguments()
        .at(i)
        .GetExpression()
        .Cast<duckdb::ConstantExpression>()
        .GetLiteral()
        .text;
  };
  return call.FunctionName() == kFunctionName && text(0) == "$source" ? std::optional(text(1))
                                                                      : std::nullopt;
}

Expr SparkAssignment(Expr value, const LogicalType& column) {
  return SparkCall("$assign", ListOf(std::move(value), Constant(SparkType(column).Sql())));
}

bool AssignsAsSpark(ClientContext& context, const LogicalType& from, const LogicalType& to) {
  return from != to && SessionState::Of(context).SqlDialect() == Dialect::kDatabricks &&
         FieldsLineUp(SparkType(from), SparkType(to));
}

std::string SqlText(const duckdb::ParsedExpression& expression) {
  const std::optional<std::string> source = SparkSourceOf(expression);
  return source ? *source : expression.ToString();
}

}  // namespace lakelet::engine
