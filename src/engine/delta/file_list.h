#pragma once

#include <memory>
#include <vector>

#include "delta/skipping.h"
#include "engine/delta/scan.h"

namespace lakelet::engine {

// The files of a scan that its filters have not ruled out.
class FileList final : public duckdb::MultiFileList {
 public:
  // `read` is the scan's entry in the ReadSet, or null.
  FileList(std::shared_ptr<const ScanSpec> scan, std::shared_ptr<delta::Predicate> read);

  const ScanSpec& GetScan() const { return *scan_; }

  // The place in the scan's files of the one at `position` in this list.
  size_t IndexAt(size_t position) const { return indexes_[position]; }

  // The rows of all the files, if the log has every count.
  std::optional<int64_t> ExactRows() const;

  // A guess at how many distinct values a column has, by which DuckDB orders joins. It gets no
  // bounds, since it would compute with them, and a wrong one in the log would then alter values.
  duckdb::unique_ptr<duckdb::BaseStatistics> Estimate(idx_t column) const;

  duckdb::unique_ptr<MultiFileList> ComplexFilterPushdown(
      ClientContext& context, const duckdb::MultiFileOptions& options,
      duckdb::MultiFilePushdownInfo& info,
      duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& filters) const override;
  duckdb::unique_ptr<MultiFileList> DynamicFilterPushdown(
      duckdb::MultiFileDynamicPushdownInfo& info) const override;
  duckdb::FileExpandResult GetExpandResult() const override;
  idx_t GetTotalFileCount() const override { return indexes_.size(); }
  duckdb::unique_ptr<duckdb::NodeStatistics> GetCardinality(ClientContext& context) const override;
  duckdb::unique_ptr<MultiFileList> Copy() const override;

 protected:
  duckdb::OpenFileInfo GetFile(idx_t position) const override;

 private:
  duckdb::unique_ptr<FileList> Filter(const delta::Predicate& predicate) const;
  std::optional<delta::ColumnPath> ColumnAt(const duckdb::ColumnIndex& index) const;

  std::shared_ptr<const ScanSpec> scan_;
  std::vector<size_t> indexes_;
  mutable std::shared_ptr<delta::Predicate> read_;
};

}  // namespace lakelet::engine
