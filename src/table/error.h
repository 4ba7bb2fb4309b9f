#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace lakelet::table {

// What the languages tell apart beyond an error's kind.
enum class Fault : uint8_t { kOther, kArgumentType, kColumnType, kUnknownName };

class TableError : public Error {
 public:
  template <class... Args>
  TableError(Fault cause, fmt::format_string<Args...> format, Args&&... args)
      : Error(cause == Fault::kUnknownName ? ErrorKind::kNotFound : ErrorKind::kUsage, format,
              std::forward<Args>(args)...),
        fault(cause) {}

  // The same error in other words, or put down to an earlier call.
  TableError(const Error& error, std::string_view message, std::string blamed = "")
      : Error(error.Kind(), "{}", message), call(std::move(blamed)) {
    if (const auto* known = dynamic_cast<const TableError*>(&error)) fault = known->fault;
  }

  Fault fault = Fault::kOther;
  std::string call;  // the method whose step failed, if it is not the one that is running
};

// "type", "value", "name", "not_found", "invalid_data", "unsupported", "limit", "io", "query" or
// "interrupted", from which a language chooses its own class of error.
std::string_view CodeOf(const std::exception& exception);

// Without the SQL that the engine quotes, which the user did not write.
std::string WithoutSql(const Error& error);

}  // namespace lakelet::table
