#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "spark/types.h"

namespace lakelet::spark {

// Beside each kind are its text, its children, and in brackets the clauses that it may have.
enum class Kind : uint8_t {
  // Expressions.
  kLiteral,   // what a cast to its type reads; a kVoid for NULL
  kName,      // one part of a name
  kField,     // the field's name; what it is taken from
  kVariable,  // a lambda's parameter, under a name that no other has
  kStar,      // ; the qualifier's parts [kColumns to leave out, a kNamed to replace]
  kCall,      // a function or operator in lower case; arguments [kDistinct, kFilter, kOrderBy,
              // kIgnoreNulls, kWindow]
  kCast,      // "cast" or "try_cast"; the value
  kLambda,    // ; the body [a kName for each parameter]
  kNamed,     // an alias; the expression [kColumns]
  kArgument,  // its name; the value
  kSubquery,  // "", "exists" or "in"; the query, and the value that is looked for
  kDefault,

  // Queries.
  kQuery,         // ; the body [kWith, kOrderBy, kLimit, kOffset]
  kSelect,        // ; the items [kDistinct, kFrom, kWhere, kGroupBy, kHaving, kQualify]
  kSetOperation,  // "union", "except" or "intersect"; the queries [kDistinct]

  // Relations, which may have [kAlias, kSample]. A kSubquery and a kCall are relations too.
  kTable,        // "history", "detail" or ""; the name's parts [kAsOf]
  kValues,       // ; a kList for each row
  kJoin,         // "inner", "left", "right", "full", "semi" or "anti"; both sides [kWhere,
                 // kColumns, kNatural]
  kLateralView,  // "outer" or ""; the relation and the generator
  kPivot,        // ; the relation, and kLists of aggregates, of columns and of values
  kUnpivot,      // "include" or ""; the relation, and kLists of value columns, of the name column
                 // and of the sets of columns

  // Clauses, whose children are what follows their keyword.
  kList,
  kAlias,    // the name; the names of the columns
  kColumns,  // ; names
  kDistinct,
  kFilter,
  kIgnoreNulls,
  kWindow,   // the name of the window, if it is defined elsewhere; PARTITION BY [kOrderBy, kFrame]
  kFrame,    // "ROWS" or "RANGE"; two kBounds
  kBound,    // such as "UNBOUNDED PRECEDING" or "FOLLOWING"; the distance
  kOrderBy,  // "all" or ""; kSortKeys
  kSortKey,  // such as "ASC NULLS FIRST"; the expression
  kWith,     // "recursive" or ""; kQuerys with a kAlias
  kFrom,
  kWhere,
  kGroupBy,  // "all" or ""; a kList for each grouping set
  kHaving,
  kQualify,
  kLimit,
  kOffset,
  kNatural,
  kAsOf,    // "VERSION" or "TIMESTAMP"; the value
  kSample,  // "rows" or "percent"; the amount, and a seed
};

inline constexpr size_t kNowhere = SIZE_MAX;

// The memory of a node, which counts against its thread. Much syntax stands for copies of its
// parts, so a short statement could fill any memory: a copy throws once copies far outweigh the
// originals.
class Weight {
 public:
  explicit Weight(size_t bytes);
  Weight(const Weight& other);
  Weight(Weight&& other) noexcept;
  Weight& operator=(Weight other) noexcept;
  ~Weight();

 private:
  int64_t bytes_;  // negative for a copy
};

// A piece of a statement as it was parsed. It stays on the thread that made it.
struct Node {
  explicit Node(Kind node_kind, std::string node_text = "", std::vector<Node> parts = {},
                size_t place = kNowhere);
  // Out of line, because they are used everywhere.
  Node(const Node& other);
  Node(Node&& other) noexcept;
  Node& operator=(const Node& other);
  Node& operator=(Node&& other) noexcept;
  ~Node();

  const Node* Find(Kind clause) const;
  bool Has(Kind clause) const { return Find(clause) != nullptr; }
  bool IsCall(std::string_view name) const { return kind == Kind::kCall && text == name; }
  Node& Add(Kind clause, Node child);

  // The text of each child.
  std::vector<std::string> Names() const;

  // Whether it holds for this node or any below it.
  bool Any(const std::function<bool(const Node&)>& test) const;

  // Visits this node, and those below it unless `visit` returns false.
  void Walk(const std::function<bool(Node&)>& visit);

  // Sets the height anew, after parts were added. Throws if recursion could not reach them all.
  void Measure();

  Kind kind;
  int height = 0;
  Weight weight;
  size_t position;
  std::string text;
  Type type;  // of a literal or a cast
  std::vector<Node> children;
  std::vector<Node> clauses;
};

using Nodes = std::vector<Node>;

template <class... Each>
Nodes NodesOf(Each... each) {
  Nodes nodes;
  (nodes.push_back(std::move(each)), ...);
  return nodes;
}

Node Literal(std::string text, const Type& type = kString);
Node CallOf(std::string name, Nodes arguments, size_t position = kNowhere);
Node CastOf(Node value, const Type& type);
Node NamedAs(std::string name, Node value);

// SELECT `items` FROM `relation`, as a whole query. No items stand for a star.
Node SelectFrom(Nodes items, Node relation);
Node SubqueryOf(Node query, const std::string& alias = "");

// The parts of a.b.c, or none if it is anything but a dotted name.
std::vector<std::string> DottedName(const Node& node);

[[noreturn]] void FailAt(const Node& node, std::string_view error_class, std::string_view message);

}  // namespace lakelet::spark
