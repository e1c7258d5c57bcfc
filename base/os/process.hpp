// This process: its identity, its signals and its standard streams.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <filesystem>

namespace underfoot::os {

int process_id();
/// The file of the running program.
std::filesystem::path program_path();

/// Call first in main(). Afterwards, writing to a standard stream that was closed, or past
/// `ulimit -f`, fails as writing to a full disk does.
void make_bad_writes_fail();
/// From now on SIGINT, SIGTERM and (unless it is ignored, as under nohup) SIGHUP set the flag and
/// cut a sleep short, and writing to a closed pipe is an error, not a signal.
const std::atomic<bool>& catch_stop_signals();

bool is_terminal(std::FILE* stream);
/// 80 if the stream is not a terminal.
size_t terminal_columns(std::FILE* stream);

/// Asks for huge pages wherever a whole one fits in this memory. The system may decline.
void prefer_huge_pages(void* memory, size_t bytes);

}  // namespace underfoot::os
