#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "delta/inventory.h"

namespace lakelet::delta {

struct VacuumOptions {
  std::optional<double> retain_hours;  // in place of the table's retention
  bool lite = false;                   // deletes only what commits name
  bool check_retention = true;         // refuses to retain less than the table does
};

// What a vacuum would delete, and what that would cost.
struct VacuumPlan {
  VacuumOptions options;
  Inventory inventory;
  int64_t retention_ms = 0;
  int64_t table_retention_ms = 0;
  std::vector<TableFile> doomed;          // by path
  std::vector<std::string> idle_folders;  // to go if they are then empty, innermost first
  Tally retained;                         // removed too recently
  Tally young_orphans;                    // a running writer may yet commit them
  Tally shared;                           // another table uses them
  Tally foreign;

  Tally Doomed(std::optional<FileState> state = std::nullopt) const;
  LostVersions LostAfterwards() const;

  // Spares all that `agreed` would not delete.
  void LimitTo(const VacuumPlan& agreed);
};

// Decides the fate of each file, and refuses nothing.
VacuumPlan JudgeFiles(storage::Storage& storage, Inventory inventory, const VacuumOptions& options,
                      const UpkeepHost& host);

// Changes nothing. Throws if the retention is refused, or the table is damaged or not writable.
VacuumPlan PlanVacuum(Table& table, const VacuumOptions& options, const UpkeepHost& host);

// Commits VACUUM START, deletes the plan's files but for those that have since joined the table,
// and commits VACUUM END. Returns what it deleted. Throws Conflict only before it deletes anything.
Tally Vacuum(const std::shared_ptr<Table>& table, const VacuumPlan& plan, const UpkeepHost& host);

}  // namespace lakelet::delta
