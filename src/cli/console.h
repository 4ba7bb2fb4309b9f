#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

// Standard output and standard error. Everything that the program prints goes through here, so that
// no control code in users' text reaches a terminal. Callable from any thread.
namespace lakelet::cli {

// Writes data to standard output, unbuffered. Throws if it cannot.
void WriteOutput(std::string_view text);

// Writes a line to standard error.
void WriteMessage(std::string_view text);

// In cells, if the descriptor is a terminal.
std::optional<size_t> TerminalWidth(int descriptor);

}  // namespace lakelet::cli
