// The two ends of a route: which surface each is on, and how it joins the leaves or the decks.
#pragma once

#include <string>

#include "format/surface_reader.hpp"
#include "runtime/route/search.hpp"

namespace underfoot {

/// "x,y" to the millimetre, for messages.
std::string place_text(Point p);

struct Ends {
  Footing from, to;
};
/// Each is on the surface that a query with its reference height takes. Throws Error if one has no
/// terrain.
Ends ends_of(const RouteRequest& request, const TerrainDescription& terrain,
             SurfaceReader& surfaces);

/// Throws Error with Fault::no_route.
[[noreturn]] void refuse_route(const Footing& from, const Footing& to, const std::string& why);

/// On the same surface, and near enough to stand for the point; else kNoNode.
NodeId nearest_node(const Footing& footing, const RouteMap& map);

/// It has no places if the point is forbidden, or has no straight way to one that is not.
Terminal terminal_at(const Footing& footing, Walkable& walkable, SurfaceReader& surfaces);

/// Why terminal_at() gave none, and the way out, to follow "the start" or "the goal".
std::string why_forbidden(const Footing& footing, const Passage& passage);

}  // namespace underfoot
