// True steps, as `scan` and `verify` list them.
#pragma once

#include <span>

#include "compiler/plan/steps.hpp"

namespace underfoot::cli {

/// A table of the largest of each kind. Nothing if there are none.
void print_steps(std::span<const StepCluster> steps);

}  // namespace underfoot::cli
