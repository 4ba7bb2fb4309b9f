#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/describe.h"
#include "engine/packed.h"
#include "table/plan.h"

namespace lakelet::table {

// How much of a table a read looks at. A read that would miss a bad value, or a value that changes
// a guessed type, is preceded by one that does not.
enum class Extent : uint8_t { kEverything, kWholeColumns, kSomeRows };

// Builds plans, runs them, and decides which results to keep. Every read of a plan gives the same
// rows in the same order.
class Planner {
 public:
  explicit Planner(engine::Session& session);

  Plan Open(const std::string& call, std::unique_ptr<Source> source);
  // Throws if the step does not fit its inputs' columns.
  Plan Extend(Recipe recipe, std::vector<Plan> inputs);
  // Runs a query now, and keeps its rows. Its FROM stands for `from`, if that is given.
  Plan Keep(const std::string& query, Fingerprint history,
            const engine::PackedRows* from = nullptr);
  // A table that somebody else may change, once they have called `Copy`.
  Plan Borrow(const std::string& table, Fingerprint history);
  void Copy(Node& borrowed);

  // The columns alone, whose types may be a guess until `Settle`.
  Relation Shape(const Plan& plan);
  void Settle(const Plan& plan);
  // Settles only what was taken for text because it seemed to be empty.
  void SettleText(const Plan& plan);

  // `use` may be called again, and must then start afresh.
  void Read(const Plan& plan, Extent extent, const std::function<void(const Relation&)>& use);
  // For a use that cannot be repeated.
  Relation Fix(const Plan& plan);
  // Throws if a source has been edited.
  void CheckSources(const Plan& plan) { Compose(*plan); }
  uint64_t Count(const Plan& plan);
  void Store(const Plan& plan);

  // Frees the stored tables that no plan needs.
  void DropUnused();

  engine::Result Execute(const std::string& sql);
  // The first value of a query, or nothing for NULL.
  std::optional<std::string> Value(const std::string& sql);

  // Runs the user's own SQL, with the optimizers that are otherwise off because they shuffle rows.
  void ExecuteScript(const std::string& sql, const std::function<void(engine::Result&)>& on_result);

  engine::Session& Session() const { return session_; }
  void ThrowIfInterrupted() const;

  std::atomic<bool> interrupted = false;
  std::function<void(const std::string&)> on_sql;

 private:
  void BeforeRunning(const std::string& sql);
  uint64_t Fill(const std::string& table, const std::string& query, const engine::PackedRows* from);
  void Bind(Node& node);
  engine::Description DescribeStep(const std::string& query, bool names_tables);
  void Refresh(Node& node);
  Relation Compose(Node& node);
  bool Retype(Node& node);
  void KeepWhatPays(const Plan& plan, bool is_top);
  void Attempt(Node& node, const std::function<void(const Relation&)>& use);
  void Run(Node& node, const std::function<void(const Relation&)>& use);
  void Verify(Node& node);
  void CountValues(Node& node, const Relation& relation);
  bool Blame(Node& node);
  void StoreNode(Node& node);
  std::shared_ptr<const std::string> NewTable();
  void Adopt(Node& node, std::shared_ptr<const std::string> table, uint64_t rows);
  uint64_t MemoryLimit();

  engine::Session& session_;
  std::vector<std::shared_ptr<const std::string>> tables_;
  size_t tables_made_ = 0;
  bool keeps_row_order_ = false;
  std::map<std::string, engine::Description> described_;  // by the query of a step
};

}  // namespace lakelet::table
