#include "server/runs/task_log.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "jobs/limits.h"
#include "storage/storage.h"

namespace lakelet::server {

void TaskLog::Add(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  text_ += text;
  added_ += text.size();
  // Masked before it is cut, or the cut could leave the end of a secret.
  if (text_.size() > 2 * jobs::limits::kOutputBytes) {
    text_ = Masked(text_);
    text_.erase(0, text_.size() - std::min(text_.size(), jobs::limits::kOutputBytes));
  }
}

std::string TaskLog::Masked(std::string text) const {
  return own_masks_.Apply(masks_.Apply(std::move(text)));
}

void TaskLog::Save(bool at_end) {
  constexpr int64_t kPauseMs = 250;
  const std::scoped_lock lock(mutex_);
  if (added_ == 0 || (!at_end && (saved_ == added_ || NowMs() - saved_ms_ < kPauseMs))) return;
  saved_ms_ = NowMs();
  std::string text = Masked(text_);
  if (!at_end) {
    text.resize(text.rfind('\n') + 1);
    const size_t held = std::max(masks_.UnfinishedBytes(text), own_masks_.UnfinishedBytes(text));
    text.resize(text.size() - held);
  }
  text.erase(0, text.size() - std::min(text.size(), jobs::limits::kOutputBytes));
  try {
    storage::Storage& disk = storage::LocalStorage();
    disk.Delete(path_ + ".new");
    disk.Create(path_ + ".new", text);
    disk.Rename(path_ + ".new", path_);
    saved_ = added_;
  } catch (const Error&) {
    // The disk is full, perhaps. That is no reason to stop the task, or to call it failed.
  }
}

bool TaskLog::IsCut() {
  const std::scoped_lock lock(mutex_);
  return added_ > jobs::limits::kOutputBytes;
}

}  // namespace lakelet::server
