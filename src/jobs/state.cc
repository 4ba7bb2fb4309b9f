#include "jobs/state.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/clock.h"
#include "base/error.h"

namespace lakelet::jobs {
namespace {

constexpr auto kLives =
    std::to_array<std::string_view>({"QUEUED", "BLOCKED", "WAITING_FOR_RETRY", "PENDING", "RUNNING",
                                     "TERMINATING", "TERMINATED", "SKIPPED"});
constexpr auto kResults = std::to_array<std::string_view>(
    {"", "SUCCESS", "SUCCESS_WITH_FAILURES", "FAILED", "TIMEDOUT", "CANCELED", "UPSTREAM_FAILED",
     "UPSTREAM_CANCELED", "EXCLUDED", "DISABLED", "MAXIMUM_CONCURRENT_RUNS_REACHED"});

size_t IndexOf(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw Error(ErrorKind::kInvalidData, "No run has the state {}", name);
  return found - names.begin();
}

}  // namespace

void State::End(Result how, std::string why) {
  life = how >= Result::kUpstreamFailed ? Life::kSkipped : Life::kTerminated;
  result = how;
  message = std::move(why);
  end_ms = NowMs();
  if (start_ms == 0) start_ms = end_ms;
}

void State::CutOff() {
  End(Result::kFailed, "The server stopped before this was over. Repair the run to finish it");
  cut_off = true;
}

bool IsFailure(Result result) {
  return result >= Result::kFailed && result != Result::kExcluded && result != Result::kDisabled;
}

std::string_view NameOf(Life life) {
  return kLives.at(static_cast<size_t>(life));
}

std::string_view NameOf(Result result) {
  return kResults.at(static_cast<size_t>(result));
}

Life LifeNamed(std::string_view name) {
  return static_cast<Life>(IndexOf(kLives, name));
}

Result ResultNamed(std::string_view name) {
  return static_cast<Result>(IndexOf(kResults, name));
}

}  // namespace lakelet::jobs
