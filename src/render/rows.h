#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "render/row_source.h"

namespace lakelet::render {

// A value in both notations.
struct Cell {
  Cell() = default;  // NULL
  Cell(std::string text);
  Cell(const char* text) : Cell(std::string(text)) {}
  Cell(std::same_as<bool> auto value) : plain(value ? "true" : "false"), json(*plain) {}
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Cell(Integer value) : plain(std::to_string(value)), json(*plain) {}
  // `json` must be valid, and on one line.
  Cell(std::string plain, std::string json) : plain(std::move(plain)), json(std::move(json)) {}

  std::optional<std::string> plain;
  std::string json = "null";
};

// Rows put together by hand, for a command whose answer does not come from a query.
class Rows : public RowSource {
 public:
  explicit Rows(std::vector<Column> columns) : columns_(std::move(columns)) {}

  // Takes a cell for each column.
  void Add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }

  const std::vector<Column>& Columns() const override { return columns_; }
  std::unique_ptr<Batch> Next() override;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace lakelet::render
