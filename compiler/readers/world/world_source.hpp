// A window of an endless world as a source.
#pragma once

#include <filesystem>

#include "compiler/readers/key_values.hpp"
#include "compiler/readers/source_kind.hpp"

namespace underfoot {

/// The layout keys that a world takes beyond those of every source.
std::vector<SourceKey> world_keys();

/// Goes by the extension, .ufdb, ignoring case.
bool is_world_file(const std::filesystem::path& path);

/// The cells that `spec.bounds` overlaps, in the world's own frame, with its materials unless
/// `spec.material` is given. Throws Error.
OpenedSource open_world(const SourceSpec& spec, Opening& opening);

}  // namespace underfoot
