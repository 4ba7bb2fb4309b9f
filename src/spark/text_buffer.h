#pragma once

#include <fmt/format.h>

#include <string_view>

#include "spark/text.h"

namespace lakelet::spark {

// Builds a text from many short pieces. Unlike a string, it calls no function for each.
class TextBuffer : public fmt::memory_buffer {
 public:
  TextBuffer& operator+=(char c) {
    push_back(c);
    return *this;
  }
  TextBuffer& operator+=(std::string_view piece) {
    WriteText(piece, Extend(piece.size()));
    return *this;
  }

  // Returns where to write that many more bytes.
  char* Extend(size_t more) {
    const size_t start = size();
    resize(start + more);
    return data() + start;
  }

  std::string_view View() const { return {data(), size()}; }
};

}  // namespace lakelet::spark
