#pragma once

#include <optional>
#include <string_view>

#include "csv/scan.h"
#include "csv/value_decoder.h"
#include "engine/csv/relation.h"
#include "engine/csv/text_reader.h"

namespace lakelet::engine {

// Turns one column of a relation into vectors, checking every value. One for each thread.
//
// A value that does not fit a guessed type contradicts the relation. One that does not fit a
// declared type is an error or, under `ignore_errors`, becomes a NULL in a rejected row.
class CsvColumnReader {
 public:
  CsvColumnReader(duckdb::ClientContext& context, const CsvRelation& relation, size_t column);

  // The column's fields in the cursor's batch. Nothing if one value stands for the whole file.
  std::optional<csv::Fields> FieldsAt(const csv::Cursor& cursor) const;
  duckdb::Value ValueForFile(const csv::Cursor& cursor) const;

  // The whole batch, as a vector of any kind.
  void Read(csv::Cursor& cursor, duckdb::Vector& out);
  // Any fields of the batch, as a flat vector.
  void ReadFlat(csv::Cursor& cursor, const csv::Fields& fields, duckdb::Vector& out);

  // The rows that the last read rejected, and why.
  struct Rejected {
    uint32_t row;
    std::string_view field;
  };
  const std::vector<Rejected>& RejectedRows() const { return rejected_; }
  void Report(const csv::Cursor& cursor, std::string_view field) const;

  const csv::ValueDecoder& Decoder() const { return decoder_; }

 private:
  void CheckStillText(const csv::Cursor& cursor, const csv::Fields& fields);
  const csv::Gaps& Decode(const csv::Cursor& cursor, const csv::Fields& fields,
                          duckdb::Vector& out);
  template <class Stored, class Decoded>
  const csv::Gaps& DecodeNarrow(const csv::Cursor& cursor, const csv::Fields& fields,
                                duckdb::Vector& out);
  void CastMisfits(csv::Cursor& cursor, const csv::Fields& fields, const csv::RowList& rows,
                   duckdb::Vector& out);
  void Cast(csv::Cursor& cursor, const csv::Fields& fields, duckdb::Vector& out);
  std::string CastableNumber(std::string text) const;
  bool CastWouldMisread(std::string_view text) const;

  duckdb::ClientContext& context_;
  const CsvRelation& relation_;
  const size_t index_;
  const CsvColumn& column_;
  const csv::Spelling& spelling_;
  CsvTextReader text_;
  csv::ValueDecoder decoder_;
  csv::Evidence evidence_;  // for a column that is text only until its values decide
  csv::Gaps gaps_;
  csv::FieldViews misfits_;
  std::vector<Rejected> rejected_;
};

}  // namespace lakelet::engine
