#include "render/rows.h"

#include <utility>

#include "render/escape.h"
#include "render/text_column.h"

namespace lakelet::render {
namespace {

class CellBatch : public Batch {
 public:
  explicit CellBatch(std::vector<std::vector<Cell>> rows) : rows_(std::move(rows)) {}

  size_t Rows() const override { return rows_.size(); }

  void Text(size_t column, Notation notation, TextColumn& out) const override {
    const bool json = notation == Notation::kJson;
    for (const std::vector<Cell>& row : rows_) {
      const Cell& cell = row.at(column);
      if (cell.plain) {
        out.Add(json ? cell.json : *cell.plain);
      } else {
        out.AddNull(json ? "null" : "");
      }
    }
  }

 private:
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace

Cell::Cell(std::string text) : plain(std::move(text)), json(JsonString(*plain)) {}

std::unique_ptr<Batch> Rows::Next() {
  if (rows_.empty()) return nullptr;
  return std::make_unique<CellBatch>(std::exchange(rows_, {}));
}

}  // namespace lakelet::render
