#include "delta/actions.h"

#include "delta/paths.h"

namespace lakelet::delta {
namespace {

std::string ProtocolJson(const Protocol& protocol) {
  const auto list = [](const auto& names) { return JsonList({names.begin(), names.end()}); };
  JsonObject json;
  json.Number("minReaderVersion", protocol.reader).Number("minWriterVersion", protocol.writer);
  if (protocol.reader >= 3) json.Raw("readerFeatures", list(protocol.reader_features));
  if (protocol.writer >= 7) json.Raw("writerFeatures", list(protocol.writer_features));
  return json.Json();
}

std::string MetadataJson(const Metadata& metadata) {
  JsonObject format;
  format.Text("provider", metadata.provider).Raw("options", JsonMap(metadata.format_options));
  JsonObject json;
  json.Text("id", metadata.id);
  if (metadata.name) json.Text("name", *metadata.name);
  if (metadata.description) json.Text("description", *metadata.description);
  json.Raw("format", format.Json()).Text("schemaString", metadata.schema);
  json.Raw("partitionColumns", JsonList(metadata.partition_columns));
  json.Raw("configuration", JsonMap(metadata.configuration));
  return json.Number("createdTime", metadata.created_time).Json();
}

// The members that `add`, `remove` and `cdc` share.
JsonObject FileJson(const DataFile& file) {
  JsonObject json;
  json.Text("path", file.path);
  if (file.extended) {
    JsonObject values;
    for (const auto& [name, value] : file.partition_values) {
      values.Raw(name, value ? JsonString(*value) : "null");
    }
    json.Raw("partitionValues", values.Json()).Number("size", file.size);
  }
  json.Flag("dataChange", file.data_change);
  if (!file.stats.empty()) json.Text("stats", file.stats);
  if (!file.tags.empty()) json.Raw("tags", file.tags);
  if (const auto& vector = file.deletion_vector) {
    JsonObject where;
    where.Text("storageType", vector->storage_type).Text("pathOrInlineDv", vector->path_or_inline);
    where.Number("offset", vector->offset).Number("sizeInBytes", vector->size);
    json.Raw("deletionVector", where.Number("cardinality", vector->cardinality).Json());
  }
  json.Number("baseRowId", file.base_row_id);
  return json.Number("defaultRowCommitVersion", file.default_row_commit_version);
}

}  // namespace

std::string FileKey(std::string_view root, const DataFile& file) {
  std::string key = ResolveUri(root, file.path);
  if (const auto& vector = file.deletion_vector) {
    key.append(1, '\0').append(vector->storage_type).append(vector->path_or_inline);
    if (vector->offset) key.append("@").append(std::to_string(*vector->offset));
  }
  return key;
}

int64_t TotalSize(const Files& files) {
  uint64_t total = 0;
  for (const FilePtr& file : files) total += static_cast<uint64_t>(file->size);
  return static_cast<int64_t>(total);
}

std::vector<std::string> ActionLines(const Actions& actions) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view action, const std::string& json) {
    lines.push_back(JsonObject().Raw(action, json).Json());
  };
  if (!actions.commit_info.empty()) add("commitInfo", actions.commit_info);
  if (actions.checkpoint_version) {
    add("checkpointMetadata", JsonObject().Number("version", actions.checkpoint_version).Json());
  }
  if (actions.protocol) add("protocol", ProtocolJson(*actions.protocol));
  if (actions.metadata) add("metaData", MetadataJson(*actions.metadata));
  for (const auto& [id, app] : actions.app_versions) {
    JsonObject json;
    json.Text("appId", id).Number("version", app.version);
    add("txn", json.Number("lastUpdated", app.last_updated).Json());
  }
  for (const auto& [domain, configuration] : actions.domains) {
    JsonObject json;
    json.Text("domain", domain).Text("configuration", configuration.value_or(""));
    add("domainMetadata", json.Flag("removed", !configuration).Json());
  }
  for (const FilePtr& file : actions.removes) {
    JsonObject json = FileJson(*file);
    json.Number("deletionTimestamp", file->time).Flag("extendedFileMetadata", file->extended);
    add("remove", json.Json());
  }
  for (const FilePtr& file : actions.adds) {
    JsonObject json = FileJson(*file);
    if (!file->clustering_provider.empty()) {
      json.Text("clusteringProvider", file->clustering_provider);
    }
    add("add", json.Number("modificationTime", file->time).Json());
  }
  for (const FilePtr& file : actions.change_files) add("cdc", FileJson(*file).Json());
  return lines;
}

}  // namespace lakelet::delta
