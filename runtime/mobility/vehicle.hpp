// A vehicle as mobility maps and routes know it, and the file that describes one.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "underfoot/underfoot.h"

namespace underfoot {

inline constexpr size_t kMaxVehicleBytes = 1 << 16;

/// With the default of each optional member that is 0. Throws Error for a member that is missing or
/// out of range.
uf_vehicle complete_vehicle(const uf_vehicle& given);

/// Both give a complete vehicle, and throw Error with the file and the line.
uf_vehicle parse_vehicle(std::string_view text, const std::string& name);
uf_vehicle read_vehicle(const std::filesystem::path& path);

}  // namespace underfoot
