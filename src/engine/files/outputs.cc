#include "engine/files/outputs.h"

#include <duckdb/planner/operator/logical_copy_to_file.hpp>
#include <duckdb/planner/planner_extension.hpp>

#include "engine/csv/copy_quoting.h"
#include "engine/parquet/copy_to.h"

namespace lakelet::engine {
namespace {

constexpr const char* kKey = "lakelet_outputs";

struct State final : duckdb::ClientContextState {
  std::shared_ptr<storage::Drafts> drafts = std::make_shared<storage::Drafts>();
};

void AdjustCopies(duckdb::Binder& binder, duckdb::LogicalOperator& plan) {
  if (plan.type != duckdb::LogicalOperatorType::LOGICAL_COPY_TO_FILE) {
    for (const auto& child : plan.children) AdjustCopies(binder, *child);
    return;
  }
  auto& copy = plan.Cast<duckdb::LogicalCopyToFile>();
  copy.use_tmp_file = false;
  QuoteToReadBack(binder, copy);
  UseOwnEncoder(copy);
}

void AfterBinding(duckdb::PlannerExtensionInput& input, duckdb::BoundStatement& statement) {
  if (statement.plan) AdjustCopies(input.binder, *statement.plan);
}

}  // namespace

Outputs::Outputs(duckdb::ClientContext& context) : context_(context) {
  context.registered_state->Insert(kKey, duckdb::make_shared_ptr<State>());
}

Outputs::~Outputs() {
  context_.registered_state->Remove(kKey);
}

void Outputs::Publish() {
  DraftsOf(context_)->Publish();
}

std::shared_ptr<storage::Drafts> Outputs::DraftsOf(duckdb::ClientContext& context) {
  const auto state = context.registered_state->Get<State>(kKey);
  return state ? state->drafts : nullptr;
}

void RegisterOutputRule(duckdb::DatabaseInstance& database) {
  duckdb::PlannerExtension::Register(database.config, {.post_bind_function = AfterBinding});
}

}  // namespace lakelet::engine
