#include "delta/snapshot.h"

#include "base/error.h"
#include "delta/features.h"
#include "delta/statistics.h"

namespace lakelet::delta {

std::vector<ColumnPath> Snapshot::ClusteringColumns() const {
  std::vector<ColumnPath> columns;
  const auto domain = domains.find(kClusteringDomain);
  if (domain == domains.end()) return columns;
  for (const auto& column :
       JsonElements(JsonText(domain->second, "/clusteringColumns").value_or(""))) {
    ColumnPath& path = columns.emplace_back();
    for (const std::string& name :
         column.starts_with('[') ? JsonElements(column) : ColumnPath{column}) {
      path.push_back(JsonText(name).value_or(""));
    }
  }
  return columns;
}

Actions Snapshot::CheckpointActions(int64_t now) const {
  Actions actions{.protocol = definition->protocol,
                  .metadata = definition->metadata,
                  .app_versions = app_versions,
                  .domains = {domains.begin(), domains.end()},
                  .adds = files};
  if (Supports(definition->protocol, "v2Checkpoint")) actions.checkpoint_version = version;
  const std::optional<int64_t> retention =
      ParseDuration(definition->Property(property::kFileRetention).value_or("1 week"));
  for (const FilePtr& tombstone : tombstones) {
    if (!retention || tombstone->time >= now - *retention) actions.removes.push_back(tombstone);
  }
  return actions;
}

Replay::Replay(std::string root, Actions checkpoint) {
  state_.root = std::move(root);
  ApplyState(checkpoint);
  state_.files = std::move(checkpoint.adds);
  state_.tombstones = std::move(checkpoint.removes);
}

void Replay::ApplyState(Actions& actions) {
  if (actions.protocol) protocol_ = std::move(actions.protocol);
  if (actions.metadata) metadata_ = std::move(actions.metadata);
  for (const auto& [id, app] : actions.app_versions) state_.app_versions[id] = app;
  for (const auto& [domain, configuration] : actions.domains) {
    if (configuration) {
      state_.domains[domain] = *configuration;
    } else {
      state_.domains.erase(domain);
    }
  }
}

void Replay::ApplyFile(FilePtr file, bool live) {
  const auto [entry, is_new] = newest_.try_emplace(FileKey(state_.root, *file), changes_.size());
  if (!is_new) changes_[std::exchange(entry->second, changes_.size())].first = nullptr;
  changes_.emplace_back(std::move(file), live);
}

void Replay::Apply(Actions commit) {
  ApplyState(commit);
  for (FilePtr& file : commit.removes) ApplyFile(std::move(file), false);
  for (FilePtr& file : commit.adds) ApplyFile(std::move(file), true);
}

SnapshotPtr Replay::Finish(int64_t version) && {
  if (state_.definition && (protocol_ || metadata_)) {
    if (!protocol_) protocol_ = state_.definition->protocol;
    if (!metadata_) metadata_ = state_.definition->metadata;
  }
  if (protocol_ && metadata_) {
    state_.definition = std::make_shared<Definition>(
        Definition::Load(std::move(*protocol_), std::move(*metadata_)));
  } else if (!state_.definition) {
    if (protocol_) CheckReadable(*protocol_);
    throw Error(ErrorKind::kInvalidData, "[DELTA_STATE_RECOVER_ERROR] The log has no {} action",
                protocol_ ? "metaData" : "protocol");
  }

  if (!newest_.empty()) {
    const auto replaced = [&](const FilePtr& file) {
      return newest_.contains(FileKey(state_.root, *file));
    };
    std::erase_if(state_.files, replaced);
    std::erase_if(state_.tombstones, replaced);
  }
  for (auto& [file, live] : changes_) {
    if (file) (live ? state_.files : state_.tombstones).push_back(std::move(file));
  }
  for (FilePtr& file : state_.files) {
    if (!file->stats_from_struct) continue;
    auto normal = std::make_shared<DataFile>(*file);
    normal->stats = NormalizeStats(file->stats, *state_.definition);
    normal->stats_from_struct = false;
    file = std::move(normal);
  }
  state_.version = version;
  return std::make_shared<Snapshot>(std::move(state_));
}

}  // namespace lakelet::delta
