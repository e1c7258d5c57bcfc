// The single-point and four-point models.
#include <array>

#include "runtime/query/contact_models.hpp"

namespace underfoot {

namespace {

constexpr int kMostProbes = 12;
/// In radii: the search ends when it would move less than this.
constexpr double kSettled = 1e-5;
/// In radii: how far ahead and behind the four-point model looks.
constexpr double kHalfPatch = 0.25;

/// Where a tangent plane cuts the wheel's plane.
struct Trace {
  double ahead, up, slope;

  static Trace of(const PlacedWheel& wheel, const Tangent& ground) noexcept {
    const double per_rise = 1 / wheel.rise(ground.slope_y), ahead = ground.point.x;
    return {ahead, ground.height_at(ahead, 0) * per_rise, ground.slope_x * per_rise};
  }
  double squared_distance() const noexcept { return ahead * ahead + up * up; }
  /// How far ahead of this point the line comes nearest to the hub.
  double step() const noexcept { return -(ahead + up * slope) / (1 + slope * slope); }
  Trace moved(double by) const noexcept { return {ahead + by, up + by * slope, slope}; }
};

/// Sets every member of the result but its sample.
void touch_plane(const PlacedWheel& wheel, const Tangent& ground, Touch& out) noexcept {
  const Trace trace = Trace::of(wheel, ground);
  const double ahead = std::clamp(trace.ahead + trace.step(), -wheel.radius, wheel.radius);
  const Trace nearest = trace.moved(ahead - trace.ahead);
  out.point = wheel.in_plane(nearest.ahead, nearest.up);
  out.normal = ground.normal();
  out.distance = std::copysign(std::sqrt(nearest.squared_distance()), -ground.height_at(0, 0));
}

struct Probe {
  Tangent ground;
  Trace trace;
  uf_sample sample;
};

/// The ground in the wheel's plane, expected at `up`. A cambered wheel's plane is not vertical, so
/// where to ask depends on the answer: this asks twice at most.
Probe probe(PlacedWheel& wheel, double ahead, double up) noexcept {
  const auto across = [&](double at) { return std::clamp(at, -wheel.radius, 0.0) * wheel.spoke_y; };
  const auto ask = [&](double y) {
    Probe found;
    found.ground = wheel.query(ahead, y, found.sample);
    found.trace = Trace::of(wheel, found.ground);
    return found;
  };
  const Probe first = ask(across(up));
  const double y = across(first.trace.up);
  if (std::abs(y - first.ground.point.y) <= kSettled * wheel.radius) return first;
  const Probe second = ask(y);
  const bool over_an_edge = std::abs(second.trace.up - first.trace.up) > wheel.radius;
  return over_an_edge ? first : second;
}

/// One end of the stretch that holds the nearest point.
struct Bound {
  double ahead;
  std::optional<double> step = {};  ///< Of the probe there, if there was one.

  /// Tangents alone overshoot on a bump that is rounder than the wheel, so a probed bound shortens
  /// the move: to the secant's zero, or else to half way.
  double move_from(const Trace& best) const noexcept {
    const double wanted = best.step();
    const double share = !step                ? 1
                         : *step * wanted < 0 ? std::clamp(wanted / (wanted - *step), 0.1, 0.9)
                                              : 0.5;
    return std::copysign(std::min(std::abs(wanted), std::abs(ahead - best.ahead) * share), wanted);
  }
};

}  // namespace

Touch touch_single_point(PlacedWheel& wheel) noexcept {
  Probe best = probe(wheel, 0, -wheel.radius);
  if (best.trace.up >= 0) {
    Touch buried{{}, {}, 0, best.sample};
    touch_plane(wheel, best.ground, buried);
    return buried;
  }
  std::array<Bound, 2> bounds{{{-wheel.radius}, {wheel.radius}}};
  for (int probes = 1; probes < kMostProbes; ++probes) {
    const size_t side = best.trace.step() > 0 ? 1 : 0;
    const double move = bounds[side].move_from(best.trace);
    if (std::abs(move) <= kSettled * wheel.radius) break;
    const Trace expected = best.trace.moved(move);
    const Probe next = probe(wheel, expected.ahead, expected.up);
    if (next.trace.squared_distance() <= best.trace.squared_distance()) {
      bounds[1 - side] = {best.trace.ahead, best.trace.step()};
      best = next;
    } else {
      bounds[side] = {next.trace.ahead, next.trace.step()};
    }
  }
  return {wheel.in_plane(best.trace.ahead, best.trace.up), best.ground.normal(),
          std::sqrt(best.trace.squared_distance()), best.sample};
}

Touch touch_four_points(PlacedWheel& wheel) noexcept {
  const double dx = kHalfPatch * wheel.radius, dy = wheel.half_width;
  const double y = -wheel.radius * wheel.spoke_y;
  std::array<uf_sample, 4> samples;
  const std::array ground{wheel.query(dx, y, samples[0]), wheel.query(-dx, y, samples[1]),
                          wheel.query(0, y + dy, samples[2]), wheel.query(0, y - dy, samples[3])};

  // A point above the hub is on a wall, and one a radius under the highest has fallen off an edge.
  // Neither carries the wheel: the flattest point that does is extended in their place.
  double top = -INFINITY;
  for (const Tangent& at : ground) top = at.point.z <= 0 ? std::max(top, at.point.z) : top;
  const auto carries = [&](double z) {
    return top == -INFINITY || (z <= 0 && z >= top - wheel.radius);
  };
  size_t flattest = 0;
  for (size_t at = 1; at < ground.size(); ++at) {
    if (!carries(ground[at].point.z)) continue;
    if (!carries(ground[flattest].point.z) || samples[at].nz > samples[flattest].nz) flattest = at;
  }
  std::array<double, 4> z;
  for (size_t at = 0; at < ground.size(); ++at) {
    const Vector& point = ground[at].point;
    z[at] = carries(point.z) ? point.z : ground[flattest].height_at(point.x, point.y);
  }

  const Tangent plane{
      {0, y, (z[0] + z[1] + z[2] + z[3]) / 4}, (z[0] - z[1]) / (2 * dx), (z[2] - z[3]) / (2 * dy)};
  Touch touch;
  touch_plane(wheel, plane, touch);
  const double across = std::clamp(touch.point.y, y - dy, y + dy);
  const double found = wheel.query(touch.point.x, across, touch.sample).point.z;
  if (std::abs(found - plane.height_at(touch.point.x, across)) > wheel.radius) {
    touch.sample = samples[flattest];
  }
  return touch;
}

}  // namespace underfoot
