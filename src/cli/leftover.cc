#include "cli/leftover.h"

#include <filesystem>
#include <mutex>
#include <set>

namespace lakelet::cli {
namespace {

std::mutex mutex;
std::set<std::string> paths;

void Remove(const std::string& path) {
  // Another thread may still be adding files.
  constexpr int kAttempts = 5;
  std::error_code error;
  for (int attempt = 0; attempt < kAttempts && (attempt == 0 || error); ++attempt) {
    std::filesystem::remove_all(path, error);
  }
}

}  // namespace

Leftover::Leftover(std::string path) : path_(std::move(path)) {
  const std::scoped_lock lock(mutex);
  paths.insert(path_);
}

Leftover::~Leftover() {
  const std::scoped_lock lock(mutex);
  if (paths.erase(path_) != 0) Remove(path_);
}

void Leftover::Keep() {
  const std::scoped_lock lock(mutex);
  paths.erase(path_);
}

void Leftover::RemoveAll() {
  const std::scoped_lock lock(mutex);
  for (const std::string& path : paths) Remove(path);
}

}  // namespace lakelet::cli
