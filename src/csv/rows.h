#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "csv/fields.h"
#include "csv/indexed_text.h"
#include "csv/layout.h"
#include "csv/mends.h"
#include "csv/options.h"

namespace lakelet::csv {

// Something wrong at one place in a file.
struct Problem {
  std::string_view field;  // in the indexed text
  size_t column;           // of the file
  std::string what;
  std::string_view way_out;
};

// The records of an indexed text as a table with a fixed number of columns.
class Rows {
 public:
  // Blank lines are skipped, except in a table of one column, where they are NULLs. A record that
  // cannot be mended is left out and passed to `reject`, which may throw. `may_be_cut` says that
  // the last one had no line end. `text` must outlive the rows.
  void Split(const IndexedText& text, const Layout& layout, const Options& options, bool may_be_cut,
             const std::function<void(const Problem&)>& reject);

  // Their offsets count from the start of the text.
  const Mends& Mended() const { return mends_; }

  size_t Count() const { return count_; }

  // At most `kBatchRows` rows of a column, from `first_row`.
  Fields Column(size_t column, size_t first_row) const;

 private:
  bool SplitRegular(const IndexedText& text, size_t fields, bool needs_text);
  void TrimFields(size_t fields);
  bool AreEmpty(size_t first, size_t fields) const;
  bool HasEmptyRow() const;

  Fields all_;
  size_t column_step_ = 1;
  size_t count_ = 0;
  std::vector<uint32_t> bounds_;  // the marks of `all_`, where those of the text would not do
  Mends mends_;
};

bool IsUtf8(std::string_view text);

inline constexpr std::string_view kNotUtf8 = "the text is not UTF-8";
inline constexpr std::string_view kNameTheEncoding =
    "Name the file's encoding, as in encoding='windows-1252'";

}  // namespace lakelet::csv
