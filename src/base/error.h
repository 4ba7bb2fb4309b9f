#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace lakelet {

enum class ErrorKind : uint8_t {
  kUsage,        // a wrong argument or option
  kNotFound,     // a file or a name that does not exist
  kInvalidData,  // a file that breaks the rules of its format
  kUnsupported,  // valid, but not something that Lakelet does
  kLimit,        // past a limit in base/limits.h, or out of memory
  kIo,           // the operating system refused
  kQuery,        // a statement that does not parse, bind or run
  kInterrupted,  // cancelled by the user
};

// The one exception that Lakelet throws. Its message names the file or table, the place in it, and
// the way out. It may hold users' text, so whoever shows it escapes it.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  Error(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), kind_(kind) {}

  ErrorKind Kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

// The error for a system call that set `errno` to `number`, as "Cannot `action` 'path': reason".
Error SystemError(int number, std::string_view action, std::string_view path);

}  // namespace lakelet
