#include "contract/finding.h"

#include <array>

namespace lakelet::contract {

std::string_view OutcomeName(Outcome outcome) {
  constexpr std::array kNames{"pass", "fail", "undecided", "not checked"};
  return kNames.at(static_cast<size_t>(outcome));
}

std::string_view EvidenceName(Evidence evidence) {
  constexpr std::array kNames{"", "footer", "data"};
  return kNames.at(static_cast<size_t>(evidence));
}

}  // namespace lakelet::contract
