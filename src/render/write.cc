#include "render/write.h"

#include <string>
#include <utility>
#include <vector>

#include "base/pipeline.h"
#include "render/row_encoder.h"
#include "render/table.h"

namespace lakelet::render {
namespace {

// Enough work to be worth a turn at the source and the sink.
constexpr size_t kCellsPerPiece = size_t{1} << 16;

void WriteEveryRow(RowSource& rows, const WriteOptions& options, const Sink& sink) {
  const RowLayout layout = LayoutOf(options.format, rows.Columns());
  struct Piece {
    std::vector<std::unique_ptr<Batch>> batches;
    RowEncoder encoder;
  };
  std::vector<Piece> pieces;
  while (pieces.size() < options.threads) pieces.push_back({.encoder = RowEncoder(layout)});

  bool started = false;
  ParallelPipeline(options.threads, {.read =
                                         [&](size_t worker) {
                                           auto& batches = pieces[worker].batches;
                                           for (size_t cells = 0; cells < kCellsPerPiece;) {
                                             std::unique_ptr<Batch> batch = rows.Next();
                                             if (!batch) break;
                                             cells += batch->Rows() * layout.before_cell.size();
                                             batches.push_back(std::move(batch));
                                           }
                                           return !batches.empty();
                                         },
                                     .work =
                                         [&](size_t worker) {
                                           auto& [batches, encoder] = pieces[worker];
                                           encoder.Clear();
                                           for (const auto& batch : std::exchange(batches, {}))
                                             encoder.Add(*batch);
                                         },
                                     .write =
                                         [&](size_t worker) {
                                           std::string_view text = pieces[worker].encoder.Text();
                                           if (!std::exchange(started, true)) {
                                             sink(layout.head);
                                             text.remove_prefix(layout.between_rows.size());
                                           }
                                           sink(text);
                                         }});
  sink(started ? layout.tail : layout.without_rows);
}

}  // namespace

void Write(RowSource& rows, const WriteOptions& options, const Sink& sink) {
  if (options.format == Format::kTable) {
    sink(DrawTable(rows, options.max_rows, options.max_width));
  } else {
    WriteEveryRow(rows, options, sink);
  }
}

}  // namespace lakelet::render
