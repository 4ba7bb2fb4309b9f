#include "engine/dialect/syntax.h"

#include <fmt/ranges.h>

#include <sstream>

namespace lakelet::engine {
namespace {

using duckdb::ParseResult;
using duckdb::ParseResultType;

void ForEachChild(ParseResult& node, const std::function<void(ParseResult&)>& visit) {
  if (node.type == ParseResultType::LIST) {
    for (auto& child : node.Cast<duckdb::ListParseResult>().GetChildren()) visit(child);
  } else if (node.type == ParseResultType::REPEAT) {
    for (auto& child : node.Cast<duckdb::RepeatParseResult>().GetChildren()) visit(child);
  } else if (node.type == ParseResultType::CHOICE) {
    visit(node.Cast<duckdb::ChoiceParseResult>().GetResult());
  } else if (node.type == ParseResultType::OPTIONAL) {
    auto& optional = node.Cast<duckdb::OptionalParseResult>();
    if (optional.HasResult()) visit(optional.GetResult());
  }
}

bool IsOpaque(std::string_view rule) {
  return rule.ends_with("Expression") || rule == "Type" || rule == "SelectStatementInternal";
}

}  // namespace

std::vector<Syntax> Syntax::All(std::string_view rule) const {
  std::vector<Syntax> found;
  std::function<void(ParseResult&)> search = [&](ParseResult& node) {
    const std::string_view name = node.GetRule() ? std::string_view(node.GetRule()->name) : "";
    if (name == rule) {
      found.emplace_back(*transformer_, node);
    } else if (!IsOpaque(name)) {
      ForEachChild(node, search);
    }
  };
  ForEachChild(*node_, search);
  return found;
}

std::optional<Syntax> Syntax::Find(std::string_view rule) const {
  const std::vector<Syntax> found = All(rule);
  if (found.empty()) return std::nullopt;
  return found.front();
}

std::vector<std::string> Syntax::Words() const {
  std::vector<std::string> words;
  std::function<void(ParseResult&)> collect = [&](ParseResult& node) {
    if (node.type == ParseResultType::IDENTIFIER) {
      words.push_back(TextOf(node.Cast<duckdb::IdentifierParseResult>().identifier));
    } else if (node.type == ParseResultType::STRING) {
      words.push_back(node.Cast<duckdb::StringLiteralParseResult>().GetRawString());
    } else if (node.type == ParseResultType::NUMBER) {
      words.push_back(node.Cast<duckdb::NumberParseResult>().number);
    } else if (node.type == ParseResultType::KEYWORD) {
      const std::string& keyword = node.Cast<duckdb::KeywordParseResult>().keyword;
      if (keyword != "." && keyword != ",") words.push_back(keyword);
    }
    ForEachChild(node, collect);
  };
  collect(*node_);
  return words;
}

std::optional<std::string> Syntax::WordOf(std::string_view rule) const {
  const std::optional<Syntax> found = Find(rule);
  if (!found) return std::nullopt;
  return found->Words().back();
}

Expr Syntax::ExpressionOf(std::string_view rule) const {
  const std::optional<Syntax> found = Find(rule);
  if (!found) return nullptr;
  // DuckDB's own rules for expressions leave no match of their name, so ours wrap them.
  std::optional<Syntax> wrapper = IsOpaque(rule) ? found : found->Find("DeltaExpression");
  if (!wrapper) wrapper = found->Get("DeltaDefaultExpression");
  return transformer_->Transform<Expr>(wrapper->node_->Cast<duckdb::ListParseResult>().GetChild(0));
}

Query Syntax::QueryOf() const {
  const std::optional<Syntax> found = Find("SelectStatementInternal");
  if (!found) return nullptr;
  return std::move(found->As<duckdb::unique_ptr<duckdb::SelectStatement>>()->node);
}

void AddParts(duckdb::ParsedGrammar& grammar, std::string_view rules) {
  std::istringstream lines{std::string(rules)};
  for (std::string line; std::getline(lines >> std::ws, line);) grammar.AddRule(line);
}

void AddCommand(duckdb::ParsedGrammar& grammar, const std::string& rule,
                const std::function<command::Command(const Syntax&)>& build) {
  std::string line = rule;
  std::ranges::replace(line, '\n', ' ');
  grammar.AddRule(
      line, Builder<duckdb::unique_ptr<duckdb::SQLStatement>>(
                [build](const Syntax& syntax) { return command::ToStatement(build(syntax)); }));
  grammar.PrependChoice("Statement", rule.substr(0, rule.find(' ')));
}

command::Name TableNameIn(const Syntax& syntax) {
  const Syntax target = syntax.Get("DeltaName");
  if (target.Has("DeltaPath")) return {"delta", target.Word()};
  return target.Words();
}

command::Properties PropertiesIn(const Syntax& syntax) {
  command::Properties properties;
  for (const Syntax& property : syntax.All("DeltaProperty")) {
    const std::optional<Syntax> value = property.Find("DeltaValue");
    properties.emplace_back(fmt::to_string(fmt::join(property.Get("DeltaKey").Words(), ".")),
                            value ? fmt::to_string(fmt::join(value->Words(), "")) : "");
  }
  return properties;
}

command::AsOf AsOfIn(const Syntax& syntax) {
  const std::optional<Syntax> clause = syntax.Find("DeltaAsOf");
  if (!clause) return {};
  return {.by_time = clause->Has("DeltaByTime"), .value = clause->ExpressionOf("DeltaExpression")};
}

}  // namespace lakelet::engine
