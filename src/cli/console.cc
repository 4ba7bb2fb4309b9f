#include "cli/console.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "base/error.h"
#include "render/escape.h"

namespace lakelet::cli {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";

struct Screen {
  std::mutex mutex;
  bool status_shown = false;
  bool inside_line = false;
  // Whatever reads the pipe, such as a pager, may be drawing on the terminal.
  std::atomic<bool> piping = false;

  void Erase() {
    if (std::exchange(status_shown, false)) std::fputs(kEraseLine, stderr);
  }
};

Screen screen;

bool IsPipe(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

}  // namespace

void WriteOutput(std::string_view text) {
  static const bool kTerminal = isatty(STDOUT_FILENO) != 0;
  static const bool kPipe = IsPipe(STDOUT_FILENO);
  if (text.empty()) return;
  if (kTerminal) {
    const std::scoped_lock lock(screen.mutex);
    screen.Erase();
    screen.inside_line = !text.ends_with('\n');
    WriteAll(STDOUT_FILENO, render::Printable(text), "standard output");
    return;
  }
  if (kPipe && !screen.piping.exchange(true)) EraseStatus();
  WriteAll(STDOUT_FILENO, text, "standard output");
}

void WriteMessage(std::string_view text) {
  const std::scoped_lock lock(screen.mutex);
  screen.Erase();
  const char* start = std::exchange(screen.inside_line, false) ? "\n" : "";
  std::fputs((start + render::Printable(text) + "\n").c_str(), stderr);
}

bool CanShowStatus() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void ShowStatus(const std::string& line) {
  const std::unique_lock lock(screen.mutex, std::try_to_lock);
  if (!lock || screen.inside_line || screen.piping) return;
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  if (foreground > 0 && foreground != getpgrp()) return;
  pollfd terminal{.fd = STDERR_FILENO, .events = POLLOUT};
  if (poll(&terminal, 1, 0) != 1) return;  // paused, as by Ctrl-S
  screen.status_shown = true;
  std::fputs((kEraseLine + line).c_str(), stderr);
}

void EraseStatus() {
  const std::scoped_lock lock(screen.mutex);
  screen.Erase();
}

std::optional<size_t> TerminalWidth(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col == 0 ? 80 : size.ws_col;
}

void WriteAll(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {  // the parent process left its end non-blocking
      pollfd output{.fd = descriptor, .events = POLLOUT};
      poll(&output, 1, -1);
    } else {
      throw SystemError(errno, "write to", name);
    }
  }
}

}  // namespace lakelet::cli
