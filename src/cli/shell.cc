#include "cli/shell.h"

#include <strings.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>

#include "base/error.h"
#include "cli/console.h"
#include "cli/line_editor.h"
#include "cli/signals.h"
#include "cli/text_file.h"
#include "cli/whole_number.h"
#include "render/quantity.h"

namespace lakelet::cli {
namespace {

constexpr std::string_view kHelp =
    R"(End each statement with a semicolon. Tab completes, Up and Ctrl-R recall, Ctrl-C cancels.
  .format NAME   Print rows as table, csv, json, jsonl, markdown or spreadsheet
  .rows N        The most rows that a table shows
  .timer on|off  Say how long each statement took
  .read FILE     Run the statements in a file
  .quit          Leave, as Ctrl-D does)";

// Not in the home, which only the first stored table creates. Empty if there is no place for it.
std::filesystem::path HistoryFile() {
  const char* state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state == '/') return std::filesystem::path(state) / "lakelet/history";
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home != '/') return {};
  return std::filesystem::path(home) / ".local/state/lakelet/history";
}

std::string Trim(const std::string& text) {
  const size_t start = std::min(text.find_first_not_of(" \t\r\n"), text.size());
  return text.substr(start, text.find_last_not_of(" \t\r\n") + 1 - start);
}

class Shell {
 public:
  explicit Shell(Program& program)
      : program_(program),
        session_(program.Session(/*for_users_sql=*/true)),
        editor_(HistoryFile(), [this](const std::string& line) { return Complete(line); }) {}

  void Run() {
    WriteMessage("Lakelet. End statements with a semicolon. Type .help for help, .quit to leave.");
    program_.Watcher().SurviveCtrlC();
    while (!done_) {
      program_.Watcher().EraseProgress();
      ForgetStopSignals();
      ThrowIfStopped();
      const auto line = editor_.ReadLine(pending_.empty() ? "lakelet> " : "     ... ");
      if (line) {
        Take(*line);
        continue;
      }
      WriteMessage("");
      pending_.clear();
      done_ = StopSignal() == 0;
    }
  }

 private:
  void Take(const std::string& line) {
    const std::string entry = Trim(pending_ += line);
    if (entry.empty()) pending_.clear();
    const std::string bare = Trim(entry.substr(0, entry.find_last_not_of(';') + 1));
    const bool command = entry.starts_with('.') || bare == "quit" || bare == "exit";
    if (!command && !session_.EndsStatement(entry)) return;
    pending_.clear();
    editor_.Remember(entry);
    try {
      command ? RunCommand(bare) : RunSql(entry);
    } catch (const Error& error) {
      if (StopSignal() != 0 && StopSignal() != SIGINT) throw;
      WriteMessage(StopSignal() == 0 ? error.what() : "Interrupted");
    }
  }

  void RunSql(const std::string& sql) {
    const auto start = std::chrono::steady_clock::now();
    session_.ExecuteScript(sql, [this](engine::Result& result) {
      program_.PrintResult(result);
      if (const auto changed = result.ChangedRows())
        WriteMessage(render::Quantity(*changed, "row"));
    });
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    if (timer_) WriteMessage(fmt::format("{:.3f} s", took.count()));
  }

  void RunCommand(const std::string& line) {
    const std::string name = line.substr(0, line.find_first_of(" \t"));
    const std::string value = Trim(line.substr(name.size()));
    const auto* format =
        std::ranges::find(render::kFormatNames, value, [](const auto& each) { return each.first; });
    const uint64_t number = ParseWholeNumber(value).value_or(0);
    if (name == ".quit" || name == ".exit" || name == "quit" || name == "exit") {
      done_ = true;
    } else if (name == ".format" && format != render::kFormatNames.end()) {
      program_.SetFormat(format->second);
    } else if (name == ".rows" && number > 0) {
      program_.SetMaxRows(number);
    } else if (name == ".timer" && (value == "on" || value == "off")) {
      timer_ = value == "on";
    } else if (name == ".read" && !value.empty()) {
      RunSql(ReadTextFile(value));
    } else {
      if (name != ".help") WriteMessage("Not understood: " + line);
      WriteMessage(kHelp);
    }
  }

  // The engine also suggests names that are merely similar, which Tab should not put in.
  LineEditor::Choices Complete(const std::string& line) {
    const std::string sql = pending_ + line;
    LineEditor::Choices choices;
    try {
      for (const auto& [start, text] : session_.Complete(sql)) {
        if (start < pending_.size() || start > sql.size()) continue;
        const size_t size = sql.size() - start;
        if (!choices.texts.empty() && size != choices.replaced) continue;
        if (strncasecmp(text.c_str(), &sql[start], size) != 0) continue;
        choices.replaced = size;
        choices.texts.push_back(text);
      }
    } catch (const Error&) {
      return {};  // as in a failed transaction; the next statement will say so
    }
    return choices;
  }

  Program& program_;
  engine::Session& session_;
  LineEditor editor_;
  std::string pending_;  // the lines of an unfinished statement
  bool timer_ = false;
  bool done_ = false;
};

}  // namespace

void RunShell(Program& program) {
  Shell(program).Run();
}

}  // namespace lakelet::cli
