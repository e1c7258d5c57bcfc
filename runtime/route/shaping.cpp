#include "runtime/route/shaping.hpp"

#include <algorithm>

namespace underfoot {
namespace {

/// A shortcut keeps as far from forbidden leaves as their neighbours' centres are, or this many
/// metres if that is less.
constexpr double kMostMargin = 3, kHalfLeaf = 0.499;
/// Over decks it gives up at most this much of the clearance that the way had, and leaves the least
/// that four wheels need.
constexpr double kClearanceToSpare = 0.3, kHalfTrack = 0.8;
/// Between a route's points on decks, and on small leaves, in metres.
constexpr double kClosestPoints = 1;

struct Corner {
  Point at;
  NodeId node = kNoNode;
  bool is_centre = false;  ///< Of a leaf.
  bool on_ground = true;
};

Point between(Point a, Point b, double share) {
  return {std::lerp(a.x, b.x, share), std::lerp(a.y, b.y, share)};
}

class Shaper {
 public:
  Shaper(Walkable& walkable, SurfaceReader& surfaces)
      : walkable_(walkable), map_(walkable.passage().map()), surfaces_(surfaces) {}

  Route shape(const Footing& from, std::span<const Place> way, const Footing& to) {
    corners_.push_back({from.at, kNoNode, false, from.is_ground()});
    for (const Place& place : way) {
      corners_.push_back({place.point(map_), place.node, !place.is_node(),
                          !place.is_node() || map_.node(place.node).is_ground()});
    }
    corners_.push_back({to.at, kNoNode, false, to.is_ground()});

    RouteBuilder builder(map_, surfaces_, from);
    for (size_t first = 0, last = 0; first + 1 < corners_.size(); first = last) {
      last = furthest_from(first);
      builder.add_leg(corners_[last].at, is_over_leaves(corners_[first], corners_[last]));
    }
    return builder.finish();
  }

 private:
  size_t furthest_from(size_t first) {
    if (is_clear_over_leaves(corners_[first], corners_.back())) return corners_.size() - 1;
    return furthest_cut(first, corners_.size(), [&](size_t last) {
      return is_clear_over_leaves(corners_[first], corners_[last]) ||
             is_clear_over_nodes(first, last);
    });
  }

  bool is_clear_over_leaves(const Corner& from, const Corner& to) {
    if (!from.on_ground || !to.on_ground) return false;
    const LeafSpace& space = map_.space();
    const Point a = space.in_leaves(from.at), b = space.in_leaves(to.at);
    const double margin = std::min(kHalfLeaf, kMostMargin / space.spacing());
    if (from.is_centre && to.is_centre) return walkable_.is_clear(a, b, margin);
    // A corner that is not a leaf's centre may itself lie within the margin, so the first stretch
    // from it need only stay on walkable leaves.
    const double grace = std::min(0.5, 2 * margin / distance_between(a, b));
    return walkable_.is_clear(a, b, 1e-6) &&
           walkable_.is_clear(between(a, b, from.is_centre ? 0 : grace),
                              between(a, b, to.is_centre ? 1 : 1 - grace), margin);
  }

  bool is_clear_over_nodes(size_t first, size_t last) const {
    const NodeId from = corners_[first].node, to = corners_[last].node;
    if (from == kNoNode || to == kNoNode) return false;
    const auto keeps_clear = [&](NodeId at, double share, double off_line) {
      const NodeId replaced = corners_[first + size_t(share * double(last - first))].node;
      const double had =
          (replaced == kNoNode ? kMostClearance : map_.node(replaced).clearance) * kClearanceUnit;
      return map_.node(at).clearance * kClearanceUnit - off_line >=
             std::max(kHalfTrack, had - kClearanceToSpare);
    };
    return map_.walk(
        from, to, [&](NodeId id) { return walkable_.passage().allows(id); }, keeps_clear);
  }

  bool is_over_leaves(const Corner& from, const Corner& to) {
    return from.is_centre || to.is_centre || (from.node == kNoNode && to.node == kNoNode) ||
           is_clear_over_leaves(from, to);
  }

  Walkable& walkable_;
  const RouteMap& map_;
  SurfaceReader& surfaces_;
  std::vector<Corner> corners_;
};

}  // namespace

RouteBuilder::RouteBuilder(const RouteMap& map, SurfaceReader& surfaces, const Footing& from)
    : map_(map), surfaces_(surfaces) {
  add_point(from.at, from.z);
}

void RouteBuilder::add_leg(Point to, bool on_ground) {
  const Point from{route_.x.back(), route_.y.back()};
  const double length = distance_between(from, to);
  route_.length += length;
  const double gap = on_ground ? std::max(kClosestPoints, map_.space().spacing()) : kClosestPoints;
  // Over the nodes there may be several layers. Sampling closely keeps to the one that the route
  // is on, which is the nearest in height to the last sample.
  const int samples_per_point = on_ground ? 1 : int(kClosestPoints / kDeckSampleSpacing);
  const int64_t samples = int64_t(std::ceil(length / gap)) * samples_per_point;
  double z = route_.z.back();
  for (int64_t sample = 1; sample <= samples; ++sample) {
    const Point at = between(from, to, double(sample) / double(samples));
    const std::span<const StoredSurface> column = surfaces_.at(at);
    const StoredSurface* surface = on_ground ? ground_of(column) : nullptr;
    if (surface == nullptr) surface = nearest_to(column, z);
    if (surface != nullptr) z = surface->z;
    if (sample % samples_per_point == 0) add_point(at, z);
  }
}

Route RouteBuilder::finish() {
  if (route_.x.size() == 1) add_point({route_.x[0], route_.y[0]}, route_.z[0]);
  return std::move(route_);
}

void RouteBuilder::add_point(Point at, double z) {
  route_.x.push_back(at.x);
  route_.y.push_back(at.y);
  route_.z.push_back(z);
}

Route shape_route(const Footing& from, std::span<const Place> way, const Footing& to,
                  Walkable& walkable, SurfaceReader& surfaces) {
  return Shaper(walkable, surfaces).shape(from, way, to);
}

}  // namespace underfoot
