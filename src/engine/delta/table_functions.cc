#include "engine/delta/table_functions.h"

#include <algorithm>
#include <duckdb/common/value_operations/value_operations.hpp>

#include "delta/changes.h"
#include "delta/features.h"
#include "delta/optimize_plan.h"
#include "delta/paths.h"
#include "delta/text.h"
#include "engine/delta/lakehouse.h"
#include "engine/delta/scan.h"
#include "engine/delta/types.h"
#include "engine/delta/upkeep.h"
#include "engine/internal/errors.h"

namespace lakelet::engine {
namespace {

using Arguments = duckdb::TableFunctionBindInput;

constexpr auto kText = LogicalTypeId::VARCHAR;
constexpr auto kNumber = LogicalTypeId::BIGINT;
constexpr auto kTime = LogicalTypeId::TIMESTAMP_TZ;

std::vector<std::string> NameIn(const Arguments& input) {
  if (input.inputs[0].IsNull())
    throw Error(ErrorKind::kQuery, "The name of a table cannot be NULL");
  std::string text = input.inputs[0].ToString();
  if (text.empty()) return {};
  // Between backticks a double quote is plain text, so the two kinds of quote never mix.
  if (text.find('`') < text.find('"')) return delta::ParseColumnList(text).front();
  return PartsOf(duckdb::QualifiedName::Parse(text));
}

Value TextOrNull(const std::optional<std::string>& text) {
  return text ? Value(*text) : Value(kText);
}

Value ListValue(const std::vector<std::string>& texts) {
  return Value::LIST(kText, duckdb::vector<Value>(texts.begin(), texts.end()));
}

Value MapValue(const delta::StringMap& map) {
  duckdb::vector<Value> keys;
  duckdb::vector<Value> values;
  for (const auto& [key, value] : map) {
    keys.emplace_back(key);
    values.emplace_back(value);
  }
  return Value::MAP(kText, kText, std::move(keys), std::move(values));
}

// A member of commitInfo, which can hold any JSON at all.
Value InfoValue(const delta::StringMap& info, const std::string& name, const LogicalType& type) {
  const auto found = info.find(name);
  if (found == info.end()) return Value(type);
  if (type.id() == LogicalTypeId::MAP) return MapValue(delta::JsonMembers(found->second));
  return Value(found->second).DefaultTryCastAs(type).value_or(Value(type));
}

Relation History(ClientContext& context, Arguments& input) {
  const LogicalType map = LogicalType::MAP(kText, kText);
  Rows rows{.columns = {{"version", kNumber},
                        {"timestamp", kTime},
                        {"userId", kText},
                        {"userName", kText},
                        {"operation", kText},
                        {"operationParameters", map},
                        {"job", kText},
                        {"notebook", kText},
                        {"clusterId", kText},
                        {"readVersion", kNumber},
                        {"isolationLevel", kText},
                        {"isBlindAppend", LogicalType::BOOLEAN},
                        {"operationMetrics", map},
                        {"userMetadata", kText},
                        {"engineInfo", kText}}};
  const std::shared_ptr<delta::Table> table = OpenTable(context, NameIn(input));
  const delta::CommitTimes times(*table);
  for (int64_t version = times.Latest()->version; version >= times.First(); --version) {
    const delta::StringMap info =
        delta::JsonMembers(table->GetLog().ReadCommit(version).commit_info);
    std::vector<Value> row = {Value(version), TimestampValue(times.TimeOf(version))};
    for (size_t i = row.size(); i < rows.columns.size(); ++i) {
      row.push_back(InfoValue(info, rows.columns[i].first, rows.columns[i].second));
    }
    rows.values.push_back(std::move(row));
  }
  return RelationOf(rows);
}

Relation Detail(ClientContext& context, Arguments& input) {
  const std::shared_ptr<delta::Table> table = OpenTable(context, NameIn(input));
  const delta::SnapshotPtr snapshot = ReadSet::Of(context).Latest(*table);
  const delta::Definition& definition = *snapshot->definition;
  const delta::Metadata& metadata = definition.metadata;
  const Target target = Resolve(context, NameIn(input)).value_or(Target{});
  std::vector<std::string> clustering;
  for (const auto& path : snapshot->ClusteringColumns())
    clustering.push_back(catalog::NameText(delta::LogicalPath(definition.schema, path)));

  const std::vector<std::pair<std::string, Value>> facts = {
      {"format", "delta"},
      {"id", metadata.id},
      {"name", TextOrNull(target.entry ? catalog::NameText(target.entry->name) : metadata.name)},
      {"description", TextOrNull(metadata.description)},
      {"location", table->Root()},
      {"createdAt", metadata.created_time ? TimestampValue(*metadata.created_time) : Value(kTime)},
      {"lastModified",
       TimestampValue(delta::CommitTime(table->GetLog(), definition, snapshot->version))},
      {"partitionColumns", ListValue(metadata.partition_columns)},
      {"clusteringColumns", ListValue(clustering)},
      {"numFiles", Value::BIGINT(std::ssize(snapshot->files))},
      {"sizeInBytes", Value::BIGINT(delta::TotalSize(snapshot->files))},
      {"properties", MapValue(metadata.configuration)},
      {"minReaderVersion", definition.protocol.reader},
      {"minWriterVersion", definition.protocol.writer},
      {"tableFeatures", ListValue(delta::FeatureNames(definition.protocol))}};
  Rows rows{.values = {{}}};
  for (const auto& [name, value] : facts) {
    rows.columns.emplace_back(name, value.type());
    rows.values[0].push_back(value);
  }
  return RelationOf(rows);
}

Relation Properties(ClientContext& context, Arguments& input) {
  const auto definition =
      ReadSet::Of(context).Latest(*OpenTable(context, NameIn(input)))->definition;
  delta::StringMap properties = definition->metadata.configuration;
  properties["delta.minReaderVersion"] = std::to_string(definition->protocol.reader);
  properties["delta.minWriterVersion"] = std::to_string(definition->protocol.writer);
  for (const std::string& name : definition->protocol.writer_features) {
    properties["delta.feature." + name] = "supported";
  }
  Rows rows{.columns = {{"key", kText}, {"value", kText}}};
  for (const auto& [key, value] : properties) rows.values.push_back({key, value});
  return RelationOf(rows);
}

Relation Partitions(ClientContext& context, Arguments& input) {
  const delta::SnapshotPtr snapshot =
      ReadSet::Of(context).Latest(*OpenTable(context, NameIn(input)));
  if (snapshot->definition->metadata.partition_columns.empty()) {
    throw Error(ErrorKind::kQuery,
                "[DELTA_SHOW_PARTITION_IN_NON_PARTITIONED_TABLE] '{}' is not partitioned",
                snapshot->root);
  }
  Rows rows = PartitionRows(*snapshot->definition, delta::SplitByPartition(*snapshot));
  std::ranges::sort(rows.values, [](const auto& left, const auto& right) {
    return std::ranges::lexicographical_compare(left, right,
                                                duckdb::ValueOperations::DistinctLessThan);
  });
  return RelationOf(rows);
}

template <auto report>
Relation Report(ClientContext& context, Arguments& input) {
  return RelationOf(report(context, *OpenTable(context, NameIn(input))));
}

Relation ChangesOf(ClientContext& context, delta::Table& table, const Arguments& input) {
  const delta::CommitTimes times(table);
  const auto bound = [&](const Value& value, bool is_start) {
    if (value.type().IsNumeric()) return VersionAsOf(context, table, false, value);
    const int64_t time = MillisecondsOf(context, value);
    return is_start ? times.AtOrBefore(time - 1) + 1 : times.AtOrBefore(time);
  };
  const auto feed = std::make_shared<delta::ChangeFeed>(delta::ReadChanges(
      table, times, bound(input.inputs[1], true),
      input.inputs.size() > 2 ? bound(input.inputs[2], false) : times.Latest()->version));
  auto files = std::make_shared<delta::Files>();
  for (const delta::Change& change : feed->changes) files->push_back(change.file);

  ScanSpec scan{.root = table.Root(), .definition = feed->definition, .files = std::move(files)};
  scan.extras = {
      {delta::PlainField(std::string(delta::kChangeTypeColumn), {delta::TypeId::kString}),
       [feed](size_t i) -> std::optional<Value> {
         if (feed->changes[i].type.empty()) return std::nullopt;
         return Value(std::string(feed->changes[i].type));
       }},
      {delta::PlainField("_commit_version", {delta::TypeId::kLong}),
       [feed](size_t i) { return Value::BIGINT(feed->changes[i].version); }},
      {delta::PlainField("_commit_timestamp", {delta::TypeId::kTimestamp}),
       [feed](size_t i) { return TimestampValue(feed->changes[i].time); }}};
  scan.rows = [feed](size_t i) {
    return ScanSpec::Rows{feed->changes[i].only, feed->changes[i].only != nullptr};
  };
  return ScanRelation(std::move(scan), "table_changes");
}

Relation Changes(ClientContext& context, Arguments& input) {
  return ChangesOf(context, *OpenTable(context, NameIn(input)), input);
}

Relation ChangesByPath(ClientContext& context, Arguments& input) {
  return ChangesOf(context, *Lakehouse::Of(context).Open(input.inputs[0].ToString()), input);
}

// The names inside a catalog or a schema, or of the catalogs.
Relation Names(ClientContext& context, const catalog::Name& parent, bool only_views = false) {
  catalog::Catalog& names = Lakehouse::Of(context).Names();
  if (!parent.empty()) names.Require(parent);
  Rows rows{.columns = {{"name", kText}}};
  for (const catalog::Entry& entry : names.List(parent)) {
    if (!only_views || entry.kind == catalog::Kind::kView)
      rows.values.push_back({entry.name.back()});
  }
  return RelationOf(rows);
}

Relation Catalogs(ClientContext& context, Arguments& /*input*/) {
  return Names(context, {});
}

Relation Schemas(ClientContext& context, Arguments& input) {
  const std::vector<std::string> name = NameIn(input);
  return Names(context, {name.empty() ? FullSchemaName(context, {})[0] : catalog::NameText(name)});
}

template <bool only_views>
Relation Tables(ClientContext& context, Arguments& input) {
  return Names(context, FullSchemaName(context, NameIn(input)), only_views);
}

Relation Dropped(ClientContext& context, Arguments& input) {
  Rows rows{.columns = {{"catalogName", kText},
                        {"schemaName", kText},
                        {"tableName", kText},
                        {"tableId", kText},
                        {"tableType", kText},
                        {"deletedAt", kTime},
                        {"createdAt", kTime}}};
  for (const auto& entry :
       Lakehouse::Of(context).Names().ListDropped(FullSchemaName(context, NameIn(input)))) {
    rows.values.push_back({entry.name[0], entry.name[1], entry.name[2], entry.id,
                           entry.kind == catalog::Kind::kManagedTable ? "MANAGED" : "EXTERNAL",
                           TimestampValue(entry.dropped_ms), TimestampValue(entry.created_ms)});
  }
  return RelationOf(rows);
}

// What such a function gives changes from one moment to the next, so a plan for it is never reused.
template <auto function>
Relation Fresh(ClientContext& context, Arguments& input) {
  input.binder->SetAlwaysRequireRebind();
  return Guard([&] { return function(context, input); });
}

template <auto function>
void Add(duckdb::ExtensionLoader& loader, const char* name, size_t most_bounds = 0) {
  duckdb::TableFunctionSet set(name);
  for (size_t bounds = std::min<size_t>(most_bounds, 1); bounds <= most_bounds; ++bounds) {
    duckdb::vector<LogicalType> arguments(bounds + 1, LogicalType::ANY);
    arguments[0] = kText;
    duckdb::TableFunction overload(arguments, nullptr);
    overload.bind_replace = Fresh<function>;
    set.AddFunction(std::move(overload));
  }
  loader.RegisterFunction(std::move(set));
}

}  // namespace

void RegisterTableFunctions(duckdb::ExtensionLoader& loader) {
  Add<History>(loader, "delta_history");
  Add<Detail>(loader, "delta_detail");
  Add<Properties>(loader, "delta_properties");
  Add<Partitions>(loader, "delta_partitions");
  Add<Report<FileRowsOf>>(loader, "delta_files");
  Add<Report<HealthRowOf>>(loader, "delta_doctor");
  Add<Changes>(loader, "table_changes", 2);
  Add<ChangesByPath>(loader, "table_changes_by_path", 2);
  Add<Catalogs>(loader, "lakelet_catalogs");
  Add<Schemas>(loader, "lakelet_schemas");
  Add<Tables<false>>(loader, "lakelet_tables");
  Add<Tables<true>>(loader, "lakelet_views");
  Add<Dropped>(loader, "lakelet_dropped");
}

}  // namespace lakelet::engine
