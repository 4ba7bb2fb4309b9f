#include "base/error.h"

#include <cerrno>
#include <system_error>

namespace lakelet {

Error SystemError(int number, std::string_view action, std::string_view path) {
  return {number == ENOENT ? ErrorKind::kNotFound : ErrorKind::kIo, "Cannot {} '{}': {}", action,
          path, std::generic_category().message(number)};
}

}  // namespace lakelet
