#pragma once

#include <string>
#include <string_view>

#include "delta/schema.h"
#include "server/json.h"

// Types as Spark's DDL spells them, such as ARRAY<DECIMAL(10,2)>.
namespace lakelet::server {

// The members by which the APIs describe a type: `type_text`, `type_name`, and for some types
// `type_precision`, `type_scale` or `type_interval_type`.
Json DescribeType(std::string_view ddl);

// Throws ApiError unless a Delta table can have the type.
delta::Type ParseType(std::string_view ddl);

// In lower case, as Unity Catalog has it, and safe to put in a statement.
std::string TypeText(const delta::Type& type);

}  // namespace lakelet::server
