#include "contract/contract.h"

#include "contract/type_rules.h"

namespace lakelet::contract {
namespace {

Property PropertyLike(const parquet::Field& field);

std::vector<Property> PropertiesLike(const std::vector<parquet::Field>& fields) {
  std::vector<Property> properties;
  properties.reserve(fields.size());
  for (const parquet::Field& field : fields) properties.push_back(PropertyLike(field));
  return properties;
}

// Structs and lists are compared part by part, so that a finding names the part that differs.
Property PropertyLike(const parquet::Field& field) {
  Property property{.name = field.name, .types = {SameTypeRule(field)}};
  if (field.type.kind == parquet::Kind::kStruct) property.fields = PropertiesLike(field.children);
  if (field.type.kind == parquet::Kind::kList) property.items = PropertiesLike(field.children);
  return property;
}

}  // namespace

Contract ContractLike(const parquet::Schema& schema) {
  return {.fields = PropertiesLike(schema.fields)};
}

}  // namespace lakelet::contract
