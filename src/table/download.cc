#include "table/download.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "base/error.h"
#include "storage/storage.h"
#include "table/arguments.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it

namespace lakelet::table {

bool IsUrl(const std::string& text) {
  const size_t end = text.find("://");
  if (end == std::string::npos || text.find('/') < end) return false;
  const std::string scheme = Unspelled(text.substr(0, end));
  if (scheme == "http" || scheme == "https") return true;
  throw Error(ErrorKind::kUnsupported,
              "{}:// is not supported yet. Copy the file to this machine, or give an HTTP URL",
              scheme);
}

std::string ShownUrl(const std::string& url) {
  std::string shown = url.substr(0, url.find_first_of("?#"));
  const size_t host = shown.find("://") + 3;
  const size_t user_end = shown.substr(0, shown.find('/', host)).rfind('@');
  return user_end == std::string::npos ? shown : shown.erase(host, user_end + 1 - host);
}

void Download(const std::string& program, const std::string& url, const std::filesystem::path& to,
              const std::function<void()>& throw_if_interrupted) {
  // The URL goes in a file, because other users can see a process's arguments.
  const std::string request = to.string() + ".url";
  const std::string errors = to.string() + ".errors";
  storage::LocalStorage().Create(request, url);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 0, request.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, 1, to.c_str(), O_WRONLY | O_CREAT | O_EXCL, S_IRUSR);
  posix_spawn_file_actions_addopen(&files, 2, errors.c_str(), O_WRONLY | O_CREAT, S_IRUSR);
  std::string name = program;
  const std::array<char*, 2> arguments = {name.data(), nullptr};
  pid_t child = 0;
  const int failure = posix_spawn(&child, name.c_str(), &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw SystemError(failure, "run", program);

  int status = -1;
  try {
    constexpr int kPauseMilliseconds = 5;
    while (waitpid(child, &status, WNOHANG) == 0) {
      throw_if_interrupted();
      poll(nullptr, 0, kPauseMilliseconds);
    }
  } catch (const Error&) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    throw;
  }
  if (status == 0) return;
  throw Error(ErrorKind::kIo, "Cannot download '{}': {}", ShownUrl(url),
              storage::LocalStorage().ReadAll(errors));
}

}  // namespace lakelet::table
