#include "script.h"

#include <fstream>
#include <iterator>
#include <sstream>

#include "base/error.h"

namespace lakelet::test {

std::vector<Record> ReadScript(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw SystemError(errno, "open", path);
  std::vector<Record> records;
  size_t number = 0;
  std::string line;
  const auto next_line = [&] { return std::getline(file, line) && ++number > 0; };

  while (next_line()) {
    std::istringstream words(line);
    Record record{.line = number, .words = {std::istream_iterator<std::string>(words), {}}};
    if (record.words.empty() || line.starts_with('#')) continue;
    if (record.words[0] == "file") {
      while (next_line() && line != "end") record.body.push_back(line);
      if (!file) throw Error(ErrorKind::kInvalidData, "line {}: a file has no `end`", record.line);
    } else if (record.words[0] == "statement" || record.words[0] == "query") {
      while (next_line() && !line.empty() && line != "----") record.body.push_back(line);
      if (line == "----") {
        while (next_line() && !line.empty()) record.expected.push_back(line);
      }
    }
    records.push_back(std::move(record));
  }
  return records;
}

std::string FileContents(const std::vector<std::string>& lines, bool escaped) {
  std::string text;
  for (const std::string& line : lines) text += escaped ? line : line + "\n";
  if (!escaped) return text;

  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\') {
      bytes += text[at];
    } else if (text.at(++at) == 'x') {
      bytes += static_cast<char>(std::stoi(text.substr(at + 1, 2), nullptr, 16));
      at += 2;
    } else {
      bytes += std::string_view("\n\r\t\\").at(std::string_view("nrt\\").find(text[at]));
    }
  }
  return bytes;
}

}  // namespace lakelet::test
