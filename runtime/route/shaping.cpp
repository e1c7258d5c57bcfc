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

double distance(Point a, Point b) {
  return std::sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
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

    add_point(from.at, from.z);
    for (size_t first = 0, last = 0; first + 1 < corners_.size(); first = last) {
      last = furthest_from(first);
      add_leg(corners_[first], corners_[last]);
    }
    if (route_.x.size() == 1) add_point(to.at, to.z);
    return std::move(route_);
  }

 private:
  /// An exponential and then a binary search, so that a long straight costs few tests.
  size_t furthest_from(size_t first) {
    const auto can_cut = [&](size_t last) {
      return is_clear_over_leaves(corners_[first], corners_[last]) ||
             is_clear_over_nodes(first, last);
    };
    size_t good = first + 1, bad = corners_.size();
    if (good + 1 < bad && is_clear_over_leaves(corners_[first], corners_.back())) return bad - 1;
    for (size_t stride = 1; good + stride < bad; stride *= 2) {
      if (!can_cut(good + stride)) {
        bad = good + stride;
        break;
      }
      good += stride;
    }
    while (bad - good > 1) {
      const size_t middle = (good + bad) / 2;
      (can_cut(middle) ? good : bad) = middle;
    }
    return good;
  }

  bool is_clear_over_leaves(const Corner& from, const Corner& to) {
    if (!from.on_ground || !to.on_ground) return false;
    const LeafSpace& space = map_.space();
    const Point a = space.in_leaves(from.at), b = space.in_leaves(to.at);
    const double margin = std::min(kHalfLeaf, kMostMargin / space.spacing());
    if (from.is_centre && to.is_centre) return walkable_.is_clear(a, b, margin);
    // A corner that is not a leaf's centre may itself lie within the margin, so the first stretch
    // from it need only stay on walkable leaves.
    const double grace = std::min(0.5, 2 * margin / distance(a, b));
    return walkable_.is_clear(a, b, 1e-6) &&
           walkable_.is_clear(between(a, b, from.is_centre ? 0 : grace),
                              between(a, b, to.is_centre ? 1 : 1 - grace), margin);
  }

  bool is_clear_over_nodes(size_t first, size_t last) const {
    NodeId at = corners_[first].node;
    if (at == kNoNode || corners_[last].node == kNoNode) return false;
    const DeckNode &from = map_.node(at), &to = map_.node(corners_[last].node);
    const int steps = std::max(std::abs(to.i - from.i), std::abs(to.j - from.j));
    for (int step = 1; step <= steps; ++step) {
      const double share = static_cast<double>(step) / steps;
      const Point line =
          between({double(from.i), double(from.j)}, {double(to.i), double(to.j)}, share);
      const Point nearest{std::round(line.x), std::round(line.y)};
      at = walkable_.passage().step(
          at, {int8_t(nearest.x - map_.node(at).i), int8_t(nearest.y - map_.node(at).j)});
      if (at == kNoNode) return false;
      const NodeId replaced = corners_[first + size_t(share * double(last - first))].node;
      const double had =
          (replaced == kNoNode ? kMostClearance : map_.node(replaced).clearance) * kClearanceUnit;
      const double clearance =
          map_.node(at).clearance * kClearanceUnit - distance(line, nearest) * kDeckSpacing;
      if (clearance < std::max(kHalfTrack, had - kClearanceToSpare)) return false;
    }
    return at == corners_[last].node;
  }

  void add_leg(const Corner& from, const Corner& to) {
    const double length = distance(from.at, to.at);
    route_.length += length;
    const bool over_leaves = from.is_centre || to.is_centre ||
                             (from.node == kNoNode && to.node == kNoNode) ||
                             is_clear_over_leaves(from, to);
    const double gap =
        over_leaves ? std::max(kClosestPoints, map_.space().spacing()) : kClosestPoints;
    // Over the nodes there may be several layers. Sampling closely keeps to the one that the route
    // is on, which is the nearest in height to the last sample.
    const int samples_per_point = over_leaves ? 1 : int(kClosestPoints / kDeckSampleSpacing);
    const int64_t samples = int64_t(std::ceil(length / gap)) * samples_per_point;
    double z = route_.z.back();
    for (int64_t sample = 1; sample <= samples; ++sample) {
      const Point at = between(from.at, to.at, double(sample) / double(samples));
      const std::span<const StoredSurface> column = surfaces_.at(at);
      const StoredSurface* surface = over_leaves ? ground_of(column) : nullptr;
      if (surface == nullptr) surface = nearest_to(column, z);
      if (surface != nullptr) z = surface->z;
      if (sample % samples_per_point == 0) add_point(at, z);
    }
  }

  void add_point(Point at, double z) {
    route_.x.push_back(at.x);
    route_.y.push_back(at.y);
    route_.z.push_back(z);
  }

  Walkable& walkable_;
  const RouteMap& map_;
  SurfaceReader& surfaces_;
  std::vector<Corner> corners_;
  Route route_;
};

}  // namespace

Route shape_route(const Footing& from, std::span<const Place> way, const Footing& to,
                  Walkable& walkable, SurfaceReader& surfaces) {
  return Shaper(walkable, surfaces).shape(from, way, to);
}

}  // namespace underfoot
