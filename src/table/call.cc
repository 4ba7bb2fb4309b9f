#include "table/call.h"

#include <algorithm>

namespace lakelet::table {

Plan Call::Extend(Writer write, std::vector<Plan> inputs) {
  Plan plan;
  const auto extend = [&] {
    plan = planner.Extend({request.verb, request.table, arguments, std::move(write)},
                          std::move(inputs));
  };
  for (const auto& [name, value] : *arguments.All().If<Datum::Fields>()) {
    const auto* sql = value.If<std::string>();
    if (sql == nullptr || (name != "conditions" && name != "definition")) continue;
    if (!ReadExpression(*sql, false).has_subquery) continue;
    tables.WithViews(*sql, extend);
    for (const std::string& table : FindMentions(*sql).names) {
      if (tables.Has(table)) plan->history = Mix(plan->history, tables.Get(table)->history);
    }
    return plan;
  }
  extend();
  return plan;
}

Plan Call::Narrowed(bool takes_columns) {
  const bool filters = arguments.Find("conditions") != nullptr;
  const Names names = takes_columns ? arguments.OptionalTexts("columns") : Names();
  Plan plan = Table();
  if (filters) {
    plan = Extend([](Step& step) { return step.Query({}, step.Sql("conditions", true)); }, {plan});
  }
  if (names.empty()) return plan;
  CheckDistinct(names);
  return Extend(
      [names](Step& step) {
        step.work = Work::kRelabels;
        return "SELECT " + Commas(step.In().Quoted(names)) + " FROM " + step.In().sql;
      },
      {plan});
}

void Call::Assign(Plan plan) {
  tables.Set(request.table, std::move(plan));
  reply.value = {request.table};
}

void Call::AllowOutput() {
  const Datum* output = arguments.Find("outputTable");
  if (output != nullptr && output->If<bool>() == nullptr) arguments.Name("outputTable");
}

void Call::AssignOutput(Plan plan) {
  const Datum* output = arguments.Find("outputTable");
  std::string name = request.table;
  if (output != nullptr && output->If<bool>() == nullptr) {
    name = arguments.Name("outputTable");
  } else if (arguments.Flag("outputTable")) {
    name = new_name();
  }
  tables.Set(name, std::move(plan));
  reply.value = {name};
}

void Call::Answer(const Plan& plan, Extent extent,
                  const std::function<std::string(const Relation&)>& query) {
  arguments.Finish();
  planner.Read(plan, extent, [&](const Relation& relation) {
    engine::Result result = planner.Execute(query(relation));
    Take(result);
  });
}

void Call::Take(engine::Result& result) {
  reply.columns.clear();
  reply.batches.clear();
  for (const Column& column : result.Columns()) {
    // An object has room for only one value under a name.
    std::string name = column.name;
    for (int copy = 1; std::ranges::find(reply.columns, name) != reply.columns.end(); ++copy) {
      name = fmt::format("{}_{}", column.name, copy);
    }
    reply.columns.push_back(name);
  }
  for (auto batch = ReadPacked(result); !batch.empty(); batch = ReadPacked(result)) {
    reply.batches.push_back(std::move(batch));
  }
}

void Verbs::AddStep(std::string_view name, const Writer& write) {
  Add(name, [write](Call& call) { call.Assign(call.Extend(write, {call.Table()})); });
}

void Verbs::AddStepWithOutput(std::string_view name, const Writer& write, bool has_right) {
  Add(name, [write, has_right](Call& call) {
    call.AllowOutput();
    std::vector<Plan> inputs = {call.Table()};
    if (has_right) inputs.push_back(call.tables.Get(call.arguments.Name("rightTable")));
    call.AssignOutput(call.Extend(write, std::move(inputs)));
  });
}

const Verbs::Action& Verbs::Find(const std::string& name) const {
  const auto action = actions_.find(Unspelled(name));
  if (action == actions_.end()) throw Error(ErrorKind::kUnsupported, "There is no such method");
  return action->second;
}

}  // namespace lakelet::table
