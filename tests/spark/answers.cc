// dialect_answers HOME: runs statements in one session of the `databricks` dialect, and goes on
// after an error. Each line of input is a statement as a JSON string, and each line of output its
// answer, as differential.py describes them.

#include <iostream>

#include "base/error.h"
#include "engine/session.h"
#include "spark/json.h"
#include "spark/text.h"

namespace {

using lakelet::spark::Join;
using lakelet::spark::JsonString;

std::string Answer(lakelet::engine::Result result) {
  std::vector<std::string> names;
  std::vector<std::string> types;
  std::vector<std::string> rows;
  for (const auto& column : result.Columns()) {
    names.push_back(JsonString(column.name));
    types.push_back(JsonString(column.type));
  }
  for (const auto& row : result.ReadAll()) {
    std::vector<std::string> values;
    for (const auto& value : row) values.push_back(value ? JsonString(*value) : "null");
    rows.push_back("[" + Join(values, ",") + "]");
  }
  return fmt::format(R"({{"names":[{}],"types":[{}],"rows":[{}]}})", Join(names, ","),
                     Join(types, ","), Join(rows, ","));
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const lakelet::engine::Database database({.home = arguments[1], .threads = 1});
  lakelet::engine::Session session(database, {.dialect = lakelet::engine::Dialect::kDatabricks});
  for (std::string line; std::getline(std::cin, line);) {
    try {
      lakelet::spark::Context memory(lakelet::spark::Environment{});
      std::cout << Answer(session.Execute(lakelet::spark::ParseJson(line, memory)->text));
    } catch (const lakelet::Error& error) {
      std::cout << R"({"message":)" << JsonString(lakelet::spark::MakeValid(error.what())) << "}";
    }
    std::cout << '\n' << std::flush;
  }
}
