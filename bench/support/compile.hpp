// Compiles a benchmark's input with the real program, and measures what that costs.
#pragma once

#include <filesystem>

#include "tests/support/program.hpp"

namespace underfoot::bench {

struct CompileCost {
  double seconds = 0, peak_bytes = 0, cpu_seconds = 0;
};

/// Runs `underfoot compile`, and throws if it fails.
CompileCost compile(const std::filesystem::path& input, const std::filesystem::path& output,
                    const testing::Words& options = {});

}  // namespace underfoot::bench
