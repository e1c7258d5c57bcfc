#include "runtime/soil/footprint.hpp"

#include "runtime/query/column.hpp"
#include "runtime/query/unrutted_query.hpp"
#include "runtime/soil/soil_values.hpp"

namespace underfoot {

namespace {

/// The probes lie under the middle of the tread and under its two edges.
constexpr size_t kProbeLines = 3, kProbesPerLine = kBatchStep;
constexpr size_t kProbes = kProbeLines * kProbesPerLine;
/// A steeper face is an obstacle that the wheel has met, and not the ground that it rolls on.
constexpr float kLeastGroundNormal = 0.3F;
/// Keeps the answer finite for a wheel that lies on its side.
constexpr double kLeastSpokeRise = 0.1;

struct Probes {
  std::array<double, kProbesPerLine> ahead, drop;
  /// How far the ground is above the tread. Probe k of line n is at n * kProbesPerLine + k.
  std::array<double, kProbes> overlap;
  std::array<double, kProbes> left, up;  ///< Of the tread there.
  std::array<float, kProbes> nx, ny, nz;
  std::array<uint16_t, kProbes> material;
  std::array<uint8_t, kProbes> layer;
};

void probe_ground(Cursor& cursor, const SoilWheel& wheel, Probes& out) noexcept {
  std::array<double, kProbes> x, y, z_ref;
  z_ref.fill(wheel.z_limit);
  const double step = 2 * wheel.radius / (kProbesPerLine - 1);
  for (int k = 0; k < int{kProbesPerLine}; ++k) {
    out.ahead[k] = k * step - wheel.radius;
    out.drop[k] = wheel.drop(out.ahead[k]);
    for (size_t line = 0; line < kProbeLines; ++line) {
      const double aside = wheel.width / 2 * (static_cast<int>(line) - 1);
      const Vec3 point = wheel.point(out.ahead[k], aside, -out.drop[k]);
      const Point at = wheel.place(point.x, point.y);
      const size_t probe = line * kProbesPerLine + k;
      x[probe] = at.x, y[probe] = at.y, out.left[probe] = point.y, out.up[probe] = point.z;
    }
  }
  uf_samples arrays{};
  arrays.z = out.overlap.data();
  arrays.nx = out.nx.data(), arrays.ny = out.ny.data(), arrays.nz = out.nz.data();
  arrays.material = out.material.data(), arrays.layer = out.layer.data();
  query_batch_unrutted(cursor, kProbes, x.data(), y.data(), z_ref.data(), arrays);
  for (size_t probe = 0; probe < kProbes; ++probe)
    out.overlap[probe] -= wheel.hub.z + out.up[probe];
}

/// The ground is taken to face the way that it does where the wheel is deepest in it.
void orient(const SoilWheel& wheel, const Probes& probes, WheelFootprint& out) noexcept {
  size_t deepest = 0;
  double most = probes.overlap[0];
  for (size_t probe = 1; probe < kProbes; ++probe) {
    if (probes.overlap[probe] > most) most = probes.overlap[deepest = probe];
  }
  out.normal = wheel.own({probes.nx[deepest], probes.ny[deepest], probes.nz[deepest]});
  if (out.normal.z < kLeastGroundNormal || dot(out.normal, wheel.spoke()) < kLeastSpokeRise) {
    out.normal = {0, 0, 1};
  }
  out.normal = out.normal.unit();
  out.along = cross(wheel.axle(), out.normal).unit();
  out.across = cross(out.normal, out.along);
}

/// Between two probes the ground is taken to be a plane that faces that way, and is as high as the
/// highest of the probes there. The tread's chord in such a plane has a closed form.
void bound_contact(const SoilWheel& wheel, const Probes& probes, WheelFootprint& out) noexcept {
  const double slope = -out.normal.x / out.normal.z;
  const double rise = dot(out.normal, wheel.spoke()) / out.normal.z;
  const double steepness = std::sqrt(slope * slope + rise * rise);
  const double sin_lowest = slope / steepness, cos_lowest = rise / steepness, r = wheel.radius;
  const auto plane_height = [&](size_t k) {
    const double overlap = std::max({probes.overlap[k], probes.overlap[kProbesPerLine + k],
                                     probes.overlap[2 * kProbesPerLine + k]});
    return overlap - (slope * probes.ahead[k] + rise * probes.drop[k]);
  };
  const double per_height = -1 / (steepness * r);
  out.back = r, out.front = -r;
  double next_height = plane_height(0);
  for (size_t k = 0; k + 1 < kProbesPerLine; ++k) {
    const double before = std::exchange(next_height, plane_height(k + 1));
    const double height = std::max(before, next_height);
    const double cos_half = std::max(height * per_height, 0.0);
    if (cos_half >= 1) continue;
    const double sin_half = std::sqrt(1 - cos_half * cos_half);
    // The sine of the lowest point's angle plus or minus half the chord's, up to a right angle.
    const auto end = [&](double side) {
      const bool is_past_level = cos_lowest * cos_half <= side * sin_lowest * sin_half;
      return r * (is_past_level ? side : sin_lowest * cos_half + side * cos_lowest * sin_half);
    };
    const double back = std::max(end(-1), probes.ahead[k]);
    const double front = std::min(end(1), probes.ahead[k + 1]);
    if (front > back) out.back = std::min(out.back, back), out.front = std::max(out.front, front);
  }
}

/// Calls `visit` with each probe that is in the footprint or next to it.
template <class Visit>
void for_probes_near(const Probes& probes, const WheelFootprint& footprint, Visit visit) noexcept {
  const double reach = probes.ahead[1] - probes.ahead[0];
  for (size_t k = 0; k < kProbesPerLine && probes.ahead[k] <= footprint.front + reach; ++k) {
    if (probes.ahead[k] < footprint.back - reach) continue;
    for (size_t line = 0; line < kProbeLines; ++line) visit(line * kProbesPerLine + k);
  }
}

/// The ground between the probes may be as rough again as they show it to be.
void bound_height(const Probes& probes, WheelFootprint& out) noexcept {
  constexpr double kRounding = 1e-4;
  double lowest = kFurthestMetres, highest = -kFurthestMetres;
  const Vec3 normal = out.normal * (1 / out.normal.z);
  for_probes_near(probes, out, [&](size_t probe) {
    const double height =
        probes.overlap[probe] +
        dot({probes.ahead[probe % kProbesPerLine], probes.left[probe], probes.up[probe]}, normal);
    lowest = std::min(lowest, height), highest = std::max(highest, height);
  });
  out.ceiling = highest + (highest - lowest) + kRounding;
}

void measure_sinkage(Cursor& cursor, const SoilWheel& wheel, WheelFootprint& out) noexcept {
  // The lowest point is on an edge of the tread, unless the axle is as good as parallel to the
  // ground.
  const double edge = std::clamp(-1e4 * dot(out.normal, wheel.axle()), -1.0, 1.0);
  const Vec3 lowest =
      cross(wheel.axle(), out.along) * wheel.radius + wheel.axle() * (edge * wheel.width / 2);
  const Point at = wheel.place(lowest.x, lowest.y);
  double z = 0;
  uint8_t overlay = 0;
  uf_samples arrays{};
  arrays.z = &z, arrays.overlay = &overlay;
  out.status |= query_batch_unrutted(cursor, 1, &at.x, &at.y, &wheel.z_limit, arrays);
  out.sinkage = std::max(0.0, (z - wheel.hub.z - lowest.z) * out.normal.z);
  out.is_flooded = (overlay & UF_FLOODED) != 0;
}

void find_soft_ground(Cursor& cursor, const SoilWheel& wheel, const Probes& probes,
                      WheelFootprint& out) noexcept {
  uint32_t soft_layers = 0;
  float shallowest = kMaxSoilDepth;
  for_probes_near(probes, out, [&](size_t probe) {
    const uint16_t id = probes.material[probe];
    const float depth = is_soft(cursor.view, id) ? cursor.view.materials[id].soil.deepest_rut() : 0;
    if (depth > 0) soft_layers |= 1U << (probes.layer[probe] % kMaxSheets);
    shallowest = std::min(shallowest, depth);
  });
  if (soft_layers == 0) return;
  const auto layers_at = [&](double ahead, double aside) {
    const Vec3 point = wheel.point(ahead, aside, -wheel.drop(ahead));
    return outdoor_layers_at(cursor, wheel.place(point.x, point.y));
  };
  out.outdoor_layers = layers_at((out.back + out.front) / 2, 0);
  const double margin = cursor.ruts.soil.grid.spacing, aside = wheel.width / 2 + margin;
  for (const double ahead : {out.back - margin, out.front + margin}) {
    out.has_even_layers = out.has_even_layers && layers_at(ahead, aside) == out.outdoor_layers &&
                          layers_at(ahead, -aside) == out.outdoor_layers;
  }
  out.is_soft = !out.has_even_layers || (soft_layers & out.outdoor_layers) != 0;
  if (out.has_even_layers && (soft_layers & ~out.outdoor_layers) == 0)
    out.shallowest_soil = shallowest;
}

}  // namespace

uint32_t outdoor_layers_at(Cursor& cursor, Point at) noexcept {
  Column column;
  read_column(cursor, at.x, at.y, column);
  uint32_t layers = column.count << kMaxSheets;
  for (uint32_t layer = 0; layer < column.count; ++layer) {
    const uint16_t cell = column.surfaces[layer].cell;
    if ((cell & (cell::kDeck | cell::kUnderground)) == 0) layers |= 1U << layer;
  }
  return layers;
}

WheelFootprint find_footprint(Cursor& cursor, const SoilWheel& wheel) noexcept {
  Probes probes;
  probe_ground(cursor, wheel, probes);
  WheelFootprint found;
  orient(wheel, probes, found);
  bound_contact(wheel, probes, found);
  measure_sinkage(cursor, wheel, found);
  if (found.is_empty()) return found;
  bound_height(probes, found);
  if (cursor.ruts.is_on()) find_soft_ground(cursor, wheel, probes, found);
  return found;
}

}  // namespace underfoot
