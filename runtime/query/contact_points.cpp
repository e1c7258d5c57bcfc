// The single-point and four-point models.
#include <array>

#include "runtime/query/contact_models.hpp"

namespace underfoot {

namespace {

constexpr int kMostProbes = 12;
/// In radii: the search ends when it would move less than this.
constexpr double kSettled = 1e-5;
/// A probe that misses the wheel's plane by less than this share of the next move shows the way
/// well enough.
constexpr double kNearPlane = 0.05;
/// In radii: how far ahead and behind the four-point model looks.
constexpr double kHalfPatch = 0.25;

/// Where a tangent plane cuts the wheel's plane.
struct Trace {
  double ahead, up, slope;
  double step;  ///< How far ahead of this point the line comes nearest to the hub.

  static UF_INLINE Trace of(const PlacedWheel& wheel, const Tangent& ground) noexcept {
    const double ahead = ground.point.x, lean = ground.normal.x;
    const double rise = wheel.scaled_rise(ground.normal), per_rise = 1 / rise;
    const double height = ground.point.z * ground.normal.z + ground.point.y * ground.normal.y;
    return {ahead, height * per_rise, -lean * per_rise,
            (height * lean - ahead * (rise * rise)) / (rise * rise + lean * lean)};
  }
  double squared_distance() const noexcept { return ahead * ahead + up * up; }
  double up_after(double move) const noexcept { return up + move * slope; }
};

/// Sets every member of the result but its sample.
void touch_plane(const PlacedWheel& wheel, const Tangent& ground, Touch& out) noexcept {
  const Trace trace = Trace::of(wheel, ground);
  const double ahead = std::clamp(trace.ahead + trace.step, -wheel.radius, wheel.radius);
  const double up = trace.up_after(ahead - trace.ahead);
  out.point = wheel.in_plane(ahead, up);
  out.normal = ground.normal.unit();
  out.distance = std::copysign(std::sqrt(ahead * ahead + up * up), -ground.scaled_height_at(0, 0));
}

/// The ground at one distance ahead of the hub. A cambered wheel's plane is not vertical, so where
/// to ask depends on the answer: a probe asks twice at most.
struct Probe {
  Tangent ground;
  Trace trace;
  bool is_in_plane;  ///< Or as near to it as asking twice can bring it.
  uf_sample sample;

  static double across(const PlacedWheel& wheel, double up) noexcept {
    return std::min(std::max(up, -wheel.radius), 0.0) * wheel.spoke_y;
  }
  UF_INLINE void ask(PlacedWheel& wheel, double ahead, double up) noexcept {
    ground = wheel.query(ahead, across(wheel, up), sample);
    trace = Trace::of(wheel, ground);
  }

  /// The ground is expected at `up`.
  UF_INLINE void send(PlacedWheel& wheel, double ahead, double up) noexcept {
    ask(wheel, ahead, up);
    const double miss = std::abs(across(wheel, trace.up) - ground.point.y);
    is_in_plane = miss <= kSettled * wheel.radius;
    if (!is_in_plane && (miss > kNearPlane * std::abs(trace.step) || trace.up >= 0)) {
      ask_again(wheel);
    }
  }

  void ask_again(PlacedWheel& wheel) noexcept {
    Probe second;
    second.ask(wheel, trace.ahead, trace.up);
    const bool over_an_edge = std::abs(second.trace.up - trace.up) > wheel.radius;
    if (!over_an_edge) ground = second.ground, trace = second.trace, sample = second.sample;
    is_in_plane = true;
  }
};

/// One end of the stretch that holds the nearest point.
struct Bound {
  double ahead;
  std::optional<double> step = {};  ///< Of the probe there, if there was one.

  /// Tangents alone overshoot on a bump that is rounder than the wheel, so a probed bound shortens
  /// the move: to the secant's zero, or else to half way.
  UF_INLINE double limit(double ahead_now, double wanted) const noexcept {
    constexpr double kLeastShare = 0.1;
    const double room = std::abs(ahead - ahead_now);
    if (std::abs(wanted) <= room * (step ? kLeastShare : 1)) return wanted;
    const double share = !step ? 1
                         : *step * wanted < 0
                             ? std::clamp(wanted / (wanted - *step), kLeastShare, 1 - kLeastShare)
                             : 0.5;
    return std::copysign(std::min(std::abs(wanted), room * share), wanted);
  }
};

/// The move from `now`, which a move from `before` has led to. On gently curved ground each tangent
/// misses by the same share of its step, and the secant of two steps makes up for that.
UF_INLINE double next_move(const Trace& before, const Trace& now) noexcept {
  constexpr double kGentle = 0.25;
  const double moved = now.ahead - before.ahead, gained = before.step - now.step;
  if (!(std::abs(gained - moved) < kGentle * std::abs(moved))) return now.step;
  return now.step * moved / gained;
}

}  // namespace

Touch touch_single_point(PlacedWheel& wheel) noexcept {
  std::array<Probe, 2> probes;
  Probe *best = &probes[0], *next = &probes[1];
  best->send(wheel, 0, -wheel.radius);
  if (best->trace.up >= 0) {
    Touch buried{{}, {}, 0, best->sample};
    touch_plane(wheel, best->ground, buried);
    return buried;
  }
  std::array<Bound, 2> bounds{{{-wheel.radius}, {wheel.radius}}};
  double wanted = best->trace.step;
  for (int sent = 1; sent < kMostProbes; ++sent) {
    if (std::abs(wanted) <= kSettled * wheel.radius) break;
    const size_t side = wanted > 0 ? 1 : 0;
    const double move = bounds[side].limit(best->trace.ahead, wanted);
    if (std::abs(move) <= kSettled * wheel.radius) break;
    next->send(wheel, best->trace.ahead + move, best->trace.up_after(move));
    if (next->trace.squared_distance() <= best->trace.squared_distance()) {
      bounds[1 - side] = {best->trace.ahead, best->trace.step};
      wanted = next_move(best->trace, next->trace);
      std::swap(best, next);
    } else {
      bounds[side] = {next->trace.ahead, next->trace.step};
    }
  }
  if (!best->is_in_plane) best->ask_again(wheel);
  return {wheel.in_plane(best->trace.ahead, best->trace.up), best->ground.normal.unit(),
          std::sqrt(best->trace.squared_distance()), best->sample};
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
    const Vec3& point = ground[at].point;
    z[at] = carries(point.z) ? point.z : ground[flattest].height_at(point.x, point.y);
  }

  const Tangent plane{{0, y, (z[0] + z[1] + z[2] + z[3]) / 4},
                      {(z[1] - z[0]) / (2 * dx), (z[3] - z[2]) / (2 * dy), 1}};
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
