// Reads the profile under a wheel. Where something stands higher under another part of the tread,
// that is added to the profile.
#include "runtime/query/contact_profile.hpp"

#include <cstring>

#include "runtime/query/sheet_bounds.hpp"

namespace underfoot::envelope {

namespace {

/// In metres. A tread yields to what stands this little above it, and rides on all of what stands
/// twice as high.
constexpr double kTreadYield = 0.004;
/// A tread is crowned, so a shoulder yields more, by this share of half the tyre's width.
constexpr double kCrown = 0.04;

/// In metres: more than a double loses of a coordinate within kFurthestMetres.
constexpr double kPlanRounding = 1e-6;

four::Doubles load(const double* from) noexcept {
  four::Doubles lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}
void store(four::Doubles lanes, double* to) noexcept {
  std::memcpy(to, &lanes, sizeof lanes);
}

/// The mean of two slopes that are alike, and the gentler of two that are not (van Albada's
/// limiter), so that an edge under one shoulder does not tip the wheel. They climb by `a` and `b`
/// over `run`.
double limited_slope(double a, double b, double run) noexcept {
  const double squares = a * a + b * b;
  return squares > 0 ? a * b * (a + b) / (squares * run) : 0;
}

/// Where the rim's points lie in the database's coordinates.
struct RimInPlan {
  Point centre, along, lean, left;
  alignas(64) Each<double> x, y;

  /// `offset` is to the left of the wheel's plane.
  RimInPlan(const PlacedWheel& wheel, double offset) noexcept
      : centre(wheel.place(0, offset)),
        along{wheel.radius * wheel.forward.x, wheel.radius * wheel.forward.y},
        lean{-along.y * wheel.spoke_y, along.x * wheel.spoke_y},
        left{-wheel.half_width * wheel.forward.y, wheel.half_width * wheel.forward.x} {}

  /// Sets `count` points from `first` on, and more up to a multiple of kBatchStep.
  UF_INLINE void place(size_t first, size_t count) noexcept {
    for (size_t run = first; run < first + count; run += kBatchStep) {
#pragma GCC unroll 8
      for (size_t k = 0; k < kBatchStep; k += 2) {
        const four::Doubles ahead = load(&kRim.ahead[run + k]), up = load(&kRim.up[run + k]);
        store(centre.x + (ahead * along.x + up * lean.x), &x[run + k]);
        store(centre.y + (ahead * along.y + up * lean.y), &y[run + k]);
      }
    }
  }
  /// Moves the tread's points from the rim to their places across the wheel.
  UF_INLINE void spread_tread() noexcept {
#pragma GCC unroll 5
    for (size_t k = 0; k < kTread.size(); k += 2) {
      const four::Doubles across{kTread[k].across, kTread[k + 1].across};
      store(load(&x[kLeftShoulder + k]) + across * left.x, &x[kLeftShoulder + k]);
      store(load(&y[kLeftShoulder + k]) + across * left.y, &y[kLeftShoulder + k]);
    }
  }
  /// Holds every point, and every line between two of them.
  Box box() const noexcept {
    const double half_x = std::abs(along.x) + std::abs(lean.x) + std::abs(left.x) + kPlanRounding;
    const double half_y = std::abs(along.y) + std::abs(lean.y) + std::abs(left.y) + kPlanRounding;
    return {centre.x - half_x, centre.y - half_y, centre.x + half_x, centre.y + half_y};
  }
};

/// `offset` is to the left of the wheel's plane.
void read_heights(PlacedWheel& wheel, double offset, Each<double>& z) noexcept {
  RimInPlan rim(wheel, offset);
  rim.place(0, kPoints);
  rim.spread_tread();
  alignas(64) std::array<double, kPoints> z_ref;
  z_ref.fill(wheel.z_limit);
  alignas(64) std::array<float, kPoints> error;
  uf_samples arrays{};
  arrays.z = z.data(), arrays.error = error.data();
  const uint32_t status =
      query_batch_unframed(wheel.cursor, kPoints, rim.x.data(), rim.y.data(), z_ref.data(), arrays);
  wheel.status |= status;
  if ((status & (UF_COARSE | UF_INEXACT)) != 0) {
    wheel.error = std::max(wheel.error, *std::max_element(error.begin(), error.end()));
  }
}

/// The slope across the tread where its point `k` lies.
double slope_across(const PlacedWheel& wheel, const Profile& profile, size_t k) noexcept {
  const size_t station = kTread[k].station;
  const size_t left = kLeftShoulder + (station == kMiddle ? 0 : k - k % 2);
  return limited_slope(profile.z[left] - profile.z[station],
                       profile.z[station] - profile.z[left + 1], wheel.half_width);
}

/// Finds the line along the tread that stands highest above the slope across it, as on a kerb or
/// beside a groove, and sets the profile's offset to it. Returns the share of its height that the
/// tread rides on. Ground above the hub is a wall, and is left out.
double find_highest_line(const PlacedWheel& wheel, Profile& profile) noexcept {
  double highest = kTreadYield, share = 0;
#pragma GCC unroll 10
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
  return share;
}

void lift_onto_line(PlacedWheel& wheel, double share, Profile& profile) noexcept {
  alignas(64) Each<double> line;
  read_heights(wheel, profile.offset, line);
  for (size_t at = 0; at <= kSegments; ++at) {
    const double above = line[at] - profile.slope_y * profile.offset - profile.z[at];
    if (above <= 0 || line[at] >= wheel.hub.z) continue;
    profile.z[at] += share * above;
    profile.beside[at] = above > kTreadYield;
  }
}

/// Slides a sample along the slope across the wheel, into the wheel's plane.
struct Slide {
  double hub_z, per_rise, per_metre, with_rim;

  Slide(const PlacedWheel& wheel, double slope_y) noexcept
      : hub_z(wheel.hub.z),
        per_rise(1 / wheel.rise(slope_y)),
        per_metre(per_rise / wheel.radius),
        with_rim(slope_y * wheel.spoke_y * per_rise) {}

  double up(const Profile& profile, size_t at) const noexcept {
    return (profile.z[at] - hub_z) * per_metre - kRim.up[at] * with_rim;
  }
  void apply(Profile& profile) const noexcept {
    for (size_t run = profile.first; run <= profile.end; run += 4) {
      for (size_t k = 0; k < 4; ++k) profile.up[run + k] = static_cast<float>(up(profile, run + k));
    }
  }
};

/// How many segments from the middle can be within `furthest` of the hub, on a side where the
/// ground is under a line. That starts at `up`, which is negative, and climbs by `slope`.
size_t segments_felt(double up, double slope, double furthest) noexcept {
  if (up + slope * furthest >= 0) return kMiddle;
  const double squares = 1 + slope * slope;
  const double ahead = (std::sqrt(furthest * furthest * squares - up * up) - up * slope) / squares;
  return static_cast<int>(std::min(ahead * kMiddle, kMiddle - 1.0)) + 1;
}

/// On cells that are as large as the wheel, the posts show that most of the profile is clear of it.
/// This reads only the rest, which gives the bits of the whole. False if it cannot.
__attribute__((noinline)) bool read_felt_profile(PlacedWheel& wheel, Profile& out) noexcept {
  Cursor& cursor = wheel.cursor;
  RimInPlan rim(wheel, 0);
  const std::optional<SheetBounds> sheet = bound_sheet(cursor, rim.box(), wheel.z_limit);
  if (!sheet) return false;
  const auto read = [&](size_t first, size_t count) {
    cursor.sheet_kernel(cursor, sheet->posts, count, &rim.x[first], &rim.y[first], &out.z[first]);
  };
  rim.place(kLeftShoulder, kBatchStep);
  rim.spread_tread();
  read(kLeftShoulder, kBatchStep);
  for (size_t k = 0; k < kBesideTread.size(); ++k) out.z[kBesideTread[k]] = out.z[kFirstBeside + k];
  out.slope_y = slope_across(wheel, out, 0);

  const double rounding = 2 * (sheet->rounding + sheet->steepest * kPlanRounding);
  const double extent = wheel.radius * (1 + std::abs(wheel.spoke_y)) + wheel.half_width;
  const Slide slide(wheel, out.slope_y);
  const double middle = slide.up(out, kMiddle), top = middle + rounding * slide.per_metre;
  if (!is_in_reach(out.z[kMiddle] + sheet->steepest * extent + rounding, wheel.z_limit) ||
      top >= 0 || find_highest_line(wheel, out) != 0) {
    return false;
  }

  // The rim's points also move across the wheel, by less than they move along it.
  const double by_camber = std::abs(wheel.spoke_y) * (sheet->steepest + std::abs(out.slope_y));
  const auto felt_towards = [&](double x, double y) {
    const double slope = std::max(x * sheet->least_slope.x, x * sheet->most_slope.x) +
                         std::max(y * sheet->least_slope.y, y * sheet->most_slope.y);
    return segments_felt(top, (slope + by_camber) * slide.per_rise, furthest_felt(middle));
  };
  out.first = (kMiddle - felt_towards(-wheel.forward.x, -wheel.forward.y)) / 4 * 4;
  out.end = (kMiddle + felt_towards(wheel.forward.x, wheel.forward.y) + 3) / 4 * 4;
  rim.place(out.first, out.end + 4 - out.first);
  for (size_t first = out.first; first <= out.end; first += kSheetPoints) {
    read(first, std::min(kSheetPoints, out.end + 4 - first));
  }
  if (!cursor.page.is_intact()) return false;
  cursor.note_queries(cursor.scale.position(wheel.hub.x, wheel.hub.y), kPoints);
  slide.apply(out);
  return true;
}

void read_whole_profile(PlacedWheel& wheel, Profile& out) noexcept {
  out.first = 0, out.end = kSegments;
  read_heights(wheel, 0, out.z);
  out.slope_y = slope_across(wheel, out, 0);
  if (const double share = find_highest_line(wheel, out); share != 0) {
    lift_onto_line(wheel, share, out);
  }
  Slide(wheel, out.slope_y).apply(out);
}

}  // namespace

void read_profile(PlacedWheel& wheel, Profile& out) noexcept {
  if (!read_felt_profile(wheel, out)) read_whole_profile(wheel, out);
}

}  // namespace underfoot::envelope
