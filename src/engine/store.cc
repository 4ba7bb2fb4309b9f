#include "engine/store.h"

#include <algorithm>
#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/parser/query_node/insert_query_node.hpp>
#include <duckdb/parser/statement/create_statement.hpp>
#include <duckdb/parser/statement/drop_statement.hpp>
#include <duckdb/parser/statement/insert_statement.hpp>

#include "engine/dialect/ast.h"
#include "engine/internal/contexts.h"
#include "engine/internal/errors.h"
#include "engine/internal/script.h"
#include "engine/internal/session_state.h"
#include "engine/internal/submit.h"
#include "engine/quote.h"

namespace lakelet::engine {
namespace {

using duckdb::FlatVector;
using Statement = duckdb::unique_ptr<duckdb::SQLStatement>;
using Tag = PackedColumn::Tag;

constexpr int64_t kLargestExactDouble = int64_t{1} << 53;

// A packed column under the one type that it is stored as.
class TypedColumn {
 public:
  // Throws if no type holds all its values.
  explicit TypedColumn(const PackedColumn& column) : column_(column) {
    constexpr std::array<std::pair<Tag, LogicalTypeId>, 7> kPlainTypes = {{
        {Tag::kBoolean, LogicalTypeId::BOOLEAN},
        {Tag::kInteger, LogicalTypeId::BIGINT},
        {Tag::kReal, LogicalTypeId::DOUBLE},
        {Tag::kDate, LogicalTypeId::DATE},
        {Tag::kTimestamp, LogicalTypeId::TIMESTAMP},
        {Tag::kInstant, LogicalTypeId::TIMESTAMP_TZ},
        {Tag::kText, LogicalTypeId::VARCHAR},
    }};
    size_t kinds = 0;
    for (const auto& [tag, id] : kPlainTypes) {
      if (!column.Has(tag)) continue;
      ++kinds;
      type_ = id;
    }
    const bool is_numbers = kinds == 2 && column.Has(Tag::kInteger) && column.Has(Tag::kReal);
    if (column.Others().empty() && (kinds <= 1 || (is_numbers && FitsDoubles()))) return;

    Datum::List values;
    for (size_t row = 0; row < column.Size(); ++row) values.push_back(column.At(row));
    list_ = ValueOf({std::move(values)});
    type_ = duckdb::ListType::GetChildType(list_.type());
  }

  const LogicalType& Type() const { return type_; }

  // The vector points into the column.
  void Fill(size_t first, size_t count, duckdb::Vector& out) const {
    if (!list_.IsNull()) {
      const auto& values = duckdb::ListValue::GetChildren(list_);
      for (size_t row = first; row < first + count; ++row) out.Append(values[row]);
      return;
    }
    const auto cell = [&](size_t row) { return column_.CellAt(row); };
    switch (type_.InternalType()) {
      case duckdb::PhysicalType::BOOL:
        return FillWith<bool>(first, count, out, cell);
      case duckdb::PhysicalType::INT32:
        return FillWith<int32_t>(first, count, out, cell);
      case duckdb::PhysicalType::INT64:
        return FillWith<int64_t>(first, count, out, cell);
      case duckdb::PhysicalType::DOUBLE:
        return FillWith<double>(first, count, out, [&](size_t row) {
          return column_.TagAt(row) == Tag::kReal ? column_.RealAt(row) : cell(row);
        });
      default:
        return FillWith<duckdb::string_t>(first, count, out, [&](size_t row) {
          const bool repeats = column_.TagAt(row) == Tag::kRepeat;
          const std::string_view text = column_.TextAt(repeats ? cell(row) : row);
          return duckdb::string_t(text.data(), text.size());
        });
    }
  }

 private:
  bool FitsDoubles() const {
    for (size_t row = 0; row < column_.Size(); ++row) {
      const int64_t integer = column_.TagAt(row) == Tag::kInteger ? column_.CellAt(row) : 0;
      if (integer <= -kLargestExactDouble || integer >= kLargestExactDouble) return false;
    }
    return true;
  }

  template <class Stored, class Read>
  void FillWith(size_t first, size_t count, duckdb::Vector& out, Read read) const {
    auto* const values = FlatVector::GetDataMutableUnsafe<Stored>(out);
    for (size_t at = 0; at < count; ++at) {
      if (column_.TagAt(first + at) == Tag::kNull) {
        FlatVector::SetNull(out, at, true);
      } else {
        values[at] = static_cast<Stored>(read(first + at));
      }
    }
  }

  const PackedColumn& column_;
  LogicalType type_ = LogicalType::SQLNULL;
  Value list_;  // the values, if they are not all of one plain type
};

Relation RelationOf(const PackedRows& rows) {
  std::vector<TypedColumn> columns;
  duckdb::vector<LogicalType> types;
  for (const PackedColumn& column : rows.columns) {
    try {
      types.push_back(columns.emplace_back(column).Type());
    } catch (const Error& error) {
      if (error.Kind() != ErrorKind::kInvalidData) throw;
      throw Error(ErrorKind::kUsage, "The column {} has values of several types. {}",
                  QuoteName(rows.names[types.size()]), error.what());
    }
  }
  duckdb::Allocator& allocator = duckdb::Allocator::DefaultAllocator();
  auto collection = duckdb::make_shared_ptr<duckdb::ColumnDataCollection>(allocator, types);
  duckdb::ColumnDataAppendState appending;
  collection->InitializeAppend(appending);
  DataChunk chunk;
  chunk.Initialize(allocator, types);
  const size_t size = rows.columns.at(0).Size();
  for (size_t first = 0; first < size; first += STANDARD_VECTOR_SIZE) {
    const size_t count = std::min<size_t>(STANDARD_VECTOR_SIZE, size - first);
    chunk.Reset();
    for (size_t at = 0; at < columns.size(); ++at) columns[at].Fill(first, count, chunk.data[at]);
    chunk.SetChildCardinality(count);
    collection->Append(appending, chunk);
  }
  auto relation = make_uniq<duckdb::ColumnDataRef>(
      std::move(collection), duckdb::vector<Identifier>(rows.names.begin(), rows.names.end()));
  relation->alias = "rows";
  return relation;
}

// Null unless there is just one, of this type.
Statement ParseOnly(ClientContext& context, const std::string& sql, duckdb::StatementType type) {
  SessionState::Of(context).SetInterrupted(false);
  Script script(context, sql);
  Statement statement = script.Advance() && !script.HasMore() ? script.Take() : nullptr;
  return statement && statement->type == type ? std::move(statement) : nullptr;
}

uint64_t Run(ClientContext& context, Statement statement) {
  BoundParameters none;
  return Submit(context, std::move(statement), none).ChangedRows().value_or(0);
}

// Whether a common type changes no value, except by zeros at the end of a decimal.
bool IsOfOneType(const PackedColumn& column) {
  std::optional<Tag> tag;
  for (size_t row = 0; row < column.Size(); ++row) {
    if (column.TagAt(row) == Tag::kNull) continue;
    if (tag.value_or(column.TagAt(row)) != column.TagAt(row)) return false;
    tag = column.TagAt(row);
  }
  std::optional<LogicalType> first;
  return std::ranges::all_of(column.Others(), [&](const Datum& other) {
    const LogicalType type = ValueOf(other).type();
    if (!first) first = type;
    return type == *first || (type.id() == first->id() && type.id() == LogicalTypeId::DECIMAL);
  });
}

uint64_t InsertOneByOne(Session& session, const std::string& sql, const PackedRows& rows) {
  uint64_t inserted = 0;
  Datum::List values(rows.columns.size());
  std::vector<Parameter> parameters;
  for (const Datum& value : values) parameters.push_back({&value, rows.names[parameters.size()]});
  for (size_t row = 0; row < rows.columns.at(0).Size(); ++row) {
    for (size_t at = 0; at < values.size(); ++at) values[at] = rows.columns[at].At(row);
    SessionState::Of(ContextOf(session.Internals())).ThrowIfInterrupted();
    inserted += session.Execute(sql, parameters).ChangedRows().value_or(0);
  }
  return inserted;
}

}  // namespace

uint64_t StoreQuery(Session& session, const std::string& table, const std::string& query,
                    const PackedRows* from) {
  ClientContext& context = ContextOf(session.Internals());
  return Translated([&] {
    Statement select = ParseOnly(context, query, duckdb::StatementType::SELECT_STATEMENT);
    if (!select) throw Error(ErrorKind::kQuery, "Expected one query");
    // As text, CREATE TABLE would be parsed twice, and need the grammar of Delta's statements.
    auto info = make_uniq<duckdb::CreateTableInfo>(duckdb::QualifiedName::Parse(table));
    info->on_conflict = duckdb::OnCreateConflict::REPLACE_ON_CONFLICT;
    info->query =
        duckdb::unique_ptr_cast<duckdb::SQLStatement, duckdb::SelectStatement>(std::move(select));
    if (from != nullptr)
      info->query->node->Cast<duckdb::SelectNode>().from_table = RelationOf(*from);
    auto create = make_uniq<duckdb::CreateStatement>();
    create->query = query;
    create->info = std::move(info);
    return Run(context, std::move(create));
  });
}

void DropStored(Session& session, const std::string& table) {
  Translated([&] {
    auto drop = make_uniq<duckdb::DropStatement>();
    drop->info->type = duckdb::CatalogType::TABLE_ENTRY;
    drop->info->if_not_found = duckdb::OnEntryNotFound::RETURN_NULL;
    drop->info->SetQualifiedName(duckdb::QualifiedName::Parse(table));
    ClientContext& context = ContextOf(session.Internals());
    SessionState::Of(context).SetInterrupted(false);
    Run(context, std::move(drop));
  });
}

bool InsertsParameters(Session& session, const std::string& sql) {
  ClientContext& context = ContextOf(session.Internals());
  if (SessionState::Of(context).SqlDialect() != Dialect::kDuckDb) return false;
  return Translated([&] {
    const Statement statement = ParseOnly(context, sql, duckdb::StatementType::INSERT_STATEMENT);
    if (!statement) return false;
    const duckdb::InsertQueryNode& insert = *statement->Cast<duckdb::InsertStatement>().node;
    const auto list = insert.GetValuesList();
    const auto is_parameter = [](const Expr& value) {
      return value->GetExpressionClass() == duckdb::ExpressionClass::PARAMETER;
    };
    return list && list->values.size() == 1 && std::ranges::all_of(list->values[0], is_parameter) &&
           !insert.on_conflict_info && insert.returning_list.empty() &&
           insert.cte_map.map.empty() && insert.select_statement->node->modifiers.empty() &&
           insert.column_order == duckdb::InsertColumnOrder::INSERT_BY_POSITION;
  });
}

uint64_t InsertEach(Session& session, const std::string& sql, const PackedRows& parameters) {
  ClientContext& context = ContextOf(session.Internals());
  return Translated([&] {
    Statement statement = ParseOnly(context, sql, duckdb::StatementType::INSERT_STATEMENT);
    if (!statement) throw Error(ErrorKind::kQuery, "Expected one INSERT");
    const auto is_wanted = [&](const std::string& name) {
      return statement->named_param_map.contains(Identifier(name));
    };
    // Wrong parameters get the error that they would in a single statement.
    if (parameters.names.size() != statement->named_param_map.size() ||
        !std::ranges::all_of(parameters.names, is_wanted) ||
        !std::ranges::all_of(parameters.columns, IsOfOneType)) {
      return InsertOneByOne(session, sql, parameters);
    }
    duckdb::InsertQueryNode& insert = *statement->Cast<duckdb::InsertStatement>().node;
    Exprs columns;
    for (const Expr& value : insert.GetValuesList()->values[0]) {
      columns.push_back(
          ColumnRef({TextOf(value->Cast<duckdb::ParameterExpression>().Identifier())}));
    }
    insert.select_statement->node = Select(std::move(columns), RelationOf(parameters));
    insert.select_statement->named_param_map.clear();
    statement->named_param_map.clear();
    return Run(context, std::move(statement));
  });
}

}  // namespace lakelet::engine
