// OpenDRIVE 1.4 to 1.8 road networks as sources. docs/guides/opendrive.md has the rules.
#pragma once

#include <filesystem>
#include <vector>

#include "compiler/readers/source_kind.hpp"

namespace underfoot {

namespace opendrive {
struct Network;
}

/// Goes by the extension, ignoring case.
bool is_opendrive_file(const std::filesystem::path& path);

std::vector<SourceKey> opendrive_keys();

/// Whether `place` moves it so far that it must be a place on a map, and not a correction. The
/// file's own geoReference then does not count.
bool is_placed_on_a_map(const SourceSpec& spec);

/// Adds a material to `opening` for each friction that the file has. Throws Error.
OpenedSource open_opendrive(const SourceSpec& spec, Opening& opening);
/// The same for a network that has been read.
OpenedSource open_network(opendrive::Network network, const SourceSpec& spec, Opening& opening);

}  // namespace underfoot
