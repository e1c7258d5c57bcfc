// A page's sheets, to compressed bytes and back.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/page.hpp"

namespace underfoot {

/// More than any page takes, compressed or not.
inline constexpr size_t kMaxPageBytes = kMaxSheets * (sizeof(Sheet) + 1024);

/// Lossless for present cells and used posts.
std::vector<uint8_t> compress_sheets(std::span<const Sheet> sheets, SurfaceKind surface);

/// Fills every one of `sheets`. Throws Error, with the cause alone, unless `bytes` holds exactly
/// that many sheets and their material ids are all below `materials`.
void decompress_sheets(std::span<const uint8_t> bytes, SurfaceKind surface, size_t materials,
                       std::span<Sheet> sheets);

}  // namespace underfoot
