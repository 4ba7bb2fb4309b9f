#include "csv/head.h"

#include <algorithm>
#include <map>
#include <utility>

#include "csv/indexed_text.h"

namespace lakelet::csv {

Head Head::Split(std::string_view text, bool ends_file, const Dialect& dialect) {
  constexpr size_t kEnoughRecords = 200;
  IndexedText indexed;
  indexed.Assign(text);
  if (ends_file) indexed.EndFile();
  indexed.Index(dialect);
  const size_t base = indexed.Text().data() - indexed.Bytes();

  Head head{.dialect = dialect, .ends_in_quotes = ends_file && indexed.Summary().ends_in_quotes};
  head.has_quoted_line_breaks =
      static_cast<size_t>(std::ranges::count_if(indexed.Text(), IsLineBreak)) >
      indexed.Summary().line_breaks + 1;
  std::string scratch;
  bool after_blank_line = false;
  for (RecordWalker walker(indexed, dialect);
       head.records.size() < kEnoughRecords && walker.Next();) {
    const bool follows_blank_line = std::exchange(after_blank_line, walker.IsBlank());
    if (walker.IsBlank()) continue;
    Record& record = head.records.emplace_back();
    record.start = walker.Start() - base;
    record.end = std::min(walker.End() - base, text.size());
    record.follows_blank_line = follows_blank_line;
    record.is_faulty = walker.FaultyField().has_value();
    record.cells.reserve(walker.FieldCount());
    for (size_t field = 0; field < walker.FieldCount(); ++field) {
      record.cells.emplace_back(TrimSpaces(Unquote(walker.Field(field), dialect, scratch)));
    }
  }
  return head;
}

size_t Head::UsualWidth() const {
  std::map<size_t, size_t> records_by_width;
  for (const Record& record : records) ++records_by_width[record.cells.size()];
  size_t usual = 1;
  size_t most = 0;
  for (const auto& [width, count] : records_by_width) {
    if (count >= most) {
      usual = width;
      most = count;
    }
  }
  return usual;
}

}  // namespace lakelet::csv
