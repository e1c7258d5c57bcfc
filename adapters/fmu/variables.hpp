// The FMU's variables: one list, for its description and its binary.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "adapters/fmu/settings.hpp"

namespace underfoot::fmu {

enum class Quantity {
  // Parameters.
  frame_x,
  frame_y,
  frame_z,
  frame_yaw,
  allowance,
  wait,
  server,
  realtime,
  memory_mib,
  // A wheel's inputs.
  x,
  y,
  z,
  // A wheel's outputs.
  height,
  nx,
  ny,
  nz,
  friction,
  water_depth,
  material,
  overlay,
  status,
};

/// FMI's Real, Integer, Boolean or String.
using FmiValue = std::variant<double, int, bool, std::string>;

struct FmiVariable {
  Quantity quantity;
  std::string name;
  FmiValue start;    ///< Gives the type too.
  const char* unit;  ///< Or "".
  const char* description;
  uint32_t wheel = 0;

  bool is_parameter() const { return quantity < Quantity::x; }
  bool is_output() const { return quantity >= Quantity::height; }
  bool is_input() const { return !is_parameter() && !is_output(); }
};

/// A variable's place in the list is its value reference.
std::vector<FmiVariable> variables_of(const FmuSettings& settings);

}  // namespace underfoot::fmu
