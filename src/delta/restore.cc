#include "delta/restore.h"

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "base/large_vector.h"
#include "delta/deletion_vector.h"
#include "delta/features.h"
#include "delta/file_history.h"
#include "delta/paths.h"
#include "delta/schema_changes.h"
#include "delta/vacuum_fence.h"

namespace lakelet::delta {
namespace {

// The files of `all` that `others` lacks, or has with another deletion vector.
Files Difference(const Snapshot& all, const Snapshot& others) {
  std::unordered_set<std::string> keys;
  for (const FilePtr& file : others.files) keys.insert(FileKey(others.root, *file));
  Files files = all.files;
  std::erase_if(files,
                [&](const FilePtr& file) { return keys.contains(FileKey(all.root, *file)); });
  return files;
}

void CheckExists(storage::Storage& storage, const Snapshot& snapshot, const DataFile& file) {
  for (const std::string& path : PathsOf(snapshot.root, file)) {
    if (storage.Examine(path)) continue;
    throw Error(ErrorKind::kNotFound,
                "[DELTA_RESTORE_MISSING_FILES] Version {} of '{}' needs '{}', which was vacuumed "
                "or deleted. Choose a later version: lakelet doctor names the oldest that reads",
                snapshot.version, snapshot.root, path);
  }
}

void CopyClustering(Transaction& transaction, const Snapshot& from) {
  if (const auto domain = from.domains.find(kClusteringDomain); domain != from.domains.end()) {
    transaction.SetDomain(kClusteringDomain, domain->second);
  } else if (!transaction.ClusteringColumns().empty()) {
    transaction.SetDomain(kClusteringDomain, R"({"clusteringColumns":[]})");
  }
}

// No identity value may be handed out twice, whatever becomes of the rows that had it.
void KeepIdentityMarks(Definition& table, const Definition& latest) {
  for (Field& field : table.schema.fields) {
    const auto same =
        std::ranges::find(latest.schema.fields, field.physical_name, &Field::physical_name);
    if (same == latest.schema.fields.end() || !field.metadata.contains(key::kIdentityStep))
      continue;
    const std::optional<int64_t> mark = same->Number(key::kIdentityMark);
    const std::optional<int64_t> old = field.Number(key::kIdentityMark);
    if (mark && (!old || (field.Number(key::kIdentityStep) > 0) == (*mark > *old))) {
      field.Set(key::kIdentityMark, std::to_string(*mark));
    }
  }
}

// Row ids belong to one table.
DataFile Adopted(DataFile file, std::string uri) {
  file.path = std::move(uri);
  file.data_change = true;
  file.base_row_id = file.default_row_commit_version = std::nullopt;
  return file;
}

}  // namespace

void StageRestore(Transaction& transaction, const Snapshot& earlier) {
  const Snapshot& latest = *transaction.ReadSnapshot();
  CheckNoVacuumRuns(transaction.GetTable().GetLog(), latest, earlier.version);
  Definition table = *earlier.definition;
  // Its files have the columns' old names, so the mapping mode goes back too.
  table.metadata.configuration.emplace(property::kMappingMode, "none");
  InheritIdentity(table, *latest.definition);
  if (!earlier.definition->Property(property::kMappingMode))
    table.metadata.configuration.erase(std::string(property::kMappingMode));
  KeepIdentityMarks(table, *latest.definition);
  table.Settle(earlier.definition.get());
  transaction.SetDefinition(std::move(table));
  CopyClustering(transaction, earlier);

  transaction.MarkRead({});
  for (const FilePtr& file : Difference(latest, earlier)) transaction.Remove(*file);
  for (const FilePtr& file : Difference(earlier, latest)) {
    CheckExists(transaction.GetTable().GetLog().Storage(), earlier, *file);
    DataFile again = *file;
    again.data_change = true;
    transaction.Add(std::move(again));
  }
}

void CloneDefinition(Transaction& transaction, const Snapshot& source,
                     const std::vector<std::pair<std::string, std::string>>& properties) {
  CheckWritable(*source.definition);
  Definition table = *source.definition;
  table.metadata.id = Definition::Empty().metadata.id;
  table.metadata.created_time = Definition::Empty().metadata.created_time;
  table.metadata.name.reset();
  for (const auto name : {property::kCommitTimesVersion, property::kCommitTimesSince,
                          property::kRowIdColumn, property::kRowVersionColumn}) {
    table.metadata.configuration.erase(
        std::string(name));  // the clone's history and row ids are its own
  }
  for (const auto& [name, value] : properties) table.SetProperty(name, value);
  if (const SnapshotPtr& old = transaction.ReadSnapshot()) InheritIdentity(table, *old->definition);
  table.Settle(source.definition.get());
  transaction.SetDefinition(std::move(table));
  CopyClustering(transaction, source);
}

void ShareFiles(Transaction& transaction, const Snapshot& source) {
  for (const FilePtr& file : source.files) {
    CheckExists(transaction.GetTable().GetLog().Storage(), source, *file);
    DataFile shared = Adopted(*file, AbsoluteUri(ResolveUri(source.root, file->path)));
    if (const auto path = file->deletion_vector
                              ? DeletionVectorPath(source.root, *file->deletion_vector)
                              : std::nullopt) {
      auto vector = std::make_shared<DeletionVector>(*file->deletion_vector);
      vector->storage_type = 'p';
      vector->path_or_inline = AbsoluteUri(*path);
      shared.deletion_vector = std::move(vector);
    }
    transaction.Add(std::move(shared));
  }
}

void CopyFiles(Transaction& transaction, const Snapshot& source,
               const std::function<void()>& check_cancelled) {
  constexpr uint64_t kPieceBytes = uint64_t{1} << 20;
  storage::Storage& storage = transaction.GetTable().GetLog().Storage();
  DeletionVectorFile vectors;
  LargeVector<char> piece;
  for (const FilePtr& file : source.files) {
    CheckExists(storage, source, *file);
    const std::string from = ResolveUri(source.root, file->path);
    const std::filesystem::path inside =
        std::filesystem::path(from).lexically_normal().lexically_relative(source.root);
    const bool is_outside = inside.empty() || *inside.begin() == "..";
    const std::filesystem::path folder = is_outside ? "" : inside.parent_path();
    const std::string to = folder / fmt::format("part-{}.parquet", UuidText(RandomUuid()));
    const auto input = storage.Open(from);
    const auto output = storage.CreateStream(transaction.NewFile(to));
    for (uint64_t done = 0; done < input->Size(); done += piece.size()) {
      check_cancelled();
      piece.resize(std::min(kPieceBytes, input->Size() - done));
      input->ReadAt(done, piece);
      output->Append({piece.data(), piece.size()});
    }
    DataFile copy = Adopted(*file, EncodeUri(to));
    if (file->deletion_vector) {
      RowSet deleted = ReadDeletedRows(storage, source.root, *file);
      copy.deletion_vector = vectors.Append(deleted);
    }
    transaction.Add(std::move(copy));
  }
  if (!vectors.Empty()) storage.Create(transaction.NewFile(vectors.Name()), vectors.Bytes());
}

}  // namespace lakelet::delta
