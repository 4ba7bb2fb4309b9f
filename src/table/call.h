#pragma once

#include <functional>
#include <map>
#include <string>

#include "table/error.h"
#include "table/tables.h"
#include "table/workspace.h"

namespace lakelet::table {

// The options of a database that verbs go by.
struct Settings {
  Host host;
  engine::DatabaseOptions engine;
  int64_t rows_to_log = 10;
  std::optional<int64_t> characters_to_log;
  bool log_types = false;
  bool cache_verbose = false;
};

// What a verb works with.
struct Call {
  const Plan& Table() const { return tables.Get(request.table); }
  Relation Shape() const { return planner.Shape(Table()); }

  // A step that takes the call's arguments, all of which must have been asked for when it is
  // written.
  Plan Extend(Writer write, std::vector<Plan> inputs);
  // The table, or as much of it as the arguments `conditions` and `columns` ask for.
  Plan Narrowed(bool takes_columns);

  // Gives the table new rows. `AssignOutput` gives them to the argument `outputTable` if there is
  // one, which `AllowOutput` has checked.
  void Assign(Plan plan);
  void AllowOutput();
  void AssignOutput(Plan plan);

  // Replies with the rows of a query over the plan.
  void Answer(const Plan& plan, Extent extent,
              const std::function<std::string(const Relation&)>& query);
  void Take(engine::Result& result);

  const Request& request;
  Arguments arguments;
  const Settings& settings;
  Planner& planner;
  Tables& tables;
  std::function<std::string()> new_name;
  Reply& reply;
};

class Verbs {
 public:
  using Action = std::function<void(Call&)>;

  void Add(std::string_view name, Action action) { actions_[Unspelled(name)] = std::move(action); }
  // A verb that adds one step to the table's plan.
  void AddStep(std::string_view name, const Writer& write);
  // The same, with the option `outputTable`, and with the argument `rightTable` as a second input.
  void AddStepWithOutput(std::string_view name, const Writer& write, bool has_right = false);

  const Action& Find(const std::string& name) const;

 private:
  std::map<std::string, Action> actions_;
};

// Whether the argument `rows` is an empty list.
bool HasNoRows(Call& call);

// Stores the argument `rows`, a list of objects. A column with no values takes the type that it has
// in `like`, or else is text.
Plan KeepRows(Call& call, const Relation& like = {});

// A file of `verbs/` each.
void AddArrayVerbs(Verbs& verbs);
void AddCacheVerbs(Verbs& verbs);
void AddChartVerbs(Verbs& verbs);
void AddColumnVerbs(Verbs& verbs);
void AddDatabaseVerbs(Verbs& verbs);
void AddFuzzyVerbs(Verbs& verbs);
void AddLoadVerbs(Verbs& verbs);
void AddPrintVerbs(Verbs& verbs);
void AddReadVerbs(Verbs& verbs);
void AddRowVerbs(Verbs& verbs);
void AddShapeVerbs(Verbs& verbs);
void AddStatisticVerbs(Verbs& verbs);
void AddTextVerbs(Verbs& verbs);
void AddUnsupportedVerbs(Verbs& verbs);
void AddWindowVerbs(Verbs& verbs);
void AddWriteVerbs(Verbs& verbs);

}  // namespace lakelet::table
