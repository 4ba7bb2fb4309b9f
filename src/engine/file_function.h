#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/database.h"
#include "render/rows.h"

// Table functions over files that a layer above the engine carries out.
namespace lakelet::engine {

struct FileCall {
  std::vector<std::string> patterns;
  std::map<std::string, std::string> options;  // those given, as text

  // Empty, or false, if the option was not given.
  std::string Text(const std::string& name) const;
  bool Flag(const std::string& name) const { return Text(name) == "true"; }
};

// Lasts as long as the call. The functions are callable from any thread.
struct FileContext {
  const Database& database;  // for sessions of the function's own
  std::function<void(std::string_view)> notify;
  std::function<void()> throw_if_interrupted;
};

// Called in SQL as `name('pattern' or ['pattern', ...], option := value, ...)`.
struct FileFunction {
  enum class OptionType : uint8_t { kFlag, kText, kCount };

  std::string name;
  std::vector<std::pair<std::string, OptionType>> options;
  std::function<std::vector<render::Column>(const FileCall&)> columns;  // with types in SQL
  // Runs each time the statement does. A nested value is taken from its cell's JSON.
  std::function<std::vector<std::vector<render::Cell>>(const FileCall&, const FileContext&)> run;
};

void AddFileFunction(const Database& database, FileFunction function);

}  // namespace lakelet::engine
