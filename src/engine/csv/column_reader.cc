#include "engine/csv/column_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "csv/wording.h"
#include "engine/csv/sql_types.h"

namespace lakelet::engine {

using duckdb::FlatVector;
using duckdb::LogicalTypeId;
using duckdb::PhysicalType;

CsvColumnReader::CsvColumnReader(duckdb::ClientContext& context, const CsvRelation& relation,
                                 size_t column)
    : context_(context),
      relation_(relation),
      index_(column),
      column_(relation.Columns()[column]),
      spelling_(relation.Options().csv.spelling),
      text_(column, spelling_, column_.is_never_null),
      decoder_(column_.decode_as, spelling_),
      evidence_(relation.IsGuess(column) ? relation.Table().Columns()[column].evidence
                                         : csv::Evidence::ForText()) {
  relation.NoteRead(context, column);
}

std::optional<csv::Fields> CsvColumnReader::FieldsAt(const csv::Cursor& cursor) const {
  return column_.by_source.empty() ? cursor.Column(index_) : std::nullopt;
}

duckdb::Value CsvColumnReader::ValueForFile(const csv::Cursor& cursor) const {
  if (column_.by_source.empty()) return duckdb::Value(column_.type);
  return column_.by_source[cursor.SourceIndex()];
}

void CsvColumnReader::Read(csv::Cursor& cursor, duckdb::Vector& out) {
  rejected_.clear();
  const std::optional<csv::Fields> fields = FieldsAt(cursor);
  if (!fields) {
    out.Reference(ValueForFile(cursor), duckdb::count_t(cursor.Count()));
  } else if (column_.type == duckdb::LogicalType::VARCHAR) {
    CheckStillText(cursor, *fields);
    text_.Read(cursor, *fields, out);
  } else {
    ReadFlat(cursor, *fields, out);
  }
}

void CsvColumnReader::ReadFlat(csv::Cursor& cursor, const csv::Fields& fields,
                               duckdb::Vector& out) {
  rejected_.clear();
  if (column_.type == duckdb::LogicalType::VARCHAR) {
    CheckStillText(cursor, fields);
    return text_.ReadFlat(cursor, fields, out);
  }
  if (column_.decode_as.id == csv::TypeId::kText) return Cast(cursor, fields, out);

  FlatVector::SetSize(out, fields.count);
  const csv::Gaps& gaps = Decode(cursor, fields, out);
  duckdb::ValidityMask& validity = FlatVector::ValidityMutable(out);
  for (const uint32_t row : gaps.nulls) validity.SetInvalid(row);
  if (gaps.misfits.empty()) return;
  if (column_.is_declared) return CastMisfits(cursor, fields, gaps.misfits, out);
  if (relation_.IsGuess(index_)) relation_.Contradict();
  throw Error(ErrorKind::kIo,
              "'{}' changed while it was being read. Try again when its writer has finished",
              relation_.Table().Sources()[cursor.SourceIndex()].path);
}

void CsvColumnReader::CheckStillText(const csv::Cursor& cursor, const csv::Fields& fields) {
  evidence_.Observe(fields, cursor.GetDialect(), spelling_);
  if (!evidence_.IsSurelyText() &&
      evidence_.Type(relation_.Table().GetConventions()).id != csv::TypeId::kText)
    relation_.Contradict();
}

const csv::Gaps& CsvColumnReader::Decode(const csv::Cursor& cursor, const csv::Fields& fields,
                                         duckdb::Vector& out) {
  const bool is_decimal = column_.decode_as.id == csv::TypeId::kDecimal;
  switch (column_.type.InternalType()) {
    case PhysicalType::DOUBLE:
      return decoder_.Decode(fields, cursor.GetDialect(), FlatVector::GetDataMutable<double>(out));
    case PhysicalType::INT128:
      return DecodeNarrow<duckdb::hugeint_t, csv::Int128>(cursor, fields, out);
    case PhysicalType::INT64:
      if (is_decimal) return DecodeNarrow<int64_t, csv::Int128>(cursor, fields, out);
      return decoder_.Decode(fields, cursor.GetDialect(),
                             FlatVector::GetDataMutableUnsafe<int64_t>(out));
    case PhysicalType::INT32:
      if (is_decimal) return DecodeNarrow<int32_t, csv::Int128>(cursor, fields, out);
      return DecodeNarrow<int32_t, int64_t>(cursor, fields, out);
    case PhysicalType::INT16:
      if (is_decimal) return DecodeNarrow<int16_t, csv::Int128>(cursor, fields, out);
      return DecodeNarrow<int16_t, int64_t>(cursor, fields, out);
    default:
      return DecodeNarrow<int8_t, int64_t>(cursor, fields, out);
  }
}

template <class Stored, class Decoded>
const csv::Gaps& CsvColumnReader::DecodeNarrow(const csv::Cursor& cursor, const csv::Fields& fields,
                                               duckdb::Vector& out) {
  std::array<Decoded, csv::kBatchRows> decoded;
  gaps_ = decoder_.Decode(fields, cursor.GetDialect(), decoded.data());
  auto* const stored = FlatVector::GetDataMutableUnsafe<Stored>(out);
  for (uint32_t row = 0; row < fields.count; ++row) {
    if constexpr (std::is_same_v<Stored, duckdb::hugeint_t>) {
      stored[row] = ToHugeint(decoded[row]);
    } else {
      stored[row] = static_cast<Stored>(decoded[row]);
      if (stored[row] != decoded[row]) gaps_.misfits.push_back(row);
    }
  }
  std::ranges::sort(gaps_.misfits);
  return gaps_;
}

// A declared type also takes the spellings that DuckDB's casts do, such as `007` for an integer.
void CsvColumnReader::CastMisfits(csv::Cursor& cursor, const csv::Fields& fields,
                                  const csv::RowList& rows, duckdb::Vector& out) {
  duckdb::Vector cast(column_.type, rows.size());
  Cast(cursor, misfits_.Select(fields, rows), cast);
  for (size_t i = 0; i < rows.size(); ++i)
    duckdb::VectorOperations::Copy(cast, out, i + 1, i, rows[i]);
  for (Rejected& rejected : rejected_) rejected.row = rows[rejected.row];
}

void CsvColumnReader::Cast(csv::Cursor& cursor, const csv::Fields& fields, duckdb::Vector& out) {
  duckdb::Vector text(duckdb::LogicalType::VARCHAR, fields.count);
  text_.ReadFlat(cursor, fields, text);
  auto* const values = FlatVector::GetDataMutable<duckdb::string_t>(text);
  csv::RowList written;
  for (uint32_t row = 0; row < fields.count; ++row) {
    const bool holds_text = column_.type.InternalType() == PhysicalType::VARCHAR;
    if (!holds_text && !decoder_.ValueText(fields[row], cursor.GetDialect())) {
      FlatVector::SetNull(text, row, true);
    }
    if (FlatVector::IsNull(text, row)) continue;
    written.push_back(row);
    if (column_.type.IsNumeric()) {
      values[row] = duckdb::StringVector::AddString(text, CastableNumber(values[row].GetString()));
    }
    if (CastWouldMisread({values[row].GetData(), values[row].GetSize()})) {
      FlatVector::SetNull(text, row, true);
    }
  }
  std::string error;
  duckdb::VectorOperations::TryCast(context_, text, out, fields.count, &error, /*strict=*/false,
                                    /*nullify_parent=*/true);
  out.Flatten();
  for (const uint32_t row : written) {
    if (!FlatVector::IsNull(out, row)) continue;
    if (!relation_.Options().csv.ignore_errors) Report(cursor, fields[row]);
    rejected_.push_back({row, fields[row]});
  }
}

std::string CsvColumnReader::CastableNumber(std::string text) const {
  const csv::ColumnType& type = column_.decode_as;
  std::string plain;
  const csv::Marks marks =
      csv::StripMarks(csv::TrimSpaces(text), type.point, spelling_.thousands, plain);
  if (marks != 0 && (marks & ~type.marks) == 0) text = plain;
  // Swapped, so that a point that is no decimal point fails and is not misread.
  for (char& byte : text) {
    if (type.point == ',' && (byte == ',' || byte == '.')) byte = byte == ',' ? '.' : ',';
  }
  return text;
}

// DuckDB would round 2.6 to an integer, drop the time of day from a date, and put 12/05/24 in the
// year 12.
bool CsvColumnReader::CastWouldMisread(std::string_view text) const {
  const LogicalTypeId id = column_.type.id();
  if (column_.type.IsTemporal() && id != LogicalTypeId::TIME && id != LogicalTypeId::TIME_TZ &&
      id != LogicalTypeId::TIME_NS && id != LogicalTypeId::INTERVAL) {
    const size_t year_digits = csv::TrimSpaces(text).find_first_not_of("0123456789");
    if (year_digits > 0 && year_digits < 4) return true;
  }
  if (column_.type.id() == LogicalTypeId::DATE) {
    const size_t colon = text.find(':');
    return colon != std::string_view::npos &&
           text.find_first_of("123456789", text.find_last_of(" T", colon)) !=
               std::string_view::npos;
  }
  if (!column_.type.IsIntegral() || text.find_first_of(".eE") == std::string_view::npos)
    return false;
  const auto number =
      duckdb::Value(std::string(text)).DefaultTryCastAs(duckdb::LogicalType::DOUBLE);
  return number && std::floor(number->GetValue<double>()) != number->GetValue<double>();
}

void CsvColumnReader::Report(const csv::Cursor& cursor, std::string_view field) const {
  const char* advice =
      "Declare another type, pass nullstr if it stands for NULL, or pass ignore_errors=true to "
      "skip such lines";
  if (column_.decode_as.id >= csv::TypeId::kDate) {
    advice =
        "Give its spelling with date_order, dateformat or timestampformat, declare another type, "
        "or pass ignore_errors=true to skip such lines";
  } else if (column_.type.IsNumeric() && field.find(',') != std::string_view::npos) {
    advice =
        "Give its spelling with decimal_separator or thousands, declare another type, or pass "
        "ignore_errors=true to skip such lines";
  }
  cursor.Reject(
      index_, field,
      fmt::format("{} is not a value of type {}", csv::Excerpt(field), column_.type.ToString()),
      advice);
}

}  // namespace lakelet::engine
