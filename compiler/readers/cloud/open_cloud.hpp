// Point clouds as sources: LAS, LAZ, or text, alone or as a pattern of tiles.
#pragma once

#include "compiler/readers/source_kind.hpp"

namespace underfoot {

/// The layout keys that a cloud takes beyond those of every source.
std::vector<SourceKey> cloud_keys();

/// Reads every header, and the points around one place. The others are read as they are sampled,
/// so sampling may throw Error too. Applies every key of `spec` but `place`, `z_offset`, `spacing`
/// and `combine`.
OpenedSource open_cloud(const SourceSpec& spec, Opening& opening);

}  // namespace underfoot
