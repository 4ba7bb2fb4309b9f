#include "csv/detect_dialect.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "csv/evidence.h"

namespace lakelet::csv {
namespace {

// In a tie the earlier wins: it is the less likely to stand in text.
constexpr std::array kSeparators = {"\t", ";", ",", "|"};

size_t Faults(const Head& head) {
  return std::ranges::count_if(head.records, &Head::Record::is_faulty) +
         (head.ends_in_quotes ? 1 : 0);
}

Head SplitWithSeparator(std::string_view text, bool ends_file, std::string separator,
                        const Options& options) {
  const char quote = options.quote.value_or('"');
  Dialect dialect{std::move(separator), quote, options.escape.value_or(quote)};
  Head doubled = Head::Split(text, ends_file, dialect);
  if (options.escape || Faults(doubled) == 0 || text.find('\\') == std::string_view::npos) {
    return doubled;
  }
  dialect.escape = '\\';
  Head backslashed = Head::Split(text, ends_file, dialect);
  return Faults(backslashed) < Faults(doubled) ? backslashed : doubled;
}

// The share of the cells that are numbers, with either decimal mark, dates and the like.
double TypedShare(const Head& head, const Spelling& spelling) {
  constexpr size_t kEnoughCells = 1000;
  size_t cells = 0;
  size_t typed = 0;
  for (const Head::Record& record : head.records) {
    for (const std::string& cell : record.cells) {
      Evidence evidence;
      if (!cell.empty()) evidence.Observe(cell, spelling);
      typed += !evidence.IsSurelyText() || Numeral::Parse(cell, ',') ? 1 : 0;
    }
    cells += record.cells.size();
    if (cells > kEnoughCells) break;
  }
  return static_cast<double>(typed) / static_cast<double>(cells);
}

// Higher is more like a table. Nothing if the separator does not make one.
using Score = std::optional<std::tuple<bool, double, double, size_t>>;

Score ScoreOf(const Head& head, const Options& options) {
  if (head.records.empty()) return std::nullopt;
  const size_t first = head.records[0].cells.size();
  const size_t usual = head.UsualWidth();
  const size_t width = usual > 1 ? usual : first;
  if (width == 1) return std::nullopt;
  const auto regular = std::ranges::count_if(head.records, [&](const Head::Record& record) {
    return record.cells.size() == width && !record.is_faulty;
  });
  // A separator that the header has too is worth more than one that only some values have.
  const double share = static_cast<double>(regular) / static_cast<double>(head.records.size());
  return {{options.names_are_all_columns && width == options.names.size(),
           share + (first > 1 ? 0.25 : 0), TypedShare(head, options.spelling), width}};
}

}  // namespace

Head SplitInBestDialect(std::string_view text, bool ends_file, const Options& options) {
  if (options.separator) return SplitWithSeparator(text, ends_file, *options.separator, options);
  Head best;
  Score best_score;
  for (const char* separator : kSeparators) {
    if (*separator == options.spelling.decimal_point) continue;
    if (text.find(*separator) == std::string_view::npos) continue;
    Head head = SplitWithSeparator(text, ends_file, separator, options);
    if (const Score score = ScoreOf(head, options); score > best_score) {
      best = std::move(head);
      best_score = score;
    }
  }
  if (best_score) return best;
  return SplitWithSeparator(text, ends_file, options.names.size() > 1 ? "," : "", options);
}

}  // namespace lakelet::csv
