#pragma once

#include <functional>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "workbook/package.h"

// The XML parts of a package. Here names are without their namespace's prefix.
namespace lakelet::workbook {

using Element = pugi::xml_node;

// Empty for a node that is no element.
std::string_view NameOf(Element element);

// Empty if there is none of that name.
std::string_view AttributeOf(Element element, std::string_view name);

// Appends the text that is directly inside it.
void AppendText(Element element, std::string& out);

// For a small part whose attributes say everything. An element that is offered in several forms is
// visited in its fallback alone.
void ForEachElement(const Package& package, const std::string& part,
                    const std::function<void(std::string_view name, Element)>& visit);

// Beyond this, threads would only wait for the one that unpacks.
inline constexpr size_t kMostWorkers = 4;

// Reads a part that is mostly one long list, in pieces, so that it is never whole in memory.
struct ListReader {
  std::string_view list;  // the root's child that holds the items, or empty for the root itself
  std::string_view item;
  std::function<void(Element item, size_t worker)> read;  // on several threads at once
  std::function<void(size_t worker)> end_piece;           // one at a time, in the order of the part
};

void ReadList(const Package& package, const std::string& part, const ListReader& reader);

}  // namespace lakelet::workbook
