#include "adapters/fmu/variables.hpp"

namespace underfoot::fmu {
namespace {

/// As a reference height, takes the top surface.
constexpr double kAboveAllTerrain = 1e6;

std::vector<FmiVariable> parameters_of(const FmuSettings& settings) {
  using enum Quantity;
  std::vector<FmiVariable> list{
      {frame_x, "frame.x", 0.0, "m", "The frame's origin, east of the layout's"},
      {frame_y, "frame.y", 0.0, "m", "The frame's origin, north of the layout's"},
      {frame_z, "frame.z", 0.0, "m", "The frame's origin, above the layout's"},
      {frame_yaw, "frame.yaw", 0.0, "rad", "The frame's x axis, counter-clockwise from east"},
      {allowance, "allowance", 0.5, "m", "How far above a wheel's z its ground may be"},
      {wait, "wait", false, "", "Wait for a late page, instead of giving a coarse answer"}};
  if (settings.attaches()) {
    list.push_back({server, "server", settings.server, "", "The name given to underfoot serve"});
  } else {
    list.push_back({realtime, "realtime", false, "", "Load pages ahead, on a thread"});
    list.push_back({memory_mib, "memory_mib", 256, "", "The most memory for terrain, in MiB"});
  }
  return list;
}

std::vector<FmiVariable> wheel_variables() {
  using enum Quantity;
  return {{x, "x", 0.0, "m", "Position"},
          {y, "y", 0.0, "m", "Position"},
          {z, "z", kAboveAllTerrain, "m", "The hub's height, which chooses among stacked surfaces"},
          {height, "height", 0.0, "m", "Of the ground"},
          {nx, "nx", 0.0, "", "Unit normal"},
          {ny, "ny", 0.0, "", "Unit normal"},
          {nz, "nz", 0.0, "", "Unit normal"},
          {friction, "friction", 0.0, "", "Peak coefficient, after weather and patches"},
          {water_depth, "water_depth", 0.0, "m", "Above the ground"},
          {material, "material", 0, "", "An id that underfoot info lists"},
          {overlay, "overlay", 0, "", "A sum of 1 flooded, 2 burned, 4 patched, 8 deformed"},
          {status, "status", 0, "",
           "0 if exact, else a sum of 1 coarse, 2 outside, 4 filled, 8 below, 16 bad input, "
           "32 overlay unknown, 64 inexact"}};
}

}  // namespace

std::vector<FmiVariable> variables_of(const FmuSettings& settings) {
  std::vector<FmiVariable> list = parameters_of(settings);
  for (uint32_t wheel = 0; wheel < settings.wheels; ++wheel) {
    for (FmiVariable& variable : wheel_variables()) {
      variable.name = "wheel[" + std::to_string(wheel + 1) + "]." + variable.name;
      variable.wheel = wheel;
      list.push_back(std::move(variable));
    }
  }
  return list;
}

}  // namespace underfoot::fmu
