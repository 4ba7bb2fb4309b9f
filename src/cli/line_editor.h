#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct editline;
struct history;

namespace lakelet::cli {

// Reads lines from a terminal, with editing, history and completion. This is libedit.
class LineEditor {
 public:
  // Texts that could replace the last `replaced` bytes before the cursor.
  struct Choices {
    size_t replaced = 0;
    std::vector<std::string> texts;
  };
  // Given the line up to the cursor. Must not throw.
  using Completer = std::function<Choices(const std::string&)>;

  LineEditor(std::filesystem::path history_file, Completer completer);

  // Returns a line with its line feed, or nothing after Ctrl-D or a signal.
  std::optional<std::string> ReadLine(std::string prompt);

  // Adds to the history, and to its file if that can be written.
  void Remember(const std::string& entry);

 private:
  static LineEditor& Of(editline* editor);
  static char* Prompt(editline* editor);
  static unsigned char Complete(editline* editor, int key);

  std::filesystem::path history_file_;
  Completer completer_;
  std::string prompt_;
  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
};

}  // namespace lakelet::cli
