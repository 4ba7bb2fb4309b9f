#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/packed.h"
#include "engine/session.h"
#include "table/arguments.h"

// The table API as a language's binding sees it: verbs by name, with named arguments.
namespace lakelet::table {

struct Host {
  Spelling spelling = Spelling::kCamelCase;
  std::string downloader;  // the path of the program `lakelet-download`
};

struct Request {
  std::string verb;   // as the user's language spells it
  std::string table;  // empty for a verb of the database
  Datum arguments;
  std::optional<engine::PackedRows> rows;  // a quicker form of the argument `rows`
  size_t terminal_width = 0;               // or 0 for no limit
  // For the verbs that pass Arrow: creates a temporary view of that name, or takes a result.
  std::function<void(engine::Session&, const std::string&)> create_view;
  std::function<void(engine::Result)> take_result;
};

struct Reply {
  Datum value;  // for a verb that makes or changes a table, its name
  Names columns;
  std::vector<engine::PackedBatch> batches;
  std::string printed;  // for standard output, and safe for a terminal
  Names notices;        // likewise, for standard error
};

// The methods that simple-data-analysis has and we do not, in camel case. Calling one says so.
Names UnsupportedVerbs();

// One user's database of tables. Callable from any thread, and calls take turns.
class Workspace {
 public:
  // Checks the options. The engine starts with the first call, unless there is a file to open.
  Workspace(Datum options, Host host);
  ~Workspace();

  // Notes the name of a table that may get data later, or without one makes up a new name.
  std::string Declare(const std::string& name);

  // Throws an Error whose message names the method. See `CodeOf`.
  Reply Call(Request request);

  // Makes the call in progress throw kInterrupted, unless it is about to end.
  void Interrupt();

  // Stops any call and frees everything, without the saving that the verb `done` does.
  void Abandon();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lakelet::table
