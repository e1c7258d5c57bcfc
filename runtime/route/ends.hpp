// The two ends of a route: which surface each is on, and how it joins the leaves or the decks.
#pragma once

#include <optional>
#include <string>

#include "format/surface_reader.hpp"
#include "runtime/route/search.hpp"

namespace underfoot {

/// On the surface that a query with this reference height takes, if there is terrain.
std::optional<Footing> footing_at(SurfaceReader& surfaces, Point at, double z_ref);

/// It has no places if the point is forbidden, or has no straight way to one that is not.
Terminal terminal_at(const Footing& footing, Walkable& walkable, SurfaceReader& surfaces);

/// Why terminal_at() gave none, and the way out, to follow "the start" or "the goal".
std::string why_forbidden(const Footing& footing, const Passage& passage);

}  // namespace underfoot
