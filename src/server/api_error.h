#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace lakelet::server {

// A request that is refused. The SDKs choose their exception by the code, and else by the status.
class ApiError : public std::runtime_error {
 public:
  template <class... Args>
  ApiError(int status, std::string code, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)),
        status_(status),
        code_(std::move(code)) {}

  int Status() const { return status_; }
  const std::string& Code() const { return code_; }

 private:
  int status_;
  std::string code_;
};

template <class... Args>
ApiError Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return {400, "INVALID_PARAMETER_VALUE", format, std::forward<Args>(args)...};
}

template <class... Args>
ApiError Missing(fmt::format_string<Args...> format, Args&&... args) {
  return {404, "RESOURCE_DOES_NOT_EXIST", format, std::forward<Args>(args)...};
}

template <class... Args>
ApiError Taken(fmt::format_string<Args...> format, Args&&... args) {
  return {400, "RESOURCE_ALREADY_EXISTS", format, std::forward<Args>(args)...};
}

template <class... Args>
ApiError Unimplemented(fmt::format_string<Args...> format, Args&&... args) {
  return {501, "NOT_IMPLEMENTED", format, std::forward<Args>(args)...};
}

}  // namespace lakelet::server
