#include "server/runs/notebook_steps.h"

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "server/notebook.h"
#include "server/runs/sql_session.h"
#include "server/services/workspace.h"
#include "server/text.h"
#include "spark/syntax/tokens.h"

namespace lakelet::server {
namespace {

constexpr size_t kSteps = 100'000;
constexpr size_t kBytes = size_t{64} << 20;

class Reader {
 public:
  explicit Reader(Context& context) : context_(context) {}

  void AddNotebook(const std::string& path) {
    const WorkspaceNotebook notebook = ReadNotebook(context_, path);
    if (std::ranges::find(open_, notebook.path) != open_.end())
      throw Invalid("The notebook {} would %run itself, in a cycle", notebook.path);
    bytes_ += notebook.source.size();
    if (bytes_ > kBytes || open_.size() >= 100)
      throw Invalid("With what it runs, a notebook can have {} bytes, 100 deep", kBytes);
    open_.push_back(notebook.path);
    size_t number = 0;
    for (const std::string& cell : CellsOf(notebook.source, notebook.language))
      AddCell(cell, Lower(notebook.language), fmt::format("{}, cell {}", notebook.path, ++number));
    open_.pop_back();
  }

  Json steps = Json::array();

 private:
  void AddCell(std::string_view text, std::string kind, const std::string& place) {
    if (text.starts_with('%')) {
      const std::string magic(text.substr(1, text.find_first_of(" \t\n") - 1));
      // Any other is one of IPython's.
      kind = "python";
      if (IsOneOf(magic, "python sql scala r sh pip fs run md md-sandbox skip")) {
        kind = magic;
        text.remove_prefix(magic.size() + 1);
      }
    }
    if (IsOneOf(kind, "scala r"))
      throw Invalid("{} is in {}, and only Python and SQL run here", place, Upper(kind));
    if (kind == "run") {
      AddRun(text, place);
    } else if (kind == "sql") {
      for (const std::string& statement : StatementsOf(text)) AddStatement(statement, place);
    } else if (!IsOneOf(kind, "md md-sandbox skip")) {
      Add(kind, Trim(text), place);
    }
  }

  // As in `%run ./setup $region="west"`.
  void AddRun(std::string_view text, const std::string& place) {
    std::istringstream words{std::string(text)};
    std::string path;
    words >> std::quoted(path);
    for (std::string name, value; std::getline(words >> std::ws, name, '=');) {
      if (!name.starts_with('$') || !(words >> std::quoted(value)))
        throw Invalid(R"({}: a %run stands alone in its cell, as in %run ./other $name="value")",
                      place);
      Add("argument", value, place)["name"] = name.substr(1);
    }
    AddNotebook((std::filesystem::path(open_.back()).parent_path() / path).lexically_normal());
  }

  // As in CREATE WIDGET TEXT name DEFAULT 'value'.
  void AddStatement(const std::string& sql, const std::string& place) {
    std::string first;
    std::string second;
    std::istringstream(sql) >> first >> second;
    if (Upper(second) != "WIDGET" || !IsOneOf(Upper(first), "CREATE REMOVE")) {
      Add("sql", sql, place);
    } else if (Upper(first) == "CREATE") {
      const spark::Tokens tokens = spark::Tokenize(sql);
      if (tokens.size() < 7 || tokens[4].key != "default")
        throw Invalid("{}: write CREATE WIDGET TEXT name DEFAULT 'value'", place);
      Add("widget", tokens[5].text, place)["name"] = tokens[3].text;
    }
  }

  Json& Add(const std::string& kind, std::string_view text, const std::string& place) {
    if (steps.size() >= kSteps)
      throw Invalid("A notebook can have {} cells and statements", kSteps);
    return steps.emplace_back(Json{{"kind", kind}, {"text", text}, {"place", place}});
  }

  Context& context_;
  std::vector<std::string> open_;
  size_t bytes_ = 0;
};

}  // namespace

Json StepsOf(Context& context, const std::string& path) {
  Reader reader(context);
  reader.AddNotebook(path);
  return std::move(reader.steps);
}

}  // namespace lakelet::server
