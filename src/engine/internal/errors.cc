#include "engine/internal/errors.h"

#include <string>

#include "engine/internal/way_out.h"
#include "render/escape.h"

namespace lakelet::engine {
namespace {

using duckdb::ExceptionType;

constexpr const char* kKindKey = "lakelet_kind";

ErrorKind KindOf(ExceptionType type) {
  switch (type) {
    case ExceptionType::INTERRUPT:
      return ErrorKind::kInterrupted;
    case ExceptionType::OUT_OF_MEMORY:
      return ErrorKind::kLimit;
    case ExceptionType::IO:
    case ExceptionType::PERMISSION:
      return ErrorKind::kIo;
    case ExceptionType::NOT_IMPLEMENTED:
    case ExceptionType::MISSING_EXTENSION:
      return ErrorKind::kUnsupported;
    default:
      return ErrorKind::kQuery;
  }
}

}  // namespace

Error FromDuckDb(const duckdb::ErrorData& error) {
  if (const auto kind = error.ExtraInfo().find(kKindKey); kind != error.ExtraInfo().end()) {
    return {static_cast<ErrorKind>(std::stoi(kind->second)), "{}", error.RawMessage()};
  }
  // DuckDB gives no type to an exception that is not its own.
  const bool foreign = error.Type() == ExceptionType::INVALID;
  return {KindOf(error.Type()), "{}", foreign ? error.RawMessage() : WithWayOut(error)};
}

duckdb::Exception ToDuckDb(const Error& error) {
  // The message travels as JSON, which cannot carry a file's bytes unless they are UTF-8.
  return {{{kKindKey, std::to_string(static_cast<int>(error.Kind()))}},
          error.Kind() == ErrorKind::kInterrupted ? ExceptionType::INTERRUPT : ExceptionType::IO,
          render::Printable(error.what())};
}

}  // namespace lakelet::engine
