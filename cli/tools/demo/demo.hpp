// The whole story with no input: make a valley, serve it, drive on it, flood it and burn it.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <string>

namespace underfoot {

struct DemoOptions {
  std::filesystem::path program;  ///< The `underfoot` program, to run `serve` with.
  std::filesystem::path keep;     ///< For its files; if empty, a new folder in TMPDIR.
};

/// Tells the story through `say`, a line at a time, and ends it early once `stop` is set. However
/// it ends, it leaves no process and no shared memory. Throws Error or uf::Error.
void run_demo(const DemoOptions& options, const std::function<void(const std::string&)>& say,
              const std::atomic<bool>& stop);

}  // namespace underfoot
