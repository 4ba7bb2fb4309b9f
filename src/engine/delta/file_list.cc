#include "engine/delta/file_list.h"

#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/filter/expression_filter.hpp>
#include <duckdb/planner/table_filter_set.hpp>
#include <numeric>

#include "delta/paths.h"
#include "delta/statistics.h"
#include "engine/delta/filters.h"
#include "engine/delta/types.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {

FileList::FileList(std::shared_ptr<const ScanSpec> scan, std::shared_ptr<delta::Predicate> read)
    : scan_(std::move(scan)), indexes_(scan_->files->size()), read_(std::move(read)) {
  std::iota(indexes_.begin(), indexes_.end(), 0);
}

duckdb::unique_ptr<FileList> FileList::Filter(const delta::Predicate& predicate) const {
  auto kept = make_uniq<FileList>(*this);
  const delta::FileFilter filter(*scan_->definition, predicate);
  Guard([&] {
    std::erase_if(kept->indexes_, [&](size_t i) { return !filter.MayMatch(*(*scan_->files)[i]); });
  });
  return kept;
}

std::optional<delta::ColumnPath> FileList::ColumnAt(const duckdb::ColumnIndex& index) const {
  const std::vector<delta::Field>& fields = scan_->definition->schema.fields;
  if (index.GetPrimaryIndex() >= fields.size() || index.IsPushdownExtract()) return std::nullopt;
  return delta::ColumnPath{fields[index.GetPrimaryIndex()].name};
}

duckdb::unique_ptr<duckdb::MultiFileList> FileList::ComplexFilterPushdown(
    ClientContext& /*context*/, const duckdb::MultiFileOptions& /*options*/,
    duckdb::MultiFilePushdownInfo& info,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& filters) const {
  if (filters.empty()) return nullptr;
  const ColumnResolver resolve =
      [&](const duckdb::Expression& reference) -> std::optional<delta::ColumnPath> {
    if (reference.GetExpressionClass() != duckdb::ExpressionClass::BOUND_COLUMN_REF) return {};
    const auto& binding = reference.Cast<duckdb::BoundColumnRefExpression>().Binding();
    if (binding.table_index != info.table_index) return {};
    return ColumnAt(info.column_indexes[binding.column_index]);
  };
  delta::Predicate all;
  for (const auto& filter : filters) {
    all.children.push_back(ToPredicate(*filter, scan_->definition->schema, resolve));
  }
  if (read_) read_->children.push_back(all);
  auto kept = Filter(all);
  if (!info.extra_info.total_files.IsValid()) info.extra_info.total_files = indexes_.size();
  info.extra_info.filtered_files = kept->indexes_.size();
  return kept;
}

duckdb::unique_ptr<duckdb::MultiFileList> FileList::DynamicFilterPushdown(
    duckdb::MultiFileDynamicPushdownInfo& info) const {
  delta::Predicate all;
  for (const auto& entry : info.filters) {
    const auto& filter =
        duckdb::ExpressionFilter::GetExpressionFilter(entry.Filter(), "a Delta scan");
    const ColumnResolver resolve =
        [&](const duckdb::Expression& reference) -> std::optional<delta::ColumnPath> {
      if (reference.GetExpressionClass() != duckdb::ExpressionClass::BOUND_REF) return {};
      return ColumnAt(info.column_indexes[entry.GetIndex()]);
    };
    all.children.push_back(ToPredicate(*filter.expr, scan_->definition->schema, resolve));
  }
  return Filter(all);
}

duckdb::FileExpandResult FileList::GetExpandResult() const {
  // Never a single file: DuckDB would then trust that file's footer, deleted rows and all.
  return indexes_.empty() ? duckdb::FileExpandResult::NO_FILES
                          : duckdb::FileExpandResult::MULTIPLE_FILES;
}

std::optional<int64_t> FileList::ExactRows() const {
  if (scan_->rows) return std::nullopt;
  int64_t total = 0;
  for (const size_t index : indexes_) {
    const delta::DataFile& file = *(*scan_->files)[index];
    const std::optional<int64_t> rows = delta::PhysicalRows(file);
    if (!rows || *rows < file.DeletedRows() || *rows > INT64_MAX - total) return std::nullopt;
    total += *rows - file.DeletedRows();
  }
  return total;
}

duckdb::unique_ptr<duckdb::BaseStatistics> FileList::Estimate(idx_t column) const {
  constexpr size_t kSampledFiles = 32;
  const std::vector<delta::Field>& fields = scan_->definition->schema.fields;
  if (column >= fields.size() || indexes_.empty()) return nullptr;
  const delta::Field& field = fields[column];
  if (!field.type.IsInteger() && field.type.id != delta::TypeId::kDate) return nullptr;
  const std::vector<delta::Leaf> leaves = {{{field.physical_name}, &field}};
  const size_t step = 1 + (indexes_.size() / kSampledFiles);
  delta::Int128 least = INT64_MAX;
  delta::Int128 greatest = INT64_MIN;
  delta::Int128 rows = 0;
  for (size_t i = 0; i < indexes_.size(); i += step) {
    const delta::DataFile& file = *(*scan_->files)[indexes_[i]];
    const delta::FileStats stats = Guard([&] { return delta::ParseStats(file.stats, leaves); });
    const auto& [min, max, nulls] = stats.columns[0];
    if (!min || !max || !stats.rows) return nullptr;
    least = std::min(least, std::get<delta::Int128>(*min));
    greatest = std::max(greatest, std::get<delta::Int128>(*max));
    rows += delta::Int128{*stats.rows} * step;
  }
  auto estimate = duckdb::BaseStatistics::CreateUnknown(ToDuckDbType(field.type));
  estimate.SetDistinctCount(static_cast<idx_t>(
      std::clamp<delta::Int128>(std::min(greatest - least + 1, rows), 0, INT64_MAX)));
  return estimate.ToUnique();
}

duckdb::unique_ptr<duckdb::NodeStatistics> FileList::GetCardinality(
    ClientContext& /*context*/) const {
  constexpr int64_t kTypicalRowBytes = 32;
  idx_t estimate = 0;
  for (const size_t index : indexes_) {
    const delta::DataFile& file = *(*scan_->files)[index];
    const int64_t rows = delta::PhysicalRows(file).value_or(file.size / kTypicalRowBytes);
    estimate += static_cast<idx_t>(std::max<int64_t>(rows - file.DeletedRows(), 1));
  }
  return make_uniq<duckdb::NodeStatistics>(estimate);
}

duckdb::unique_ptr<duckdb::MultiFileList> FileList::Copy() const {
  // The two may be filtered differently from here on, so neither narrows what was read any further.
  read_ = nullptr;
  return make_uniq<FileList>(*this);
}

duckdb::OpenFileInfo FileList::GetFile(idx_t position) const {
  if (position >= indexes_.size()) return {};
  return {delta::ResolveUri(scan_->root, (*scan_->files)[indexes_[position]]->path)};
}

}  // namespace lakelet::engine
