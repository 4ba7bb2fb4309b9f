#include "render/markup.h"

#include <fmt/format.h>

#include "render/escape.h"

namespace lakelet::render {

std::string EscapeMarkup(std::string_view text) {
  std::string out;
  for (const char byte : Printable(text)) {
    if (std::string_view("&<>\"'").find(byte) == std::string_view::npos) {
      out += byte;
    } else {
      out += fmt::format("&#{:d};", static_cast<int>(byte));
    }
    // XML has no way to write U+FFFE or U+FFFF, so they become U+FFFD.
    if (out.ends_with("\xEF\xBF\xBE") || out.ends_with("\xEF\xBF\xBF")) out.back() = '\xBD';
  }
  return out;
}

std::string HtmlTable(const std::vector<Column>& columns,
                      const std::vector<std::vector<std::optional<std::string>>>& rows) {
  const auto cell = [&](std::string_view tag, size_t column, const std::string& markup) {
    return fmt::format(R"(<{0} style="text-align:{1}">{2}</{0}>)", tag,
                       columns[column].numeric ? "right" : "left", markup);
  };
  // The classes keep a notebook from reading text between dollar signs as mathematics.
  std::string html = R"(<table class="tex2jax_ignore mathjax_ignore"><thead><tr>)";
  for (size_t column = 0; column < columns.size(); ++column) {
    html += cell("th", column,
                 fmt::format("{}<br><small>{}</small>", EscapeMarkup(columns[column].name),
                             EscapeMarkup(columns[column].type)));
  }
  html += "</tr></thead><tbody>\n";
  for (const auto& row : rows) {
    html += "<tr>";
    for (size_t column = 0; column < columns.size(); ++column) {
      html += cell("td", column, row[column] ? EscapeMarkup(*row[column]) : "<em>NULL</em>");
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table>";
}

}  // namespace lakelet::render
