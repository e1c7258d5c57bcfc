// Refuses hostile TOML before it is parsed. toml++ overflows its stack on a key of very many dotted
// parts, and has no limit on memory, of which a value takes a hundred times the bytes of its text.
#pragma once

#include <string>
#include <string_view>

namespace underfoot {

/// Throws Error, with the line, if `text` has more than kMaxValues, more than kMaxValuesInList
/// under one key, or a key of too many parts. Allocates nothing otherwise.
void check_toml_limits(std::string_view text, const std::string& name);

}  // namespace underfoot
