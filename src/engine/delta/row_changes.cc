#include "engine/delta/row_changes.h"

#include <duckdb/common/vector/vector_iterator.hpp>

namespace lakelet::engine {
namespace {

using Action = Clause::Action;
using duckdb::Vector;

// The query's first columns.
enum Column : uint8_t { kClause, kFile, kRow, kSourceRows, kRowId };
constexpr const char* kClauseColumn = "lakelet:clause";

struct Layout {
  std::vector<Action> actions;
  std::vector<RowMapping> mappings;
  std::optional<size_t> old_row;  // where the row as it was begins, for the change feed
  bool tracks_rows = false;
  bool allow_repeats = false;
};

class ChangeSink final : public RowSink {
 public:
  ChangeSink(TableWriter& writer, Layout layout) : writer_(writer), layout_(std::move(layout)) {}

  void Begin(ClientContext& context, const Columns& columns) override {
    for (const RowMapping& mapping : layout_.mappings) {
      auto& builder = builders_.emplace_back();
      if (mapping.sources.empty()) continue;
      builder = std::make_unique<RowBuilder>(context, writer_.Definition(), columns, mapping,
                                             writer_.IdentityValues());
    }
    data_ = &writer_.Data();
    changes_ = layout_.old_row ? writer_.Changes() : nullptr;
    counts_.by_clause.resize(builders_.size());
  }

  Consumer NewConsumer() override {
    auto local = std::make_shared<Local>();
    for (const auto& builder : builders_)
      local->builders.push_back(builder ? builder->NewLocal() : nullptr);
    local->data = &data_->NewLocal();
    if (changes_ != nullptr) local->changes = &changes_->NewLocal();
    return [this, local](DataChunk& rows) { Consume(*local, rows); };
  }

  void End() override {
    data_->EndQuery();
    if (changes_ != nullptr) changes_->EndQuery();
    for (auto& [file, rows] : marked_)
      writer_.DeleteRows(static_cast<size_t>(file), std::move(rows));
  }

  const ChangeCounts& Counts() const { return counts_; }

 private:
  struct Local {
    std::vector<std::function<DataChunk&(DataChunk&)>> builders;
    FileWriter::Local* data = nullptr;
    FileWriter::Local* changes = nullptr;
  };

  void Consume(Local& local, DataChunk& rows) {
    std::vector<std::vector<duckdb::sel_t>> chosen(builders_.size());
    for (const auto& clause : rows.data[kClause].Values<int32_t>()) {
      if (clause.IsValid())
        chosen[static_cast<size_t>(clause.GetValue())].push_back(
            static_cast<duckdb::sel_t>(clause.GetIndex()));
    }
    for (size_t clause = 0; clause < chosen.size(); ++clause) {
      const Action action = layout_.actions[clause];
      if (action == Action::kNothing || chosen[clause].empty()) continue;
      Record(clause, rows, chosen[clause]);
      if (chosen[clause].empty()) continue;
      DataChunk slice;
      slice.InitializeEmpty(rows.GetTypes());
      slice.Slice(rows, duckdb::SelectionVector(chosen[clause].data(), chosen[clause].size()),
                  chosen[clause].size());
      Write(local, clause, slice);
    }
  }

  // Counts the rows of a clause, and marks those that leave their files. Repeats leave `chosen`.
  void Record(size_t clause, DataChunk& rows, std::vector<duckdb::sel_t>& chosen) {
    const auto files = rows.data[kFile].Values<int64_t>();
    const auto numbers = rows.data[kRow].Values<int64_t>();
    const Value source_rows = rows.GetValue(kSourceRows, chosen.front());
    const std::scoped_lock lock(mutex_);
    if (layout_.actions[clause] != Action::kInsert) {
      auto file = marked_.end();
      const size_t repeats = std::erase_if(chosen, [&](duckdb::sel_t row) {
        if (file == marked_.end() || file->first != files[row].GetValue())
          file = marked_.try_emplace(files[row].GetValue()).first;
        return !file->second.Add(static_cast<uint64_t>(numbers[row].GetValue()));
      });
      if (repeats > 0 && !layout_.allow_repeats) {
        throw Error(ErrorKind::kQuery,
                    "[DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE] Several source rows "
                    "match one row of the table, so it is unclear which should change it. Remove "
                    "the duplicates from the source. Nothing was written");
      }
    }
    counts_.by_clause[clause] += std::ssize(chosen);
    if (!source_rows.IsNull()) counts_.source_rows = source_rows.GetValue<int64_t>();
  }

  void Write(Local& local, size_t clause, DataChunk& rows) {
    const Action action = layout_.actions[clause];
    const auto feed = [&](DataChunk& row, const char* change) {
      const Vector type(Value(change), duckdb::count_t(row.size()));
      changes_->Append(*local.changes, row, std::array{&type});
    };
    if (layout_.old_row && action != Action::kInsert) {
      DataChunk old;
      for (size_t i = *layout_.old_row; i < rows.ColumnCount(); ++i)
        old.data.push_back(Vector::Ref(rows.data[i]));
      feed(old, action == Action::kDelete ? "delete" : "update_preimage");
    }
    if (action == Action::kDelete) return;
    DataChunk& built = local.builders[clause](rows);
    std::vector<const Vector*> row_id;
    if (layout_.tracks_rows && action == Action::kUpdate) row_id.push_back(&rows.data[kRowId]);
    data_->Append(*local.data, built, row_id);
    if (layout_.old_row) feed(built, action == Action::kInsert ? "insert" : "update_postimage");
  }

  TableWriter& writer_;
  const Layout layout_;
  std::vector<std::unique_ptr<RowBuilder>> builders_;
  FileWriter* data_ = nullptr;
  FileWriter* changes_ = nullptr;
  std::mutex mutex_;
  std::map<int64_t, delta::RowSet> marked_;
  ChangeCounts counts_;
};

// The number of the first clause whose condition holds, or null.
Expr ClauseNumber(std::vector<Clause>& clauses) {
  Expr number;
  for (auto i = static_cast<int32_t>(clauses.size()); i-- > 0;) {
    Expr& condition = clauses[static_cast<size_t>(i)].condition;
    number = condition ? When(std::move(condition), Constant(i), std::move(number)) : Constant(i);
  }
  return CastTo(LogicalType::INTEGER, std::move(number));
}

// A value is computed only for the rows of its clause, since it may fail for others.
Expr OnlyFor(size_t clause, Expr value, const duckdb::ParsedExpression& number) {
  const duckdb::ExpressionClass kind = value->GetExpressionClass();
  if (kind == duckdb::ExpressionClass::COLUMN_REF || kind == duckdb::ExpressionClass::CONSTANT)
    return value;
  // By name where DuckDB allows it, so that it refuses a condition such as random() < 0.5.
  Expr again = number.HasSubquery() ? number.Copy() : ColumnRef({kClauseColumn});
  return When(Compare(ExpressionType::COMPARE_EQUAL, std::move(again),
                      Constant(static_cast<int32_t>(clause))),
              std::move(value));
}

}  // namespace

ChangeCounts ApplyChanges(TableWriter& writer, RowChanges changes) {
  const std::string& alias = changes.alias;
  const bool conditional = changes.clauses.size() > 1 || changes.clauses.front().condition;
  Exprs columns = ListOf(Named(kClauseColumn, ClauseNumber(changes.clauses)),
                         ColumnRef({alias, kFileColumn}), ColumnRef({alias, kRowColumn}),
                         changes.source_rows ? std::move(changes.source_rows) : Constant(Value()));
  Exprs tracking = writer.RowTracking(alias);
  Layout layout{.tracks_rows = !tracking.empty(), .allow_repeats = changes.allow_repeats};
  if (layout.tracks_rows) columns.push_back(std::move(tracking.front()));

  bool only_inserts = true;
  for (Clause& clause : changes.clauses) {
    only_inserts =
        only_inserts && (clause.action == Action::kInsert || clause.action == Action::kNothing);
    RowMapping mapping;
    for (Expr& value : clause.values) {
      mapping.sources.push_back(value ? std::optional(columns.size()) : std::nullopt);
      if (!value) continue;
      columns.push_back(conditional
                            ? OnlyFor(layout.actions.size(), std::move(value), *columns[kClause])
                            : std::move(value));
    }
    layout.actions.push_back(clause.action);
    layout.mappings.push_back(std::move(mapping));
  }
  if (writer.Definition().Enabled(delta::property::kChangeFeed) && !only_inserts) {
    layout.old_row = columns.size();
    for (const delta::Field& field : writer.Definition().schema.fields)
      columns.push_back(ColumnRef({alias, field.name}));
  }

  ChangeSink sink(writer, std::move(layout));
  Query query = Select(std::move(columns), std::move(changes.from), std::move(changes.where));
  if (changes.statement != nullptr) query->cte_map = changes.statement->cte_map.Copy();
  writer.Runner().Drain(std::move(query), sink);
  return sink.Counts();
}

}  // namespace lakelet::engine
