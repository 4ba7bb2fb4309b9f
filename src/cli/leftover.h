#pragma once

#include <string>

namespace lakelet::cli {

// A file or a folder that must not outlast this object, even if a signal ends the program.
class Leftover {
 public:
  explicit Leftover(std::string path);
  Leftover(const Leftover&) = delete;
  Leftover& operator=(const Leftover&) = delete;
  ~Leftover();

  // Lets it stay after all.
  void Keep();

  // For a program that is about to end without running destructors. Callable from any thread.
  static void RemoveAll();

 private:
  std::string path_;
};

}  // namespace lakelet::cli
