#include "engine/delta/turn.h"

#include <chrono>
#include <thread>

#include "base/error.h"
#include "engine/delta/lakehouse.h"
#include "engine/internal/session_state.h"
#include "storage/folder_lock.h"

namespace lakelet::engine {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kLossesBeforeTurn = 2;
constexpr std::chrono::seconds kLongestWait{60};
constexpr std::chrono::milliseconds kPause{5};

}  // namespace

void Turn::Await(duckdb::ClientContext& context, const std::string& location) {
  if (lock_ || has_given_up_ || location.empty()) return;
  const Clock::time_point deadline = Clock::now() + kLongestWait;
  while (Clock::now() < deadline) {
    try {
      const std::string log = Lakehouse::Of(context).Open(location)->GetLog().Folder();
      if (!storage::LocalStorage().Examine(log)) return;
      if (std::optional<storage::Descriptor> lock = storage::TryLockFolder(log)) {
        if (losses_ >= kLossesBeforeTurn) lock_.emplace(std::move(*lock));
        return;
      }
    } catch (const Error&) {
      return;  // whatever is wrong with the table, the statement will tell
    }
    std::this_thread::sleep_for(kPause);
    SessionState::Of(context).ThrowIfInterrupted();
  }
  has_given_up_ = true;
}

}  // namespace lakelet::engine
