#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

// How a command declares its arguments. This is CLI11, behind a header that compiles quickly.
namespace lakelet::cli {

class Program;

enum class ExitStatus : uint8_t { kDone = 0, kFailed = 1, kUsage = 2 };

using Action = std::function<ExitStatus(Program&)>;

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option Required() const;
  Option OneOf(const std::vector<std::string>& choices) const;
  Option Between(uint64_t least, uint64_t most) const;
  Option Excludes(Option other) const;
  // Lets one argument hold several values, between commas.
  Option CommaSeparated() const;
  // What --help calls the value, such as "FILE".
  Option ValueName(const std::string& name) const;

 private:
  CLI::Option* option_;
};

class Command {
 public:
  // What the commands of one program share.
  struct Shared {
    std::vector<std::shared_ptr<void>> arguments;
    Action chosen;
  };

  Command(CLI::App& app, Shared& shared) : app_(&app), shared_(&shared) {}

  // `examples` are whole command lines, which end its --help.
  Command Subcommand(const std::string& name, const std::string& summary,
                     const std::vector<std::string>& examples) const;

  // Makes a place for the arguments, which lasts until the command has run.
  template <class Arguments>
  Arguments& Keep() const {
    return *static_cast<Arguments*>(
        shared_->arguments.emplace_back(std::make_shared<Arguments>()).get());
  }

  // `name` is "-f,--file" for an option, or "FILE" for a positional argument. What `value` already
  // holds is the default. Numbers may be written as 1000000, 1_000_000 or 1e6.
  Option Add(const std::string& name, std::string& value, const std::string& help) const;
  Option Add(const std::string& name, std::optional<std::string>& value,
             const std::string& help) const;
  Option Add(const std::string& name, std::vector<std::string>& values,
             const std::string& help) const;
  Option Add(const std::string& name, uint64_t& value, const std::string& help) const;
  Option Add(const std::string& name, std::optional<uint64_t>& value,
             const std::string& help) const;
  Option Flag(const std::string& name, bool& value, const std::string& help) const;

  // An Error from `action` is shown to the user, and decides the exit status.
  void OnRun(Action action) const;

 private:
  CLI::App* app_;
  Shared* shared_;
};

}  // namespace lakelet::cli
