#include "engine/csv/group_keys.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace lakelet::engine {

CsvGroupKeys::CsvGroupKeys(duckdb::ClientContext& context, const CsvRelation& relation,
                           const std::vector<size_t>& columns) {
  for (const size_t column : columns) keys_.emplace_back(context, relation, column);
}

bool CsvGroupKeys::CanTake(const csv::Cursor& cursor) const {
  const auto is_as_before = [&](const Key& key) {
    if (key.reader.FieldsAt(cursor)) return !key.constant;
    return key.constant &&
           duckdb::Value::NotDistinctFrom(*key.constant, key.reader.ValueForFile(cursor));
  };
  return end_ == 1 || (dialect_ == cursor.GetDialect() && std::ranges::all_of(keys_, is_as_before));
}

void CsvGroupKeys::Begin(const csv::Cursor& cursor) {
  dialect_ = cursor.GetDialect();
  varying_.clear();
  for (Key& key : keys_) {
    key.constant.reset();
    if (key.reader.FieldsAt(cursor)) {
      key.values.emplace(key.type);
      varying_.push_back(&key);
    } else {
      key.constant = key.reader.ValueForFile(cursor);
    }
  }
}

void CsvGroupKeys::Assign(const CsvSelection& selection, uint32_t* groups) {
  if (end_ == 1) Begin(selection.cursor);
  const size_t count = selection.Count();
  if (varying_.empty()) {
    std::fill_n(groups, count, 1);
    end_ = 2;
  }
  std::array<uint32_t, csv::kBatchRows> codes;
  for (Key* key : varying_) {
    const bool is_first = key == varying_.front();
    const csv::Fields fields =
        selection.Of(key->reader.FieldsAt(selection.cursor).value(), selected_);
    const csv::RowList& new_rows = key->dictionary.Encode(fields, is_first ? groups : codes.data());
    if (!new_rows.empty()) {
      duckdb::Vector added(key->type);
      key->reader.ReadFlat(selection.cursor, added_.Select(fields, new_rows), added);
      key->values->Append(added, new_rows.size(), duckdb::VectorAppendMode::ALLOW_RESIZE);
    }
    if (!is_first) key->with_earlier_keys.Encode(groups, codes.data(), count);
    end_ = is_first ? key->dictionary.End() : key->with_earlier_keys.End();
  }
}

void CsvGroupKeys::AssignSingly(const CsvSelection& selection, uint32_t* groups) {
  Begin(selection.cursor);
  is_single_ = true;
  for (Key* key : varying_) {
    const csv::Fields fields =
        selection.Of(key->reader.FieldsAt(selection.cursor).value(), selected_);
    key->reader.ReadFlat(selection.cursor, fields, *key->values);
  }
  std::iota(groups, groups + selection.Count(), 1);
  end_ = static_cast<uint32_t>(selection.Count()) + 1;
}

size_t CsvGroupKeys::Bytes() const {
  size_t bytes = 0;
  // The decoded values take about as much again as the dictionary.
  for (const Key* key : varying_)
    bytes += (2 * key->dictionary.Bytes()) + key->with_earlier_keys.Bytes();
  return bytes;
}

void CsvGroupKeys::Emit(const csv::RowList& groups, duckdb::DataChunk& out) const {
  csv::RowList rest = groups;  // the code of the keys that are still to write, last first
  for (size_t index = keys_.size(); index-- > 0;) {
    const Key& key = keys_[index];
    if (key.constant) {
      out.data[index].Reference(*key.constant, duckdb::count_t(groups.size()));
      continue;
    }
    const bool is_paired = !is_single_ && &key != varying_.front();
    duckdb::SelectionVector positions(groups.size());
    for (size_t i = 0; i < groups.size(); ++i) {
      positions.set_index(i, (is_paired ? key.with_earlier_keys.Second(rest[i]) : rest[i]) - 1);
      if (is_paired) rest[i] = key.with_earlier_keys.First(rest[i]);
    }
    out.data[index].Slice(*key.values, positions, groups.size());
    out.data[index].Flatten();
  }
}

void CsvGroupKeys::Clear() {
  for (Key* key : varying_) {
    key->values.reset();
    if (is_single_) continue;
    key->dictionary = {};
    key->with_earlier_keys = {};
  }
  end_ = 1;
}

}  // namespace lakelet::engine
