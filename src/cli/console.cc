#include "cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/error.h"
#include "render/escape.h"

namespace lakelet::cli {

void WriteOutput(std::string_view text) {
  static const bool terminal = isatty(STDOUT_FILENO) != 0;
  const std::string printable = terminal ? render::Printable(text) : "";
  if (terminal) text = printable;
  while (!text.empty()) {
    const ssize_t written = write(STDOUT_FILENO, text.data(), text.size());
    if (written < 0) throw SystemError(errno, "write to", "standard output");
    text.remove_prefix(written);
  }
}

void WriteMessage(std::string_view text) {
  std::fputs((render::Printable(text) + "\n").c_str(), stderr);
}

std::optional<size_t> TerminalWidth(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col == 0 ? 80 : size.ws_col;
}

}  // namespace lakelet::cli
