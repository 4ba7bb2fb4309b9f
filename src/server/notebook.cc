#include "server/notebook.h"

#include <algorithm>
#include <array>

#include "server/api_error.h"
#include "server/json.h"
#include "server/text.h"

namespace lakelet::server {
namespace {

constexpr std::string_view kHeader = " Databricks notebook source";
constexpr std::string_view kDivider = " COMMAND ----------";

struct Language {
  std::string_view name;
  std::string_view extension;
  std::string_view comment;
};

constexpr auto kLanguages = std::to_array<Language>(
    {{"PYTHON", "py", "#"}, {"SQL", "sql", "--"}, {"SCALA", "scala", "//"}, {"R", "r", "#"}});

const Language& LanguageNamed(std::string_view name) {
  const auto* found = std::ranges::find(kLanguages, name, &Language::name);
  return found == kLanguages.end() ? kLanguages[0] : *found;
}

std::string_view WithoutMark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

Json ParseJupyter(std::string_view ipynb) {
  Json notebook = ParseJson(ipynb);
  if (!Field(notebook, "cells").is_array()) throw Invalid("A Jupyter notebook must have cells");
  return notebook;
}

}  // namespace

std::string LanguageOfName(std::string_view name) {
  for (const Language& language : kLanguages) {
    if (Lower(name).ends_with(fmt::format(".{}", language.extension)))
      return std::string(language.name);
  }
  return "";
}

std::string_view ExtensionOf(std::string_view language) {
  return LanguageNamed(language).extension;
}

bool HasNotebookHeader(std::string_view text) {
  return std::ranges::any_of(kLanguages, [&](const Language& language) {
    return WithoutMark(text).starts_with(fmt::format("{}{}", language.comment, kHeader));
  });
}

std::vector<std::string> CellsOf(std::string_view source, std::string_view language) {
  const std::string comment(LanguageNamed(language).comment);
  const std::string magic = comment + " MAGIC";
  std::vector<std::string> cells(1);
  for (std::string& line : Split(WithoutMark(source), '\n')) {
    if (line.ends_with('\r')) line.pop_back();
    if (Trim(line) == comment + std::string(kDivider)) {
      cells.emplace_back();
    } else if (!HasNotebookHeader(line) && !line.starts_with(comment + " DBTITLE")) {
      const bool is_magic = line == magic || line.starts_with(magic + " ");
      cells.back().append(line, is_magic ? std::min(magic.size() + 1, line.size()) : 0) += '\n';
    }
  }
  for (std::string& cell : cells) cell = std::string(Trim(cell));
  std::erase(cells, "");
  return cells;
}

std::string LanguageOfJupyter(std::string_view ipynb) {
  const Json metadata = Members(ParseJupyter(ipynb), "metadata");
  return std::string(LanguageNamed(Upper(Text(Members(metadata, "language_info"), "name"))).name);
}

std::string JupyterToSource(std::string_view ipynb, std::string_view language) {
  const std::string_view comment = LanguageNamed(language).comment;
  std::string source = fmt::format("{}{}\n", comment, kHeader);
  const Json notebook = ParseJupyter(ipynb);
  bool first = true;
  for (const Json& cell : Items(notebook, "cells")) {
    std::string text = Text(cell, "cell_type") == "code" ? "" : "%md\n";
    // A string counts as a list of one.
    for (const Json& piece : Field(cell, "source")) text += piece.get<std::string>();
    if (!std::exchange(first, false)) source += fmt::format("\n{}{}\n\n", comment, kDivider);
    for (const std::string& line : Split(text, '\n'))
      source += text.starts_with('%') ? fmt::format("{} MAGIC {}\n", comment, line) : line + "\n";
  }
  return source;
}

std::string SourceToJupyter(std::string_view source, std::string_view language) {
  Json notebook = {{"nbformat", 4}, {"nbformat_minor", 4}, {"cells", Json::array()}};
  notebook["metadata"]["language_info"]["name"] = Lower(language);
  for (const std::string& text : CellsOf(source, language)) {
    Json cell = {{"cell_type", "markdown"}, {"metadata", Json::object()}};
    if (text.starts_with("%md\n") || text.starts_with("%md ")) {
      cell["source"] = text.substr(4);
    } else {
      cell.update({{"cell_type", "code"},
                   {"source", text},
                   {"outputs", Json::array()},
                   {"execution_count", nullptr}});
    }
    notebook["cells"].push_back(std::move(cell));
  }
  return Dump(notebook);
}

}  // namespace lakelet::server
