#include "engine/delta/spark_sql.h"

#include <fmt/ranges.h>

#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/parser.hpp>

#include "base/error.h"
#include "delta/text.h"
#include "engine/databricks/binding.h"
#include "engine/databricks/translator.h"
#include "spark/syntax/parser.h"

namespace lakelet::engine {
namespace {

using duckdb::ExpressionClass;
using duckdb::ParsedExpression;
using Texts = std::vector<std::string>;

// Functions of one argument.
constexpr auto kFunctions =
    std::to_array<std::string_view>({"abs", "day", "dayofmonth", "hour", "length", "lower",
                                     "minute", "month", "quarter", "upper", "year"});

Error Refusal(std::string_view owner, std::string_view part) {
  return {ErrorKind::kUnsupported,
          "Lakelet cannot store {}: tables hold Spark SQL, and {} may mean something else there. "
          "Write the statement in the databricks dialect",
          owner, part};
}

std::string Quoted(const std::string& name) {
  const bool plain =
      !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
      std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) || c == '_'; }) &&
      duckdb::Parser::IsKeyword(name) == duckdb::KeywordCategory::KEYWORD_NONE;
  return plain ? name : "`" + duckdb::StringUtil::Replace(name, "`", "``") + "`";
}

bool IsClock(const duckdb::ColumnRefExpression& column) {
  return !column.IsQualified() && (column.GetColumnName() == "current_date" ||
                                   column.GetColumnName() == "current_timestamp");
}

// Each of these gives an empty text for what it cannot write.

std::string ConstantSql(const duckdb::Literal& literal) {
  if (literal.kind != duckdb::LiteralKind::STRING) {
    const std::string text = literal.IsNumeric() ? literal.text : literal.ToValue().ToString();
    const bool known =
        literal.IsNumeric() || literal.IsNull() || literal.kind == duckdb::LiteralKind::BOOLEAN;
    return known && text.find_first_of("_xXbB") == std::string::npos ? text : "";
  }
  const std::string escaped = duckdb::StringUtil::Replace(literal.text, "\\", "\\\\");
  return "'" + duckdb::StringUtil::Replace(escaped, "'", "\\'") + "'";
}

const duckdb::Literal* LiteralOf(const ParsedExpression& expression) {
  if (expression.GetExpressionClass() != ExpressionClass::CONSTANT) return nullptr;
  return &expression.Cast<duckdb::ConstantExpression>().GetLiteral();
}

std::string FunctionSql(const duckdb::FunctionExpression& call, const Texts& arguments) {
  const std::string name = delta::Lower(TextOf(call.FunctionName()));
  if (arguments.empty()) {
    if (name == "now" || name == "current_timestamp") return "current_timestamp()";
    return name == "current_date" ? "current_date()" : "";
  }
  if (arguments.size() == 1) {
    if (name == "-") return fmt::format("(- {})", arguments[0]);
    return std::ranges::count(kFunctions, name) > 0 ? fmt::format("{}({})", name, arguments[0])
                                                    : "";
  }
  const duckdb::Literal* right = LiteralOf(call.GetArguments()[1].GetExpression());
  const bool pattern = right != nullptr && right->text.find('\\') == std::string::npos;
  if ((name == "~~" || name == "!~~") && pattern) {
    return fmt::format("({} {} {})", arguments[0], name == "~~" ? "LIKE" : "NOT LIKE",
                       arguments[1]);
  }
  const bool by_number = right != nullptr && delta::ParseInteger(right->text).value_or(0) != 0;
  if (name == "+" || name == "-" || name == "*" || name == "||" || (name == "%" && by_number)) {
    return fmt::format("({} {} {})", arguments[0], name, arguments[1]);
  }
  return "";
}

std::string OperatorSql(ExpressionType type, const Texts& operands) {
  switch (type) {
    case ExpressionType::OPERATOR_NOT:
      return fmt::format("(NOT {})", operands[0]);
    case ExpressionType::OPERATOR_IS_NULL:
      return fmt::format("({} IS NULL)", operands[0]);
    case ExpressionType::OPERATOR_IS_NOT_NULL:
      return fmt::format("({} IS NOT NULL)", operands[0]);
    case ExpressionType::OPERATOR_COALESCE:
      return fmt::format("coalesce({})", fmt::join(operands, ", "));
    case ExpressionType::COMPARE_IN:
    case ExpressionType::COMPARE_NOT_IN:
      return fmt::format("({} {} ({}))", operands[0],
                         type == ExpressionType::COMPARE_IN ? "IN" : "NOT IN",
                         fmt::join(operands.begin() + 1, operands.end(), ", "));
    default:
      return "";
  }
}

// Casts to integers round in one and truncate in the other, and TIMESTAMP has a zone in only one.
std::string CastSql(const duckdb::CastExpression& cast, const std::string& value) {
  const std::string type = duckdb::StringUtil::Upper(TextOf(cast.TargetType().GetTypeName()));
  const bool same =
      type == "DATE" || type == "DOUBLE" || (type == "BOOLEAN" && LiteralOf(cast.Child()));
  return same && !cast.IsTryCast() ? fmt::format("CAST({} AS {})", value, type) : "";
}

std::string NodeSql(const ParsedExpression& node, const Texts& children) {
  switch (node.GetExpressionClass()) {
    case ExpressionClass::COLUMN_REF: {
      const auto& column = node.Cast<duckdb::ColumnRefExpression>();
      if (IsClock(column)) return delta::Lower(TextOf(column.GetColumnName())) + "()";
      Texts names;
      for (const Identifier& name : column.ColumnNames()) names.push_back(Quoted(TextOf(name)));
      return fmt::to_string(fmt::join(names, "."));
    }
    case ExpressionClass::CONSTANT:
      return ConstantSql(*LiteralOf(node));
    case ExpressionClass::COMPARISON:
    case ExpressionClass::CONJUNCTION:
      return fmt::format(
          "({})",
          fmt::join(children, " " + ExpressionTypeToOperator(node.GetExpressionType()) + " "));
    case ExpressionClass::BETWEEN:
      return fmt::format("({} BETWEEN {} AND {})", children[0], children[1], children[2]);
    case ExpressionClass::OPERATOR:
      return OperatorSql(node.GetExpressionType(), children);
    case ExpressionClass::FUNCTION:
      return FunctionSql(node.Cast<duckdb::FunctionExpression>(), children);
    case ExpressionClass::CAST:
      return CastSql(node.Cast<duckdb::CastExpression>(), children[0]);
    case ExpressionClass::CASE: {
      std::string text = "CASE";
      for (size_t i = 0; i + 1 < children.size(); i += 2) {
        text += fmt::format(" WHEN {} THEN {}", children[i], children[i + 1]);
      }
      return fmt::format("{} ELSE {} END", text, children.back());
    }
    default:
      return "";
  }
}

std::string Sql(const ParsedExpression& node, std::string_view owner) {
  Texts children;
  if (node.GetExpressionClass() == ExpressionClass::CAST) {
    children.push_back(Sql(node.Cast<duckdb::CastExpression>().Child(), owner));
  } else {
    duckdb::ParsedExpressionIterator::EnumerateChildren(
        node, [&](const ParsedExpression& child) { children.push_back(Sql(child, owner)); });
  }
  std::string text = NodeSql(node, children);
  if (text.empty()) throw Refusal(owner, node.ToString());
  return text;
}

}  // namespace

std::string ToSparkSql(const ParsedExpression& expression, std::string_view owner) {
  if (const std::optional<std::string> source = SparkSourceOf(expression)) return *source;
  const std::string text = Sql(expression, owner);
  return text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
}

Expr FromSparkSql(const std::string& sql, std::string_view owner) {
  try {
    return Translator().Expression(spark::ParseExpression(sql));
  } catch (const Error& error) {
    throw Error(error.Kind(), "{}\nIn {}, which is {}", error.what(), owner, sql);
  }
}

bool MayUseColumn(const std::string& sql, const delta::ColumnPath& path) {
  bool used = false;
  try {
    spark::ParseExpression(sql).Walk([&](const spark::Node& node) {
      const std::vector<std::string> name = spark::DottedName(node);
      if (name.empty()) return true;
      const auto [in_path, in_name] = std::ranges::mismatch(path, name, delta::SameName);
      used = used || in_path == path.end() || in_name == name.end();
      return false;
    });
  } catch (const Error&) {
    return delta::Lower(sql).find(delta::Lower(path.back())) != std::string::npos;
  }
  return used;
}

}  // namespace lakelet::engine
