#include "base/uuid.h"

#include <sys/random.h>

#include <cerrno>

#include "base/error.h"

namespace lakelet {

Uuid RandomUuid() {
  Uuid uuid{};
  if (getentropy(uuid.data(), uuid.size()) != 0) throw SystemError(errno, "read", "random bytes");
  uuid[6] = (uuid[6] & 0x0F) | 0x40;
  uuid[8] = (uuid[8] & 0x3F) | 0x80;
  return uuid;
}

std::string UuidText(const Uuid& uuid) {
  std::string text;
  for (size_t i = 0; i < uuid.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", uuid[i]);
  }
  return text;
}

}  // namespace lakelet
