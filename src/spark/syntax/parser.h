#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spark/syntax/node.h"
#include "spark/syntax/tokens.h"

namespace lakelet::spark {

// Gives the value of `:name`, or of the `?` with a number that counts from 1.
using ParameterSource = std::function<std::optional<Node>(const std::string& key)>;

// Reads Spark's types, expressions and queries by recursive descent. No keyword is reserved, though
// some cannot be an alias without AS. Everything here throws PlacedError.
class Parser {
 public:
  explicit Parser(const Tokens& tokens, ParameterSource parameters = nullptr, size_t first = 0)
      : tokens_(tokens), parameters_(std::move(parameters)), at_(first) {}

  Type DataType();
  std::vector<Field> Fields();  // a INT, b: STRING
  Node Expression();
  Node Query();
  Node Relation();  // with its joins
  std::optional<Node> With();

  // Whether a query starts this many tokens ahead.
  bool AtQuery(size_t ahead = 0) const;

  // `words` are keys with spaces between, such as "group by". They match all or not at all.
  bool At(std::string_view words) const;
  bool Take(std::string_view words);
  void Expect(std::string_view words);
  void ExpectEnd() const;

  // Takes one of the keys in `choices`. Empty if the next token is none of them.
  std::string TakeOneOf(std::string_view choices);

  const Token& Peek(size_t ahead = 0) const;
  const Token& Next();
  size_t Position() const { return at_; }

  std::string Name();
  Node Path();     // a kTable: a.b.c
  Node Columns();  // a kColumns: (a, b)
  std::string Text();
  Nodes List(const std::function<Node()>& item);  // with commas between

  [[noreturn]] void Reject(std::string_view expected = "") const;

 private:
  // Counts the levels of recursion.
  class Nesting {
   public:
    explicit Nesting(Parser& parser);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --parser_.nesting_; }

   private:
    Parser& parser_;
  };

  [[noreturn]] void FailHere(std::string_view error_class, std::string_view message) const;
  Nodes Expressions();
  Nodes Tuple();  // one expression, or several in brackets
  std::optional<std::string> Alias();

  // literals.cc
  Type SimpleType(const std::string& name);
  std::optional<Type> IntervalUnits();
  int Size();
  std::optional<Node> Constant();
  Node Number(bool negative);
  Node Interval();
  Node Parameter();

  // expressions.cc
  Node Logic(const char* word);
  Node Negation();
  Node Predicate();
  Node Test(Node value);
  Node Membership(Node value);
  Node Match(const std::string& name, Node value, bool negated);
  Node Binary(size_t level);
  std::string Operator(size_t level);
  Node Unary();
  Node Postfix(Node value);
  Node JsonPath(Node value);
  Node Primary();
  Node Bracketed();
  Node Case();
  Node Star(Nodes qualifier);
  Node Collection();

  // calls.cc
  Node Call(std::string name, size_t position);
  std::optional<Node> SpecialCall(const std::string& name);
  Node Trim();
  Node Argument();
  Node NamedExpression();
  Node OrderBy();
  Node Window();
  Node Bound();

  // queries.cc
  Node SetOperations(bool intersections);
  Node QueryPrimary();
  Node Select(std::optional<Node> from);
  Node GroupBy();
  std::vector<Nodes> GroupingSets();
  void Windows(Node& query);
  void Organization(Node& query);
  Node Pipe(Node input, std::string& alias);

  // relations.cc
  Node From();
  Node Extended(Node relation);
  std::optional<std::string> JoinType();
  Node RelationPrimary();
  Node NamedRelation();
  Node Values();
  Node Pivot(Node relation);
  Node Unpivot(Node relation);
  void TakeAlias(Node& relation);
  void TakeSample(Node& relation);

  const Tokens& tokens_;
  ParameterSource parameters_;
  size_t at_;
  int nesting_ = 0;
  bool in_table_call_ = false;
};

// Each reads a whole text.
Node ParseExpression(std::string_view sql, bool macro = false);
Type ParseType(std::string_view sql);

// A type, or the fields of a struct without the STRUCT<>.
Type ParseSchema(std::string_view sql);

}  // namespace lakelet::spark
