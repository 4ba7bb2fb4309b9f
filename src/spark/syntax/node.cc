#include "spark/syntax/node.h"

#include <algorithm>
#include <utility>

#include "spark/errors.h"

namespace lakelet::spark {
namespace {

constexpr int64_t kFreeCopyBytes = int64_t{48} << 20;
constexpr int64_t kCopiesOfEach = 16;

// What the copies on this thread may still take.
thread_local int64_t allowance = kFreeCopyBytes;

int64_t Credit(int64_t bytes) {
  return bytes < 0 ? bytes : bytes * kCopiesOfEach;
}

void CheckHeight(int height) {
  if (height <= kMaxExpressionDepth) return;
  throw Error(ErrorKind::kLimit,
              "[FAILED_TO_PARSE_TOO_COMPLEX] A chain of operators or joins is longer than {}",
              kMaxExpressionDepth);
}

}  // namespace

Weight::Weight(size_t bytes) : bytes_(static_cast<int64_t>(bytes)) {
  allowance += Credit(bytes_);
}

Weight::Weight(const Weight& other) : bytes_(-std::abs(other.bytes_)) {
  if (allowance + bytes_ < 0) {
    throw Error(ErrorKind::kLimit,
                "[FAILED_TO_PARSE_TOO_COMPLEX] The statement repeats its parts too often. Compute "
                "the inner ones in a subquery");
  }
  allowance += bytes_;
}

Weight::Weight(Weight&& other) noexcept : bytes_(std::exchange(other.bytes_, 0)) {}

Weight& Weight::operator=(Weight other) noexcept {
  std::swap(bytes_, other.bytes_);
  return *this;
}

Weight::~Weight() {
  allowance -= Credit(bytes_);
}

Node::Node(Kind node_kind, std::string node_text, Nodes parts, size_t place)
    : kind(node_kind),
      weight(sizeof(Node) + node_text.size()),
      position(place),
      text(std::move(node_text)),
      children(std::move(parts)) {
  for (const Node& child : children) height = std::max(height, child.height + 1);
  CheckHeight(height);
}
Node::Node(const Node& other) = default;
Node::Node(Node&& other) noexcept = default;
Node& Node::operator=(const Node& other) = default;
Node& Node::operator=(Node&& other) noexcept = default;
Node::~Node() = default;

const Node* Node::Find(Kind clause) const {
  const auto found = std::ranges::find(clauses, clause, &Node::kind);
  return found == clauses.end() ? nullptr : &*found;
}

Node& Node::Add(Kind clause, Node child) {
  return clauses.emplace_back(clause, "", NodesOf(std::move(child)));
}

std::vector<std::string> Node::Names() const {
  std::vector<std::string> names;
  for (const Node& child : children) names.push_back(child.text);
  return names;
}

bool Node::Any(const std::function<bool(const Node&)>& test) const {
  const auto below = [&](const Node& node) { return node.Any(test); };
  return test(*this) || std::ranges::any_of(children, below) || std::ranges::any_of(clauses, below);
}

void Node::Walk(const std::function<bool(Node&)>& visit) {
  if (!visit(*this)) return;
  for (Node& child : children) child.Walk(visit);
  for (Node& clause : clauses) clause.Walk(visit);
}

void Node::Measure() {
  height = 0;
  for (Nodes* parts : {&children, &clauses}) {
    for (Node& part : *parts) {
      part.Measure();
      height = std::max(height, part.height + 1);
    }
  }
  CheckHeight(height);
}

Node Literal(std::string text, const Type& type) {
  Node literal(Kind::kLiteral, std::move(text));
  literal.type = type;
  return literal;
}

Node CallOf(std::string name, Nodes arguments, size_t position) {
  return Node(Kind::kCall, std::move(name), std::move(arguments), position);
}

Node CastOf(Node value, const Type& type) {
  const size_t position = value.position;
  Node cast(Kind::kCast, "cast", NodesOf(std::move(value)), position);
  cast.type = type;
  return cast;
}

Node NamedAs(std::string name, Node value) {
  return Node(Kind::kNamed, std::move(name), NodesOf(std::move(value)));
}

Node SelectFrom(Nodes items, Node relation) {
  if (items.empty()) items.emplace_back(Kind::kStar);
  Node select(Kind::kSelect, "", std::move(items));
  select.height = std::max(select.height, relation.height + 2);
  select.Add(Kind::kFrom, std::move(relation));
  return Node(Kind::kQuery, "", NodesOf(std::move(select)));
}

Node SubqueryOf(Node query, const std::string& alias) {
  Node subquery(Kind::kSubquery, "", NodesOf(std::move(query)));
  if (!alias.empty()) subquery.clauses.emplace_back(Kind::kAlias, alias);
  return subquery;
}

std::vector<std::string> DottedName(const Node& node) {
  if (node.kind == Kind::kName) return {node.text};
  if (node.kind != Kind::kField) return {};
  std::vector<std::string> parts = DottedName(node.children[0]);
  if (!parts.empty()) parts.push_back(node.text);
  return parts;
}

void FailAt(const Node& node, std::string_view error_class, std::string_view message) {
  throw PlacedError(Classified(error_class, message), node.position);
}

}  // namespace lakelet::spark
