// Preloaded into the program by stepper.py. Before each call on a file under STEPPER_ROOT it asks,
// over the socket STEPPER_SOCKET, whether to go on or to fail, and no two such calls overlap. So it
// sees what DuckDB and SQLite do too, and the program has no switch for tests.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <string>

namespace {

std::mutex one_at_a_time;

std::string PathOf(int descriptor) {
  std::error_code not_a_file;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), not_a_file);
}

template <class... Args>
long Step(const char* function, const char* kind, const std::string& path, Args... args) {
  static const char* const kRoot = std::getenv("STEPPER_ROOT");
  static const int kSocket = std::stoi(std::getenv("STEPPER_SOCKET"));
  const auto real = reinterpret_cast<long (*)(Args...)>(dlsym(RTLD_NEXT, function));
  if (!path.starts_with(kRoot)) return real(args...);

  const std::scoped_lock lock(one_at_a_time);
  const std::string question = std::string(kind) + " " + path;
  unsigned char failure = 0;
  if (send(kSocket, question.data(), question.size(), 0) < 0 ||
      recv(kSocket, &failure, 1, 0) != 1) {
    std::abort();
  }
  if (failure == 0) return real(args...);
  errno = failure;
  return -1;
}

int Open(const char* path, int flags, va_list rest) {
  const bool creates = (flags & O_CREAT) != 0;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  return Step("open64", creates ? "create" : "open", path, path, flags, mode);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int descriptor = Open(path, flags, rest);
  va_end(rest);
  return descriptor;
}
[[gnu::alias("open")]] int open64(const char* path, int flags, ...);

ssize_t pread(int file, void* bytes, size_t size, off_t offset) {
  return Step("pread64", "read", PathOf(file), file, bytes, size, offset);
}
[[gnu::alias("pread")]] ssize_t pread64(int file, void* bytes, size_t size, off64_t offset);

ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  return Step("pwrite64", "write", PathOf(file), file, bytes, size, offset);
}
[[gnu::alias("pwrite")]] ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t offset);

ssize_t write(int file, const void* bytes, size_t size) {
  return Step("write", "write", PathOf(file), file, bytes, size);
}

int mkostemp(char* pattern, int flags) {
  return Step("mkostemp", "create", pattern, pattern, flags);
}

int fsync(int file) {
  return Step("fsync", "sync", PathOf(file), file);
}
[[gnu::alias("fsync")]] int fdatasync(int file);

int link(const char* from, const char* to) noexcept {
  return Step("link", "link", to, from, to);
}

int rename(const char* from, const char* to) noexcept {
  return Step("rename", "rename", to, from, to);
}

int mkdir(const char* path, mode_t mode) noexcept {
  return Step("mkdir", "mkdir", path, path, mode);
}

int unlink(const char* path) noexcept {
  return Step("unlink", "delete", path, path);
}

int remove(const char* path) noexcept {
  return Step("remove", "delete", path, path);
}
}
// NOLINTEND(readability-identifier-naming)
