#pragma once

#include <exception>
#include <utility>

#include "base/error.h"
#include "engine/internal/duckdb.h"

// Errors cross the border with DuckDB here, in both directions. DuckDB keeps only the text of a
// foreign exception, so an Error that is to keep its kind travels as one of DuckDB's own.
namespace lakelet::engine {

Error FromDuckDb(const duckdb::ErrorData& error);
duckdb::Exception ToDuckDb(const Error& error);

// Runs code that calls DuckDB. Whatever it throws comes out as an Error.
template <class Function>
decltype(auto) Translated(Function&& function) {
  try {
    return std::forward<Function>(function)();
  } catch (const Error&) {
    throw;
  } catch (const std::exception& exception) {
    throw FromDuckDb(duckdb::ErrorData(exception));
  }
}

// Runs code that DuckDB calls. An Error that it throws reaches the user with its kind. Without this
// it keeps its message, but becomes kQuery.
template <class Function>
decltype(auto) Guard(Function&& function) {
  try {
    return std::forward<Function>(function)();
  } catch (const Error& error) {
    throw ToDuckDb(error);
  }
}

template <auto function>
struct GuardedFunction;

template <class Return, class... Args, Return (*function)(Args...)>
struct GuardedFunction<function> {
  static Return Call(Args... args) {
    return Guard([&]() -> Return { return function(std::forward<Args>(args)...); });
  }
};

// A callback inside `Guard`: `TableFunction("name", {}, kGuarded<Scan>, kGuarded<Bind>)`.
template <auto function>
inline constexpr auto kGuarded = &GuardedFunction<function>::Call;

}  // namespace lakelet::engine
