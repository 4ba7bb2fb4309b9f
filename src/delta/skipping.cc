#include "delta/skipping.h"

#include <cmath>

#include "base/error.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

using Kind = Predicate::Kind;

bool IsNan(const std::optional<Scalar>& value) {
  return value && std::holds_alternative<double>(*value) && std::isnan(std::get<double>(*value));
}

// Moves stored bounds outward far enough to hold whatever their writer did to them.
void Widen(ColumnStats& stats, const Field& field) {
  const auto widen = [&]<class Number>(const auto& margin_of, Number above) {
    if (stats.min) std::get<Number>(*stats.min) -= margin_of(std::get<Number>(*stats.min));
    if (stats.max) std::get<Number>(*stats.max) += margin_of(std::get<Number>(*stats.max)) + above;
  };
  if (IsNan(stats.min)) stats.min.reset();
  switch (field.type.id) {
    case TypeId::kString:  // the maximum may be a prefix, and no text holds this byte
      if (stats.max) std::get<std::string>(*stats.max) += '\xFF';
      break;
    case TypeId::kTimestamp:  // cut to milliseconds, and before 1972 zones were cut to minutes
    case TypeId::kTimestampNtz:
      widen([](Int128 time) { return time < 64'000'000'000'000 ? 60'000'000 : 0; }, Int128{1000});
      break;
    case TypeId::kDecimal:  // some writers pass them through a double
      widen([](Int128 value) { return (value < 0 ? -value : value) / 100'000'000'000'000; },
            Int128{0});
      break;
    case TypeId::kDouble:  // it may have been printed as a float
      if (field.metadata.contains(key::kTypeChanges)) {
        widen([](double value) { return (std::abs(value) * 1e-6) + 1e-44; }, 0.0);
      }
      [[fallthrough]];
    case TypeId::kFloat:
      if (IsNan(stats.max)) stats.max.reset();
      break;
    default:
      break;
  }
}

// Whether a value from `min` to `max` can compare so with `value`.
bool MayCompare(Kind kind, const Scalar& value, const ColumnStats& range) {
  const bool below = !range.min || *range.min < value;
  const bool above = !range.max || *range.max > value;
  const bool reaches_down = below || *range.min == value;
  const bool reaches_up = above || *range.max == value;
  switch (kind) {
    case Kind::kEqual:
      return reaches_down && reaches_up;
    case Kind::kNotEqual:
      return below || above;
    case Kind::kLess:
      return below;
    case Kind::kLessOrEqual:
      return reaches_down;
    case Kind::kGreater:
      return above;
    default:
      return reaches_up;
  }
}

}  // namespace

std::optional<Scalar> PartitionValue(const DataFile& file, const Field& column) {
  for (const auto& [name, text] : file.partition_values) {
    if (!SameName(name, column.physical_name) || !text || text->empty()) continue;
    if (auto value = ParseScalar(*text, column.type)) return value;
    throw Error(ErrorKind::kInvalidData,
                "The log gives '{}' the value '{}' for the partition column '{}', which is a {}",
                file.path, *text, column.name, TypeName(column.type));
  }
  return std::nullopt;
}

PartitionKey PartitionKeyOf(const Definition& table, const DataFile& file) {
  PartitionKey key;
  for (const size_t column : table.PartitionFields()) {
    const Field& field = table.schema.fields[column];
    const std::optional<Scalar> value = PartitionValue(file, field);
    key.push_back(value ? std::optional(ScalarText(*value, field.type)) : std::nullopt);
  }
  return key;
}

FileFilter::FileFilter(const Definition& table, const Predicate& predicate)
    : root_(Bind(table, predicate)) {}

FileFilter::Node FileFilter::Bind(const Definition& table, const Predicate& predicate) {
  Node node{.kind = predicate.kind, .value = predicate.value};
  for (const Predicate& child : predicate.children) node.children.push_back(Bind(table, child));
  if (node.kind == Kind::kAnd || node.kind == Kind::kOr) return node;
  const std::optional<Leaf> leaf = FindLeaf(table.schema, predicate.column);
  if (!leaf || IsNan(node.value) || leaf->field->type.id == TypeId::kVariant) return {};
  if (table.IsPartitionColumn(predicate.column.front())) {
    node.partition = leaf->field;
    return node;
  }
  const auto known = std::ranges::find(leaves_, leaf->field, &Leaf::field);
  node.leaf = static_cast<size_t>(known - leaves_.begin());
  if (known == leaves_.end()) leaves_.push_back(*leaf);
  return node;
}

bool FileFilter::MayMatch(const DataFile& file) const {
  std::optional<FileStats> stats;
  return MayMatch(root_, file, stats);
}

bool FileFilter::MayMatch(const Node& node, const DataFile& file,
                          std::optional<FileStats>& stats) const {
  const auto child_may = [&](const Node& child) { return MayMatch(child, file, stats); };
  if (node.kind == Kind::kAnd) return std::ranges::all_of(node.children, child_may);
  if (node.kind == Kind::kOr) return std::ranges::any_of(node.children, child_may);

  if (node.partition != nullptr) {
    const std::optional<Scalar> value = PartitionValue(file, *node.partition);
    if (node.kind == Kind::kIsNull) return !value;
    return value && (node.kind == Kind::kIsNotNull || IsNan(value) ||
                     MayCompare(node.kind, node.value, {.min = value, .max = value}));
  }
  if (!stats) {
    stats = ParseStats(file.stats, leaves_);
    for (size_t i = 0; i < leaves_.size(); ++i) Widen(stats->columns[i], *leaves_[i].field);
  }
  const ColumnStats& column = stats->columns[node.leaf];
  if (node.kind == Kind::kIsNull) return column.nulls != 0;
  if (column.nulls && column.nulls == stats->rows) return false;
  // NaN is above every number, and many writers leave it out of the maximum.
  const bool nan_matches = std::holds_alternative<double>(node.value) &&
                           (node.kind == Kind::kGreater || node.kind == Kind::kGreaterOrEqual ||
                            node.kind == Kind::kNotEqual);
  return node.kind == Kind::kIsNotNull || nan_matches || MayCompare(node.kind, node.value, column);
}

}  // namespace lakelet::delta
