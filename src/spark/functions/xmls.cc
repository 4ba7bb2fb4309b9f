// XML in strings. An attribute is a field named with a _ before it, and the text beside attributes
// or elements is the field _VALUE.

#include <cmath>
#include <map>
#include <pugixml.hpp>

#include "spark/functions/text_options.h"
#include "spark/variant.h"

namespace lakelet::spark {
namespace {

bool Load(pugi::xml_document& document, std::string_view text) {
  const bool parsed = document.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata, pugi::encoding_utf8);
  return parsed && !document.document_element().next_sibling().name()[0];
}

Datum Evaluated(Row& row, const pugi::xpath_query& query, const pugi::xml_document& document) {
  if (row.result == kBoolean) return query.evaluate_boolean(document);
  if (row.result == kString) return row.Keep(query.evaluate_string(document));
  if (row.result == kArray) {
    pugi::xpath_node_set nodes = query.evaluate_node_set(document);
    nodes.sort();
    Datums values;
    for (const pugi::xpath_node& node : nodes) {
      const bool element = node.node().type() == pugi::node_element;
      values.push_back(element ? Datum()
                               : row.Keep(node.attribute().empty() ? node.node().value()
                                                                   : node.attribute().value()));
    }
    return row.List(values);
  }
  const double number = query.evaluate_number(document);
  if (row.result.IsFloating()) return row.result == kFloat ? static_cast<float>(number) : number;
  const int64_t whole = SaturatedLong(number);
  const auto narrow = static_cast<int32_t>(std::clamp<int64_t>(whole, INT32_MIN, INT32_MAX));
  return row.result == kLong ? whole : row.result == kInt ? narrow : static_cast<int16_t>(narrow);
}

Datum Xpath(Row& row) {
  if (row.Text(0).empty() || row.Text(1).empty()) return {};
  pugi::xml_document document;
  if (!Load(document, row.Text(0)))
    Fail("MALFORMED_RECORD_IN_PARSING", "'{}' is not XML", row.Text(0));
  try {
    return Evaluated(row, pugi::xpath_query(std::string(row.Text(1)).c_str()), document);
  } catch (const pugi::xpath_exception& error) {
    Fail("INVALID_PARAMETER_VALUE", "The path '{}' is not valid: {}", row.Text(1), error.what());
  }
}

Datum Converted(const pugi::xml_node& element, const Type& type, const TextOptions& options,
                Row& row) {
  const auto scalar = [&](std::string_view text, const Type& wanted) {
    const std::optional<Datum> value = options.Read(Trimmed(text), wanted);
    if (!value && !Trimmed(text).empty()) Refuse("XML that does not match its schema");
    return value.value_or(Datum());
  };
  if (type != kStruct) {
    if (!element.find_child([](const auto& child) { return child.type() == pugi::node_element; })
             .empty()) {
      Refuse("reading XML elements as a simple value");
    }
    return scalar(element.text().get(), type);
  }
  Datums fields;
  for (const auto& [name, child] : type.Fields()) {
    Datums values;
    for (const pugi::xml_node& each : element.children(name.c_str())) {
      values.push_back(Converted(each, child == kArray ? child.Child(0) : child, options, row));
    }
    if (values.size() > 1 && child != kArray)
      Refuse("a repeated element for a field that is no array");
    const pugi::xml_attribute attribute = element.attribute(name.starts_with('_') ? &name[1] : "");
    if (!attribute.empty()) values = {scalar(attribute.value(), child)};
    if (name == "_VALUE" && !Trimmed(element.text().get()).empty())
      values = {scalar(element.text().get(), child)};
    fields.push_back(values.empty() ? Datum() : child == kArray ? row.List(values) : values.back());
  }
  return row.List(fields);
}

Type Inferred(const pugi::xml_node& element, const TextOptions& options, int depth) {
  if (depth > kMaxNesting) Refuse("XML that is nested so deeply");
  std::map<std::string, Type> members;
  for (const pugi::xml_attribute& attribute : element.attributes()) {
    if (!options.IsOn("excludeAttribute", false))
      members[fmt::format("_{}", attribute.name())] = options.Infer(attribute.value(), kLong);
  }
  for (const pugi::xml_node& child : element.children()) {
    if (child.type() != pugi::node_element) continue;
    const Type type = Inferred(child, options, depth + 1);
    const auto [place, first] = members.try_emplace(child.name(), type);
    if (!first)
      place->second = Type::Array(MergedType(
          place->second == kArray ? place->second.Child(0) : place->second, type, kString));
  }
  Type text = options.Infer(Trimmed(element.text().get()), kLong);
  if (members.empty() && depth > 0) return text;
  if (text != kVoid) members["_VALUE"] = text;
  std::vector<Field> fields;
  for (const auto& [name, type] : members) fields.push_back({name, type});
  return Type::Struct(std::move(fields));
}

void Append(pugi::xml_node parent, const std::string& name, const Datum& value, const Type& type,
            const TextOptions& options) {
  if (value.IsNull()) return;
  if (type == kMap || type == kBinary || type == kVariant ||
      (type == kArray && type.Child(0) == kArray)) {
    Refuse(fmt::format("{} in to_xml", type.Sql()));
  }
  if (type == kArray) {
    for (const Datum& item : value.Items()) Append(parent, name, item, type.Child(0), options);
  } else if (type == kStruct) {
    const pugi::xml_node element = parent.append_child(name.c_str());
    for (size_t i = 0; i < type.Fields().size(); ++i)
      Append(element, type.Fields()[i].name, value[i], type.Child(i), options);
  } else if (name.starts_with('_') && name != "_VALUE") {
    parent.append_attribute(&name[1]).set_value(std::string(options.Write(value, type)).c_str());
  } else {
    (name == "_VALUE" ? parent : parent.append_child(name.c_str()))
        .text()
        .set(std::string(options.Write(value, type)).c_str());
  }
}

Datum ToXml(Row& row) {
  struct Writer : pugi::xml_writer {
    void write(const void* data, size_t size) override {
      text.append(static_cast<const char*>(data), size);
    }
    std::string text;
  } writer;
  pugi::xml_document document;
  Append(document.root(), "ROW", row[0], row.types[0], TextOptions(row, 1));
  document.print(writer, "    ");
  std::vector<std::string> parts;
  for (const std::string_view part : Split(Trimmed(writer.text), " />")) parts.emplace_back(part);
  return row.Keep(Join(parts, "/>"));
}

Term Checked(Call& call) {
  TextOptions::Check(call, 1, "excludeattribute");
  return call.Run(kString);
}

constexpr Function Path(std::string_view names, std::string_view signature) {
  return Scalar(names, signature, Xpath).With(kNoCasts);
}

constexpr std::array kFunctions = {
    Path("xpath", "string, string -> array<string>"),
    Path("xpath_boolean", "string, string -> boolean"),
    Path("xpath_string", "string, string -> string"),
    Path("xpath_short", "string, string -> smallint"),
    Path("xpath_int", "string, string -> int"),
    Path("xpath_long", "string, string -> bigint"),
    Path("xpath_float", "string, string -> float"),
    Path("xpath_double xpath_number", "string, string -> double"),
    Scalar("from_xml", "string, string, map<string,string>?",
           [](Row& row) {
             const TextOptions options(row, 2);
             pugi::xml_document document;
             if (!Load(document, row.Text(0))) Refuse("from_xml of text that is not XML");
             return Converted(document.document_element(), row.result, options, row);
           })
        .With(kNoCasts)
        .Planned([](Call& call) {
          TextOptions::Check(call, 2, "");
          const Type type = SchemaArgument(call);
          if (type != kStruct) call.Mismatch();
          return call.Run(type);
        })
        .Shown("$name($1)"),
    Scalar("to_xml", "struct, map<string,string>? -> string", ToXml)
        .Planned(Checked)
        .Shown("$name($1)"),
    Scalar("schema_of_xml", "string, map<string,string>? -> string",
           [](Row& row) {
             pugi::xml_document document;
             if (!Load(document, row.Text(0)))
               Fail("MALFORMED_RECORD_IN_PARSING", "'{}' is not XML", row.Text(0));
             return row.Keep(
                 WithoutVoid(Inferred(document.document_element(), TextOptions(row, 1), 0)).Sql());
           })
        .With(kNoCasts)
        .Planned([](Call& call) {
          if (call.Fixed(0).IsNull()) call.Mismatch();
          return Checked(call);
        })
        .Shown("$name($1)"),
};

}  // namespace

Family XmlFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
