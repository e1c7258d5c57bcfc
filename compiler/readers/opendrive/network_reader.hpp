// Reads the elements of an OpenDRIVE file that decide the surface.
#pragma once

#include <filesystem>
#include <string>

#include "compiler/readers/opendrive/network.hpp"

namespace underfoot::opendrive {

/// In metres, of all reference lines together.
inline constexpr double kMaxNetworkLength = 5e6;
inline constexpr size_t kMaxLanesOnASide = 64;

/// Opens the files that it includes, but no OpenCRG file. Throws Error.
Network read_network(const std::filesystem::path& path);
/// The same for the bytes of that file.
Network read_network(const std::filesystem::path& path, std::string bytes);

}  // namespace underfoot::opendrive
