#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>

#include "contract/odcs.h"
#include "contract/type_rules.h"
#include "parquet/meaning.h"

namespace lakelet::contract {
namespace {

using parquet::Field;
using parquet::Kind;

// The standard has none for bytes, or for a column that is always null.
std::string LogicalTypeOf(const Field& field) {
  if (field.type.kind == Kind::kDecimal) return "number";
  for (const char* name :
       {"string", "integer", "number", "boolean", "date", "timestamp", "time", "object", "array"}) {
    if (const auto rule = LogicalTypeRule(name, false); rule && rule->accepts(field)) return name;
  }
  return "";
}

// Quotes what other readers of YAML would take for a number, a date or a boolean.
void WriteName(YAML::Emitter& out, const char* key, const std::string& name) {
  bool flag = false;
  const bool is_plain = !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
                        !YAML::convert<bool>::decode(YAML::Node(name), flag);
  out << key << (is_plain ? YAML::Auto : YAML::DoubleQuoted) << name;
}

void WriteProperties(YAML::Emitter& out, const std::vector<Field>& fields, bool is_text);

void WriteTypes(YAML::Emitter& out, const Field& field, bool is_text) {
  const Kind kind = field.type.kind;
  if (const std::string logical = LogicalTypeOf(field); !logical.empty()) {
    out << "logicalType" << logical;
  }
  if (!is_text && kind != Kind::kStruct && kind != Kind::kList && kind != Kind::kNull) {
    // The name of a field inside a map can make a spelling that does not read back.
    const std::string name = field.type.is_utc ? StoredTypeName(field) : MeantTypeName(field);
    const std::optional<TypeRule> rule = PhysicalTypeRule(name);
    out << "physicalType" << (rule && rule->accepts(field) ? name : StoredTypeName(field.type));
  }
  if (!field.nullable) out << "required" << true;
  if (kind == Kind::kStruct) WriteProperties(out, field.children, is_text);
  if (kind == Kind::kList) {
    out << "items" << YAML::BeginMap;
    WriteTypes(out, field.children[0], is_text);
    out << YAML::EndMap;
  }
}

void WriteProperties(YAML::Emitter& out, const std::vector<Field>& fields, bool is_text) {
  out << "properties" << YAML::BeginSeq;
  for (const Field& field : fields) {
    out << YAML::BeginMap;
    WriteName(out, "name", field.name);
    WriteTypes(out, field, is_text);
    out << YAML::EndMap;
  }
  out << YAML::EndSeq;
}

}  // namespace

std::string DraftContract(const parquet::Schema& schema, const std::string& table, bool is_text) {
  YAML::Emitter out;
  out << YAML::BeginMap << "apiVersion" << "v3.1.0" << "kind" << "DataContract";
  WriteName(out, "id", table);
  out << "version" << "1.0.0" << "status" << "draft";
  out << "schema" << YAML::BeginSeq << YAML::BeginMap;
  WriteName(out, "name", table);
  WriteProperties(out, schema.fields, is_text);
  out << YAML::EndMap << YAML::EndSeq << YAML::EndMap;
  return std::string(out.c_str()) + '\n';
}

}  // namespace lakelet::contract
