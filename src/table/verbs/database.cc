// The verbs of the database, and those that rename or remove a table.

#include <algorithm>

#include "render/escape.h"
#include "storage/storage.h"
#include "table/call.h"
#include "table/outputs.h"
#include "table/sources.h"

namespace lakelet::table {
namespace {

void CustomQuery(Call& call) {
  const std::string sql = call.arguments.Text("query");
  const bool returns = call.arguments.Choice("returnDataFrom", {"none", "query"}) == "query";
  call.arguments.Find("table");
  call.arguments.Find("types");
  call.arguments.Finish();
  call.tables.RunScript(sql, [&](engine::Result& result) {
    if (returns && result.ReturnsRows()) call.Take(result);
  });
}

Names NamedTables(Call& call) {
  call.arguments.Required("tables");
  Names names = call.arguments.OptionalTexts("tables");
  if (names == Names{"all"} && !call.tables.Has("all")) return call.tables.AllNames();
  for (std::string& name : names) name = call.tables.NameOf(name);
  return names;
}

void RemoveOrSelect(Call& call, bool removes_named) {
  const Names named = NamedTables(call);
  for (const std::string& name : call.tables.AllNames()) {
    if ((std::ranges::count(named, name) > 0) == removes_named) call.tables.Remove(name);
  }
}

void RenameTable(Call& call) {
  const std::string name = call.arguments.Name("name");
  const std::string& old = call.request.table;
  if (call.tables.Has(name) && !SameName(name, old)) {
    throw Error(ErrorKind::kUsage, "There is already a table {}", QuoteName(name));
  }
  call.reply.value = {name};
  if (!call.tables.Has(old)) return;
  const Plan plan = call.Table();
  call.tables.Remove(old);
  call.tables.Set(name, plan);
}

void LoadDatabase(Call& call) {
  const std::string path = call.arguments.Name("file");
  const bool detach = call.arguments.Flag("detach", true);
  const std::string name = call.arguments.Text("name", std::filesystem::path(path).stem().string());
  call.arguments.Finish();
  const auto file = storage::LocalStorage().Open(path);
  std::string start(std::min<uint64_t>(file->Size(), 6), '\0');
  file->ReadAt(0, start);
  if (start == "SQLite") {
    throw Error(ErrorKind::kUnsupported, "'{}' is a SQLite file, which can be written but not read",
                path);
  }
  Planner& planner = call.planner;
  call.tables.Note({Input::Kind::kFiles, path});
  const std::string catalog = detach ? "lakelet_in" : name;
  planner.Execute("DETACH DATABASE IF EXISTS lakelet_in");  // left by a failure
  planner.Execute(
      fmt::format("ATTACH {} AS {} (TYPE duckdb, READ_ONLY)", Quote(path), QuoteName(catalog)));
  for (const std::string& table : call.tables.RealTablesOf(catalog)) {
    call.tables.Set(
        table, planner.Keep(fmt::format("FROM {}.main.{}", QuoteName(catalog), QuoteName(table)),
                            Mix(FingerprintOfFiles(path), table)));
  }
  if (detach) planner.Execute("DETACH lakelet_in");
}

}  // namespace

void AddDatabaseVerbs(Verbs& verbs) {
  verbs.Add("customQuery", CustomQuery);
  verbs.Add("getTable", [](Call& call) {
    call.reply.value = {call.tables.NameOf(call.arguments.Text("name"))};
  });
  verbs.Add("hasTable",
            [](Call& call) { call.reply.value = {call.tables.Has(call.arguments.Text("table"))}; });
  verbs.Add("getTableNames", [](Call& call) {
    Datum::List names;
    for (const std::string& name : call.tables.AllNames()) names.push_back({name});
    call.reply.value = {std::move(names)};
  });
  verbs.Add("logTableNames", [](Call& call) {
    call.reply.printed = render::PrintableLine("Tables: " + Commas(call.tables.AllNames())) + "\n";
  });
  verbs.Add("removeTables", [](Call& call) { RemoveOrSelect(call, true); });
  verbs.Add("selectTables", [](Call& call) { RemoveOrSelect(call, false); });
  verbs.Add("renameTable", RenameTable);
  verbs.Add("removeTable", [](Call& call) { call.tables.Remove(call.request.table); });
  verbs.Add("loadDB", LoadDatabase);
  verbs.Add("writeDB", [](Call& call) {
    const std::string path = call.arguments.Name("file");
    call.arguments.Flag("noMetaData");  // there is none to write
    call.arguments.Finish();
    WriteDatabase(call, call.tables.AllNames(), path);
  });
}

}  // namespace lakelet::table
