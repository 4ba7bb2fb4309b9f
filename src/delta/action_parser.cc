#include <simdjson.h>

#include "base/error.h"
#include "base/limits.h"
#include "delta/actions.h"
#include "delta/ranges.h"

namespace lakelet::delta {
namespace {

using simdjson::dom::array;
using simdjson::dom::element;
using simdjson::dom::object;

// The protocol treats null like an absent member. A member of the wrong type throws.
template <class T>
std::optional<T> Optional(object parent, std::string_view key) {
  element value;
  if (parent[key].get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
  return value.get<T>().value();
}

std::string Text(object parent, std::string_view key) {
  return std::string(parent[key].get_string().value());
}

std::optional<std::string> OptionalText(object parent, std::string_view key) {
  return std::optional<std::string>(Optional<std::string_view>(parent, key));
}

template <class Container>
Container Texts(object parent, std::string_view key) {
  Container texts;
  if (const std::optional<array> list = Optional<array>(parent, key)) {
    for (const element each : *list) {
      texts.insert(texts.end(), std::string(each.get_string().value()));
    }
  }
  return texts;
}

std::string ObjectJson(object parent, std::string_view key) {
  const std::optional<object> value = Optional<object>(parent, key);
  return value ? simdjson::minify(*value) : "";
}

Protocol ParseProtocol(object json) {
  using Names = decltype(Protocol::reader_features);
  const auto version = [&](std::string_view key) {
    return static_cast<int>(std::clamp<int64_t>(json[key], 0, INT32_MAX));
  };
  return {.reader = version("minReaderVersion"),
          .writer = version("minWriterVersion"),
          .reader_features = Texts<Names>(json, "readerFeatures"),
          .writer_features = Texts<Names>(json, "writerFeatures")};
}

Metadata ParseMetadata(object json) {
  Metadata metadata{.id = OptionalText(json, "id").value_or(""),
                    .name = OptionalText(json, "name"),
                    .description = OptionalText(json, "description"),
                    .schema = OptionalText(json, "schemaString").value_or(""),
                    .partition_columns = Texts<std::vector<std::string>>(json, "partitionColumns"),
                    .configuration = JsonMembers(ObjectJson(json, "configuration")),
                    .created_time = Optional<int64_t>(json, "createdTime")};
  if (const std::optional<object> format = Optional<object>(json, "format")) {
    metadata.provider = OptionalText(*format, "provider").value_or("parquet");
    metadata.format_options = JsonMembers(ObjectJson(*format, "options"));
  }
  return metadata;
}

FilePtr ParseFile(object json, bool removed) {
  DataFile file{
      .path = Text(json, "path"),
      .size = Optional<int64_t>(json, "size").value_or(0),
      .time =
          Optional<int64_t>(json, removed ? "deletionTimestamp" : "modificationTime").value_or(0),
      .stats = OptionalText(json, "stats").value_or(""),
      .tags = ObjectJson(json, "tags"),
      .base_row_id = Optional<int64_t>(json, "baseRowId"),
      .default_row_commit_version = Optional<int64_t>(json, "defaultRowCommitVersion"),
      .clustering_provider = OptionalText(json, "clusteringProvider").value_or(""),
      .data_change = Optional<bool>(json, "dataChange").value_or(true)};
  const std::optional<object> values = Optional<object>(json, "partitionValues");
  file.extended = !removed || values;
  if (values) {
    for (const auto [name, value] : *values) {
      auto& text = file.partition_values.emplace_back(name, std::nullopt).second;
      if (!value.is_null()) text = value.get_string().value();
    }
  }
  if (const std::optional<object> vector = Optional<object>(json, "deletionVector")) {
    file.deletion_vector = std::make_shared<DeletionVector>(
        DeletionVector{.storage_type = Text(*vector, "storageType"),
                       .path_or_inline = Text(*vector, "pathOrInlineDv"),
                       .offset = Optional<int64_t>(*vector, "offset"),
                       .size = (*vector)["sizeInBytes"],
                       .cardinality = (*vector)["cardinality"]});
  }
  CheckNumbers(file);
  return std::make_shared<DataFile>(std::move(file));
}

void ParseAction(std::string_view name, element json, Actions& actions) {
  if (name == "add") {
    actions.adds.push_back(ParseFile(json, false));
  } else if (name == "remove") {
    actions.removes.push_back(ParseFile(json, true));
  } else if (name == "cdc") {
    actions.change_files.push_back(ParseFile(json, false));
  } else if (name == "commitInfo") {
    actions.commit_info = simdjson::minify(json);
  } else if (name == "protocol") {
    actions.protocol = ParseProtocol(json);
  } else if (name == "metaData") {
    actions.metadata = ParseMetadata(json);
  } else if (name == "txn") {
    actions.app_versions[Text(json, "appId")] = {json["version"],
                                                 Optional<int64_t>(json, "lastUpdated")};
  } else if (name == "domainMetadata") {
    std::optional<std::string>& configuration = actions.domains[Text(json, "domain")];
    configuration = OptionalText(json, "configuration").value_or("");
    if (Optional<bool>(json, "removed").value_or(false)) configuration.reset();
  } else if (name == "sidecar") {
    actions.sidecars.push_back(Text(json, "path"));
  }
}

}  // namespace

void ParseActions(std::string lines, std::string_view source, Actions& actions) {
  thread_local simdjson::dom::parser parser;
  const size_t size = lines.size();
  lines.append(simdjson::SIMDJSON_PADDING, ' ');
  std::string_view rest(lines.data(), size);
  for (size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    if (line.size() > limits::kDeltaActionBytes) {
      throw Error(ErrorKind::kLimit, "Line {} of '{}' is longer than {} MiB", number, source,
                  limits::kDeltaActionBytes >> 20U);
    }
    try {
      for (const auto [name, json] : object(parser.parse(line.data(), line.size(), false))) {
        if (!json.is_null()) ParseAction(name, json, actions);
      }
    } catch (const simdjson::simdjson_error& error) {
      throw Error(ErrorKind::kInvalidData,
                  "Line {} of '{}' is not a Delta action ({}). Restore the file from a copy",
                  number, source, error.what());
    } catch (const Error& error) {
      throw Error(error.Kind(), "{} (line {} of '{}')", error.what(), number, source);
    }
  }
}

}  // namespace lakelet::delta
