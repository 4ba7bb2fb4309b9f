#include "cli/line_editor.h"

#include <histedit.h>
#include <langinfo.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdio>

#include "cli/console.h"
#include "render/unicode.h"

namespace lakelet::cli {
namespace {

constexpr int kHistoryEntries = 2000;

using HistoryPointer = std::unique_ptr<History, void (*)(History*)>;

HistoryPointer LoadHistory(const std::filesystem::path& file) {
  HistoryPointer loaded(history_init(), history_end);
  HistEvent event{};
  history(loaded.get(), &event, H_SETSIZE, kHistoryEntries);
  history(loaded.get(), &event, H_SETUNIQUE, 1);
  history(loaded.get(), &event, H_LOAD, file.c_str());
  return loaded;
}

// In any other locale libedit drops the letters that are not ASCII.
void UseUtf8() {
  std::setlocale(LC_CTYPE, "");
  if (std::string_view(nl_langinfo(CODESET)) != "UTF-8") std::setlocale(LC_CTYPE, "C.UTF-8");
}

bool StartsCharacter(char byte) {
  return (byte & 0xc0) != 0x80;
}

std::string CommonStart(const std::vector<std::string>& texts) {
  const auto [first, last] = std::ranges::minmax(texts);
  size_t size = std::ranges::mismatch(first, last).in1 - first.begin();
  while (size > 0 && !StartsCharacter(first[size])) --size;
  return first.substr(0, size);
}

std::string InColumns(const std::vector<std::string>& texts) {
  size_t width = 0;
  for (const std::string& text : texts) width = std::max(width, render::DisplayWidth(text) + 2);
  const size_t columns = std::max<size_t>(1, TerminalWidth(STDERR_FILENO).value_or(0) / width);
  std::string out;
  for (size_t at = 0; at < texts.size(); ++at) {
    if (at > 0 && at % columns == 0) out += '\n';
    out.append(texts[at]).append(width - render::DisplayWidth(texts[at]), ' ');
  }
  return out;
}

}  // namespace

LineEditor::LineEditor(std::filesystem::path history_file, Completer completer)
    : history_file_(std::move(history_file)),
      completer_(std::move(completer)),
      history_(nullptr, history_end),
      editor_(nullptr, el_end) {
  UseUtf8();
  history_ = LoadHistory(history_file_);
  editor_.reset(el_init("lakelet", stdin, stderr, stderr));
  EditLine* editor = editor_.get();
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_PROMPT, Prompt);
  el_set(editor, EL_HIST, history, history_.get());
  el_set(editor, EL_ADDFN, "complete", "Complete the word", Complete);
  el_set(editor, EL_BIND, "^I", "complete", nullptr);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor, nullptr);
}

std::optional<std::string> LineEditor::ReadLine(std::string prompt) {
  prompt_ = std::move(prompt);
  int size = 0;
  const char* line = el_gets(editor_.get(), &size);
  if (line == nullptr || size <= 0) return std::nullopt;
  return line;
}

void LineEditor::Remember(const std::string& entry) {
  HistEvent event{};
  history(history_.get(), &event, H_ENTER, entry.c_str());

  // Read the file again, to keep what other shells have added.
  std::error_code ignored;
  std::filesystem::create_directories(history_file_.parent_path(), ignored);
  const HistoryPointer saved = LoadHistory(history_file_);
  history(saved.get(), &event, H_ENTER, entry.c_str());
  history(saved.get(), &event, H_SAVE, history_file_.c_str());
}

LineEditor& LineEditor::Of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

char* LineEditor::Prompt(EditLine* editor) {
  return Of(editor).prompt_.data();
}

unsigned char LineEditor::Complete(EditLine* editor, int /*key*/) {
  const LineInfo* line = el_line(editor);
  const std::string typed(line->buffer, line->cursor);
  // With no word before it, a tab is indentation, most likely in pasted text.
  if (typed.empty() || typed.back() == ' ') {
    el_insertstr(editor, "  ");
    return CC_REFRESH;
  }

  const auto [replaced, texts] = Of(editor).completer_(typed);
  if (texts.empty()) return CC_ERROR;
  if (const std::string common = CommonStart(texts); common.size() > replaced) {
    const std::string word = typed.substr(typed.size() - replaced);
    el_deletestr(editor, static_cast<int>(std::ranges::count_if(word, StartsCharacter)));
    el_insertstr(editor, common.c_str());
    return CC_REFRESH;
  }
  WriteMessage("\n" + InColumns(texts));
  return CC_REDISPLAY;
}

}  // namespace lakelet::cli
