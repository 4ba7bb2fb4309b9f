#include "delta/conflicts.h"

#include <algorithm>

#include "delta/paths.h"

namespace lakelet::delta {
namespace {

// Every append to a table with an identity column moves that column's mark.
Metadata WithoutIdentityMarks(Metadata metadata) {
  Type schema = ParseSchema(metadata.schema);
  for (Field& field : schema.fields) field.metadata.erase(std::string(key::kIdentityMark));
  metadata.schema = TypeJson(schema);
  return metadata;
}

}  // namespace

ConflictChecker::ConflictChecker(std::string root, const Snapshot* read,
                                 const std::vector<Predicate>& reads, const Actions& mine,
                                 Isolation isolation)
    : root_(std::move(root)), read_(read), mine_(mine), isolation_(isolation) {
  if (read == nullptr) return;
  for (const Predicate& predicate : reads) filters_.emplace_back(*read->definition, predicate);
  for (const FilePtr& file : read->files) {
    if (WasRead(*file)) files_read_.insert(ResolveUri(root_, file->path));
  }
  for (const FilePtr& file : mine.removes) files_changed_.insert(ResolveUri(root_, file->path));
}

bool ConflictChecker::WasRead(const DataFile& file) const {
  return std::ranges::any_of(filters_, [&](const FileFilter& each) { return each.MayMatch(file); });
}

void ConflictChecker::Check(const Actions& winner, int64_t version) {
  const auto fail = [&](std::string_view error_class, std::string_view what) {
    throw Conflict(ErrorKind::kQuery,
                   "[DELTA_{}] Another writer {} '{}' meanwhile, in version {}. Nothing was "
                   "changed: run the statement again",
                   error_class, what, root_, version);
  };
  if (read_ == nullptr) fail("PROTOCOL_CHANGED", "created");
  if (winner.protocol) fail("PROTOCOL_CHANGED", "changed the protocol of");
  const bool keeps_rows = isolation_ == Isolation::kSnapshot ||
                          (!mine_.metadata && mine_.adds.empty() && mine_.removes.empty());
  if (winner.metadata && (!keeps_rows || read_->definition->metadata.schema.empty() ||
                          WithoutIdentityMarks(*winner.metadata) !=
                              WithoutIdentityMarks(read_->definition->metadata))) {
    fail("METADATA_CHANGED", "changed the columns or properties of");
  }
  for (const auto& [id, app] : winner.app_versions) {
    if (mine_.app_versions.contains(id)) fail("CONCURRENT_TRANSACTION", "wrote the same batch to");
  }
  for (const auto& [domain, configuration] : winner.domains) {
    if (domain != kRowTrackingDomain && mine_.domains.contains(domain)) {
      fail("CONCURRENT_TRANSACTION", "changed the same domain of");
    }
  }

  const bool exempt = isolation_ == Isolation::kSnapshot ||
                      (isolation_ == Isolation::kWriteSerializable && !mine_.metadata &&
                       JsonText(winner.commit_info, "/isBlindAppend") == "true");
  for (const FilePtr& file : winner.adds) {
    if (!exempt && WasRead(*file)) fail("CONCURRENT_APPEND", "added rows that this would read to");
  }
  for (const FilePtr& file : winner.removes) {
    const std::string path = ResolveUri(root_, file->path);
    if (files_read_.contains(path))
      fail("CONCURRENT_DELETE_READ", "changed rows that this read in");
    if (files_changed_.contains(path)) fail("CONCURRENT_DELETE_DELETE", "changed the same file of");
  }
}

}  // namespace lakelet::delta
