// A page's cut cells, to compressed bytes and back.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/page.hpp"

namespace underfoot {

/// Lossless.
std::vector<uint8_t> compress_cuts(const Cuts& cuts);

/// Sets the cuts of a page whose sheets are filled. Throws Error, with the cause alone, unless they
/// take `cut_bytes` in memory, keep to the format's limits, and name only things that exist.
void decompress_cuts(std::span<const uint8_t> bytes, size_t cut_bytes, size_t materials,
                     Page& page);

}  // namespace underfoot
