// One tile of hazard leaves as it is stored. All of it is pure and thread-safe.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/hazard_leaves.hpp"

namespace underfoot {

/// Stores what the pages cannot give: the flags, the vegetation of each leaf that is marked as
/// ground, and all of each detailed leaf. Empty if no leaf has a flag.
std::vector<uint8_t> compress_leaves(const LeafTile& leaves);
/// Throws Error if the bytes are malformed or a leaf is impossible.
void decompress_leaves(std::span<const uint8_t> bytes, LeafTile& leaves);
/// The same for a tile of release 0.1.0, which has all of every leaf and marks none as detailed.
void decompress_full_leaves(std::span<const uint8_t> bytes, LeafTile& leaves);

}  // namespace underfoot
