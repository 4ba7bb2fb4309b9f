#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace lakelet::test {

// One record of a script. tests/sql/README.md describes them.
struct Record {
  size_t line = 0;
  std::vector<std::string> words;     // of its first line
  std::vector<std::string> body;      // the lines before `----`
  std::vector<std::string> expected;  // and those after
};

std::vector<Record> ReadScript(const std::string& path);

// The bytes that a `file` record stands for.
std::string FileContents(const std::vector<std::string>& lines, bool escaped);

}  // namespace lakelet::test
