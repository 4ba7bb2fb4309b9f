// Unity Catalog's functions.

#include "catalog/routine.h"
#include "server/services.h"
#include "server/services/unity.h"
#include "server/sql/column_types.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

// For one that SQL made, whose entry has no details.
Json Describe(const catalog::Entry& entry) {
  const catalog::Routine routine = catalog::ParseRoutine(entry.definition);
  Json function = {{"routine_body", "SQL"},          {"routine_definition", routine.body},
                   {"parameter_style", "S"},         {"security_type", "DEFINER"},
                   {"specific_name", entry.name[2]}, {"input_params", Json::object()}};
  for (const catalog::Routine::Parameter& given : routine.parameters) {
    Json& parameters = function["input_params"]["parameters"];
    Json parameter =
        With(DescribeType(given.type),
             {{"name", given.name}, {"position", parameters.size()}, {"parameter_type", "PARAM"}});
    if (!given.default_value.empty()) parameter["parameter_default"] = given.default_value;
    parameters.push_back(std::move(parameter));
  }
  if (!routine.returns.empty()) {
    function["data_type"] = DescribeType(routine.returns)["type_name"];
    function["full_data_type"] = routine.returns;
  }
  return function;
}

Json Show(const catalog::Entry& entry, Call& /*call*/) {
  return With(Describe(entry), ShowEntry(kFunction, entry));
}

catalog::Entry CreateFunction(catalog::Catalog& names, const Json& info) {
  catalog::Entry entry = NewEntry(names, kFunction, catalog::Kind::kFunction, info);
  const bool is_table = Text(info, "data_type") == "TABLE_TYPE";
  catalog::Routine routine{
      .returns = is_table ? "TABLE" : Text(info, "full_data_type", Text(info, "data_type")),
      .body = Text(info, "routine_definition")};
  if (Upper(Trim(routine.body)).starts_with("RETURN ")) routine.body = Trim(routine.body).substr(7);
  for (const Json& parameter : Items(Members(info, "input_params"), "parameters")) {
    routine.parameters.push_back({RequiredText(parameter, "name"),
                                  Text(parameter, "type_text", Text(parameter, "type_name")),
                                  Text(parameter, "parameter_default")});
  }
  if (Choice(info, "routine_body", "SQL EXTERNAL") != "SQL")
    routine.body = "raise_error('Lakelet runs only the functions whose body is SQL')";
  entry.definition = catalog::RoutineText(routine);
  entry.dialect = "databricks";
  Describe(entry);  // which checks the types
  Create(names, kFunction, entry);
  return entry;
}

}  // namespace

void AddFunctions(Router& router, Context& context) {
  AddEntryRoutes(router, context.names, kFunction, Show);
  router.Add("POST /unity-catalog/functions", [&](Call& call) {
    return Show(CreateFunction(context.names, Members(call.Body(), "function_info")), call);
  });
}

}  // namespace lakelet::server
