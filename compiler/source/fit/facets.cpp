#include "compiler/source/fit/facets.hpp"

#include <algorithm>
#include <numbers>
#include <optional>

#include "format/convex.hpp"

namespace underfoot::fit {
namespace {

/// In radians: the most that two neighbouring facets turn around a corner.
constexpr double kWidestTurn = std::numbers::pi / 18;
/// A rim that climbs at nearly the side slope has no facet beside it, only cones at its ends.
constexpr double kSteepestShare = 0.97;
// In metres.
constexpr double kCornerSlack = 1.5e-4, kBehindRim = 1e-3, kShortestSide = 4e-3;
/// A longer side is divided, so that each part reaches only as far as it needs to.
constexpr double kLongestSide = 16;

Point heading(double angle) {
  return {std::cos(angle), std::sin(angle)};
}

Vec3 just_beyond(const Vec3& from, const Vec3& end) {
  return along(from, end,
               1 + kShortestSide / std::max(length_of((end - from).plan()), kShortestSide));
}

class FacetMaker {
 public:
  FacetMaker(SlopeKind kind, double gradient) : sign_(sign_of(kind)), gradient_(gradient) {}

  void add(const Rim& chain) {
    std::vector<Vec3> line{chain.front().from};
    for (const RimSegment& segment : chain) line.push_back(segment.to);
    const std::vector<size_t> kept = corners_to_keep(line, kCornerSlack, kCornerSlack);
    std::vector<std::optional<Side>> sides;
    for (size_t k = 1; k < kept.size(); ++k)
      sides.push_back(side_of({line[kept[k - 1]], line[kept[k]]}));
    const bool is_closed = line.front() == line.back();
    std::optional<Side> none;
    for (size_t k = 0; k < sides.size() + (is_closed ? 0 : 1); ++k) {
      std::optional<Side>& before = k > 0 ? sides[k - 1] : is_closed ? sides.back() : none;
      std::optional<Side>& after = k < sides.size() ? sides[k] : none;
      std::optional<Vec3> beyond;
      if (!is_closed && k == 0) beyond = just_beyond(line[kept[1]], line.front());
      if (!is_closed && k == sides.size()) beyond = just_beyond(line[kept[k - 1]], line.back());
      if (before && after) {
        add_corner(*before, *after);
      } else {
        add_cone(line[kept[k]], before ? before->angle : (after ? after->angle : 0), beyond);
      }
    }
    for (const std::optional<Side>& side : sides) {
      if (side) add_side(*side);
    }
  }

  std::vector<Facet> facets;

 private:
  struct Side {
    RimSegment rim;
    /// Of the steepest line: its angle from the outward normal, and from the x axis.
    double lean, angle;
    double from_spread = 0, to_spread = 0;  ///< The angles that it takes of the corners.
  };

  std::optional<Side> side_of(const RimSegment& rim) const {
    if (rim.length() < kShortestSide) return std::nullopt;
    const double share = sign_ * (rim.from.z - rim.to.z) / rim.length() / gradient_;
    if (std::abs(share) > kSteepestShare) return std::nullopt;
    const double lean = std::asin(share);
    return Side{rim, lean, std::atan2(-rim.way().x, rim.way().y) + lean};
  }

  /// Where the steepest lines close in on each other, the two sides overlap and need nothing more.
  void add_corner(Side& before, Side& after) {
    const Point a = before.rim.way(), b = after.rim.way();
    const double turn = std::atan2(cross(a, b), dot(a, b)) + after.lean - before.lean;
    if (turn <= 0) return;
    const int steps = static_cast<int>(std::ceil(turn / kWidestTurn - 1e-9));
    const double step = turn / std::max(steps, 1);
    before.to_spread = after.from_spread = step / 2;
    for (int k = 1; k < steps; ++k) add_wedge(after.rim.from, before.angle + k * step, step / 2);
  }

  /// One facet faces `angle`, so that the cone runs into the side beside it with no ridge.
  void add_cone(const Vec3& apex, double angle, const std::optional<Vec3>& beyond_end) {
    const auto steps = static_cast<int>(std::lround(2 * std::numbers::pi / kWidestTurn));
    for (int k = 0; k < steps; ++k) {
      add_wedge(apex, angle + k * kWidestTurn, kWidestTurn / 2);
      facets.back().beyond_end = beyond_end;
    }
  }

  void add_wedge(const Vec3& apex, double angle, double spread) {
    facets.push_back({plane_through(apex, angle), apex.plan(), apex.plan(), ray(angle, -spread),
                      ray(angle, spread)});
  }

  void add_side(const Side& side) {
    const int parts = 1 + static_cast<int>(side.rim.length() / kLongestSide);
    const auto at = [&](int k) {
      return along(side.rim.from, side.rim.to, 1.0 * k / parts).plan();
    };
    for (int k = 0; k < parts; ++k) {
      facets.push_back({plane_through(side.rim.from, side.angle), at(k), at(k + 1),
                        ray(side.angle, k == 0 ? -side.from_spread : 0),
                        ray(side.angle, k + 1 == parts ? side.to_spread : 0)});
    }
  }

  Plane plane_through(const Vec3& point, double angle) const {
    const Point rise = heading(angle) * (-sign_ * gradient_);
    return Plane::through(point, rise.x, rise.y);
  }

  static Point ray(double angle, double aside) {
    return heading(angle + aside) * (1 / std::cos(aside));
  }

  double sign_, gradient_;
};

}  // namespace

Hull Facet::outline() const {
  if (from.x == to.x && from.y == to.y) return {{from, place(0, reach), place(1, reach)}, 3};
  return {{place(0, -kBehindRim), place(0, reach), place(1, reach), place(1, -kBehindRim)}, 4};
}

std::vector<Facet> facets_along(const Rim& rim, SlopeKind kind, double gradient) {
  FacetMaker maker(kind, gradient);
  for (const Rim& chain : chains_of(rim)) maker.add(chain);
  return std::move(maker.facets);
}

}  // namespace underfoot::fit
