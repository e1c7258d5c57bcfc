// True steps, as `scan` and `verify` list them.
#pragma once

#include <span>

#include "cli/json.hpp"
#include "compiler/plan/steps.hpp"

namespace underfoot::cli {

Json steps_json(std::span<const StepCluster> steps);
/// A table of the largest of each kind. Nothing if there are none.
void print_steps(std::span<const StepCluster> steps);

}  // namespace underfoot::cli
