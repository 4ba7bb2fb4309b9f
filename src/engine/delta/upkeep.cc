#include "engine/delta/upkeep.h"

#include <duckdb/parallel/task_scheduler.hpp>

#include "delta/health.h"
#include "delta/transaction.h"
#include "delta/vacuum.h"
#include "engine/delta/catalog_adapter.h"
#include "engine/delta/handlers.h"
#include "engine/delta/settings.h"
#include "engine/delta/shared_files.h"
#include "engine/delta/types.h"
#include "engine/internal/database_impl.h"
#include "engine/internal/own_progress.h"
#include "engine/table_upkeep.h"
#include "parquet/checksums.h"
#include "parquet/footer.h"

namespace lakelet::engine {
namespace {

constexpr auto kText = LogicalTypeId::VARCHAR;
constexpr auto kNumber = LogicalTypeId::BIGINT;
constexpr auto kTime = LogicalTypeId::TIMESTAMP_TZ;

void CheckPages(const std::string& path) {
  parquet::Checksums(*storage::LocalStorage().Open(path)).CheckAll();
}

delta::UpkeepHost HostOf(ClientContext& context, const delta::Table& table) {
  return {.threads =
              static_cast<size_t>(duckdb::TaskScheduler::GetScheduler(context).NumberOfThreads()),
          .count_rows = RowsInFile,
          .check_pages = CheckPages,
          .shared_files = [&lakehouse = Lakehouse::Of(context), root = table.Root()] {
            return FilesOfOtherTables(lakehouse, {root});
          }};
}

// A host through which the session shows progress and is interrupted.
class SessionHost : public delta::UpkeepHost {
 public:
  SessionHost(ClientContext& context, const delta::Table& table)
      : UpkeepHost(HostOf(context, table)), shown_(context) {
    progress = [this](double fraction) { shown_.Report(fraction); };
  }

 private:
  OwnProgress shown_;
};

Value NumberOrNull(std::optional<int64_t> number) {
  return number ? Value::BIGINT(*number) : Value(kNumber);
}

Value TimeOrNull(int64_t milliseconds) {
  return milliseconds > 0 ? TimestampValue(milliseconds) : Value(kTime);
}

std::vector<Value> FileRow(const delta::TableFile& file) {
  constexpr std::array kStates = {"live",   "tombstoned", "change_feed",
                                  "orphan", "foreign",    "missing"};
  constexpr std::array kKinds = {"data", "deletion_vector", "changes", "other"};
  const delta::LoggedFile unlogged;
  const delta::LoggedFile& logged = file.logged == nullptr ? unlogged : *file.logged;
  const bool has_rows = logged.action && file.kind == delta::FileKind::kData;
  const bool is_needed = !logged.needed_by.empty();
  return {PathValue(file.path),
          kStates[static_cast<size_t>(file.state)],
          kKinds[static_cast<size_t>(file.kind)],
          file.on_disk == storage::FileVersion() ? Value(kNumber) : Value::BIGINT(file.Size()),
          TimeOrNull(file.ModifiedMs()),
          TimeOrNull(logged.live ? 0 : logged.removed_ms),
          is_needed ? Value::BIGINT(logged.needed_by.front().first) : Value(kNumber),
          is_needed ? Value::BIGINT(logged.needed_by.back().last) : Value(kNumber),
          has_rows ? NumberOrNull(delta::PhysicalRows(*logged.action)) : Value(kNumber),
          has_rows ? Value::BIGINT(logged.action->DeletedRows()) : Value(kNumber)};
}

}  // namespace

void ThrowIfVacuumedMeanwhile(ClientContext& context, const std::string& location,
                              const Error& error) {
  const std::string_view message = error.what();
  if (location.empty() || (message.find(".parquet") == std::string_view::npos &&
                           message.find(".bin") == std::string_view::npos)) {
    return;
  }
  const std::shared_ptr<delta::Table> table = Lakehouse::Of(context).Open(location);
  const delta::SnapshotPtr read = ReadSet::Of(context).Find(*table);
  if (!read || table->Latest()->version == read->version) return;
  for (const delta::FilePtr& file : read->files) {
    for (const std::string& path : delta::PathsOf(read->root, *file)) {
      if (message.find(path) == std::string_view::npos) continue;
      if (table->GetLog().Storage().Examine(path)) continue;
      throw delta::Conflict(ErrorKind::kQuery,
                            "[DELTA_CONCURRENT_DELETE_READ] Others removed and vacuumed '{}' while "
                            "this read it. Nothing was changed: run the statement again",
                            path);
    }
  }
}

int64_t RowsInFile(const std::string& path) {
  thread_local parquet::FooterReader reader;
  return reader.Read(*storage::LocalStorage().Open(path)).rows;
}

Value PathValue(const std::string& path) {
  return {parquet::TextOrEscapedBytes(path)};
}

TableUpkeep OpenForUpkeep(const Database& database, const std::vector<std::string>& name) {
  return Translated([&] {
    const duckdb::Connection connection(*database.Internals().duckdb);
    ClientContext& context = *connection.context;
    UseDefaultSchema(context);
    const std::shared_ptr<delta::Table> table = OpenTable(context, name);
    return TableUpkeep{table, HostOf(context, *table)};
  });
}

Outcome Run(const Queries& queries, const Target& target, const command::Vacuum& vacuum) {
  ClientContext& context = queries.Context();
  const std::shared_ptr<delta::Table> table = OpenTable(context, target);
  const SessionHost host(context, *table);
  const delta::VacuumPlan plan = delta::PlanVacuum(*table,
                                                   {.retain_hours = vacuum.retain_hours,
                                                    .lite = vacuum.lite,
                                                    .check_retention = ChecksRetention(context)},
                                                   host);
  Rows rows{.columns = {{"path", kText}}};
  if (vacuum.dry_run) {
    for (const delta::TableFile& file : plan.doomed) rows.values.push_back({PathValue(file.path)});
  } else {
    delta::Vacuum(table, plan, host);
    rows.values.push_back({PathValue(table->Root())});
  }
  return {.rows = std::move(rows)};
}

Outcome Run(const Queries& queries, const Target& target, const command::Fsck& fsck) {
  const std::shared_ptr<delta::Table> table = OpenTable(queries.Context(), target);
  delta::Transaction transaction(table, table->Latest());
  Rows rows{.columns = {{"dataFilePath", kText}, {"dataFileMissing", LogicalType::BOOLEAN}}};
  for (const delta::FilePtr& file : transaction.ReadSnapshot()->files) {
    const std::string path = delta::PathsOf(table->Root(), *file).front();
    if (!path.starts_with('/') || table->GetLog().Storage().Examine(path)) continue;
    transaction.Remove(*file);
    rows.values.push_back({PathValue(path), Value::BOOLEAN(true)});
  }
  if (!fsck.dry_run && !rows.values.empty()) {
    transaction.Commit({"FSCK", {}, {{"numRemovedFiles", std::ssize(rows.values)}}});
  }
  return {.rows = std::move(rows)};
}

Rows PartitionRows(const delta::Definition& table, const std::vector<delta::Files>& partitions) {
  Rows rows{.values = std::vector<std::vector<Value>>(partitions.size())};
  for (const size_t index : table.PartitionFields()) {
    const delta::Field& field = table.schema.fields[index];
    rows.columns.emplace_back(field.name, ToDuckDbType(field.type));
    for (size_t i = 0; i < partitions.size(); ++i) {
      rows.values[i].push_back(
          ToValue(delta::PartitionValue(*partitions[i].front(), field), field.type));
    }
  }
  return rows;
}

Rows FileRowsOf(ClientContext& context, delta::Table& table) {
  Rows rows{.columns = {{"path", kText},
                        {"state", kText},
                        {"kind", kText},
                        {"size", kNumber},
                        {"modified", kTime},
                        {"removed", kTime},
                        {"first_version", kNumber},
                        {"last_version", kNumber},
                        {"rows", kNumber},
                        {"deleted_rows", kNumber}}};
  const delta::Inventory inventory =
      delta::TakeInventory(table, SessionHost(context, table), delta::Scrutiny::kNone);
  for (const delta::TableFile& file : inventory.files) rows.values.push_back(FileRow(file));
  return rows;
}

Rows HealthRowOf(ClientContext& context, delta::Table& table) {
  const delta::Health health = delta::CheckHealth(table, SessionHost(context, table));
  Rows rows{.columns = {{"path", kText}}, .values = {{PathValue(table.Root())}}};
  for (const auto& [name, figure] : health.Figures()) {
    rows.columns.emplace_back(name, kNumber);
    rows.values[0].push_back(NumberOrNull(figure));
  }
  duckdb::vector<Value> problems;
  for (const delta::Damage& damage : health.damage) problems.push_back(PathValue(damage.problem));
  rows.columns.emplace_back("damage", LogicalType::LIST(kText));
  rows.values[0].push_back(Value::LIST(kText, std::move(problems)));
  return rows;
}

}  // namespace lakelet::engine
