// The enveloping model: a circle against the ground's profile in the wheel's plane.
#include <array>
#include <cstring>

#include "runtime/query/contact_profile.hpp"

namespace underfoot::envelope {

namespace {

using four::Floats, four::least, four::most;

Floats load(const float* from) noexcept {
  Floats lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}
Floats roots(Floats v) noexcept {
  return Floats{std::sqrt(v[0]), std::sqrt(v[1]), std::sqrt(v[2]), std::sqrt(v[3])};
}

bool is_any(four::Ints mask) noexcept {
#ifdef __SSE2__
  return _mm_movemask_ps(std::bit_cast<Floats>(mask)) != 0;
#else
  const auto halves = std::bit_cast<four::Longs>(mask);
  return (halves[0] | halves[1]) != 0;
#endif
}

/// Leaves out the segments at both ends that are too far from the hub to be felt.
void trim(Profile& profile) noexcept {
  const auto furthest = static_cast<float>(furthest_felt(profile.up[kMiddle]));
  // `inner` is the ends of these four segments that are nearer to the middle.
  const auto may_be_felt = [&](size_t first, size_t inner) {
    const Floats ahead = load(&kRim.profile_ahead[inner]);
    const Floats up = least(most(load(&profile.up[first]), load(&profile.up[first + 1])), Floats{});
    return is_any(ahead * ahead + up * up <= furthest * furthest);
  };
  size_t first = profile.first, end = profile.end;
  while (first + 4 <= kMiddle && !may_be_felt(first, first + 1)) first += 4;
  while (end - 4 >= kMiddle && !may_be_felt(end - 4, end - 4)) end -= 4;
  profile.first = first, profile.end = end;
}

/// Four segments of the profile. Along each, a parameter runs from 0 to 1.
struct Segments {
  Floats climb, squared_length, per_squared_length;
  Floats foot;  ///< The parameter at which the segment's line is nearest to the centre.
  Floats to_line, to_segment;  ///< Squared distances from the centre.

  static Floats within(Floats parameter) noexcept {
    return least(most(parameter, Floats{}), Floats{} + 1);
  }
  UF_INLINE void set(const Profile& profile, size_t first) noexcept {
    const Floats ahead = load(&kRim.profile_ahead[first]), up = load(&profile.up[first]);
    const auto squared_distance = [&](Floats parameter) {
      const Floats x = ahead + parameter * kPitch, y = up + parameter * climb;
      return x * x + y * y;
    };
    climb = load(&profile.up[first + 1]) - up;
    squared_length = kPitch * kPitch + climb * climb;
    per_squared_length = 1 / squared_length;
    foot = -(ahead * kPitch + up * climb) * per_squared_length;
    to_line = squared_distance(foot), to_segment = squared_distance(within(foot));
  }
};

using AllSegments = std::array<Segments, kSegments / 4>;

struct Nearest {
  float ahead, up, distance;
  size_t sample;  ///< The end of its segment that is nearer to the centre.
};

/// Also sets those of `all` that the profile has.
Nearest find_nearest(const Profile& profile, AllSegments& all) noexcept {
  Floats best = Floats{} + INFINITY;
  Floats number = Floats{0, 1, 2, 3} + static_cast<float>(static_cast<int>(profile.first));
  Floats best_number = number;
  for (size_t first = profile.first; first < profile.end; first += 4, number += 4) {
    Segments& segments = all[first / 4];
    segments.set(profile, first);
    best_number = most(best_number, segments.to_segment < best ? number : Floats{});
    best = least(segments.to_segment, best);
  }
  const auto other_half = [](Floats v) { return __builtin_shufflevector(v, v, 2, 3, 0, 1); };
  const auto least_lane = [&](Floats v) {
    const Floats pairs = least(v, other_half(v));
    return least(pairs, __builtin_shufflevector(pairs, pairs, 1, 0, 3, 2));
  };
  const Floats lowest = least_lane(best);
  const auto segment =
      static_cast<size_t>(static_cast<int>(least_lane(best == lowest ? best_number : number)[0]));
  const Segments& segments = all[segment / 4];
  const float at = std::min(std::max(segments.foot[segment % 4], 0.0F), 1.0F);
  return {kRim.profile_ahead[segment] + at * kPitch,
          profile.up[segment] + at * segments.climb[segment % 4], std::sqrt(lowest[0]),
          segment + (at > 0.5F ? 1 : 0)};
}

/// The direction from the centroid of the ground inside a circle to its centre, as (ahead, up). By
/// the divergence theorem that is the sum of the segments' normals, each weighted by the integral
/// along it of how far the squared distance falls short of the circle's.
Point pressing_direction(const Profile& profile, const AllSegments& all, float circle) noexcept {
  Floats ahead{}, up{};
  for (size_t first = profile.first; first < profile.end; first += 4) {
    const Segments& segments = all[first / 4];
    if (!is_any(segments.to_segment < circle * circle)) continue;
    const Floats depth = most(circle * circle - segments.to_line, Floats{});
    const Floats half_chord = roots(depth * segments.per_squared_length);
    const Floats from = Segments::within(segments.foot - half_chord);
    const Floats to = Segments::within(segments.foot + half_chord);
    const Floats a = from - segments.foot, b = to - segments.foot;
    const Floats weight =
        (to - from) * (depth - (a * a + a * b + b * b) * (segments.squared_length * (1.0F / 3)));
    ahead -= weight * segments.climb;
    up += weight;
  }
  const four::Floats totals = four::sums(ahead, up);
  return {totals[0], totals[1] * kPitch};
}

/// Not inlined, so that its segments do not add to the stack of a batch.
__attribute__((noinline)) Touch touch_profile(PlacedWheel& wheel, const Profile& profile) noexcept {
  AllSegments all;
  const Nearest nearest = find_nearest(profile, all);
  Point press = pressing_direction(profile, all, std::max(1.0F, nearest.distance + kLeastPress));
  // Far above the ground, floats cannot tell the circle from the nearest point.
  if (!(press.y > 0)) press = {0, 1};
  const Vec3 spoke = Vec3{press.x, press.y, 0}.unit();

  Touch touch;
  touch.distance = nearest.distance * wheel.radius;
  touch.point = nearest.distance < 1
                    ? wheel.in_plane(-spoke.x * touch.distance, -spoke.y * touch.distance)
                    : wheel.in_plane(nearest.ahead * wheel.radius, nearest.up * wheel.radius);
  touch.normal =
      Vec3{press.x * wheel.rise(profile.slope_y), -press.y * profile.slope_y, press.y}.unit();
  wheel.query(kRim.ahead[nearest.sample] * wheel.radius,
              (profile.beside[nearest.sample] ? profile.offset : 0) +
                  kRim.up[nearest.sample] * wheel.radius * wheel.spoke_y,
              touch.sample);
  return touch;
}

}  // namespace

}  // namespace underfoot::envelope

namespace underfoot {

Touch touch_enveloping(PlacedWheel& wheel) noexcept {
  envelope::Profile profile;
  envelope::read_profile(wheel, profile);
  if (profile.up[envelope::kMiddle] >= 0) return touch_single_point(wheel);
  envelope::trim(profile);
  return envelope::touch_profile(wheel, profile);
}

}  // namespace underfoot
