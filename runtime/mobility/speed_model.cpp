#include "runtime/mobility/speed_model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace underfoot {
namespace {

constexpr double kGravity = 9.81;
/// The share of the engine's power that reaches the wheels.
constexpr double kDriveEfficiency = 0.8;
/// Stems stand this many metres apart at a density of 1, and further in inverse proportion.
constexpr double kStemGap = 2;
/// Thinner vegetation is grass, which slows nothing.
constexpr double kLeastWoody = 0.2;
/// The share of the off-road speed that is left at the fording depth.
constexpr double kFordingShare = 0.2;
constexpr Rating kUnlimited = UINT16_MAX;

/// What the vehicle meets on one kind of ground. Forces are shares of its weight.
struct Footprint {
  double resistance = 0;  ///< To rolling, on the level.
  double cohesion = 0;    ///< The traction that does not depend on the load.
  double grip = 0;        ///< The traction for each unit of load.
  /// The length of a wheel's contact in units of Janosi's K; 0 on hard ground, where nothing slips.
  double length = 0;
  bool is_bogged = false;
};

Footprint footprint_on(const Soil& soil, float wetness, const uf_vehicle& vehicle) {
  const double load = vehicle.mass * kGravity / vehicle.wheels;
  const double b = vehicle.wheel_width, r = vehicle.wheel_radius, n = soil.n;
  const double strength = soil.layer.strength_at(wetness), k = strength * (soil.kc / b + soil.kphi);
  // Bekker's rigid wheel. His series fails near n = 3, which no real soil comes close to.
  const double free_sinkage =
      std::pow(3 * load / (b * std::max(3 - n, 0.5) * k * std::sqrt(2 * r)), 2 / (2 * n + 1));
  const double z = std::min(free_sinkage, double{soil.deepest_rut()});
  if (!(z < std::min(vehicle.clearance, r))) return {.is_bogged = true};
  const double length = std::sqrt(z * (2 * r - z));
  return {b * k * std::pow(z, n + 1) / (n + 1) / load, strength * soil.cohesion * b * length / load,
          std::tan(double{soil.friction_angle}), length / soil.shear_modulus};
}

/// The slip, 0 to 1, at which Janosi and Hanamoto's shear gives this share of the most traction.
double slip_for(double share, double length) {
  double low = 0, high = 1;
  for (int step = 0; step < 20; ++step) {
    const double slip = (low + high) / 2, shear = slip * length;
    (1 + std::expm1(-shear) / shear < share ? low : high) = slip;
  }
  return high;
}

bool is_road(uint16_t id, const Material& material) {
  return material.soil.deepest_rut() == 0 && id != UF_MATERIAL_ROCK && id != UF_MATERIAL_ICE;
}

}  // namespace

SpeedModel::SpeedModel(const uf_vehicle& vehicle, std::span<const Material> materials,
                       float wetness)
    : vehicle_(vehicle), materials_(materials), wetness_(wetness), usual_(materials.size()) {
  for (size_t code = 0; code < by_vegetation_.size(); ++code) {
    const double density = static_cast<double>(code) / 255;
    if (density <= kLeastWoody) {
      by_vegetation_[code] = kUnlimited;
      continue;
    }
    const double room = kStemGap / density - vehicle.width;
    const double share = room > 0 ? room / (kStemGap / kLeastWoody - vehicle.width) : 0;
    by_vegetation_[code] = rating_of(share * vehicle.off_road_speed, UF_LIMIT_VEGETATION);
  }
}

Rating SpeedModel::through_water(double depth) const {
  if (depth > vehicle_.ford) return no_go(UF_LIMIT_WATER);
  return rating_of(std::lerp(1, kFordingShare, depth / vehicle_.ford) * vehicle_.off_road_speed,
                   UF_LIMIT_WATER);
}

const SpeedModel::BySlope& SpeedModel::look_up(const Going& going) {
  const auto [found, is_new] =
      tables_.try_emplace({going.material, going.friction, going.is_submerged, going.is_built});
  if (is_new) found->second = work_out(going);
  if (going.is_usual()) usual_[going.material] = &found->second;
  return found->second;
}

SpeedModel::BySlope SpeedModel::work_out(const Going& going) const {
  BySlope ratings;
  ratings.fill(no_go(UF_LIMIT_SLOPE));
  ratings[kUprightSlope] = no_go(UF_LIMIT_OBSTACLE);
  const auto slopes = static_cast<size_t>(vehicle_.max_slope / kLeafSlopeUnit) + 1;
  if (going.material == UF_MATERIAL_WATER) {
    // The terrain does not give a stream's depth, so it counts as the deepest that can be forded.
    std::fill_n(ratings.begin(), slopes,
                vehicle_.ford > 0 ? through_water(vehicle_.ford) : no_go(UF_LIMIT_WATER));
    return ratings;
  }

  const Material& material = materials_[going.material];
  const float wetness = going.is_submerged ? 1 : wetness_;
  const bool is_soil = material.soil.deepest_rut() > 0 && !going.is_built;
  const bool is_patched = going.friction != Going::kOwnFriction;
  Footprint footprint{.resistance = material.rolling_resistance,
                      .grip = std::lerp(material.friction, material.friction_wet, wetness)};
  if (is_soil) footprint = footprint_on(material.soil, wetness, vehicle_);
  if (is_patched && !is_soil) footprint.grip = going.friction;
  const bool on_road = is_road(going.material, material);
  const double top_speed = on_road ? vehicle_.max_speed : vehicle_.off_road_speed;
  const int own_limit = is_soil ? UF_LIMIT_SOIL : UF_LIMIT_SURFACE;
  const double power = kDriveEfficiency * vehicle_.power / (vehicle_.mass * kGravity);

  for (size_t code = 0; code < slopes; ++code) {
    const double angle = static_cast<double>(code) * kLeafSlopeUnit * std::numbers::pi / 180;
    const double climb = std::sin(angle), load = std::cos(angle);
    const double needed = footprint.resistance + climb;
    const double traction = footprint.cohesion + footprint.grip * load;
    if (footprint.is_bogged || needed >= traction) {
      ratings[code] = no_go(own_limit);
    } else if (is_patched && needed >= going.friction * load) {
      ratings[code] = no_go(UF_LIMIT_SURFACE);
    } else {
      const bool has_power = power >= top_speed * needed;
      const double slip = is_soil ? slip_for(needed / traction, footprint.length) : 0;
      int limit = on_road ? (has_power ? UF_LIMIT_NONE : UF_LIMIT_POWER) : own_limit;
      if (!has_power && climb > footprint.resistance) limit = UF_LIMIT_SLOPE;
      ratings[code] = rating_of((has_power ? top_speed : power / needed) * (1 - slip), limit);
    }
  }
  return ratings;
}

}  // namespace underfoot
