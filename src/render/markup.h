#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "render/row_source.h"

namespace lakelet::render {

// For the content or a quoted attribute of HTML or XML. Control codes are spelled out.
std::string EscapeMarkup(std::string_view text);

std::string HtmlTable(const std::vector<Column>& columns,
                      const std::vector<std::vector<std::optional<std::string>>>& rows);

}  // namespace lakelet::render
