// Catalogs and schemas, and the forms of SHOW and DESCRIBE that DuckDB lacks.

#include "engine/dialect/syntax.h"

namespace lakelet::engine {
namespace {

// Adds a statement that is also a subquery, and stands for a table function of the name in it.
void AddListing(duckdb::ParsedGrammar& grammar, const std::string& rule, const char* function) {
  const auto build = [function](const Syntax& syntax) {
    const command::Name name = syntax.Has("DeltaName") ? TableNameIn(syntax) : command::Name();
    const std::string text = name.empty() ? "" : NameOf(name).ToString();
    return Select({}, TableCall(function, ListOf(Constant(Value(text)))));
  };
  grammar.AddRule(rule, Builder<Query>(build));
  grammar.PrependChoice("DescribeStatement", rule.substr(0, rule.find(' ')));
}

command::Command CreateNamespace(const Syntax& syntax) {
  return command::CreateNamespace{.name = syntax.Get("DeltaDotted").Words(),
                                  .is_catalog = syntax.Has("DeltaCatalog"),
                                  .if_not_exists = syntax.Has("IfNotExists"),
                                  .comment = syntax.WordOf("DeltaComment").value_or("")};
}

command::Command DropNamespace(const Syntax& syntax) {
  return command::DropNamespace{.name = syntax.Get("DeltaDotted").Words(),
                                .is_catalog = syntax.Has("DeltaCatalog"),
                                .if_exists = syntax.Has("IfExists"),
                                .cascade = syntax.Has("CascadeDropBehavior")};
}

command::Command Use(const Syntax& syntax) {
  return command::Use{syntax.Get("DeltaKey").Words(), syntax.Has("DeltaCatalog")};
}

}  // namespace

void AddCatalogStatements(duckdb::ParsedGrammar& grammar) {
  AddParts(grammar, R"(
    DeltaCatalog <- 'CATALOG'
    DeltaNamespace <- DeltaCatalog / 'SCHEMA' / 'DATABASE'
    DeltaIn <- ('IN' / 'FROM') DeltaName)");
  AddCommand(
      grammar,
      "DeltaCreateNamespace <- 'CREATE' DeltaNamespace IfNotExists? DeltaDotted DeltaComment?",
      CreateNamespace);
  AddCommand(grammar,
             "DeltaDropNamespace <- 'DROP' DeltaNamespace IfExists? DeltaDotted DropBehavior?",
             DropNamespace);
  AddCommand(grammar, "DeltaUse <- 'USE' ((DeltaNamespace DeltaKey) / DeltaKey)", Use);
  AddCommand(grammar, "DeltaUndrop <- 'UNDROP' 'TABLE' DeltaName",
             [](const Syntax& syntax) { return command::Undrop{TableNameIn(syntax)}; });

  AddListing(grammar, "DeltaHistory <- DescribeRule 'HISTORY' DeltaName", "delta_history");
  AddListing(grammar, "DeltaDetail <- DescribeRule 'DETAIL' DeltaName", "delta_detail");
  AddListing(grammar, "DeltaShowProperties <- 'SHOW' 'TBLPROPERTIES' DeltaName",
             "delta_properties");
  AddListing(grammar, "DeltaShowPartitions <- 'SHOW' 'PARTITIONS' DeltaName", "delta_partitions");
  AddListing(grammar, "DeltaShowCatalogs <- 'SHOW' 'CATALOGS'", "lakelet_catalogs");
  AddListing(grammar, "DeltaShowSchemas <- 'SHOW' 'SCHEMAS' DeltaIn?", "lakelet_schemas");
  AddListing(grammar, "DeltaShowViews <- 'SHOW' 'VIEWS' DeltaIn?", "lakelet_views");
  AddListing(grammar, "DeltaShowTables <- 'SHOW' 'TABLES' 'IN' DeltaName", "lakelet_tables");
  AddListing(grammar, "DeltaShowDropped <- 'SHOW' 'TABLES' 'DROPPED' DeltaIn?", "lakelet_dropped");
}

}  // namespace lakelet::engine
