#pragma once

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "base/error.h"

namespace lakelet::fuzz {

// Makes a finding of an input for which something does not hold.
inline void Require(bool holds, std::string_view what) {
  if (holds) return;
  std::cerr << "This does not hold: " << what << '\n';
  std::abort();
}

// A refusal is a right answer. Any other exception ends the run.
template <class Work>
void Attempt(const Work& work) {
  try {
    work();
  } catch (const Error&) {
    return;
  }
}

}  // namespace lakelet::fuzz
