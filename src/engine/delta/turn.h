#pragma once

#include <optional>
#include <string>

#include "engine/internal/duckdb.h"
#include "storage/descriptor.h"

namespace lakelet::engine {

// Keeps a statement from losing every race. Once it has lost a few, it locks its table's log, and
// Lakelet's other statements wait for it to end before they begin. No commit's safety rests on
// this, so a statement that cannot get the lock in time goes on without it.
class Turn {
 public:
  // Called before each attempt.
  void Await(duckdb::ClientContext& context, const std::string& location);

  void NoteLoss() { ++losses_; }
  bool IsHeld() const { return lock_.has_value(); }

 private:
  int losses_ = 0;
  bool has_given_up_ = false;
  std::optional<storage::Descriptor> lock_;
};

}  // namespace lakelet::engine
