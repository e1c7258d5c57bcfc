// Bridge decks: which points they have, and where they meet the ground.
#pragma once

#include "compiler/readers/cloud/blocks.hpp"

namespace underfoot::cloud {

/// None if no deck is near `box`. A deck also takes the ground points that are beside it at its own
/// height. Without them it would end a little short of its abutment, where the ground has already
/// begun to fall, and leave a ditch across the road.
std::optional<TinInput> deck_input(const SpotBox& box, int64_t margin, const SurfaceRules& rules,
                                   const PointStore& store, PointFinder& finder);

/// Appends the lines in `box` on which the deck is just buried, or has just its clearance.
void add_meeting_lines(const Tin& deck, const Tin& ground, const SpotBox& box,
                       const SurfaceRules& rules, std::vector<BreakLine>& out);

}  // namespace underfoot::cloud
