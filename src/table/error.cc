#include "table/error.h"

namespace lakelet::table {

std::string_view CodeOf(const std::exception& exception) {
  if (const auto* ours = dynamic_cast<const TableError*>(&exception)) {
    if (ours->fault == Fault::kUnknownName) return "name";
    if (ours->fault != Fault::kOther) return "type";
  }
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) return "limit";
  const auto* error = dynamic_cast<const Error*>(&exception);
  switch (error != nullptr ? error->Kind() : ErrorKind::kIo) {
    case ErrorKind::kUsage:
      return "value";
    case ErrorKind::kNotFound:
      return "not_found";
    case ErrorKind::kInvalidData:
      return "invalid_data";
    case ErrorKind::kUnsupported:
      return "unsupported";
    case ErrorKind::kLimit:
      return "limit";
    case ErrorKind::kIo:
      return "io";
    case ErrorKind::kInterrupted:
      return "interrupted";
    default:
      return "query";
  }
}

std::string WithoutSql(const Error& error) {
  const std::string_view message = error.what();
  return std::string(message.substr(0, message.find("\n\nLINE ")));
}

}  // namespace lakelet::table
