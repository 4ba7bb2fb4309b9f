#include "cli/watcher.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cli/console.h"
#include "cli/signals.h"
#include "render/unicode.h"
#include "storage/scratch_folder.h"

namespace lakelet::cli {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kTick{100};
constexpr milliseconds kQuietStart{500};

std::string ProgressBar(std::optional<double> fraction, std::chrono::duration<double> elapsed) {
  constexpr int kCells = 30;
  if (!fraction) return fmt::format("Working… {:.1f} s", elapsed.count());
  const double done = std::clamp(*fraction, 0.0, 1.0);
  std::string bar;
  for (int cell = 1; cell <= kCells; ++cell) bar += cell <= done * kCells ? "█" : "░";
  return fmt::format("{:3}% {} {:.1f} s", static_cast<int>(done * 100), bar, elapsed.count());
}

}  // namespace

Watcher::Watcher() {
  CatchStopSignals();
  thread_ = std::thread([this, draws = CanShowStatus()] {
    while (!done_) {
      WaitForSignal(kTick);
      const std::scoped_lock lock(mutex_);
      ActOnSignals();
      if (draws && !stopping_since_) DrawProgress();
    }
  });
}

Watcher::~Watcher() {
  done_ = true;
  WakeSignalWaiter();
  thread_.join();
  EraseStatus();
}

void Watcher::Watch(engine::Session* session) {
  const std::scoped_lock lock(mutex_);
  session_ = session;
}

void Watcher::SetProgress(std::optional<double> fraction) {
  const std::scoped_lock lock(mutex_);
  fraction_ = fraction;
  if (!fraction) working_since_.reset();
}

void Watcher::EraseProgress() {
  {
    const std::scoped_lock lock(mutex_);
    working_since_.reset();
  }
  EraseStatus();
}

void Watcher::ActOnSignals() {
  const int signal = StopSignal();
  if (signal == 0) {
    stopping_since_.reset();
    return;
  }
  if (session_ != nullptr) session_->Interrupt();
  if (!stopping_since_) stopping_since_ = Clock::now();
  const bool patient = survives_ctrl_c_ && signal == SIGINT && StopSignalCount() < 2;
  if (patient || Clock::now() - *stopping_since_ < time_to_stop_.load()) return;
  if (CanShowStatus()) ShowStatus("");
  storage::ScratchFolder::RemoveAll();
  DieOf(signal);
}

void Watcher::DrawProgress() {
  engine::Progress progress{.running = fraction_.has_value(), .fraction = fraction_};
  if (!progress.running && session_ != nullptr) progress = session_->CurrentProgress();
  if (!progress.running) {
    working_since_.reset();
    return;
  }
  if (!working_since_) working_since_ = Clock::now();
  const Clock::duration elapsed = Clock::now() - *working_since_;
  if (elapsed < kQuietStart) return;
  const size_t width = std::max<size_t>(TerminalWidth(STDERR_FILENO).value_or(0), 2);
  ShowStatus(render::Shorten(ProgressBar(progress.fraction, elapsed), width - 1));
}

}  // namespace lakelet::cli
