// Lets a caller refuse the files that a mesh or a road refers to.
#pragma once

#include <filesystem>
#include <functional>
#include <utility>

namespace underfoot {

/// While it lives, `check` sees each file that this thread's mesh and road readers are about to
/// open, and throws to refuse it.
class ReadGuard {
 public:
  using Check = std::function<void(const std::filesystem::path&)>;

  explicit ReadGuard(Check check) : outer_(std::exchange(current(), std::move(check))) {}
  ReadGuard(const ReadGuard&) = delete;
  ReadGuard& operator=(const ReadGuard&) = delete;
  ~ReadGuard() { current() = std::move(outer_); }

  /// For the readers. Returns `path`.
  static std::filesystem::path checked(const std::filesystem::path& path) {
    if (current()) current()(path);
    return path;
  }

 private:
  static Check& current() {
    thread_local Check check;
    return check;
  }

  Check outer_;
};

}  // namespace underfoot
