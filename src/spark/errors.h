#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

// Errors read "[CLASS] what happened SQLSTATE: 22012", with Spark's class and state.
namespace lakelet::spark {

// The class of what Spark does and Lakelet does not.
inline constexpr std::string_view kUnsupported = "LAKELET_UNSUPPORTED";

// The longest text, array or binary that a function may make, and the deepest nesting.
inline constexpr int64_t kMaxValueSize = int64_t{1} << 30;
inline constexpr int64_t kMaxElements = 100'000'000;
inline constexpr int kMaxNesting = 200;
inline constexpr int kMaxExpressionDepth = 900;

// An error at a place in the statement's text, counted in bytes.
class PlacedError : public Error {
 public:
  PlacedError(const Error& error, size_t position) : Error(error), position_(position) {}
  size_t Position() const { return position_; }

 private:
  size_t position_;
};

Error Classified(std::string_view error_class, std::string_view message);

[[noreturn]] void Throw(std::string_view error_class, fmt::string_view format,
                        fmt::format_args arguments);

template <class... Args>
[[noreturn]] void Fail(std::string_view error_class, fmt::format_string<const Args&...> format,
                       const Args&... arguments) {
  Throw(error_class, format.get(), fmt::make_format_args(arguments...));
}

// Says that `what` is not supported.
[[noreturn]] void Refuse(std::string_view what);

// Each is empty if the message has none.
std::string_view ErrorClassOf(std::string_view message);
std::string_view SqlStateOf(std::string_view message);

// Whether a value is to blame, and not the statement, so that a `try_` function gives NULL.
bool IsDataError(const Error& error);

// Gives a class and a state to an error of DuckDB's or of a lower layer's.
Error WithClass(const Error& error);

}  // namespace lakelet::spark
