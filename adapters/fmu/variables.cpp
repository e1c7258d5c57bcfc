#include "adapters/fmu/variables.hpp"

#include "underfoot/underfoot.h"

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

std::vector<FmiVariable> point_variables() {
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

std::vector<FmiVariable> loader_parameters() {
  using enum Quantity;
  return {{loader_priority, "loader_priority", 0, "",
           "With realtime, the loader's real-time priority from 1 to 99; 0 is ordinary"},
          {loader_cpus, "loader_cpus", std::string(), "",
           "With realtime, the loader's processors, such as 2,4-5; empty is any"}};
}

/// What contact and soil both need.
std::vector<FmiVariable> shape_variables() {
  using enum Quantity;
  return {{radius, "radius", 0.3, "m", "Unloaded"},
          {width, "width", 0.2, "m", "Of the tread"},
          {axle_x, "axle_x", 0.0, "", "The axle's direction, of any length"},
          {axle_y, "axle_y", 1.0, "", "The axle's direction, of any length"},
          {axle_z, "axle_z", 0.0, "", "The axle's direction, of any length"}};
}

std::vector<FmiVariable> contact_parameters() {
  return {{Quantity::contact_model, "contact_model", int{UF_CONTACT_ENVELOPING}, "",
           "0 single point, 1 four points, 2 enveloping"}};
}

std::vector<FmiVariable> contact_variables() {
  using enum Quantity;
  return {{contact_x, "contact.x", 0.0, "m", "Where the wheel meets the ground"},
          {contact_y, "contact.y", 0.0, "m", "Where the wheel meets the ground"},
          {contact_z, "contact.z", 0.0, "m", "Where the wheel meets the ground"},
          {contact_nx, "contact.nx", 0.0, "", "Unit normal"},
          {contact_ny, "contact.ny", 0.0, "", "Unit normal"},
          {contact_nz, "contact.nz", 0.0, "", "Unit normal"},
          {penetration, "contact.penetration", 0.0, "m", "Into the ground; negative in the air"},
          {contact_friction, "contact.friction", 0.0, "", "Where the wheel touches"},
          {contact_water_depth, "contact.water_depth", 0.0, "m", "Where the wheel touches"},
          {contact_material, "contact.material", 0, "", "Where the wheel touches"},
          {contact_status, "contact.status", 0, "", "As status, of every point that was used"}};
}

std::vector<FmiVariable> soil_parameters() {
  using enum Quantity;
  return {{soil_mib, "soil_mib", 64, "", "The memory for ruts, in MiB; 0 is rigid ground"},
          {soil_spacing, "soil_spacing", 0.02, "m", "Between the nodes of ruts"}};
}

std::vector<FmiVariable> soil_variables() {
  using enum Quantity;
  return {{vx, "vx", 0.0, "m/s", "The hub's velocity"},
          {vy, "vy", 0.0, "m/s", "The hub's velocity"},
          {vz, "vz", 0.0, "m/s", "The hub's velocity"},
          {spin, "spin", 0.0, "rad/s", "Right-handed about the axle"},
          {fx, "soil.fx", 0.0, "N", "The force on the wheel"},
          {fy, "soil.fy", 0.0, "N", "The force on the wheel"},
          {fz, "soil.fz", 0.0, "N", "The force on the wheel"},
          {mx, "soil.mx", 0.0, "N.m", "The moment on the wheel, about its hub"},
          {my, "soil.my", 0.0, "N.m", "The moment on the wheel, about its hub"},
          {mz, "soil.mz", 0.0, "N.m", "The moment on the wheel, about its hub"},
          {sinkage, "soil.sinkage", 0.0, "m", "Of its lowest point, below the original surface"},
          {soil_status, "soil.status", 0, "", "As status, and 512 if some of the rut was lost"}};
}

}  // namespace

bool FmiVariable::depends_on(const FmiVariable& given) const {
  if (is_of_soil() || given.is_output()) return false;
  if (!given.is_of_wheel()) return true;
  if (given.wheel != wheel) return false;
  return is_of_contact() ? given.quantity <= Quantity::axle_z
                         : given.is_input() && given.quantity <= Quantity::z;
}

std::vector<FmiVariable> variables_of(const FmuSettings& settings) {
  std::vector<FmiVariable> list = parameters_of(settings);
  const auto add = [&](const std::vector<FmiVariable>& more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  const auto add_to_each_wheel = [&](const std::vector<FmiVariable>& more) {
    for (uint32_t wheel = 0; wheel < settings.wheels; ++wheel) {
      for (FmiVariable variable : more) {
        variable.name = "wheel[" + std::to_string(wheel + 1) + "]." + variable.name;
        variable.wheel = wheel;
        list.push_back(std::move(variable));
      }
    }
  };
  add_to_each_wheel(point_variables());
  if (!settings.attaches()) add(loader_parameters());
  if (settings.has_contact || settings.has_soil) add_to_each_wheel(shape_variables());
  if (settings.has_contact) {
    add(contact_parameters());
    add_to_each_wheel(contact_variables());
  }
  if (settings.has_soil) {
    if (!settings.attaches()) add(soil_parameters());
    add_to_each_wheel(soil_variables());
  }
  return list;
}

}  // namespace underfoot::fmu
