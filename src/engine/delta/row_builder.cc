#include "engine/delta/row_builder.h"

#include <fmt/ranges.h>

#include <duckdb/common/type_visitor.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/planner/expression/list.hpp>
#include <duckdb/planner/expression_binder.hpp>
#include <duckdb/planner/expression_iterator.hpp>

#include "base/error.h"
#include "delta/text.h"
#include "engine/databricks/binding.h"
#include "engine/delta/spark_sql.h"
#include "engine/delta/types.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {
namespace {

using BoundExpr = duckdb::unique_ptr<duckdb::Expression>;

bool HasNanoseconds(const LogicalType& type) {
  return type.id() == LogicalTypeId::TIMESTAMP_NS || type.id() == LogicalTypeId::TIMESTAMP_TZ_NS;
}

// DuckDB casts structs by name, and would drop a field that the table lacks.
void CheckNoFieldIsLost(const LogicalType& from, const delta::Type& to, const std::string& column) {
  if (from.id() == LogicalTypeId::STRUCT && to.id == delta::TypeId::kStruct) {
    for (const auto& [name, type] : duckdb::StructType::GetChildTypes(from)) {
      const delta::Field* field = delta::FindField(to, {TextOf(name)});
      if (field == nullptr) {
        throw Error(ErrorKind::kQuery, "The column '{}' has no field '{}'. Add it with ALTER TABLE",
                    column, TextOf(name));
      }
      CheckNoFieldIsLost(type, field->type, column + "." + field->name);
    }
  } else if (from.id() == LogicalTypeId::LIST && to.id == delta::TypeId::kArray) {
    CheckNoFieldIsLost(duckdb::ListType::GetChildType(from), to.fields[0].type, column);
  } else if (from.id() == LogicalTypeId::MAP && to.id == delta::TypeId::kMap) {
    CheckNoFieldIsLost(duckdb::MapType::ValueType(from), to.fields[1].type, column);
  }
}

// A condition that holds if casting `value` loses nothing. Null if no cast between the types can.
Expr SurvivesCast(const duckdb::ParsedExpression& value, const LogicalType& from,
                  const LogicalType& to) {
  const auto same = [](Expr left, Expr right) {
    return Compare(ExpressionType::COMPARE_NOT_DISTINCT_FROM, std::move(left), std::move(right));
  };
  const auto as = [&](const LogicalType& type) {
    return Expr(make_uniq<duckdb::CastExpression>(type, value.Copy(), true));
  };
  if (from.id() == LogicalTypeId::SQLNULL || to.id() == LogicalTypeId::VARCHAR ||
      to.id() == LogicalTypeId::VARIANT) {
    return nullptr;
  }
  if (from.id() == LogicalTypeId::VARCHAR) {
    // Text has many spellings of one value, so it is compared as the widest type of its kind.
    const bool exact_number = to.IsIntegral() || to.id() == LogicalTypeId::DECIMAL;
    if (!exact_number && to.id() != LogicalTypeId::DATE) return nullptr;
    const LogicalType wide = exact_number ? LogicalType::DOUBLE : LogicalType::TIMESTAMP;
    return same(CastTo(wide, as(to)), as(wide));
  }
  Expr back = same(make_uniq<duckdb::CastExpression>(from, as(to), true), value.Copy());
  if (to.id() != LogicalTypeId::FLOAT || from.id() != LogicalTypeId::DOUBLE) return back;
  return When(std::move(back), Constant(Value(true)),
              same(CastTo(from, CastTo(LogicalType::VARCHAR, as(to))), value.Copy()));
}

std::vector<size_t> ColumnsIn(const duckdb::Expression& expression) {
  std::set<size_t> columns;
  duckdb::ExpressionIterator::VisitExpression<duckdb::BoundReferenceExpression>(
      expression, [&](const duckdb::BoundReferenceExpression& reference) {
        columns.insert(reference.Index());
      });
  return {columns.begin(), columns.end()};
}

duckdb::vector<LogicalType> TypesOf(const Columns& columns) {
  duckdb::vector<LogicalType> types;
  for (const NamedType& column : columns) types.push_back(column.type);
  return types;
}

}  // namespace

Columns ColumnsOf(const delta::Type& schema) {
  Columns columns;
  for (const delta::Field& field : schema.fields)
    columns.push_back({field.name, ToDuckDbType(field.type)});
  return columns;
}

BoundExpr BindOver(ClientContext& context, const Columns& columns, Expr expression,
                   const LogicalType& type) {
  duckdb::vector<Identifier> names;
  for (const NamedType& column : columns) names.emplace_back(column.name);
  const auto binder = duckdb::Binder::CreateBinder(context);
  binder->bind_context.AddGenericBinding(binder->GenerateTableIndex(), "lakelet:row", names,
                                         TypesOf(columns));
  duckdb::ExpressionBinder expression_binder(*binder, context);
  expression_binder.target_type = type;
  BoundExpr bound = expression_binder.Bind(expression);
  duckdb::ExpressionIterator::VisitExpressionMutable<duckdb::BoundColumnRefExpression>(
      bound, [](duckdb::BoundColumnRefExpression& column, BoundExpr& place) {
        place = make_uniq<duckdb::BoundReferenceExpression>(column.GetReturnType(),
                                                            column.Binding().column_index);
      });
  return bound;
}

void Identities::Fill(const delta::Field& column, duckdb::Vector& out, idx_t count) {
  const int64_t start = column.Number(delta::key::kIdentityStart).value_or(1);
  const int64_t step = column.Number(delta::key::kIdentityStep).value_or(0);
  const std::scoped_lock lock(mutex_);
  const auto known = marks_.find(column.name);
  const std::optional<int64_t> mark =
      known != marks_.end() ? known->second : column.Number(delta::key::kIdentityMark);
  delta::Int128 first = start;
  if (mark && step != 0 && (step > 0 ? *mark >= start : *mark <= start))
    first += (((*mark - first) / step) + 1) * step;
  const delta::Int128 last = first + (delta::Int128{step} * (count - 1));
  if (step == 0 || last > INT64_MAX || last < INT64_MIN) {
    throw Error(ErrorKind::kQuery,
                "[ARITHMETIC_OVERFLOW] The identity column '{}' has no values left", column.name);
  }
  marks_[column.name] = static_cast<int64_t>(last);
  duckdb::Vector values(LogicalType::BIGINT, count);
  values.Sequence(static_cast<int64_t>(first), step, count);
  values.Flatten();
  out.Reference(values);
}

void Identities::Record(delta::Definition& table) const {
  for (const auto& [name, mark] : marks_) {
    delta::FindField(table.schema, {name})->Set(delta::key::kIdentityMark, std::to_string(mark));
  }
}

RowBuilder::RowBuilder(ClientContext& context, const delta::Definition& table, const Columns& input,
                       const RowMapping& mapping, Identities& identities)
    : context_(context),
      table_(table),
      identities_(identities),
      after_{.columns = ColumnsOf(table.schema)} {
  for (const NamedType& column : input) {  // a query can give two columns one name
    before_.columns.push_back({std::to_string(before_.columns.size()), column.type});
  }
  for (size_t i = 0; i < table.schema.fields.size(); ++i) {
    AddColumn(i, input, mapping);
    AddFieldChecks(table.schema.fields[i], {});
  }
  if (mapping.replace_where != nullptr) {
    AddCheck(after_, mapping.replace_where->Copy(),
             "[DELTA_REPLACE_WHERE_MISMATCH] A new row does not meet " +
                 SqlText(*mapping.replace_where));
  }
  for (const auto& [name, sql] : table.Constraints()) {
    AddCheck(after_, FromSparkSql(sql, "the constraint " + name),
             fmt::format(
                 "[DELTA_VIOLATE_CONSTRAINT_WITH_VALUES] A row breaks the CHECK constraint {} ({})",
                 name, sql));
  }
}

void RowBuilder::AddCheck(Checks& checks, Expr condition, std::string error) {
  if (!condition) return;
  checks.conditions.push_back(
      BindOver(context_, checks.columns, std::move(condition), LogicalType::BOOLEAN));
  checks.errors.emplace_back(std::move(error), ColumnsIn(*checks.conditions.back()));
}

void RowBuilder::AddColumn(size_t index, const Columns& input, const RowMapping& mapping) {
  const delta::Field& field = table_.schema.fields[index];
  const LogicalType& type = after_.columns[index].type;
  const std::optional<size_t> source = mapping.sources[index];
  if (source) {
    const LogicalType& from = input[*source].type;
    CheckNoFieldIsLost(from, field.type, field.name);
    if (from != type && (mapping.exact || duckdb::TypeVisitor::Contains(from, HasNanoseconds))) {
      AddCheck(
          before_, SurvivesCast(*ColumnRef({std::to_string(*source)}), from, type),
          fmt::format("The column '{}' is {}, which cannot hold a value of {} without changing it",
                      field.name, type.ToString(), from.ToString()));
    }
    given_.push_back(
        !mapping.exact && AssignsAsSpark(context_, from, type)
            ? BindOver(context_, before_.columns,
                       SparkAssignment(ColumnRef({std::to_string(*source)}), type), type)
            : duckdb::BoundCastExpression::AddCastToType(
                  context_, make_uniq<duckdb::BoundReferenceExpression>(from, *source), type));
  } else if (const std::optional<std::string> sql = field.Text(delta::key::kDefault)) {
    given_.push_back(
        BindOver(context_, {}, FromSparkSql(*sql, "the default of " + field.name), type));
  } else {
    given_.push_back(make_uniq<duckdb::BoundConstantExpression>(Value(type)));
    if (field.metadata.contains(delta::key::kIdentityStep)) identity_columns_.push_back(index);
  }

  generated_.push_back(make_uniq<duckdb::BoundReferenceExpression>(type, index));
  const std::optional<std::string> sql = field.Text(delta::key::kGenerated);
  if (!sql) return;
  Expr value = CastTo(type, FromSparkSql(*sql, "the generated column " + field.name));
  if (source) {
    AddCheck(
        after_,
        Compare(ExpressionType::COMPARE_NOT_DISTINCT_FROM, ColumnRef({field.name}),
                std::move(value)),
        fmt::format("[DELTA_VIOLATE_CONSTRAINT_WITH_VALUES] The generated column '{}' must be {}",
                    field.name, *sql));
  } else {
    generated_.back() = BindOver(context_, after_.columns, std::move(value), type);
  }
}

void RowBuilder::AddFieldChecks(const delta::Field& field, delta::ColumnPath path) {
  const auto unless_null = [](const delta::ColumnPath& column, Expr condition) {
    if (column.empty()) return condition;
    return When(Operator(ExpressionType::OPERATOR_IS_NULL, ColumnRef(column)),
                Constant(Value(true)), std::move(condition));
  };
  const delta::ColumnPath parent = path;
  path.push_back(field.name);
  const std::string name = fmt::to_string(fmt::join(path, "."));
  const std::string not_null =
      fmt::format("[DELTA_NOT_NULL_CONSTRAINT_VIOLATED] The column '{}' is NOT NULL", name);
  if (!field.nullable) {
    Expr value = ColumnRef(path);
    // The log cannot tell an empty partition value from a null one.
    if (parent.empty() && table_.IsPartitionColumn(field.name) &&
        field.type.id == delta::TypeId::kString) {
      value = When(Compare(ExpressionType::COMPARE_NOTEQUAL, std::move(value), Constant("")),
                   Constant(Value(true)));
    }
    AddCheck(after_,
             unless_null(parent, Operator(ExpressionType::OPERATOR_IS_NOT_NULL, std::move(value))),
             not_null);
  }
  if (const auto sql = delta::JsonText(field.Text(delta::key::kInvariants).value_or(""),
                                       "/expression/expression")) {
    AddCheck(
        after_, FromSparkSql(*sql, "the invariant of " + name),
        fmt::format("[DELTA_VIOLATE_CONSTRAINT_WITH_VALUES] A row breaks the invariant {}", *sql));
  }
  const std::string declared = field.Text(delta::key::kDeclaredText).value_or("");
  if (field.type.id == delta::TypeId::kString && declared.ends_with(')')) {
    const size_t open = declared.find('(') + 1;
    const int64_t limit =
        delta::ParseInteger(declared.substr(open, declared.size() - open - 1)).value_or(INT64_MAX);
    Expr fits = Compare(ExpressionType::COMPARE_LESSTHANOREQUALTO,
                        Call("length", ListOf(ColumnRef(path))), Constant(Value(limit)));
    AddCheck(
        after_, unless_null(path, std::move(fits)),
        fmt::format("[DELTA_EXCEED_CHAR_VARCHAR_LIMIT] The column '{}' is {}", name, declared));
  }
  if (field.type.id == delta::TypeId::kStruct) {
    for (const delta::Field& child : field.type.fields) AddFieldChecks(child, path);
  } else if (field.type.IsNested() && !field.type.fields.back().nullable) {
    Expr values = field.type.id == delta::TypeId::kMap ? Call("map_values", ListOf(ColumnRef(path)))
                                                       : ColumnRef(path);
    Expr present = Call("list_aggregate", ListOf(values->Copy(), Constant("count")));
    AddCheck(after_,
             Compare(ExpressionType::COMPARE_NOT_DISTINCT_FROM, std::move(present),
                     Call("len", ListOf(std::move(values)))),
             not_null + " in its elements");
  }
}

struct RowBuilder::Local {
  explicit Local(const RowBuilder& from)
      : builder(from),
        before(from.context_, from.before_.conditions),
        given(from.context_, from.given_),
        generated(from.context_, from.generated_),
        after(from.context_, from.after_.conditions) {
    partial.Initialize(from.context_, TypesOf(from.after_.columns));
    whole.Initialize(from.context_, TypesOf(from.after_.columns));
  }

  static void Check(const Checks& checks, duckdb::ExpressionExecutor& executor, DataChunk& rows,
                    bool show_names) {
    executor.SetChunk(rows);
    for (size_t i = 0; i < checks.conditions.size(); ++i) {
      duckdb::Vector holds(LogicalType::BOOLEAN);
      executor.ExecuteExpression(i, holds);
      for (const auto& row : holds.Values<bool>()) {
        if (row.IsValid() && row.GetValue()) continue;
        std::vector<std::string> values;
        for (const size_t column : checks.errors[i].second) {
          values.push_back((show_names ? checks.columns[column].name + " = " : "") +
                           rows.GetValue(column, row.GetIndex()).ToString().substr(0, 200));
        }
        throw Error(ErrorKind::kQuery, "{}: {}. Nothing was written", checks.errors[i].first,
                    fmt::join(values, ", "));
      }
    }
  }

  DataChunk& Build(DataChunk& rows) {
    const std::vector<delta::Field>& fields = builder.table_.schema.fields;
    Check(builder.before_, before, rows, false);
    partial.Reset();
    given.SetChunk(rows);
    for (size_t i = 0; i < fields.size(); ++i) {
      try {
        given.ExecuteExpression(i, partial.data[i]);
      } catch (const duckdb::ConversionException& exception) {
        throw Error(ErrorKind::kQuery, "A value does not fit the column '{}': {}", fields[i].name,
                    duckdb::ErrorData(exception).RawMessage());
      }
    }
    for (const size_t i : builder.identity_columns_)
      builder.identities_.Fill(fields[i], partial.data[i], rows.size());
    partial.SetChildCardinality(rows.size());
    whole.Reset();
    generated.Execute(partial, whole);
    Check(builder.after_, after, whole, true);
    return whole;
  }

  const RowBuilder& builder;
  duckdb::ExpressionExecutor before;
  duckdb::ExpressionExecutor given;
  duckdb::ExpressionExecutor generated;
  duckdb::ExpressionExecutor after;
  DataChunk partial;
  DataChunk whole;
};

std::function<DataChunk&(DataChunk&)> RowBuilder::NewLocal() const {
  return [local = std::make_shared<Local>(*this)](DataChunk& rows) -> DataChunk& {
    return local->Build(rows);
  };
}

}  // namespace lakelet::engine
