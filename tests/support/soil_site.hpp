// A terrain of soft soils, and a wheel to drive on it, for the tests and the benchmark of soil.
#pragma once

#include <cmath>
#include <numbers>

#include "tests/support/analytic_database.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing {

inline Soil wong_soil(float n, float kc, float kphi, float cohesion, float degrees) {
  return {n, kc, kphi, cohesion, degrees * std::numbers::pi_v<float> / 180, 0.02F, {}};
}

/// Material n has soil n. The others are rigid.
inline const std::array<Soil, 6> kSoils{
    wong_soil(0.7F, 5270, 1515040, 1720, 29),
    wong_soil(1.01F, 60, 5880000, 3100, 29.8F),
    wong_soil(1.1F, 990, 1528430, 1040, 28),
    wong_soil(0.5F, 13190, 692150, 4140, 13),
    wong_soil(1.6F, 4370, 196720, 1030, 19.7F),
    Soil{1.46F, 0, 8e6F, 1000, 29 * std::numbers::pi_v<float> / 180, 0.021F, {}}};
enum SoilId : uint16_t { kDirt, kGrass, kSand, kMud, kSnow, kLabSand, kRigid };

inline void write_soil_database(const std::filesystem::path& path, const AnalyticTerrain& terrain,
                                const SoilLayer& layer = {}) {
  TerrainDescription description = describe(terrain);
  for (size_t id = 0; id < kSoils.size(); ++id) {
    description.materials[id].soil = kSoils[id];
    description.materials[id].soil.layer = layer;
  }
  DatabaseWriter writer(path, description);
  add_analytic_pages(writer, terrain, description);
  writer.commit();
}

/// A square of one material from the origin, which is a plane through it.
inline AnalyticTerrain soil_plane(uint16_t material, double side = 64, Point slope = {}) {
  return {{{{0, 0, side, side}, 0}},
          {{[slope](double x, double y) { return slope.x * x + slope.y * y; },
            [material](double, double) { return material; }}}};
}

inline uf_options soil_options(uint64_t memory = 4 << 20, int mode = UF_MODE_BLOCKING) {
  auto options = uf::sized<uf_options>();
  options.mode = mode, options.soil_memory = memory, options.max_cursors = 8;
  return options;
}

inline constexpr double kSoilRadius = 0.47, kSoilWidth = 0.3, kSoilLoad = 6000;

/// An upright wheel that rolls true at this speed and heading, with its hub at `z`.
inline uf_soil_wheel rolling_wheel(Point at, double z, double heading, double speed) {
  const double cos = std::cos(heading), sin = std::sin(heading);
  return {sizeof(uf_soil_wheel), {at.x, at.y, z}, {-sin, cos, 0}, {speed * cos, speed * sin, 0},
          speed / kSoilRadius,   kSoilRadius,     kSoilWidth};
}

/// Rolls a wheel over level ground at z = 0, at a fixed sinkage, in steps of about `stride`
/// metres. Returns the statuses ORed.
inline uint32_t plough(uf::Cursor& cursor, Point from, Point to, double sinkage,
                       double stride = 0.05) {
  const double length = std::hypot(to.x - from.x, to.y - from.y);
  const double heading = std::atan2(to.y - from.y, to.x - from.x);
  const int steps = static_cast<int>(std::ceil(length / stride));
  uint32_t status = 0;
  for (int step = 0; step <= steps; ++step) {
    const double part = static_cast<double>(step) / steps;
    const Point at{from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part};
    status |=
        cursor.soil_step(rolling_wheel(at, kSoilRadius - sinkage, heading, 10), length / steps / 10)
            .status;
  }
  return status;
}

/// A test bed's carriage. It moves the wheel at its velocity, and lets it sink slowly along
/// `normal` until the ground bears the load.
struct Carriage {
  uf_soil_wheel wheel;
  double load = kSoilLoad;
  Vec3 normal{0, 0, 1};
  double dt = 1e-3;

  /// The means over the last third of the time, and the statuses ORed.
  uf_soil_force run(uf::Cursor& cursor, double seconds) {
    const int steps = static_cast<int>(seconds / dt), measured = steps / 3;
    const std::array<double, 3> up{normal.x, normal.y, normal.z};
    uf_soil_force mean{};
    for (int step = 0; step < steps; ++step) {
      const uf_soil_force now = cursor.soil_step(wheel, dt);
      const double borne = dot({now.force[0], now.force[1], now.force[2]}, normal);
      const double rise = std::min(borne / load - 1, 1.0) * wheel.radius * 5e-4;
      const double weight = step >= steps - measured ? 1.0 / measured : 0;
      for (size_t axis = 0; axis < 3; ++axis) {
        wheel.hub[axis] += wheel.velocity[axis] * dt + rise * up[axis];
        mean.force[axis] += now.force[axis] * weight;
        mean.moment[axis] += now.moment[axis] * weight;
      }
      mean.sinkage += now.sinkage * weight;
      mean.status |= now.status;
    }
    return mean;
  }
};

}  // namespace underfoot::testing
