// A coverage-guided fuzzer for GCC, which cannot use libFuzzer. Targets have libFuzzer's entry.
//
//   NAME_fuzz SEED RUNS SECONDS FOLDER [KEPT]
//
// Runs each file in FOLDER and KEPT, then up to RUNS mutations, until SECONDS of CPU time are used.
// A mutation that reaches new code is mutated further, and is added to KEPT for the next run. An
// input that crashes or hangs is left in FOLDER/finding.

#include <fcntl.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <csignal>
#include <cstring>
#include <ctime>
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

constexpr size_t kEdges = 1 << 17;
// One input may compute for this long, or wait for this long.
constexpr time_t kBusySeconds = 10;
constexpr unsigned kWaitSeconds = 120;

// Shared with the compiler's hook and the signal handler.
struct {
  std::array<uint8_t, kEdges> hits{};
  std::string_view input;
  uint64_t runs = 0;
  std::array<char, 4096> finding_path{};
} state;
thread_local size_t previous_block = 0;

void SetAlarms(bool is_on) {
  const itimerval busy{.it_interval = {}, .it_value = {is_on ? kBusySeconds : 0, 0}};
  setitimer(ITIMER_PROF, &busy, nullptr);
  alarm(is_on ? kWaitSeconds : 0);
}

double CpuSeconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

void SaveFinding(int signal) {
  const int file = open(state.finding_path.data(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
  std::ignore = write(file, state.input.data(), state.input.size());
  std::array<char, 20> runs{};
  const char* end = std::to_chars(runs.data(), runs.data() + runs.size(), state.runs).ptr;
  std::ignore = write(STDERR_FILENO, runs.data(), static_cast<size_t>(end - runs.data()));
  constexpr std::string_view kMessage = " runs. The input is saved as `finding` by the seeds.\n";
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
    previous_block = 0;
    SetAlarms(true);
    LLVMFuzzerTestOneInput(exact.data(), exact.size());
    SetAlarms(false);
    bool is_new = false;
    for (size_t first = 0; first < kEdges; first += sizeof(uint64_t)) {
      uint64_t any = 0;
      std::memcpy(&any, &state.hits[first], sizeof(any));
      for (size_t edge = first; any != 0 && edge < first + sizeof(any); ++edge) {
        const uint8_t order = std::bit_floor(state.hits[edge]);
        is_new |= (seen_[edge] & order) != order;
        seen_[edge] |= order;
      }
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

struct Plan {
  uint64_t seed;
  uint64_t runs;
  double cpu_seconds;
  std::string folder;
  std::string kept;  // empty if nothing is kept
};

void Fuzz(const Plan& plan) {
  (plan.folder + "/finding").copy(state.finding_path.data(), state.finding_path.size() - 1);
  for (const int signal : {SIGABRT, SIGALRM, SIGPROF}) {
    std::ignore = std::signal(signal, SaveFinding);
  }

  std::vector<std::string> corpus = ReadSeeds(plan.folder);
  if (corpus.empty()) corpus.emplace_back();
  Coverage coverage;
  for (const std::string& input : corpus) coverage.Run(input);
  const size_t seeded_edges = coverage.Edges();
  if (!plan.kept.empty()) {
    for (std::string& input : ReadSeeds(plan.kept)) {
      if (coverage.Run(input)) corpus.push_back(std::move(input));
    }
  }

  Mutator mutator(plan.seed);
  for (; state.runs < plan.runs && CpuSeconds() < plan.cpu_seconds; ++state.runs) {
    // The shortest of up to three, so that the long inputs do not take all the time.
    const std::string* parent = &corpus[mutator.Below(corpus.size())];
    for (size_t rivals = mutator.Below(3); rivals > 0; --rivals) {
      const std::string& rival = corpus[mutator.Below(corpus.size())];
      if (rival.size() < parent->size()) parent = &rival;
    }
    std::string input = *parent;
    mutator.Mutate(input, corpus[mutator.Below(corpus.size())]);
    if (!coverage.Run(input)) continue;
    if (!plan.kept.empty()) {
      const std::string name = std::to_string(std::hash<std::string>{}(input));
      std::ofstream(plan.kept + "/" + name, std::ios::binary) << input;
    }
    corpus.push_back(std::move(input));
  }
  std::cout << "No finding in " << state.runs << " runs and " << CpuSeconds()
            << " s of CPU. Edges: " << seeded_edges << " from the seeds, " << coverage.Edges()
            << " in all.\n";
}

}  // namespace
}  // namespace lakelet::fuzz

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the sanitizers' names
extern "C" {

// The compiler calls this in every block of a build with LAKELET_FUZZ.
[[gnu::visibility("default")]] void __sanitizer_cov_trace_pc() {
  using lakelet::fuzz::previous_block;
  using lakelet::fuzz::state;
  // Relative to the program, wherever it was loaded, so that a seed repeats its run.
  const uintptr_t address = std::bit_cast<uintptr_t>(__builtin_return_address(0)) -
                            std::bit_cast<uintptr_t>(&__sanitizer_cov_trace_pc);
  const size_t block = (address * 0x9E37'79B9'7F4A'7C15) >> 40U;
  uint8_t& hits = state.hits[(block ^ previous_block) % lakelet::fuzz::kEdges];
  if (hits < 0xFF) ++hits;
  previous_block = block >> 1U;
}

// No input is over 64 KiB, so a large allocation means that a length was taken on trust.
[[gnu::visibility("default")]] const char* __asan_default_options() {
  return "abort_on_error=1:max_allocation_size_mb=64:hard_rss_limit_mb=2048:malloc_context_size=4";
}

[[gnu::visibility("default")]] const char* __ubsan_default_options() {
  return "abort_on_error=1:print_stacktrace=1";
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<size_t>(argc));
  if (arguments.size() != 5 && arguments.size() != 6) {
    std::cerr << "Usage: " << arguments[0] << " SEED RUNS SECONDS FOLDER [KEPT]\n";
    return 2;
  }
  lakelet::fuzz::Fuzz({.seed = std::stoull(arguments[1]),
                       .runs = std::stoull(arguments[2]),
                       .cpu_seconds = std::stod(arguments[3]),
                       .folder = arguments[4],
                       .kept = arguments.size() == 6 ? arguments[5] : ""});
}
