// Spends a memory budget on the regions of a terrain's segments.
#pragma once

#include <cstdint>
#include <string>

#include "format/database.hpp"
#include "shm/segment_layout.hpp"

namespace underfoot {

inline constexpr uint64_t kDefaultMemory = uint64_t{256} << 20;
inline constexpr uint32_t kDefaultMaxCursors = 256;
inline constexpr uint32_t kMostCursors = 4096;

/// Both segments together take at most `memory`, and no more than the whole database needs.
/// Summaries are thinned until they take a quarter of it at most. Throws Error, naming the minimum,
/// if that leaves too few slots.
SegmentPlan plan_segments(const Database& database, uint64_t memory, uint32_t max_cursors);

/// The cause and the way out, if the plan has left floods and fires out for the pages' sake. Else
/// empty.
std::string no_room_for_floods(const SegmentPlan& plan);
/// Likewise for craters and berms.
std::string no_room_for_earthworks(const SegmentPlan& plan);

/// Masked summaries are never thinned, because they keep a vehicle on its deck.
inline int thinning_of(const SummaryHead& head, int thinning) {
  return head.masked_sheets == 0 ? thinning : 0;
}

}  // namespace underfoot
