#include "cli/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/error.h"

namespace lakelet::cli {
namespace {

std::atomic<int> last_signal = 0;
std::atomic<int> signal_count = 0;
// Writing to a pipe is the one portable way for a handler to wake a thread.
std::array<int, 2> wake_pipe = {-1, -1};

void OnSignal(int signal) {
  const int saved = errno;
  last_signal = signal;
  ++signal_count;
  WakeSignalWaiter();
  errno = saved;
}

// Moves a descriptor clear of the standard three, any of which may have been closed.
int SetAside(int descriptor) {
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  fcntl(moved, F_SETFL, O_NONBLOCK);
  return moved;
}

}  // namespace

void CatchStopSignals() {
  if (pipe(wake_pipe.data()) != 0) throw SystemError(errno, "create", "a pipe");
  for (int& end : wake_pipe) end = SetAside(end);

  struct sigaction action{};
  action.sa_handler = OnSignal;
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE}) sigaction(signal, &action, nullptr);
  const bool under_nohup = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
  if (!under_nohup) sigaction(SIGHUP, &action, nullptr);
}

int StopSignal() {
  return last_signal;
}

int StopSignalCount() {
  return signal_count;
}

void ThrowIfStopped() {
  if (StopSignal() != 0) throw Error(ErrorKind::kInterrupted, "Interrupted");
}

void ForgetStopSignals() {
  int only_ctrl_c = SIGINT;
  last_signal.compare_exchange_strong(only_ctrl_c, 0);
  signal_count = 0;
}

void WaitForSignal(std::chrono::milliseconds timeout) {
  pollfd wake{.fd = wake_pipe[0], .events = POLLIN};
  poll(&wake, 1, static_cast<int>(timeout.count()));
  char byte = 0;
  while (read(wake_pipe[0], &byte, 1) > 0) {
  }
}

void WakeSignalWaiter() {
  [[maybe_unused]] const ssize_t written = write(wake_pipe[1], "", 1);  // if full, it wakes anyway
}

void DieOf(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  std::_Exit(128 + signal);  // the first process of a container is immune to its own signals
}

}  // namespace lakelet::cli
