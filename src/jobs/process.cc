#include "jobs/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "base/error.h"

namespace lakelet::jobs {
namespace {

using storage::Descriptor;

constexpr std::chrono::seconds kTimeToStop{7};

// The end to read, and the end to write.
std::pair<Descriptor, Descriptor> NewPipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw SystemError(errno, "create", "a pipe");
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<char*> Pointers(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Process::Process(const std::vector<std::string>& command,
                 const std::vector<std::string>& environment) {
  auto [input, lifeline] = NewPipe();
  auto [output, printed] = NewPipe();
  const std::vector<char*> arguments = Pointers(command);
  const std::vector<char*> variables = Pointers(environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.Number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, printed.Number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, printed.Number(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const int error =
      posix_spawnp(&id_, arguments[0], &actions, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw SystemError(error, "start", command[0]);

  fcntl(output.Number(), F_SETFL, O_NONBLOCK);
  lifeline_.emplace(std::move(lifeline));
  output_.emplace(std::move(output));
}

Process::~Process() {
  Stop();
  while (!Poll(std::chrono::milliseconds(20), [](std::string_view /*text*/) {})) {
  }
}

std::optional<int> Process::Poll(std::chrono::milliseconds patience,
                                 const std::function<void(std::string_view)>& on_output) {
  if (status_) return status_;
  if (std::chrono::steady_clock::now() > kill_at_) kill(-id_, SIGKILL);
  if (output_) {
    pollfd readable{.fd = output_->Number(), .events = POLLIN};
    poll(&readable, 1, static_cast<int>(patience.count()));
  } else {
    std::this_thread::sleep_for(std::chrono::microseconds(200));  // it is on its way out
  }

  // It is reaped only after its group is killed, so that the id cannot have become another's.
  siginfo_t ended{};
  const bool is_lost = waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) != 0;
  if (ended.si_pid != 0) kill(-id_, SIGKILL);

  // As much as a pipe can hold, so that a process that never pauses cannot keep us here.
  std::array<char, 1 << 16> buffer;
  for (int reads = 0; output_ && reads < 16; ++reads) {
    const ssize_t size = read(output_->Number(), buffer.data(), buffer.size());
    if (size == 0) output_.reset();
    if (size <= 0) break;
    on_output({buffer.data(), static_cast<size_t>(size)});
  }
  if (is_lost) return status_ = 1;
  if (ended.si_pid == 0) return std::nullopt;
  waitpid(id_, nullptr, 0);
  return status_ = ended.si_status + (ended.si_code == CLD_EXITED ? 0 : 128);
}

void Process::Stop() {
  if (lifeline_) kill_at_ = std::chrono::steady_clock::now() + kTimeToStop;
  lifeline_.reset();
}

}  // namespace lakelet::jobs
