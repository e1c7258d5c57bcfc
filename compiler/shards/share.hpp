// Which pages a shard builds.
#pragma once

#include <vector>

#include "compiler/shards/records.hpp"

namespace underfoot {

/// In the order of page_keys(). Each page is in one share. Shares take about the same work, and
/// each is a compact patch of ground, with all its levels. Some are empty if pages are few.
std::vector<PageKey> share_of(const TerrainDescription& terrain, Shard shard);

}  // namespace underfoot
