#include "engine/csv/text_reader.h"

#include "engine/internal/held_text.h"

namespace lakelet::engine {
namespace {

using duckdb::FlatVector;
using duckdb::string_t;

constexpr uint32_t kMostRepeats = 16384;
constexpr size_t kMostRepeatBytes = size_t{4} << 20;

}  // namespace

CsvTextReader::CsvTextReader(size_t column, const csv::Spelling& spelling, bool is_never_null)
    : column_(column),
      spelling_(spelling),
      is_never_null_(is_never_null),
      only_empty_is_null_(std::ranges::all_of(spelling.null_texts, &std::string::empty)) {}

void CsvTextReader::CheckUtf8(csv::Cursor& cursor, const csv::Fields& fields) const {
  // A few fields are quicker to check than the whole range.
  if (fields.count * 8 >= cursor.Count() && cursor.IsAllUtf8()) return;
  for (size_t row = 0; row < fields.count; ++row) {
    if (csv::IsUtf8(fields[row])) continue;
    cursor.Reject(column_, fields[row], std::string(csv::kNotUtf8), csv::kNameTheEncoding);
  }
}

void CsvTextReader::ReadFlat(csv::Cursor& cursor, const csv::Fields& fields, duckdb::Vector& out) {
  CheckUtf8(cursor, fields);
  const csv::Dialect& dialect = cursor.GetDialect();
  const csv::Fields bare = bare_.Bare(fields, dialect.quote);
  auto* const values = FlatVector::GetDataMutable<string_t>(out);
  FlatVector::SetSize(out, fields.count);
  HoldBytes(out, cursor.Bytes());
  bool any_empty = false;
  for (size_t row = 0; row < bare.count; ++row) {
    const std::string_view text = bare[row];
    ViewPadded(text, values[row]);
    any_empty |= text.empty();
  }
  if (!any_empty && only_empty_is_null_ && !fields.may_have_escapes) return;

  const bool empty_is_null = !is_never_null_ && csv::IsNullText("", /*quoted=*/false, spelling_);
  for (size_t row = 0; row < fields.count; ++row) {
    if (empty_is_null && fields[row].empty()) {
      FlatVector::ValidityMutable(out).SetInvalid(row);
      continue;
    }
    std::string_view text = bare[row];
    const bool quoted = text.size() != fields[row].size();
    if (quoted && fields.may_have_escapes) {
      text = csv::Unquote(fields[row], dialect, scratch_);
      if (text.data() == scratch_.data())
        values[row] = duckdb::StringVector::AddStringOrBlob(out, text.data(), text.size());
    }
    if (is_never_null_ || (only_empty_is_null_ && !text.empty())) continue;
    if (csv::IsFiller(fields, row) || csv::IsNullText(text, quoted, spelling_)) {
      FlatVector::ValidityMutable(out).SetInvalid(row);
    }
  }
}

void CsvTextReader::Read(csv::Cursor& cursor, const csv::Fields& fields, duckdb::Vector& out) {
  if (gave_up_on_repeats_) return ReadFlat(cursor, fields, out);
  if (!repeats_ || repeats_->dialect != cursor.GetDialect()) {
    repeats_.emplace(cursor.GetDialect());
    repeats_->values.Append(duckdb::Value(duckdb::LogicalType::VARCHAR));
  }
  Repeats& repeats = *repeats_;
  duckdb::SelectionVector codes(csv::kBatchRows);
  const csv::RowList& new_rows = repeats.dictionary.Encode(fields, codes.data());
  const uint32_t size = repeats.dictionary.End();
  repeats.rows += fields.count;

  const bool is_mostly_new = size > csv::kBatchRows && size > repeats.rows * 7 / 8;
  if (size > kMostRepeats || is_mostly_new || repeats.dictionary.Bytes() > kMostRepeatBytes) {
    gave_up_on_repeats_ = true;
    repeats_.reset();
    return ReadFlat(cursor, fields, out);
  }
  if (!new_rows.empty()) {
    duckdb::Vector added(duckdb::LogicalType::VARCHAR, new_rows.size());
    ReadFlat(cursor, new_fields_.Select(fields, new_rows), added);
    repeats.values.Append(added, new_rows.size(), duckdb::VectorAppendMode::ALLOW_RESIZE);
    // DuckDB keeps what it learns about a dictionary, so one is made only once the values settle.
    repeats.shared = nullptr;
    return ReadFlat(cursor, fields, out);
  }
  if (!repeats.shared) {
    repeats.shared = duckdb::DictionaryVector::CreateReusableDictionary(out.GetType(), size);
    duckdb::VectorOperations::Copy(repeats.values, repeats.shared->data, size, 0, 0);
  }
  out.Dictionary(repeats.shared, codes, fields.count);
}

}  // namespace lakelet::engine
