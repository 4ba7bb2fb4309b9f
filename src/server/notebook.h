#pragma once

#include <string>
#include <string_view>
#include <vector>

// Databricks notebooks, as source files and as Jupyter's. A language is spelled as in the API.
namespace lakelet::server {

// Of a file name such as a.py. Empty if it has no notebook's extension.
std::string LanguageOfName(std::string_view name);
std::string_view ExtensionOf(std::string_view language);

bool HasNotebookHeader(std::string_view text);

// The cells of a source file. One in another language starts with its magic, such as %sql.
std::vector<std::string> CellsOf(std::string_view source, std::string_view language);

// These throw ApiError if `ipynb` is not a notebook.
std::string LanguageOfJupyter(std::string_view ipynb);
std::string JupyterToSource(std::string_view ipynb, std::string_view language);

std::string SourceToJupyter(std::string_view source, std::string_view language);

}  // namespace lakelet::server
