#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "csv/dictionary.h"
#include "csv/pair_dictionary.h"
#include "engine/csv/column_reader.h"

namespace lakelet::engine {

// The rows of a cursor's batch that passed the filters.
struct CsvSelection {
  csv::Cursor& cursor;
  const csv::RowList* rows;  // null for all

  size_t Count() const { return rows != nullptr ? rows->size() : cursor.Count(); }
  csv::Fields Of(const csv::Fields& fields, csv::FieldViews& views) const {
    return rows != nullptr ? views.Select(fields, *rows) : fields;
  }
};

// Numbers groups, from 1, by the text of their keys, whatever their types: each distinct text is
// decoded once. Two spellings of one value make two groups, which the merge joins.
class CsvGroupKeys {
 public:
  CsvGroupKeys(duckdb::ClientContext& context, const CsvRelation& relation,
               const std::vector<size_t>& columns);

  // Whether the cursor's batch can join the groups so far. If not, they must be emitted first.
  bool CanTake(const csv::Cursor& cursor) const;

  void Assign(const CsvSelection& selection, uint32_t* groups);
  // Makes each row a group of its own, for keys that hardly repeat. There must be no groups yet.
  void AssignSingly(const CsvSelection& selection, uint32_t* groups);

  // One more than the highest group.
  uint32_t End() const { return end_; }
  size_t Bytes() const;

  // Writes the keys of the groups to the first columns of `out`.
  void Emit(const csv::RowList& groups, duckdb::DataChunk& out) const;
  void Clear();

 private:
  struct Key {
    Key(duckdb::ClientContext& context, const CsvRelation& relation, size_t column)
        : reader(context, relation, column), type(relation.Columns()[column].type) {}

    CsvColumnReader reader;
    duckdb::LogicalType type;
    std::optional<duckdb::Value> constant;  // in the files that the groups come from
    csv::Dictionary dictionary;
    csv::PairDictionary with_earlier_keys;
    std::optional<duckdb::Vector> values;  // by code, less one
  };

  void Begin(const csv::Cursor& cursor);

  std::deque<Key> keys_;
  std::vector<Key*> varying_;
  uint32_t end_ = 1;
  bool is_single_ = false;
  csv::Dialect dialect_;
  csv::FieldViews selected_;
  csv::FieldViews added_;
};

}  // namespace lakelet::engine
