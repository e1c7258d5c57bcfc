#include "cli/steps_report.hpp"

#include <map>

#include "cli/output.hpp"

namespace underfoot::cli {

void print_steps(std::span<const StepCluster> steps) {
  constexpr size_t kMostOfAKind = 5;
  if (steps.empty()) return;
  print("\n{:<10} {:>10} {:>13} {:>13}  {}\n", "step", "height (m)", "at x", "y", "extent (m)");
  std::map<StepKind, size_t> counts;
  size_t left_out = 0;
  for (const auto& [step, bounds, area] : steps) {
    if (++counts[step.kind] > kMostOfAKind) {
      ++left_out;
      continue;
    }
    print("{:<10} {:>10} {:>13.3f} {:>13.3f}  {:.1f} x {:.1f}\n", name_of(step.kind),
          step.kind == StepKind::rim ? "" : fmt::format("{:.3f}", step.height), step.at.x,
          step.at.y, bounds.width(), bounds.height());
  }
  if (left_out > 0) print("and {} more, which --json lists\n", left_out);
}

}  // namespace underfoot::cli
