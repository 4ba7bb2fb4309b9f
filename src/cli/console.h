#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Standard output and standard error. Everything that the program prints goes through here, so that
// no control code in users' text reaches a terminal. Callable from any thread.
namespace lakelet::cli {

// Writes data to standard output, unbuffered. Throws if it cannot.
void WriteOutput(std::string_view text);

// Writes a line to standard error.
void WriteMessage(std::string_view text);

// Whether standard error is a terminal that can redraw a line.
bool CanShowStatus();

// Shows a line that the next output, message or status erases, unless that would disturb output
// which is under way. Never waits for another thread.
void ShowStatus(const std::string& line);
void EraseStatus();

// In cells, if the descriptor is a terminal.
std::optional<size_t> TerminalWidth(int descriptor);

// Writes all of `bytes` to a file or a pipe. `name` is for the error message.
void WriteAll(int descriptor, std::string_view bytes, std::string_view name);

}  // namespace lakelet::cli
