#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// How far a run or an attempt has got, in the words of the Jobs API.
namespace lakelet::jobs {

enum class Life : uint8_t {
  kQueued,   // a run, behind others of its job
  kBlocked,  // an attempt, behind the tasks that it depends on
  kWaitingForRetry,
  kPending,  // for a worker
  kRunning,
  kTerminating,
  kTerminated,
  kSkipped,
};

enum class Result : uint8_t {
  kNone,
  kSuccess,
  kSuccessWithFailures,
  kFailed,
  kTimedOut,
  kCanceled,
  kUpstreamFailed,
  kUpstreamCanceled,
  kExcluded,
  kDisabled,
  kTooManyRuns,
};

struct State {
  Life life = Life::kBlocked;
  Result result = Result::kNone;
  std::string message;
  bool cut_off = false;  // by the server's end
  int64_t start_ms = 0;
  int64_t end_ms = 0;

  bool IsOver() const { return life == Life::kTerminated || life == Life::kSkipped; }

  // Ends it now.
  void End(Result how, std::string why);

  // Ends it as a failure that was the server's.
  void CutOff();
};

// Whether a task with this result should have succeeded, and did not.
bool IsFailure(Result result);

// As the API spells them, such as WAITING_FOR_RETRY. The inverses throw Error.
std::string_view NameOf(Life life);
std::string_view NameOf(Result result);
Life LifeNamed(std::string_view name);
Result ResultNamed(std::string_view name);

}  // namespace lakelet::jobs
