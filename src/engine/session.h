#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/database.h"
#include "engine/result.h"

namespace lakelet::engine {

struct Datum;

enum class Dialect : uint8_t { kDuckDb, kDatabricks };

struct SessionOptions {
  Dialect dialect = Dialect::kDuckDb;
  // Told what the user should know but need not act on. Called from any thread, one at a time, and
  // must not use the session. The text may hold users' text, so whoever shows it escapes it.
  std::function<void(std::string_view)> on_notice;
  // Whether `CurrentProgress` gives fractions, which costs a little.
  bool track_progress = false;
};

// A value for `$name` or `:name`, or without a name for the `?` or `$1` at its own position.
struct Parameter {
  std::variant<std::monostate, bool, int64_t, double, std::string, const Datum*> value;
  std::string name;
  std::string type;  // in the `databricks` dialect, one such as DATE to cast the value to
};

struct Progress {
  bool running = false;
  std::optional<double> fraction;  // from 0 to 1, if it can be told
};

// One user's settings, temporary tables and transaction. For one thread at a time, except where
// noted. Everything here throws Error.
class Session {
 public:
  explicit Session(const Database& database, SessionOptions options = {});
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  // Runs one statement.
  Result Execute(std::string_view sql, const std::vector<Parameter>& parameters = {});

  // Runs any number of statements, up to the first that fails. Each is parsed once the one before
  // it is over, and rows that `on_result` leaves unread are read and dropped.
  void ExecuteScript(std::string_view sql, const std::function<void(Result&)>& on_result);

  // Makes the statement or script in progress, and the reading of its result, throw kInterrupted.
  // It has no effect on the next. Callable from any thread.
  void Interrupt();

  // Of the statement in progress. Callable from any thread.
  Progress CurrentProgress() const;

  // For a shell. Whether the text ends with a semicolon that is outside quotes and comments.
  bool EndsStatement(std::string_view sql) const;

  // For a shell. What could finish the last word of `sql`, the likeliest first.
  struct Completion {
    size_t start;  // of the text to replace
    std::string text;
  };
  std::vector<Completion> Complete(std::string_view sql);

  struct Impl;
  Impl& Internals() const { return *impl_; }

 private:
  std::unique_ptr<Impl> impl_;
};

}  // namespace lakelet::engine
