// Values as TOML writes them.
#pragma once

#include <string>

namespace underfoot {

std::string toml_text(const std::string& text);
/// The shortest text that reads back with the same bits.
std::string toml_text(double number);

}  // namespace underfoot
