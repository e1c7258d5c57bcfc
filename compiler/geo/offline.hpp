// Keeps GDAL and PROJ off the network, whatever a file refers to.
#pragma once

namespace underfoot::gdal {

/// The way out, in a message about a remote file.
inline constexpr const char* kOffline = "only local files are read, so download it first";

/// start() calls it once, after the drivers are registered.
void stay_offline();

}  // namespace underfoot::gdal
