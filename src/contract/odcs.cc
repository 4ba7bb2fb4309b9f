#include "contract/odcs.h"

#include <fmt/ranges.h>

#include <set>

#include "base/error.h"
#include "base/limits.h"
#include "contract/odcs_parts.h"
#include "contract/type_rules.h"

namespace lakelet::contract {
namespace {

// Keys that say nothing about what a file must hold, and those that `ReadProperty` reads by name.
constexpr std::string_view kKeysWithoutRules =
    " id name physicalName description businessName authoritativeDefinitions tags customProperties "
    "dataGranularityDescription primaryKeyPosition partitioned partitionKeyPosition classification "
    "encryptedName transformSourceObjects transformLogic transformDescription examples "
    "criticalDataElement logicalTypeOptions ";

class ContractReader {
 public:
  ContractReader(const std::string& text, const std::string& path) : source_(text, path) {}

  Contract Read(std::string_view table) {
    const YAML::Node& root = source_.Root();
    if (!root.IsMap() || TextAt(root, "kind") != "DataContract") {
      source_.Fail(root,
                   "it lacks `kind: DataContract`, so it is not in the Open Data Contract "
                   "Standard. `lakelet inspect FILE --contract` drafts one that is");
    }
    const std::string version = TextAt(root, "apiVersion");
    if (!version.starts_with("v3.")) {
      source_.Fail(root, fmt::format("`apiVersion` must be v3.0.x or v3.1.x, not '{}'", version));
    }
    date_covers_times_ = version.starts_with("v3.0");
    source_.Entries(root, "the contract");  // refuses a key that is given twice
    Contract contract = ReadProperty(ChooseTable(table), 0);
    if (root["quality"]) {
      contract.rules.push_back(UnknownRule("quality", "it belongs under a table in `schema`"));
    }
    return contract;
  }

 private:
  std::string TextAt(const YAML::Node& map, const char* key) {
    const YAML::Node value = map[key];
    return value && !value.IsNull() ? source_.Text(value, key) : "";
  }

  YAML::Node ChooseTable(std::string_view wanted) {
    const YAML::Node schema = source_.Root()["schema"];
    if (!schema || schema.size() == 0) source_.Fail(source_.Root(), "`schema` lists no table");
    std::vector<std::string> names;
    for (const YAML::Node& table : source_.Items(schema, "schema")) {
      source_.Entries(table, "a table");
      names.push_back(TextAt(table, "name"));
      const bool is_named = names.back() == wanted || TextAt(table, "physicalName") == wanted;
      if (wanted.empty() ? schema.size() == 1 : is_named) return table;
    }
    source_.Fail(schema,
                 fmt::format("name one of its tables with --table: {}", fmt::join(names, ", ")));
  }

  // At depth 0 this is the table, whose own type names no column's.
  Property ReadProperty(const YAML::Node& node, int depth) {
    if (depth > limits::kParquetNesting) source_.Fail(node, "the properties nest too deeply");
    Property property;
    for (const auto& [key, value] : source_.Entries(node, "a property")) {
      const bool is_type = key == "logicalType" || key == "physicalType";
      if (IsAmong(key, kKeysWithoutRules) || (is_type && depth == 0)) continue;
      if (key == "properties") {
        property.fields = ReadFields(value, depth);
      } else if (key == "quality") {
        for (const YAML::Node& entry : source_.Items(value, key)) {
          ReadQuality(source_, entry, property);
        }
      } else if (depth == 0 || !ReadColumnKey(key, value, depth, property)) {
        property.rules.push_back(UnknownRule(key));
      }
    }
    property.name = TextAt(node, "physicalName");
    if (property.name.empty()) property.name = TextAt(node, "name");
    if (const YAML::Node options = node["logicalTypeOptions"]; options && !options.IsNull()) {
      ReadTypeOptions(source_, options, TextAt(node, "logicalType"), property);
    }
    return property;
  }

  std::vector<Property> ReadFields(const YAML::Node& list, int depth) {
    std::vector<Property> fields;
    std::set<std::string> names;
    for (const YAML::Node& node : source_.Items(list, "properties")) {
      const std::string& name = fields.emplace_back(ReadProperty(node, depth + 1)).name;
      if (name.empty() && !node["name"]) source_.Fail(node, "a property has no `name`");
      if (!names.insert(name).second) source_.Fail(node, fmt::format("'{}' is listed twice", name));
    }
    return fields;
  }

  // Returns whether the key is known.
  bool ReadColumnKey(const std::string& key, const YAML::Node& value, int depth,
                     Property& property) {
    if (key == "logicalType" || key == "physicalType") {
      ReadType(key, source_.Text(value, key), property);
    } else if (key == "required") {
      if (source_.Flag(value, key)) property.rules.push_back(RequiredRule(key));
    } else if (key == "unique") {
      if (!source_.Flag(value, key)) return true;
      property.rules.push_back(
          {.name = key, .expected = "no duplicates", .metric = Metric::kDuplicates});
    } else if (key == "primaryKey") {
      property.is_primary_key = source_.Flag(value, key);
      if (property.is_primary_key) property.rules.push_back(RequiredRule(key));
    } else if (key == "items") {
      property.items.push_back(ReadProperty(value, depth + 1));
    } else {
      return false;
    }
    return true;
  }

  void ReadType(const std::string& key, const std::string& name, Property& property) const {
    const bool is_logical = key == "logicalType";
    if (auto rule =
            is_logical ? LogicalTypeRule(name, date_covers_times_) : PhysicalTypeRule(name)) {
      // From the least exact to the most, whatever their order in the file.
      property.types.insert(is_logical ? property.types.begin() : property.types.end(), *rule);
    } else {
      property.rules.push_back(
          UnknownRule(key, fmt::format("Lakelet does not know the type '{}'", name)));
    }
    if (const std::optional<int> length = is_logical ? std::nullopt : DeclaredLength(name)) {
      property.rules.push_back(LengthRule(key, Metric::kLonger, *length, "character"));
    }
  }

  YamlSource source_;
  bool date_covers_times_ = false;
};

}  // namespace

Contract ParseContract(const std::string& text, const std::string& path, std::string_view table) {
  return ContractReader(text, path).Read(table);
}

Contract ReadContract(const storage::InputFile& file, std::string_view table) {
  if (file.Size() > limits::kContractBytes) {
    throw Error(ErrorKind::kLimit, "'{}' is over {} MiB, too large to be a contract", file.Path(),
                limits::kContractBytes >> 20U);
  }
  std::string text(file.Size(), '\0');
  file.ReadAt(0, text);
  return ParseContract(text, file.Path(), table);
}

}  // namespace lakelet::contract
