#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "render/row_source.h"

namespace lakelet::engine {

// What one statement gave. A query's rows are usually made as they are read, in bounded memory, so
// reading can throw; destroying the result stops the query. Until then, or the last row, its
// session can run nothing else. Any other statement is over by the time its result exists.
class Result : public render::RowSource {
 public:
  struct Impl;
  explicit Result(std::unique_ptr<Impl> impl);
  Result(Result&&) noexcept;
  Result& operator=(Result&&) noexcept;
  ~Result() override;

  // False for a statement such as CREATE, SET or INSERT, which has no columns either.
  bool ReturnsRows() const { return !Columns().empty(); }

  // Whether the statement was EXPLAIN, whose last column holds drawings of several lines.
  bool IsPlan() const;

  // For a statement that writes rows.
  std::optional<uint64_t> ChangedRows() const;

  const std::vector<render::Column>& Columns() const override;
  std::unique_ptr<render::Batch> Next() override;

  // The remaining rows as text, for results known to be small.
  using TextRow = std::vector<std::optional<std::string>>;
  std::vector<TextRow> ReadAll();

  const Impl& Internals() const { return *impl_; }

 private:
  std::unique_ptr<Impl> impl_;
};

}  // namespace lakelet::engine
