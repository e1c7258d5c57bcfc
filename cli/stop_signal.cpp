#include "cli/stop_signal.hpp"

#include <csignal>
#include <string_view>

namespace underfoot::cli {
namespace {

std::atomic<bool> stop_asked{false};
static_assert(std::atomic<bool>::is_always_lock_free);

void ask_to_stop(int /*signal*/) {
  stop_asked = true;
}

#ifdef __GLIBC__
/// For the commands that run until they are stopped, and then exit with 0.
void catch_before_libraries_start(int argc, char** argv, char** /*environment*/) {
  const std::string_view command = argc > 1 ? argv[1] : "";
  if (command == "serve" || command == "layout") catch_stop_signals();
}

// The loader calls these before any constructor. Only glibc's gives them arguments.
[[gnu::used, gnu::section(".preinit_array")]] constexpr auto kEarliest =
    catch_before_libraries_start;
#endif

}  // namespace

const std::atomic<bool>& catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = ask_to_stop;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);

  struct sigaction hang_up {};
  ::sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) ::sigaction(SIGHUP, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  // A parent may have blocked them, so that one that is sent while the program loads waits for
  // this.
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) ::sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  return stop_asked;
}

}  // namespace underfoot::cli
