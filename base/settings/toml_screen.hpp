// Finds the TOML that toml++ cannot be given. It overflows its stack on a key of very many dotted
// parts, and has no limit on memory, of which a value takes a hundred times the bytes of its text.
// Its test for white space has undefined behaviour for letters such as ü.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace underfoot {

/// Returns the place of the first character beyond ASCII that toml++ would test for white space,
/// which is any outside strings and comments. Throws Error, with the line, if `text` has more than
/// kMaxValues, more than kMaxValuesInList under one key, or a key of too many parts.
std::optional<size_t> screen_toml(std::string_view text, const std::string& name);

}  // namespace underfoot
