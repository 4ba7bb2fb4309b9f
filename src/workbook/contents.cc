#include "workbook/contents.h"

#include <filesystem>
#include <map>

#include "workbook/cell_text.h"
#include "workbook/xml.h"

namespace lakelet::workbook {
namespace {

struct Relationship {
  std::string type;  // the last word of its address, which the format's two editions share
  std::string part;
};

// What a part points to, by id. The empty name stands for the package itself.
std::map<std::string, Relationship> RelationshipsOf(const Package& package,
                                                    const std::filesystem::path& source) {
  const std::filesystem::path folder = source.parent_path();
  const std::string list = folder / "_rels" / (source.filename().string() + ".rels");
  std::map<std::string, Relationship> found;
  if (!package.Has(list)) return found;
  ForEachElement(package, list, [&](std::string_view name, Element element) {
    if (name != "Relationship") return;
    const std::string_view type = AttributeOf(element, "Type");
    found[std::string(AttributeOf(element, "Id"))] = {
        std::string(type.substr(type.rfind('/') + 1)),
        (folder / AttributeOf(element, "Target")).lexically_normal().relative_path()};
  });
  return found;
}

std::string PartOfType(const std::map<std::string, Relationship>& relationships,
                       std::string_view type) {
  for (const auto& [id, each] : relationships) {
    if (each.type == type) return each.part;
  }
  return "";
}

}  // namespace

Contents Contents::Of(const Package& package) {
  const std::string main = PartOfType(RelationshipsOf(package, ""), "officeDocument");
  if (main.ends_with(".bin") || package.Has("content.xml")) {
    throw Error(ErrorKind::kUnsupported, "'{}' is an {} file. Save it as .xlsx or CSV",
                package.Path(), main.empty() ? "OpenDocument" : ".xlsb");
  }
  if (main.empty()) {
    throw Error(ErrorKind::kInvalidData, "'{}' is a zip archive, not a table. Unpack it first",
                package.Path());
  }
  const auto relationships = RelationshipsOf(package, main);
  Contents contents{.strings_part = PartOfType(relationships, "sharedStrings"),
                    .styles_part = PartOfType(relationships, "styles")};
  ForEachElement(package, main, [&](std::string_view name, Element element) {
    if (name == "workbookPr") {
      contents.counts_from_1904 |=
          AttributeOf(element, "date1904") == "1" || AttributeOf(element, "date1904") == "true";
    }
    if (name != "sheet") return;
    const auto found = relationships.find(std::string(AttributeOf(element, "id")));
    if (found == relationships.end() || found->second.type != "worksheet") return;
    contents.sheets.push_back({std::string(AttributeOf(element, "name")), found->second.part,
                               AttributeOf(element, "state").ends_with("idden")});
    Unescape(contents.sheets.back().name, 0);
  });
  if (contents.sheets.empty()) {
    throw Error(ErrorKind::kInvalidData, "'{}' has no worksheet", package.Path());
  }
  return contents;
}

}  // namespace lakelet::workbook
