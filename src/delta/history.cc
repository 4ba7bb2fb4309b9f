#include "delta/history.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "delta/ranges.h"
#include "delta/scalar.h"
#include "delta/text.h"

namespace lakelet::delta {
namespace {

bool HasOwnTime(const Definition& table, int64_t version) {
  return table.Enabled(property::kCommitTimes) &&
         version >= ParseInteger(table.Property(property::kCommitTimesVersion).value_or("0"));
}

}  // namespace

int64_t CommitTime(const Log& log, const Definition& table, int64_t version) {
  const std::string path = log.CommitPath(version);
  if (!HasOwnTime(table, version)) {
    return log.Storage().Examine(path).value_or(storage::FileVersion{}).modified_ns / 1'000'000;
  }
  const std::string info = log.ReadCommit(version).commit_info;
  if (const auto time = ParseInteger(JsonText(info, "/inCommitTimestamp").value_or("")))
    return Within(kMostInLog, *time, "commit's time");
  throw Error(ErrorKind::kInvalidData,
              "[DELTA_MISSING_COMMIT_TIMESTAMP] '{}' lacks the in-commit timestamp that the table "
              "requires",
              path);
}

CommitTimes::CommitTimes(Table& table) : log_(table.GetLog()), latest_(table.Latest()) {
  const LogListing listing = log_.List();
  earliest_readable_ = listing.Earliest();
  first_ = latest_->version + 1;
  while (listing.commits.contains(first_ - 1)) --first_;
  const Definition& definition = *latest_->definition;
  for (int64_t v = first_; v <= latest_->version && !HasOwnTime(definition, v); ++v) {
    const int64_t time = CommitTime(log_, definition, v);
    file_times_.push_back(file_times_.empty() ? time : std::max(time, file_times_.back() + 1));
  }
}

int64_t CommitTimes::TimeOf(int64_t version) const {
  const auto index = static_cast<size_t>(version - first_);
  return index < file_times_.size() ? file_times_[index]
                                    : CommitTime(log_, *latest_->definition, version);
}

int64_t CommitTimes::AtOrBefore(int64_t time) const {
  // In a copied table the files are newer than the in-commit timestamps, so only one side counts.
  const int64_t boundary = first_ + std::ssize(file_times_);
  const bool later = boundary <= latest_->version && TimeOf(boundary) <= time;
  const auto versions =
      later ? std::views::iota(boundary, latest_->version + 1) : std::views::iota(first_, boundary);
  const auto after =
      std::ranges::partition_point(versions, [&](int64_t v) { return TimeOf(v) <= time; });
  return (later ? boundary : first_) + static_cast<int64_t>(after - versions.begin()) - 1;
}

int64_t CommitTimes::VersionAsOf(int64_t time) const {
  const int64_t version = AtOrBefore(time);
  const int64_t oldest = std::max(first_, earliest_readable_);
  if (version < oldest) {
    throw Error(ErrorKind::kNotFound,
                "[DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION] {} is before the oldest version "
                "of '{}', which is version {} at {}",
                TimeText(time), log_.Root(), oldest, TimeText(TimeOf(oldest)));
  }
  if (version == latest_->version && time > TimeOf(version)) {
    throw Error(ErrorKind::kNotFound,
                "[DELTA_TIMESTAMP_GREATER_THAN_COMMIT] {} is after the newest version of '{}', "
                "which is version {} at {}",
                TimeText(time), log_.Root(), version, TimeText(TimeOf(version)));
  }
  return version;
}

}  // namespace lakelet::delta
