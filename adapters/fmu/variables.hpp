// The FMU's variables: one list, for its description and its binary.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "adapters/fmu/settings.hpp"

namespace underfoot::fmu {

// clang-format off
/// The order matters: each line is a range that the functions below compare with.
enum class Quantity {
  // The model's parameters.
  frame_x, frame_y, frame_z, frame_yaw, allowance, wait, server, realtime, memory_mib,
  loader_priority, loader_cpus, contact_model, soil_mib, soil_spacing,
  // A wheel's parameters.
  radius, width,
  // Its inputs: for a point, for a contact too, and for soil too.
  x, y, z,
  axle_x, axle_y, axle_z,
  vx, vy, vz, spin,
  // The ground under it.
  height, nx, ny, nz, friction, water_depth, material, overlay, status,
  // Its contact.
  contact_x, contact_y, contact_z, contact_nx, contact_ny, contact_nz, penetration,
  contact_friction, contact_water_depth, contact_material, contact_status,
  // What the soil did to it in the last step.
  fx, fy, fz, mx, my, mz, sinkage, soil_status,
};
// clang-format on

/// FMI's Real, Integer, Boolean or String.
using FmiValue = std::variant<double, int, bool, std::string>;

struct FmiVariable {
  Quantity quantity;
  std::string name;
  FmiValue start;    ///< Gives the type too.
  const char* unit;  ///< Or "".
  const char* description;
  uint32_t wheel = 0;

  bool is_of_wheel() const { return quantity >= Quantity::radius; }
  bool is_parameter() const { return quantity < Quantity::x; }
  bool is_output() const { return quantity >= Quantity::height; }
  bool is_input() const { return !is_parameter() && !is_output(); }
  bool is_of_soil() const { return quantity >= Quantity::fx; }
  bool is_of_contact() const { return quantity >= Quantity::contact_x && !is_of_soil(); }

  /// Whether setting `given` can change this output before the next step.
  bool depends_on(const FmiVariable& given) const;
};

/// A variable's place in the list is its value reference. Users' programs hold those numbers, so
/// new variables go at the end. Any change of the list needs a new binary_mark().
std::vector<FmiVariable> variables_of(const FmuSettings& settings);

}  // namespace underfoot::fmu
