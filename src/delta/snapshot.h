#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "delta/actions.h"
#include "delta/definition.h"

namespace lakelet::delta {

inline constexpr std::string_view kRowTrackingDomain = "delta.rowTracking";
inline constexpr std::string_view kClusteringDomain = "delta.clustering";

// A table at one version. It never changes once built.
struct Snapshot {
  std::string root;
  int64_t version = -1;
  std::shared_ptr<const Definition> definition;
  Files files;  // oldest first
  Files tombstones;
  std::map<std::string, AppVersion, std::less<>> app_versions;
  StringMap domains;

  // By physical names.
  std::vector<ColumnPath> ClusteringColumns() const;

  // The state as a checkpoint holds it, less the tombstones that had expired by `now`.
  Actions CheckpointActions(int64_t now) const;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

// Applies commits, oldest first, to a snapshot or a checkpoint. The work grows with the commits,
// plus at most one pass over the files that they are applied to.
// https://github.com/delta-io/delta/blob/master/PROTOCOL.md#action-reconciliation
class Replay {
 public:
  explicit Replay(Snapshot base) : state_(std::move(base)) {}
  Replay(std::string root, Actions checkpoint);

  void Apply(Actions commit);

  // Throws if the log lacks its protocol or metadata, or if Lakelet cannot read the table.
  SnapshotPtr Finish(int64_t version) &&;

 private:
  void ApplyState(Actions& actions);
  void ApplyFile(FilePtr file, bool live);

  Snapshot state_;
  std::optional<Protocol> protocol_;
  std::optional<Metadata> metadata_;
  std::vector<std::pair<FilePtr, bool>> changes_;   // null once a later action replaces it
  std::unordered_map<std::string, size_t> newest_;  // the place in changes_ for each FileKey
};

}  // namespace lakelet::delta
