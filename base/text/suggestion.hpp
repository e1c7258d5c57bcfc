// Suggests what a misspelt name may have meant.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace underfoot {

/// "did you mean \"x\"?" if one of `known` is close to `name`, else "use one of: a, b, c".
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

}  // namespace underfoot
