// Ctrl-C and its kin, for a command that has to end in order.
#pragma once

#include <atomic>

namespace underfoot::cli {

/// From now on SIGINT, SIGTERM and (unless it is ignored, as under nohup) SIGHUP set the flag and
/// cut a sleep short, and writing to a closed pipe is an error, not a signal.
const std::atomic<bool>& catch_stop_signals();

}  // namespace underfoot::cli
