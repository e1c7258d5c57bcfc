// This process: its identity, its signals and its standard streams.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

namespace underfoot::os {

int process_id();
/// Has each fork() call `before`, and then `after` in both processes. Windows has no fork().
void around_forks(void (*before)(), void (*after)());

/// Call first in main(). Returns the arguments after the program's name, which on Windows are
/// converted to UTF-8. Afterwards, a console shows UTF-8, and writing to a standard stream that was
/// closed, or past `ulimit -f`, fails as writing to a full disk does.
std::vector<std::string> begin_program(int argc, char** argv);
/// From now on SIGINT, SIGTERM and (unless it is ignored, as under nohup) SIGHUP set the flag and
/// cut a sleep short, and writing to a closed pipe is an error, not a signal. On Windows, Ctrl-C,
/// Ctrl-Break and closing the console set it.
const std::atomic<bool>& catch_stop_signals();

/// Asks for huge pages wherever a whole one fits in this memory. The system may decline.
void prefer_huge_pages(void* memory, size_t bytes);

// The rest is for the compiler and the tools, and so is not there on Windows.

/// The file of the running program.
std::filesystem::path program_path();
bool is_terminal(std::FILE* stream);
/// 80 if the stream is not a terminal.
size_t terminal_columns(std::FILE* stream);

}  // namespace underfoot::os
