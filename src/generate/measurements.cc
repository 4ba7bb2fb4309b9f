#include "generate/measurements.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "base/pipeline.h"
#include "generate/random.h"
#include "generate/rounded_normal.h"
#include "render/escape.h"
#include "render/text_column.h"

namespace lakelet::generate {
namespace {

using render::TextColumn;

constexpr size_t kMostPieceBytes = size_t{2} << 20;

// Holds the text of every station and every temperature, so that a row is two copies.
// Temperatures are integers, in units of the last decimal.
class RowMaker {
 public:
  RowMaker(std::span<const Station> stations, const MeasurementOptions& options)
      : seed_(options.seed),
        degree_(static_cast<int32_t>(std::lround(std::pow(10, options.decimals)))),
        hottest_((100 * degree_) - 1),
        noise_(10 * degree_) {
    for (const Station& station : stations) {
      (options.quote_all ? render::AddQuotedCsvField(station.name, names_)
                         : render::AddCsvField(station.name, options.separator, names_));
      longest_row_ = std::max(longest_row_, names_[means_.size()].size());
      means_.push_back(static_cast<int32_t>(std::lround(station.mean * degree_)));
    }
    for (int32_t value = -hottest_; value <= hottest_; ++value) {
      endings_.Add(fmt::format("{}{}{}.{:0{}}{}", options.separator, value < 0 ? "-" : "",
                               std::abs(value) / degree_, std::abs(value) % degree_,
                               options.decimals, options.crlf ? "\r\n" : "\n"));
    }
    longest_row_ += endings_[0].size();
  }

  size_t LongestRow() const { return longest_row_; }

  // `buffer` has room for that many of the longest row, and padding.
  std::string_view Make(uint64_t first_row, size_t rows, char* buffer) const {
    Random random(seed_, first_row * 2);
    char* out = buffer;
    for (size_t row = 0; row < rows; ++row) {
      const size_t station = random.Below(means_.size());
      const int32_t value = means_[station] + noise_.Draw(random.Next());
      out = names_.CopyPadded(station, out);
      out = endings_.CopyPadded(hottest_ + std::clamp(value, -hottest_, hottest_), out);
    }
    return {buffer, out};
  }

 private:
  uint64_t seed_;
  int32_t degree_;
  int32_t hottest_;
  RoundedNormal noise_;
  TextColumn names_;
  std::vector<int32_t> means_;
  TextColumn endings_;  // the separator, the temperature and the line end
  size_t longest_row_ = 0;
};

}  // namespace

void WriteMeasurements(std::span<const Station> stations, const MeasurementOptions& options,
                       const PieceSink& sink) {
  const RowMaker maker(stations, options);
  if (options.header) {
    sink(fmt::format("city{}temp{}", options.separator, options.crlf ? "\r\n" : "\n"), 0);
  }

  struct Piece {
    uint64_t first_row = 0;
    size_t rows = 0;
    std::vector<char> buffer;
    std::string_view text;
  };
  std::vector<Piece> pieces(options.threads);
  const uint64_t rows_per_piece = 1 + (kMostPieceBytes / maker.LongestRow());
  uint64_t next_row = 0;
  ParallelPipeline(
      options.threads,
      {.read =
           [&](size_t worker) {
             Piece& piece = pieces[worker];
             piece.first_row = next_row;
             piece.rows = std::min(rows_per_piece, options.rows - next_row);
             next_row += piece.rows;
             return piece.rows > 0;
           },
       .work =
           [&](size_t worker) {
             Piece& piece = pieces[worker];
             piece.buffer.resize((piece.rows * maker.LongestRow()) + TextColumn::kPadding);
             piece.text = maker.Make(piece.first_row, piece.rows, piece.buffer.data());
           },
       .write =
           [&](size_t worker) {
             const Piece& piece = pieces[worker];
             sink(piece.text, piece.first_row + piece.rows);
           }});
}

}  // namespace lakelet::generate
