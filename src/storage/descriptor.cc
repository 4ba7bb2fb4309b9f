#include "storage/descriptor.h"

#include <cerrno>

#include "base/error.h"

namespace lakelet::storage {

size_t Descriptor::ReadAt(uint64_t offset, std::span<char> out, std::string_view path) const {
  size_t done = 0;
  while (done < out.size()) {
    const ssize_t count =
        pread(number_, out.data() + done, out.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw SystemError(errno, "read", path);
    if (count > 0) done += static_cast<size_t>(count);
  }
  return done;
}

void Descriptor::WriteAt(uint64_t offset, std::string_view bytes, std::string_view path) const {
  size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = pwrite(number_, bytes.data() + done, bytes.size() - done,
                                 static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) throw SystemError(errno, "write", path);
    if (count > 0) done += static_cast<size_t>(count);
  }
}

}  // namespace lakelet::storage
