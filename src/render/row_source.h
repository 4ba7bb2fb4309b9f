#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace lakelet::render {

class TextColumn;

struct Column {
  std::string name;
  std::string type;      // as SQL spells it, or empty
  bool numeric = false;  // lined up on the right
};

enum class Notation : uint8_t {
  kPlain,  // as a cast to text gives it, and nothing for NULL
  kJson,   // a JSON value on one line
};

// Some rows, never none. Different threads may use different batches at once.
class Batch {
 public:
  virtual ~Batch() = default;

  virtual size_t Rows() const = 0;

  // Adds a value to `out` for each row.
  virtual void Text(size_t column, Notation notation, TextColumn& out) const = 0;
};

// Rows that are read once, in order, by one thread at a time.
class RowSource {
 public:
  virtual ~RowSource() = default;

  virtual const std::vector<Column>& Columns() const = 0;

  // Returns null after the last batch.
  virtual std::unique_ptr<Batch> Next() = 0;
};

}  // namespace lakelet::render
