#pragma once

#include <chrono>

// The signals that ask the program to stop: Ctrl-C, SIGTERM, a hang-up and a closed pipe.
namespace lakelet::cli {

// From now on they are only noted, and a system call that one of them breaks into fails.
void CatchStopSignals();

// The last that came, or 0.
int StopSignal();

// How many have come.
int StopSignalCount();

// Throws kInterrupted if one has come. For long work that runs no SQL.
void ThrowIfStopped();

// For a shell, which carries on after Ctrl-C.
void ForgetStopSignals();

// Returns early for a signal, or for `WakeSignalWaiter`. For one thread only.
void WaitForSignal(std::chrono::milliseconds timeout);
void WakeSignalWaiter();

// Ends the program as the signal would have, which tells a calling script to stop as well.
[[noreturn]] void DieOf(int signal);

}  // namespace lakelet::cli
