#include "server/masks.h"

#include <algorithm>

#include "server/text.h"

namespace lakelet::server {

void Masks::Add(std::string_view value, size_t shortest) {
  const std::scoped_lock lock(mutex_);
  if (Trim(value).size() >= shortest) values_.emplace(Trim(value));
}

std::string Masks::Apply(std::string text) const {
  const std::scoped_lock lock(mutex_);
  for (const std::string& value : values_) {
    std::string masked;
    size_t done = 0;
    for (size_t at = text.find(value); at != std::string::npos; at = text.find(value, done)) {
      masked.append(text, done, at - done) += "[REDACTED]";
      done = at + value.size();
    }
    if (done != 0) text = std::move(masked.append(text, done));
  }
  return text;
}

size_t Masks::UnfinishedBytes(std::string_view text) const {
  const std::scoped_lock lock(mutex_);
  size_t most = 0;
  for (const std::string_view value : values_) {
    for (size_t size = 0; (size = value.find('\n', size) + 1) != 0;) {
      if (text.ends_with(value.substr(0, size))) most = std::max(most, size);
    }
  }
  return most;
}

}  // namespace lakelet::server
