#include "cli/terminal_reporter.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/os/process.hpp"
#include "cli/output.hpp"

namespace underfoot::cli {
namespace {

constexpr size_t kBarCells = 30;
constexpr std::chrono::milliseconds kRedrawInterval{80};
constexpr const char* kClearLine = "\r\033[K";

bool can_redraw() {
  const char* kind = std::getenv("TERM");
  return os::is_terminal(stderr) && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::string bar_text(std::string_view stage, double share) {
  const std::string filled(static_cast<size_t>(share * kBarCells), '#');
  return fmt::format("[{:<{}}] {:3}% {}", filled, kBarCells, static_cast<int>(share * 100),
                     printable(stage));
}

}  // namespace

TerminalReporter::TerminalReporter() : on_terminal_(can_redraw()) {}

TerminalReporter::~TerminalReporter() {
  wipe();
}

void TerminalReporter::note(const std::string& message) {
  const std::lock_guard lock(mutex_);
  wipe_locked();
  print_message("note", message);
}

void TerminalReporter::warn(const std::string& message) {
  const std::lock_guard lock(mutex_);
  wipe_locked();
  print_message("warning", message);
}

void TerminalReporter::progress(std::string_view stage, uint64_t done, uint64_t total) {
  if (!on_terminal_) return;
  const std::lock_guard lock(mutex_);
  if (done >= total) return wipe_locked();
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + kRedrawInterval;

  // A line that wrapped could not be redrawn.
  const double share = static_cast<double>(done) / static_cast<double>(total);
  const std::string line =
      kClearLine + bar_text(stage, share).substr(0, os::terminal_columns(stderr) - 1);
  std::fputs(line.c_str(), stderr);
  bar_shown_ = true;
}

void TerminalReporter::wipe() {
  const std::lock_guard lock(mutex_);
  wipe_locked();
}

void TerminalReporter::wipe_locked() {
  if (bar_shown_) std::fputs(kClearLine, stderr);
  bar_shown_ = false;
}

}  // namespace underfoot::cli
