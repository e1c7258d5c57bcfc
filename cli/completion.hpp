// Shell completion, from the commands' own declarations. The scripts in cli/completions/ get it
// through `underfoot __complete WORD...`.
#pragma once

#include <string>
#include <vector>

namespace underfoot::cli {

/// What the last of the words after `underfoot` may become, sorted. Empty where a file or a number
/// belongs.
std::vector<std::string> completions(const std::vector<std::string>& words);

}  // namespace underfoot::cli
