#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <thread>

#include "engine/session.h"

namespace lakelet::cli {

// A thread beside the running command, which draws the progress bar and acts on stop signals. After
// one it interrupts the session. If the command is not over in half a second, because it waits on a
// pipe for instance, it removes every ScratchFolder and ends the program.
class Watcher {
 public:
  Watcher();
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  // The session to interrupt and to show the progress of, or null.
  void Watch(engine::Session* session);

  // Shows progress, from 0 to 1, for work that runs no SQL. Nothing means that it is over.
  void SetProgress(std::optional<double> fraction);

  // For a shell: Ctrl-C ends the program only when it is pressed again at a statement that has not
  // stopped.
  void SurviveCtrlC() { survives_ctrl_c_ = true; }

  // For a command that needs more than half a second to stop in good order.
  void AllowTimeToStop(std::chrono::milliseconds time) { time_to_stop_ = time; }

  // Call before writing to the terminal other than through console.h.
  void EraseProgress();

 private:
  using Clock = std::chrono::steady_clock;

  void ActOnSignals();
  void DrawProgress();

  std::mutex mutex_;
  engine::Session* session_ = nullptr;
  std::optional<double> fraction_;
  std::optional<Clock::time_point> working_since_;
  std::optional<Clock::time_point> stopping_since_;
  std::atomic<bool> survives_ctrl_c_ = false;
  std::atomic<std::chrono::milliseconds> time_to_stop_{std::chrono::milliseconds(500)};
  std::atomic<bool> done_ = false;
  std::thread thread_;
};

}  // namespace lakelet::cli
