#pragma once

#include <optional>
#include <vector>

#include "delta/definition.h"
#include "delta/scalar.h"
#include "delta/statistics.h"

namespace lakelet::delta {

// A condition that every wanted row meets. It only chooses files: the rows are still filtered.
struct Predicate {
  enum class Kind : uint8_t {
    kAnd,  // true when it has no children
    kOr,
    kEqual,
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kIsNull,
    kIsNotNull,
  };

  Kind kind = Kind::kAnd;
  ColumnPath column;  // logical names
  Scalar value;       // of the column's type
  std::vector<Predicate> children;
};

// A file's value for a partition column, or nothing for null. Throws if it is not of the type.
std::optional<Scalar> PartitionValue(const DataFile& file, const Field& column);

// All of a file's partition values, each in one of the spellings that writers have for it.
using PartitionKey = std::vector<std::optional<std::string>>;
PartitionKey PartitionKeyOf(const Definition& table, const DataFile& file);

// Tests files against a predicate by their partition values and statistics.
class FileFilter {
 public:
  // `table` must outlive the filter.
  FileFilter(const Definition& table, const Predicate& predicate);

  // False only if no row of the file can meet the predicate.
  bool MayMatch(const DataFile& file) const;

 private:
  struct Node {
    Predicate::Kind kind = Predicate::Kind::kAnd;
    Scalar value;
    const Field* partition = nullptr;
    size_t leaf = 0;
    std::vector<Node> children;
  };

  Node Bind(const Definition& table, const Predicate& predicate);
  bool MayMatch(const Node& node, const DataFile& file, std::optional<FileStats>& stats) const;

  std::vector<Leaf> leaves_;
  Node root_;
};

}  // namespace lakelet::delta
