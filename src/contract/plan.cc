#include "contract/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace lakelet::contract {
namespace {

using parquet::Field;
using parquet::Kind;

bool IsRequired(const Property& property) {
  return property.is_primary_key || std::ranges::count(property.rules, "required", &Rule::name) > 0;
}

size_t KeyParts(const Property& property) {
  size_t parts = property.is_primary_key ? 1 : 0;
  for (const Property& item : property.items) parts += KeyParts(item);
  if (!property.fields) return parts;
  for (const Property& field : *property.fields) parts += KeyParts(field);
  return parts;
}

// A Parquet name, with Arrow's beside it where that says more.
std::string Spell(const Field& field) {
  if (!HasArrowMeaning(field)) return StoredTypeName(field);
  return fmt::format("{} ({} to Arrow)", StoredTypeName(field), ArrowTypeName(field));
}

class Planner {
 public:
  Planner(const Policy& policy, const parquet::Schema& schema, bool is_text)
      : policy_(policy), schema_(schema), is_text_(is_text) {}

  Plan Run(const Contract& contract) && {
    if (contract.fields) MatchFields(*contract.fields, schema_.fields, {});
    for (const Rule& rule : contract.rules) AddRule(rule, contract, {});
    // A part of a key may well repeat.
    if (!key_.empty() && key_.size() == KeyParts(contract)) {
      Add({.name = "primaryKey", .expected = "no duplicates", .metric = Metric::kDuplicates}, key_);
    }
    for (const std::string& name : policy_.absent) {
      const bool is_there = std::ranges::count(schema_.fields, name, &Field::name) > 0;
      Settle(name, "absent", !is_there, "no such column", is_there ? "one" : "none");
    }
    if (const std::optional<uint64_t> least = policy_.min_rows) {
      Add({.name = "min-rows",
           .expected = fmt::format("at least {} row{}", *least, *least == 1 ? "" : "s"),
           .threshold = {.low = static_cast<double>(*least),
                         .high = std::numeric_limits<double>::infinity()}},
          {});
    }
    return std::move(plan_);
  }

 private:
  void Settle(std::string column, std::string rule, bool passes, std::string expected,
              std::string found) {
    plan_.findings.push_back({.column = std::move(column),
                              .rule = std::move(rule),
                              .outcome = passes ? Outcome::kPass : Outcome::kFail,
                              .evidence = is_text_ ? Evidence::kData : Evidence::kFooter,
                              .expected = std::move(expected),
                              .found = std::move(found)});
  }

  void Add(Rule rule, std::vector<Target> targets) {
    Measure measure = Prepare(std::move(rule), std::move(targets));
    if (measure.rule.unsupported.empty()) {
      plan_.measures.push_back(std::move(measure));
    } else {
      plan_.findings.push_back(NotChecked(measure, measure.rule.unsupported));
    }
  }

  static std::string NameIn(const Target& parent, const std::string& name) {
    if (parent.path.empty()) return name;
    return parent.name + (parent.type.kind == Kind::kList ? "[]" : '.' + name);
  }

  Target Child(const Target& parent, const Field& field) const {
    Target child{.name = NameIn(parent, field.name),
                 .position = parent.position,
                 .path = parent.path,
                 .type = field.type};
    if (parent.path.empty()) child.position = static_cast<size_t>(&field - schema_.fields.data());
    child.path.push_back(&field);
    // The engine reads INT96 in microseconds, which unlike nanoseconds reach the year 9999.
    if (!is_text_ && !field.IsNested() &&
        schema_.columns[field.column].physical == parquet::Physical::kInt96) {
      child.type.scale = 6;
    }
    return child;
  }

  const std::vector<Field>& FieldsOf(const Target& target) const {
    return target.path.empty() ? schema_.fields : target.Field().children;
  }

  void AddRule(const Rule& rule, const Property& property, const Target& target) {
    if (rule.columns.empty() || !rule.unsupported.empty()) {
      return Add(rule, target.path.empty() ? std::vector<Target>{} : std::vector{target});
    }
    std::vector<Target> parts;
    for (const std::string& name : rule.columns) {
      const auto field = std::ranges::find(FieldsOf(target), name, &Field::name);
      if (field == FieldsOf(target).end() || target.type.kind == Kind::kMap) {
        return Settle(NameIn(target, name), rule.name, false, "this column", "none");
      }
      parts.push_back(Child(target, *field));
      if (!property.fields) continue;
      const auto listed = std::ranges::find(*property.fields, name, &Property::name);
      if (listed != property.fields->end()) ReadTextAs(*listed, parts.back());
    }
    Add(rule, parts);
  }

  void MatchFields(const std::vector<Property>& properties, const std::vector<Field>& fields,
                   const Target& parent) {
    std::unordered_map<std::string_view, size_t> positions;
    for (size_t index = 0; index < fields.size(); ++index) {
      positions.emplace(fields[index].name, index);
    }
    std::vector<bool> is_listed(fields.size());
    for (const Property& property : properties) {
      const auto position = positions.find(property.name);
      const bool is_there = position != positions.end();
      if (!is_there && policy_.allow_missing && !IsRequired(property)) continue;
      Settle(NameIn(parent, property.name), "present", is_there, "this column",
             is_there ? "it" : "it missing");
      if (!is_there) continue;
      is_listed[position->second] = true;
      MatchField(property, Child(parent, fields[position->second]));
    }
    for (size_t index = 0; index < fields.size(); ++index) {
      const Field& field = fields[index];
      const bool is_repeat = is_listed[positions[field.name]];
      if (is_listed[index] || (policy_.allow_extra && !is_repeat)) continue;
      Settle(NameIn(parent, field.name), "extra", false,
             is_repeat ? "one column of this name" : "no such column",
             fmt::format("{} column of {}", is_repeat ? "a second" : "an extra", Spell(field)));
    }
  }

  // A CSV column is read as the most exact type that the contract gives it.
  void ReadTextAs(const Property& property, Target& target) const {
    if (!is_text_) return;
    target.text_format = property.text_format;
    for (const TypeRule& rule : property.types) {
      if (rule.text_reads_as) target.type = *rule.text_reads_as;
    }
  }

  // Returns false if the type is wrong. A column of nothing but nulls has every type.
  bool MatchType(const TypeRule& rule, Target target) {
    if (is_text_ && rule.text_reads_as) {
      target.type = *rule.text_reads_as;
      Add({.name = rule.name, .expected = rule.expected, .metric = Metric::kUnconvertible},
          {std::move(target)});
      return true;
    }
    const Field& field = target.Field();
    const bool passes = field.type.kind == Kind::kNull || rule.accepts(field);
    Settle(target.name, rule.name, passes, rule.expected, Spell(field));
    return passes;
  }

  void MatchField(const Property& property, Target target) {
    ReadTextAs(property, target);
    const bool has_type = std::ranges::all_of(
        property.types, [&](const TypeRule& rule) { return MatchType(rule, target); });
    for (const Rule& rule : property.rules) AddRule(rule, property, target);
    if (property.is_primary_key && target.Field().repetition_level == 0) key_.push_back(target);
    if (property.is_primary_key && target.Field().repetition_level > 0) {
      Add({.name = "primaryKey", .unsupported = "a key cannot be inside a list"}, {target});
    }
    if (has_type && target.type.kind != Kind::kNull) MatchParts(property, target);
  }

  void MatchParts(const Property& property, const Target& target) {
    const Field& field = target.Field();
    if (property.fields && field.type.kind == Kind::kStruct) {
      MatchFields(*property.fields, field.children, target);
    } else if (property.fields && field.type.kind == Kind::kMap) {
      Add({.name = "properties", .unsupported = "the keys of a map are not columns"}, {target});
    } else if (property.fields) {
      Settle(target.name, "properties", false, "a struct", Spell(field));
    }
    for (const Property& item : property.items) {
      if (field.type.kind == Kind::kList) {
        MatchField(item, Child(target, field.children[0]));
      } else {
        Settle(target.name, "items", false, "a list", Spell(field));
      }
    }
  }

  const Policy& policy_;
  const parquet::Schema& schema_;
  bool is_text_;
  std::vector<Target> key_;
  Plan plan_;
};

}  // namespace

Plan MakePlan(const Contract& contract, const Policy& policy, const parquet::Schema& schema,
              bool is_text) {
  return Planner(policy, schema, is_text).Run(contract);
}

}  // namespace lakelet::contract
