#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "contract/measure.h"
#include "engine/session.h"
#include "operations/csv_options.h"
#include "parquet/footer.h"

// Settles rules from a file's data, with as few queries as read no more than each rule needs.
namespace lakelet::operations {

// Each of these is a relation in SQL whose columns are c0, c1 and so on, by their place in the
// file.
std::string ParquetRows(const parquet::Footer& footer, std::span<const size_t> row_groups);
std::string CsvRows(const std::string& path, const CsvOptions& options,
                    const parquet::Schema& schema, std::span<const contract::Measure> measures);

struct Question {
  const contract::Measure* measure = nullptr;
  std::string_view from;          // the rows in doubt
  int64_t counted_elsewhere = 0;  // among the other rows
};

struct ScanSource {
  std::optional<int64_t> rows;  // of a Parquet file
  std::string text_rows;        // or the relation of a CSV file, whose rows are still to be counted
};

struct Answers {
  int64_t rows = 0;
  std::vector<contract::Finding> findings;  // one for each question
};

Answers Scan(engine::Session& session, std::span<const Question> questions,
             const ScanSource& source);

}  // namespace lakelet::operations
