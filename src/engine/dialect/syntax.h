#pragma once

#include <duckdb/parser/peg/parsed_grammar.hpp>
#include <duckdb/parser/peg/transformer/peg_transformer.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/dialect/commands.h"

namespace lakelet::engine {

// A matched rule of the grammar, whose parts are found by the names of their rules.
class Syntax {
 public:
  Syntax(duckdb::PEGTransformer& transformer, duckdb::ParseResult& node)
      : transformer_(&transformer), node_(&node) {}

  // The outermost matches of a rule below this one, in order. The search does not enter an
  // expression, a type or a query.
  std::vector<Syntax> All(std::string_view rule) const;
  std::optional<Syntax> Find(std::string_view rule) const;
  bool Has(std::string_view rule) const { return Find(rule).has_value(); }
  Syntax Get(std::string_view rule) const { return All(rule).at(0); }

  // Every name, string, number and keyword that it matched, unquoted, less dots and commas.
  std::vector<std::string> Words() const;
  std::string Word() const { return Words().at(0); }
  std::optional<std::string> WordOf(std::string_view rule) const;

  // What DuckDB makes of one of its own rules.
  template <class T>
  T As() const {
    return transformer_->Transform<T>(*node_);
  }

  // Null if there is no match of `rule`, which is an expression or holds just one.
  Expr ExpressionOf(std::string_view rule) const;
  Query QueryOf() const;

 private:
  duckdb::PEGTransformer* transformer_;
  duckdb::ParseResult* node_;
};

// How a rule's match becomes a value, for ParsedGrammar.
template <class T>
duckdb::grammar_transform_process_function_t Builder(const std::function<T(const Syntax&)>& build) {
  return [build](duckdb::PEGTransformer& transformer, duckdb::ParseResult& node) {
    return transformer.MakeProcess<duckdb::FinalizeTransformProcess>(
        transformer, node, [build](duckdb::PEGTransformer& inner, duckdb::ParseResult& match) {
          return inner.MakeResult<T>(build(Syntax(inner, match)));
        });
  };
}

// Each line of `rules` is a rule that is only a part of others.
void AddParts(duckdb::ParsedGrammar& grammar, std::string_view rules);

// Adds a statement, which is tried before DuckDB's own.
void AddCommand(duckdb::ParsedGrammar& grammar, const std::string& rule,
                const std::function<command::Command(const Syntax&)>& build);

// Readers of the parts that several statements share.
command::Name TableNameIn(const Syntax& syntax);
command::Properties PropertiesIn(const Syntax& syntax);
command::AsOf AsOfIn(const Syntax& syntax);

// All that Lakelet adds to DuckDB's grammar, in both dialects.
void AddLakeletStatements(duckdb::ParsedGrammar& grammar);

// The statements, a file for each family.
void AddTableStatements(duckdb::ParsedGrammar& grammar);
void AddWriteStatements(duckdb::ParsedGrammar& grammar);
void AddUpkeepStatements(duckdb::ParsedGrammar& grammar);
void AddCatalogStatements(duckdb::ParsedGrammar& grammar);
void AddVolumeStatements(duckdb::ParsedGrammar& grammar);

}  // namespace lakelet::engine
