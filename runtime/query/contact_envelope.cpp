// The enveloping model: a circle against the ground's profile in the wheel's plane. Where something
// stands higher under another part of the tread, that is added to the profile.
#include <array>
#include <bitset>
#include <cstring>

#include "runtime/query/batch_query.hpp"
#include "runtime/query/contact_models.hpp"

namespace underfoot {

namespace {

using four::Floats;

constexpr size_t kSegments = 100, kMiddle = kSegments / 2;

/// A point of the tread beside the profile's sample `station`. `across` is 1 at the left shoulder.
struct TreadPoint {
  size_t station;
  double across;
};

/// The shoulders and the tread between them under the hub, and the shoulders ahead and behind. Each
/// point on the left is followed by its twin on the right.
constexpr size_t kAhead = kMiddle + 35, kBehind = kMiddle - 35;
constexpr std::array<TreadPoint, 10> kTread{{{kMiddle, 1},
                                             {kMiddle, -1},
                                             {kMiddle, 2.0 / 3},
                                             {kMiddle, -2.0 / 3},
                                             {kMiddle, 1.0 / 3},
                                             {kMiddle, -1.0 / 3},
                                             {kAhead, 1},
                                             {kAhead, -1},
                                             {kBehind, 1},
                                             {kBehind, -1}}};
constexpr size_t kLeftShoulder = kSegments + 1;
/// Repeating a point to fill the last vector is faster than asking for the odd ones singly.
constexpr size_t kPoints = (kSegments + kTread.size() + kBatchStep) / kBatchStep * kBatchStep;
/// The profile is in radii.
constexpr float kPitch = 2.0F / kSegments;
/// A wheel that barely touches, or does not, takes its normal as if it were pressed in this far.
constexpr float kLeastPress = 0.01F;

/// In metres. A tread yields to what stands this little above it, and rides on all of what stands
/// twice as high.
constexpr double kTreadYield = 0.004;
/// A tread is crowned, so a shoulder yields more, by this share of half the tyre's width.
constexpr double kCrown = 0.04;

template <class Value>
using Each = std::array<Value, kPoints>;

constexpr double square_root(double value) {
  double root = 1;
  for (int step = 0; step < 64; ++step) root = (root + value / root) / 2;
  return root;
}

/// The lower half of the unit circle. The ground is sampled under it, which keeps the samples in a
/// cambered wheel's plane wherever they can touch.
struct Rim {
  Each<double> ahead{}, up{};
  Each<float> profile_ahead{};
};
constexpr Rim kRim = [] {
  Rim rim;
  for (size_t at = 0; at < kPoints; ++at) {
    const size_t beside = std::min(at - kLeftShoulder, kTread.size() - 1);
    const size_t station = at <= kSegments ? at : kTread[beside].station;
    const double ahead = (static_cast<double>(station) - kMiddle) / kMiddle;
    rim.ahead[at] = ahead;
    rim.up[at] = -square_root(1 - ahead * ahead);
    rim.profile_ahead[at] = static_cast<float>(ahead);
  }
  return rim;
}();

/// The ground under the wheel.
struct Profile {
  alignas(64) Each<double> z;  ///< In the database's coordinates.
  alignas(64) Each<float> up;  ///< From the hub, in radii.
  double slope_y;
  /// The samples in `beside` were taken this far to the left of the wheel's plane.
  double offset = 0;
  std::bitset<kPoints> beside;
};

/// The mean of two slopes that are alike, and the gentler of two that are not (van Albada's
/// limiter), so that an edge under one shoulder does not tip the wheel.
double limited_slope(double a, double b) noexcept {
  const double squares = a * a + b * b;
  return squares > 0 ? a * b * (a + b) / squares : 0;
}

/// `offset` is to the left of the wheel's plane.
void read_heights(PlacedWheel& wheel, double offset, Each<double>& z) noexcept {
  const Point centre = wheel.place(0, offset);
  const Point along{wheel.radius * wheel.forward.x, wheel.radius * wheel.forward.y};
  const Point lean{-along.y * wheel.spoke_y, along.x * wheel.spoke_y};
  alignas(64) Each<double> x, y, z_ref;
  for (size_t at = 0; at < kPoints; ++at) {
    x[at] = centre.x + (kRim.ahead[at] * along.x + kRim.up[at] * lean.x);
    y[at] = centre.y + (kRim.ahead[at] * along.y + kRim.up[at] * lean.y);
  }
  const Point left{-wheel.half_width * wheel.forward.y, wheel.half_width * wheel.forward.x};
  for (size_t k = 0; k < kTread.size(); ++k) {
    x[kLeftShoulder + k] += kTread[k].across * left.x;
    y[kLeftShoulder + k] += kTread[k].across * left.y;
  }
  z_ref.fill(wheel.z_limit);
  alignas(64) Each<float> error;
  uf_samples arrays{};
  arrays.z = z.data(), arrays.error = error.data();
  const uint32_t status =
      query_batch_unframed(wheel.cursor, kPoints, x.data(), y.data(), z_ref.data(), arrays);
  wheel.status |= status;
  if ((status & (UF_COARSE | UF_INEXACT)) != 0) {
    wheel.error = std::max(wheel.error, *std::max_element(error.begin(), error.end()));
  }
}

/// The slope across the tread where its point `k` lies.
double slope_across(const PlacedWheel& wheel, const Profile& profile, size_t k) noexcept {
  const size_t station = kTread[k].station;
  const size_t left = kLeftShoulder + (station == kMiddle ? 0 : k - k % 2);
  return limited_slope((profile.z[left] - profile.z[station]) / wheel.half_width,
                       (profile.z[station] - profile.z[left + 1]) / wheel.half_width);
}

/// Finds the line along the tread that stands highest above the slope across it, as on a kerb or
/// beside a groove, and lifts the profile onto that. Ground above the hub is a wall, and is left
/// out.
void add_highest_line(PlacedWheel& wheel, Profile& profile) noexcept {
  double highest = kTreadYield, share = 0;
  for (size_t k = 0; k < kTread.size(); ++k) {
    const auto [station, across] = kTread[k];
    const double z = profile.z[kLeftShoulder + k], offset = across * wheel.half_width;
    const double rise = z - profile.z[station];
    if (rise - profile.slope_y * offset <= highest || z >= wheel.hub.z) continue;
    // Twisted ground has another slope ahead of the hub than under it, and yet no edge.
    const double above =
        rise - std::max(profile.slope_y * offset, slope_across(wheel, profile, k) * offset);
    const double yield = kTreadYield + kCrown * across * offset;
    if (above <= std::max(highest, yield)) continue;
    highest = above, profile.offset = offset, share = std::min(1.0, above / yield - 1);
  }
  if (share == 0) return;
  alignas(64) Each<double> line;
  read_heights(wheel, profile.offset, line);
  for (size_t at = 0; at <= kSegments; ++at) {
    const double above = line[at] - profile.slope_y * profile.offset - profile.z[at];
    if (above <= 0 || line[at] >= wheel.hub.z) continue;
    profile.z[at] += share * above;
    profile.beside[at] = above > kTreadYield;
  }
}

void read_profile(PlacedWheel& wheel, Profile& out) noexcept {
  read_heights(wheel, 0, out.z);
  out.slope_y = slope_across(wheel, out, 0);
  add_highest_line(wheel, out);
  // Each sample slides along the slope across the wheel, into its plane.
  const double per_rise = 1 / wheel.rise(out.slope_y), per_metre = per_rise / wheel.radius;
  const double slide = out.slope_y * wheel.spoke_y * per_rise;
  for (size_t at = 0; at < kPoints; ++at) {
    out.up[at] = static_cast<float>((out.z[at] - wheel.hub.z) * per_metre - kRim.up[at] * slide);
  }
}

Floats load(const float* from) noexcept {
  Floats lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}
Floats least(Floats a, Floats b) noexcept {
  return a < b ? a : b;
}
Floats most(Floats a, Floats b) noexcept {
  return a > b ? a : b;
}
Floats roots(Floats v) noexcept {
  return Floats{std::sqrt(v[0]), std::sqrt(v[1]), std::sqrt(v[2]), std::sqrt(v[3])};
}

/// Four segments of the profile. Along each, a parameter runs from 0 to 1.
struct Segments {
  Floats ahead, up, climb, per_squared_length;
  Floats foot;  ///< The parameter at which the segment's line is nearest to the centre.

  UF_INLINE Segments(const Profile& profile, size_t first) noexcept
      : ahead(load(&kRim.profile_ahead[first])),
        up(load(&profile.up[first])),
        climb(load(&profile.up[first + 1]) - up),
        per_squared_length(1 / (kPitch * kPitch + climb * climb)),
        foot(-(ahead * kPitch + up * climb) * per_squared_length) {}

  static Floats within(Floats parameter) noexcept {
    return least(most(parameter, Floats{}), Floats{} + 1);
  }
  Floats squared_distance(Floats parameter) const noexcept {
    const Floats x = ahead + parameter * kPitch, y = up + parameter * climb;
    return x * x + y * y;
  }
};

struct Nearest {
  float ahead, up, distance;
  size_t sample;  ///< The end of its segment that is nearer to the centre.
};

/// From the centre to each segment.
using SquaredDistances = std::array<Floats, kSegments / 4>;

Nearest find_nearest(const Profile& profile, SquaredDistances& all) noexcept {
  Floats best = Floats{} + INFINITY;
  four::Ints best_first{};
  for (int32_t first = 0; first < int32_t{kSegments}; first += 4) {
    const Segments segments(profile, first);
    const Floats squared = segments.squared_distance(Segments::within(segments.foot));
    all[first / 4] = squared;
    best_first = squared < best ? four::Ints{} + first : best_first;
    best = least(squared, best);
  }
  size_t lane = 0;
  for (size_t other = 1; other < 4; ++other) lane = best[other] < best[lane] ? other : lane;
  const Segments segments(profile, best_first[lane]);
  const float at = Segments::within(segments.foot)[lane];
  return {segments.ahead[lane] + at * kPitch, segments.up[lane] + at * segments.climb[lane],
          std::sqrt(best[lane]), best_first[lane] + lane + (at > 0.5F ? 1 : 0)};
}

/// The direction from the centroid of the ground inside a circle to its centre, as (ahead, up). By
/// the divergence theorem that is the sum of the segments' normals, each weighted by the integral
/// along it of how far the squared distance falls short of the circle's.
Point pressing_direction(const Profile& profile, const SquaredDistances& all,
                         float circle) noexcept {
  Floats ahead{}, up{};
  for (size_t first = 0; first < kSegments; first += 4) {
    const auto inside = std::bit_cast<std::array<uint64_t, 2>>(all[first / 4] < circle * circle);
    if ((inside[0] | inside[1]) == 0) continue;
    const Segments segments(profile, first);
    const Floats depth = most(circle * circle - segments.squared_distance(segments.foot), Floats{});
    const Floats half_chord = roots(depth * segments.per_squared_length);
    const Floats from = Segments::within(segments.foot - half_chord);
    const Floats to = Segments::within(segments.foot + half_chord);
    const Floats a = from - segments.foot, b = to - segments.foot;
    const Floats squared_length = kPitch * kPitch + segments.climb * segments.climb;
    const Floats weight =
        (to - from) * (depth - (a * a + a * b + b * b) * squared_length * (1.0F / 3));
    ahead -= weight * segments.climb;
    up += weight;
  }
  const four::Floats totals = four::sums(ahead, up);
  return {totals[0], totals[1] * kPitch};
}

Touch touch_profile(PlacedWheel& wheel, const Profile& profile) noexcept {
  SquaredDistances all;
  const Nearest nearest = find_nearest(profile, all);
  Point press = pressing_direction(profile, all, std::max(1.0F, nearest.distance + kLeastPress));
  // Far above the ground, floats cannot tell the circle from the nearest point.
  if (!(press.y > 0)) press = {0, 1};
  const Vector spoke = Vector{press.x, press.y, 0}.unit();

  Touch touch;
  touch.distance = nearest.distance * wheel.radius;
  touch.point = nearest.distance < 1
                    ? wheel.in_plane(-spoke.x * touch.distance, -spoke.y * touch.distance)
                    : wheel.in_plane(nearest.ahead * wheel.radius, nearest.up * wheel.radius);
  touch.normal =
      Vector{spoke.x * wheel.rise(profile.slope_y), -spoke.y * profile.slope_y, spoke.y}.unit();
  wheel.query(kRim.ahead[nearest.sample] * wheel.radius,
              (profile.beside[nearest.sample] ? profile.offset : 0) +
                  kRim.up[nearest.sample] * wheel.radius * wheel.spoke_y,
              touch.sample);
  return touch;
}

}  // namespace

Touch touch_enveloping(PlacedWheel& wheel) noexcept {
  Profile profile;
  read_profile(wheel, profile);
  return profile.up[kMiddle] >= 0 ? touch_single_point(wheel) : touch_profile(wheel, profile);
}

}  // namespace underfoot
