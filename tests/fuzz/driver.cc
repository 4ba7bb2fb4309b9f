// A coverage-guided fuzzer for GCC, which cannot use libFuzzer. Targets have libFuzzer's entry.
//
//   NAME_fuzz SEED RUNS SECONDS FOLDER
//
// Runs each file in FOLDER, then up to RUNS mutations for up to SECONDS. A mutation that reaches
// new code is mutated further. An input that crashes or hangs is left in FOLDER/finding.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "mutator.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace lakelet::fuzz {
namespace {

constexpr size_t kEdges = 1 << 15;
constexpr unsigned kHangSeconds = 20;

// Shared with the compiler's hook and the signal handler.
struct {
  std::array<uint8_t, kEdges> hits{};
  size_t previous_block = 0;
  std::string_view input;
  std::array<char, 4096> finding_path{};
} state;

void SaveFinding(int signal) {
  const int file = open(state.finding_path.data(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
  std::ignore = write(file, state.input.data(), state.input.size());
  constexpr std::string_view kMessage = "The input is saved as `finding` beside the seeds.\n";
  std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(128 + signal);
}

class Coverage {
 public:
  // Returns whether the input took a new edge, or an old one a new order of times.
  bool Run(const std::string& input) {
    const std::vector<uint8_t> exact(input.begin(), input.end());  // so that overruns are seen
    state.input = input;
    state.hits.fill(0);
    state.previous_block = 0;
    alarm(kHangSeconds);
    LLVMFuzzerTestOneInput(exact.data(), exact.size());
    alarm(0);
    bool is_new = false;
    for (size_t edge = 0; edge < kEdges; ++edge) {
      if (state.hits[edge] == 0) continue;
      const uint8_t order = std::bit_floor(state.hits[edge]);
      is_new |= (seen_[edge] & order) == 0;
      seen_[edge] |= order;
    }
    return is_new;
  }

  size_t Edges() const { return kEdges - static_cast<size_t>(std::ranges::count(seen_, 0)); }

 private:
  std::array<uint8_t, kEdges> seen_{};
};

std::vector<std::string> ReadSeeds(const std::filesystem::path& folder) {
  const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(folder), {});
  std::vector<std::string> seeds;
  for (const auto& path : paths) {
    std::ifstream file(path, std::ios::binary);
    seeds.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  return seeds;
}

void Fuzz(uint64_t seed, uint64_t runs, std::chrono::seconds time, const std::string& folder) {
  (folder + "/finding").copy(state.finding_path.data(), state.finding_path.size() - 1);
  for (const int signal : {SIGABRT, SIGALRM}) std::ignore = std::signal(signal, SaveFinding);

  std::vector<std::string> corpus = ReadSeeds(folder);
  if (corpus.empty()) corpus.emplace_back();
  Coverage coverage;
  for (const std::string& input : corpus) coverage.Run(input);
  const size_t seeded_edges = coverage.Edges();

  Mutator mutator(seed);
  const auto end = std::chrono::steady_clock::now() + time;
  uint64_t run = 0;
  for (; run < runs && std::chrono::steady_clock::now() < end; ++run) {
    std::string input = corpus[mutator.Below(corpus.size())];
    mutator.Mutate(input, corpus[mutator.Below(corpus.size())]);
    if (coverage.Run(input)) corpus.push_back(std::move(input));
  }
  std::cout << "No finding in " << run << " runs. Edges: " << seeded_edges << " from the seeds, "
            << coverage.Edges() << " in all.\n";
}

}  // namespace
}  // namespace lakelet::fuzz

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the sanitizers' names
extern "C" {

// The compiler calls this in every block of a build with LAKELET_FUZZ.
[[gnu::visibility("default")]] void __sanitizer_cov_trace_pc() {
  using lakelet::fuzz::state;
  // Relative to the program, wherever it was loaded, so that a seed repeats its run.
  const uintptr_t address = std::bit_cast<uintptr_t>(__builtin_return_address(0)) -
                            std::bit_cast<uintptr_t>(&__sanitizer_cov_trace_pc);
  const size_t block = (address * 0x9E37'79B9'7F4A'7C15) >> 40U;
  uint8_t& hits = state.hits[(block ^ state.previous_block) % lakelet::fuzz::kEdges];
  if (hits < 0xFF) ++hits;
  state.previous_block = block >> 1U;
}

// No input is over 64 KiB, so a large allocation means that a length was taken on trust.
[[gnu::visibility("default")]] const char* __asan_default_options() {
  return "abort_on_error=1:max_allocation_size_mb=64";
}

[[gnu::visibility("default")]] const char* __ubsan_default_options() {
  return "abort_on_error=1:print_stacktrace=1";
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<size_t>(argc));
  if (arguments.size() != 5) {
    std::cerr << "Usage: " << arguments[0] << " SEED RUNS SECONDS FOLDER\n";
    return 2;
  }
  lakelet::fuzz::Fuzz(std::stoull(arguments[1]), std::stoull(arguments[2]),
                      std::chrono::seconds(std::stoll(arguments[3])), arguments[4]);
}
