// A finished page, made ready for the file.
#pragma once

#include <cstdint>
#include <vector>

#include "format/database.hpp"
#include "format/terrain.hpp"

namespace underfoot {

/// A page as it is stored, with what the index and the summaries say about it.
struct EncodedPage {
  PageKey key;
  uint32_t sheets = 0;
  int32_t lowest = INT32_MAX, highest = INT32_MIN;  ///< Of its terrain and its faces.
  CutEntry cuts;
  std::vector<uint8_t> bytes;
  std::vector<uint32_t> summary;
};

/// Compresses and summarises a page. Pure and thread-safe: call it from the workers.
EncodedPage encode_page(const Page& page, const TerrainDescription& terrain);

}  // namespace underfoot
