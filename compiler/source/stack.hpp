// Lays one source over those before it.
#pragma once

#include "compiler/source/source.hpp"

namespace underfoot {

/// `earlier` may be null, and `later` becomes one more of its parts(). In each column of the result
/// one surface is the outdoor ground; those above it have cell::kDeck and those under it
/// cell::kUnderground. Cracks between the two sources are closed.
///
/// - replace: where `later` has a surface, only its surfaces remain.
/// - add: its surfaces join the others, and displace those within `clearance` of them.
/// - drape: its heights are added to the top surface. Past the rim of `earlier` there is none.
/// - tunnel: as add, but the top one of several surfaces is the roof, which is dropped together
///   with whatever lies between it and the floor.
/// - grade and follow: as add. fit/fitted.hpp has shaped the two sources to meet.
SourcePtr combine(SourcePtr earlier, SourcePtr later, const Joint& joint);

inline SourcePtr combine(SourcePtr earlier, SourcePtr later, Combine how, double clearance) {
  return combine(std::move(earlier), std::move(later), Joint{how, clearance});
}

}  // namespace underfoot
