#pragma once

#include <string>

#include "spark/datum.h"
#include "spark/syntax/node.h"

// What is done with a call before any type is known.
namespace lakelet::spark {

struct Function;

// The row that a call means. Its named arguments are put in their places, and defaults are added.
const Function& Complete(Node& call);

// struct(a, t.b, 1 AS c, 2) has the fields a, b, c and col4.
Node NamedStruct(const Node& call);

// The traits of the function that a node calls, or none.
unsigned TraitsOf(const Node& node);

// One step towards a call that Resolve takes: puts named arguments in their places, adds defaults,
// or replaces a macro. Nothing if the call is ready. `serial` counts lambda variables.
std::optional<Node> Expanded(const Node& call, int& serial);

// Puts `value` in place of a name, except where a lambda has a parameter of that name.
void Substitute(Node& body, const std::string& name, const Node& value);

// What Spark calls the column of an expression that has no alias.
std::string ColumnName(const Node& expression, Context& context);

}  // namespace lakelet::spark
