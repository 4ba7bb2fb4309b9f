// Runs the SQL scripts named on the command line, each in a new database and a new working folder.

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <span>

#include "engine/session.h"
#include "render/escape.h"
#include "script.h"
#include "support/temp_folder.h"

namespace lakelet::test {
namespace {

using Lines = std::vector<std::string>;

// What ctest is told to count as a skipped test.
constexpr int kSkipped = 77;

// Not an Error, so that `statement error` cannot mistake it for the failure that it expects.
struct Mismatch : std::runtime_error {
  using runtime_error::runtime_error;
};

std::string Join(std::span<const std::string> parts, std::string_view separator = "\n") {
  return fmt::to_string(fmt::join(parts, separator));
}

bool Has(const Record& record, std::string_view word) {
  return std::ranges::find(record.words, word) != record.words.end();
}

void ExpectInside(const std::string& text, const std::string& part) {
  if (text.find(part) == std::string::npos) {
    throw Mismatch(fmt::format("expected this:\n{}\ninside this:\n{}", part, text));
  }
}

std::string Spell(const std::optional<std::string>& value) {
  if (!value) return "NULL";
  if (value == "NULL") return "'NULL'";
  return value->empty() ? "(empty)" : render::PrintableLine(*value);
}

class Runner {
 public:
  explicit Runner(const char* corpus) {
    variables_["TEMP"] = folder_.Path();
    if (corpus != nullptr) variables_["CORPUS"] = corpus;
    std::filesystem::current_path(folder_.Path());
  }

  size_t Line() const { return line_; }

  // Returns false if the script needs a corpus, and there is none.
  bool Run(std::span<const Record> records) {
    for (auto next = records.begin(); next != records.end(); ++next) {
      line_ = next->line;
      const Record record = Substitute(*next);
      if (record.words == Lines{"require", "corpus"}) {
        if (!variables_.contains("CORPUS")) return false;
      } else if (record.words[0] == "foreach" && record.words.size() > 2) {
        const auto end = EndOfLoop({next, records.end()});
        for (const std::string& value : std::span(record.words).subspan(2)) {
          variables_[record.words[1]] = value;
          if (!Run({next + 1, end})) return false;
        }
        next = end;
      } else {
        RunRecord(record);
      }
    }
    return true;
  }

 private:
  static std::span<const Record>::iterator EndOfLoop(std::span<const Record> records) {
    int depth = 0;
    for (auto record = records.begin(); record != records.end(); ++record) {
      if (record->words[0] == "foreach") ++depth;
      if (record->words[0] == "endloop" && --depth == 0) return record;
    }
    throw Mismatch("a loop has no `endloop`");
  }

  Record Substitute(Record record) const {
    for (const auto& [name, value] : variables_) {
      const std::string mark = "${" + name + "}";
      for (Lines* lines : {&record.words, &record.body, &record.expected}) {
        for (std::string& line : *lines) {
          for (size_t at = 0; (at = line.find(mark, at)) != std::string::npos; at += value.size()) {
            line.replace(at, mark.size(), value);
          }
        }
      }
    }
    return record;
  }

  void RunRecord(const Record& record) {
    const Lines& words = record.words;
    if (words[0] == "query") {
      RunQuery(record);
    } else if (words == Lines{"statement", "ok"}) {
      RunStatements(record);
    } else if (words == Lines{"statement", "error"}) {
      ExpectError(record);
    } else if (words[0] == "statement" && words.size() == 3 && words[1] == "count") {
      const std::optional<uint64_t> changed = RunStatements(record);
      const std::string count = changed ? std::to_string(*changed) : "no";
      if (count != words[2]) throw Mismatch(count + " rows were changed");
    } else if (words[0] == "file" && words.size() > 1) {
      folder_.Write(words[1], FileContents(record.body, Has(record, "escaped")));
    } else if (words[0] == "notice" && words.size() > 1) {
      ExpectInside(notices_, Join(std::span(words).subspan(1), " "));
    } else if (words == Lines{"no", "notice"}) {
      if (!notices_.empty()) throw Mismatch("there was a notice:\n" + notices_);
    } else if (words[0] == "session" && words.size() == 2) {
      session_name_ = words[1];
    } else if (words == Lines{"restart"}) {
      sessions_.clear();
      database_.reset();
    } else {
      throw Mismatch("unknown record: " + Join(words, " "));
    }
  }

  // The session for the next statement, whose notices replace the last one's.
  engine::Session& Session() {
    notices_.clear();
    if (!database_) {
      database_.emplace(
          engine::DatabaseOptions{.home = folder_.Path() + "/home", .temp_dir = folder_.Path()});
    }
    const engine::SessionOptions options{
        .on_notice = [this](std::string_view notice) { notices_.append(notice).append("\n"); }};
    return sessions_.try_emplace(session_name_, *database_, options).first->second;
  }

  std::optional<uint64_t> RunStatements(const Record& record) {
    std::optional<uint64_t> changed;
    Session().ExecuteScript(Join(record.body),
                            [&](engine::Result& result) { changed = result.ChangedRows(); });
    return changed;
  }

  void ExpectError(const Record& record) {
    if (record.expected.empty()) throw Mismatch("give some of the error's message after `----`");
    try {
      RunStatements(record);
    } catch (const Error& error) {
      for (const std::string& part : record.expected) ExpectInside(error.what(), part);
      return;
    }
    throw Mismatch("the statement did not fail");
  }

  void RunQuery(const Record& record) {
    engine::Result result = Session().Execute(Join(record.body));
    Lines names;
    Lines types;
    for (const render::Column& column : result.Columns()) {
      names.push_back(Spell(column.name));
      types.push_back(column.type);
    }
    Lines actual;
    for (const engine::Result::TextRow& row : result.ReadAll()) {
      Lines values;
      std::ranges::transform(row, std::back_inserter(values), Spell);
      actual.push_back(Join(values, "\t"));
    }
    if (Has(record, "rowsort")) std::ranges::sort(actual);
    if (Has(record, "types")) actual.insert(actual.begin(), Join(types, "\t"));
    if (Has(record, "names")) actual.insert(actual.begin(), Join(names, "\t"));
    if (actual != record.expected) {
      throw Mismatch(
          fmt::format("expected:\n{}\nbut got:\n{}", Join(record.expected), Join(actual)));
    }
  }

  TempFolder folder_;
  std::map<std::string, std::string> variables_;
  size_t line_ = 0;
  std::string notices_;
  std::optional<engine::Database> database_;
  std::map<std::string, engine::Session> sessions_;
  std::string session_name_ = "main";
};

int RunScript(const std::string& path, const std::optional<std::string>& corpus) {
  Runner runner(corpus ? corpus->c_str() : nullptr);
  try {
    if (runner.Run(ReadScript(path))) return 0;
    fmt::print("{}: skipped: LAKELET_CORPUS does not name the public test files\n", path);
    return kSkipped;
  } catch (const std::exception& error) {
    fmt::print("{}:{}: {}\n", path, runner.Line(), error.what());
    return 1;
  }
}

}  // namespace
}  // namespace lakelet::test

int main(int argc, char** argv) {
  namespace fs = std::filesystem;
  const fs::path start = fs::current_path();
  std::optional<std::string> corpus;
  const char* named = std::getenv("LAKELET_CORPUS");
  if (named != nullptr && fs::is_directory(named)) corpus = fs::canonical(named);

  int status = 0;
  for (const char* path : std::span(argv + 1, argc - 1)) {
    const int outcome = lakelet::test::RunScript(start / path, corpus);
    if (status != 1 && outcome != 0) status = outcome;
  }
  return status;
}
