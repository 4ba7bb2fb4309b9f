#include "contract/footer_evidence.h"

#include <algorithm>
#include <limits>

namespace lakelet::contract {
namespace {

using parquet::Bound;
using parquet::ColumnChunk;
using parquet::Int128;
using parquet::Kind;
using parquet::Value;

CountRange Exactly(int64_t count) {
  return {.least = count, .most = count};
}

// One row group's statistics on one target, by way of the first leaf at or under it.
class ChunkFacts {
 public:
  ChunkFacts(const Target& target, const parquet::Column& column, const ColumnChunk& chunk,
             int64_t rows)
      : field_(target.Field()),
        column_(column),
        chunk_(chunk),
        slots_(field_.repetition_level == 0 ? rows : chunk.values) {}

  // A field is null only where its parent is not, but a leaf's null count covers all above it.
  CountRange Nulls() const {
    if (!field_.nullable) return {};
    const auto level = static_cast<size_t>(field_.definition_level);
    if (!chunk_.definition_levels.empty()) return Exactly(chunk_.definition_levels[level - 1]);
    const bool is_only_optional = column_.definition_level == 1;
    if (is_only_optional && field_.type.kind == Kind::kNull) return Exactly(slots_);
    // Writers differ on whether a null list counts among the nulls of its elements.
    if (!chunk_.nulls || column_.repetition_level != field_.repetition_level) return {0, slots_};
    return {is_only_optional ? *chunk_.nulls : 0, *chunk_.nulls};
  }

  // The values that are not null.
  CountRange Present() const {
    if (field_.type.kind == Kind::kNull) return {};
    if (field_.IsNested()) return {0, slots_};
    if (!chunk_.definition_levels.empty()) return Exactly(chunk_.definition_levels.back());
    if (column_.definition_level == 0) return Exactly(slots_);
    const int64_t most = std::max<int64_t>(slots_ - chunk_.nulls.value_or(0), 0);
    return {chunk_.nulls && column_.repetition_level == 0 ? most : 0, most};
  }

  CountRange Nans() const {
    if (field_.type.kind != Kind::kFloat) return {};
    return chunk_.nans ? Exactly(*chunk_.nans) : CountRange{0, Present().most};
  }

  const Bound* Min() const { return IfOwn(chunk_.min); }
  const Bound* Max() const { return IfOwn(chunk_.max); }

 private:
  // A UUID's bounds are bytes, where a contract speaks of its text.
  const Bound* IfOwn(const std::optional<Bound>& bound) const {
    return bound && !field_.IsNested() && field_.type.kind != Kind::kUuid ? &*bound : nullptr;
  }

  const parquet::Field& field_;
  const parquet::Column& column_;
  const ColumnChunk& chunk_;
  int64_t slots_;
};

Int128 Characters(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; });
}

// Whether the measure counts this value. Returns nothing if only the engine can say.
std::optional<bool> Counts(const Measure& measure, const Value& value) {
  const Rule& rule = measure.rule;
  const bool is_listed = std::ranges::binary_search(measure.values, value);
  if (rule.metric == Metric::kMissing) return is_listed;
  if (rule.metric == Metric::kInvalid && rule.values && !is_listed) return true;
  if (rule.metric == Metric::kInvalid && rule.argument.empty()) return false;
  if (!measure.limit) return std::nullopt;
  const Value& limit = *measure.limit;
  switch (rule.metric) {
    case Metric::kBelow:
      return value < limit || (measure.limit_offends && value == limit);
    case Metric::kAbove:
      return value > limit || (measure.limit_offends && value == limit);
    case Metric::kShorter:
      return Characters(std::get<std::string>(value)) < std::get<Int128>(limit);
    case Metric::kLonger:
      return Characters(std::get<std::string>(value)) > std::get<Int128>(limit);
    case Metric::kNotMultiple:
      return std::get<Int128>(value) % std::get<Int128>(limit) != 0;
    default:
      return std::nullopt;
  }
}

// How many whole values there are from `min` to `max`, if that is a fair number.
std::optional<int64_t> Span(const Bound* min, const Bound* max) {
  if (min == nullptr || max == nullptr || !std::holds_alternative<Int128>(min->value)) {
    return std::nullopt;
  }
  int64_t gap = 0;
  if (__builtin_sub_overflow(std::get<Int128>(max->value), std::get<Int128>(min->value), &gap) ||
      gap == std::numeric_limits<int64_t>::max()) {
    return std::nullopt;
  }
  return gap + 1;
}

// Whether the bounds show that the measure counts none of the values between them.
bool BoundsAreClear(const Measure& measure, const Bound* min, const Bound* max) {
  const Metric metric = measure.rule.metric;
  if (metric == Metric::kBelow) return min != nullptr && Counts(measure, min->value) == false;
  if (metric == Metric::kAbove) return max != nullptr && Counts(measure, max->value) == false;
  if (metric == Metric::kMissing && measure.values.empty()) return true;
  if (min == nullptr || max == nullptr) return false;
  if (min->value == max->value) return Counts(measure, min->value) == false;
  const int64_t listed = std::ranges::upper_bound(measure.values, max->value) -
                         std::ranges::lower_bound(measure.values, min->value);
  if (metric == Metric::kMissing) return listed == 0;
  return metric == Metric::kInvalid && measure.rule.argument.empty() && listed == Span(min, max);
}

// For a measure that looks at each value by itself.
CountRange CountValues(const Measure& measure, const ChunkFacts& facts, Tally& tally) {
  const CountRange present = facts.Present();
  if (present.most == 0) return {};
  const bool counts_nans = measure.rule.metric != Metric::kMissing;
  // A pattern might match the text of a NaN.
  const bool surely_counts_nans = measure.rule.metric != Metric::kInvalid || measure.rule.values;
  CountRange count = counts_nans ? facts.Nans() : CountRange{};
  if (!surely_counts_nans) count.least = 0;
  if (count.least > 0 && !tally.example) tally.example = "nan";
  if (BoundsAreClear(measure, facts.Min(), facts.Max())) return count;

  count.most = std::max(count.least, present.most);
  for (const Bound* bound : {facts.Min(), facts.Max()}) {
    if (bound == nullptr || !bound->is_exact || Counts(measure, bound->value) != true) continue;
    count.least = std::max<int64_t>(count.least, 1);
    if (!tally.example) tally.example = FormatValue(bound->value, measure.targets[0].type);
  }
  return count;
}

// More values than there are between the bounds must hold repeats.
CountRange CountDuplicates(const Measure& measure, const ChunkFacts& facts) {
  const CountRange present = facts.Present();
  const std::optional<int64_t> span = Span(facts.Min(), facts.Max());
  const bool is_provable =
      span && measure.targets.size() == 1 && facts.Min()->is_exact && facts.Max()->is_exact;
  return {is_provable ? std::max<int64_t>(present.least - *span, 0) : 0, present.most};
}

CountRange CountInGroup(const Measure& measure, const parquet::Schema& schema,
                        const std::vector<ColumnChunk>& chunks, int64_t rows, Tally& tally) {
  const Target& target = measure.targets[0];
  const parquet::Field* leaf = &target.Field();
  while (!leaf->children.empty()) leaf = leaf->children.data();
  if (leaf->IsNested()) return {0, std::numeric_limits<int64_t>::max()};  // a struct of nothing
  const ChunkFacts facts(target, schema.columns[leaf->column], chunks[leaf->column], rows);
  if (measure.rule.metric == Metric::kNulls) return facts.Nulls();
  if (measure.rule.metric == Metric::kDuplicates) return CountDuplicates(measure, facts);
  CountRange count = CountValues(measure, facts, tally);
  if (measure.rule.metric == Metric::kMissing) count += facts.Nulls();
  return count;
}

}  // namespace

std::vector<FooterEvidence> WeighFooter(std::span<const Measure> measures,
                                        const parquet::Footer& footer) {
  std::vector<FooterEvidence> all(measures.size());
  const bool needs_chunks = std::ranges::any_of(
      measures, [](const Measure& measure) { return measure.rule.metric != Metric::kRows; });
  for (size_t group = 0; group < footer.row_groups.size(); ++group) {
    const int64_t rows = footer.row_groups[group].rows;
    if (rows == 0) continue;
    std::vector<ColumnChunk> chunks;
    if (needs_chunks) chunks = footer.Chunks(footer.row_groups[group]);
    for (size_t index = 0; index < measures.size(); ++index) {
      const Metric metric = measures[index].rule.metric;
      FooterEvidence& evidence = all[index];
      const CountRange count =
          metric == Metric::kRows
              ? Exactly(rows)
              : CountInGroup(measures[index], *footer.schema, chunks, rows, evidence.tally);
      evidence.tally.count += count;
      // A value's repeat may be in any other row group.
      if (!count.IsExact() || (metric == Metric::kDuplicates && count.most > 0)) {
        evidence.in_doubt.push_back(group);
      } else {
        evidence.certain = (Exactly(evidence.certain) += count).least;
      }
    }
  }
  for (size_t index = 0; index < measures.size(); ++index) {
    CountRange& count = all[index].tally.count;
    if (measures[index].rule.metric == Metric::kDuplicates && count.most > 0) --count.most;
  }
  return all;
}

}  // namespace lakelet::contract
