#include "runtime/mobility/vehicle.hpp"

#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "base/settings/setting.hpp"
#include "base/text/strings.hpp"

namespace underfoot {
namespace {

struct VehicleKey {
  const char* name;
  double uf_vehicle::*member;
  double least, most;
  const char* unit;
  bool is_required = false;
};

constexpr std::array<VehicleKey, 10> kVehicleKeys{{
    {"mass", &uf_vehicle::mass, 1, 1e6, "kilograms", true},
    {"power", &uf_vehicle::power, 1, 1e8, "watts", true},
    {"width", &uf_vehicle::width, 0.1, 20, "metres", true},
    {"max_slope", &uf_vehicle::max_slope, 1, 89, "degrees"},
    {"ford", &uf_vehicle::ford, 0, 20, "metres"},
    {"wheel_radius", &uf_vehicle::wheel_radius, 0.005, 5, "metres"},
    {"wheel_width", &uf_vehicle::wheel_width, 0.002, 5, "metres"},
    {"clearance", &uf_vehicle::clearance, 0.002, 5, "metres"},
    {"max_speed", &uf_vehicle::max_speed, 0.1, 80, "metres a second"},
    {"off_road_speed", &uf_vehicle::off_road_speed, 0.04, 80, "metres a second"},
}};
constexpr int kMostWheels = 200;
/// In watts for each kilogram. Beyond these the power is in kilowatts, or the mass in tonnes.
constexpr double kLeastPowerToMass = 0.5, kMostPowerToMass = 5000;

void fill_in_defaults(uf_vehicle& vehicle) {
  const auto fill = [](double& member, double usual) { member = member != 0 ? member : usual; };
  fill(vehicle.max_slope, 30);
  // Tyres grow with the cube root of their load: a radius of 0.42 m for 600 kg.
  fill(vehicle.wheel_radius, 0.05 * std::cbrt(vehicle.mass / vehicle.wheels));
  fill(vehicle.wheel_width, 0.65 * vehicle.wheel_radius);
  fill(vehicle.clearance, 0.7 * vehicle.wheel_radius);
  fill(vehicle.max_speed, std::max(25.0, vehicle.off_road_speed));
  fill(vehicle.off_road_speed, 0.4 * vehicle.max_speed);
}

uf_vehicle vehicle_from(const Setting& table) {
  std::vector<std::string> known{"name", "wheels"};
  for (const VehicleKey& key : kVehicleKeys) known.emplace_back(key.name);
  table.allow_only(known);

  uf_vehicle vehicle{};
  vehicle.struct_size = sizeof vehicle;
  for (const VehicleKey& key : kVehicleKeys) {
    const Setting* given = key.is_required ? &table.require(key.name) : table.find(key.name);
    if (given == nullptr) continue;
    const double value = vehicle.*key.member = given->number();
    if (value < key.least || value > key.most) {
      given->fail("is " + exact_text(value) + "; give " + key.unit + ", from " +
                  exact_text(key.least) + " to " + exact_text(key.most));
    }
  }
  vehicle.wheels = table.require("wheels").integer_in(1, kMostWheels);

  const double power_to_mass = vehicle.power / vehicle.mass;
  if (power_to_mass < kLeastPowerToMass || power_to_mass > kMostPowerToMass) {
    table.require("power").fail("of " + exact_text(vehicle.power) + " W does not suit a mass of " +
                                exact_text(vehicle.mass) + " kg; give watts and kilograms");
  }
  if (vehicle.max_speed != 0 && vehicle.off_road_speed > vehicle.max_speed) {
    table.require("off_road_speed").fail("is above max_speed; lower it, or leave it out");
  }
  fill_in_defaults(vehicle);
  return vehicle;
}

}  // namespace

uf_vehicle complete_vehicle(const uf_vehicle& given) {
  // As a table, so that a struct and a file get the same checks.
  Setting table{"uf_vehicle", "the vehicle", Setting::Kind::table, 0, "", {}};
  const auto add = [&](const char* name, double value) {
    table.children.push_back({table.where, name, Setting::Kind::number, value, "", {}});
  };
  add("wheels", given.wheels);
  for (const VehicleKey& key : kVehicleKeys) {
    if (key.is_required || given.*key.member != 0) add(key.name, given.*key.member);
  }
  return vehicle_from(table);
}

uf_vehicle parse_vehicle(std::string_view text, const std::string& name) {
  Setting table = parse_toml(text, name);
  table.key = "the vehicle";
  return vehicle_from(table);
}

uf_vehicle read_vehicle(const std::filesystem::path& path) {
  const std::string name = path.string();
  const Descriptor file = os::open(path, os::Access::stream);
  std::string text(kMaxVehicleBytes + 1, '\0');
  for (size_t size = 0; size < text.size();) {
    const int64_t got = file ? os::read_some(file, &text[size], text.size() - size) : -1;
    if (got < 0) throw Error(Fault::io, name + ": " + errno_text(errno) + "; check the path");
    if (got == 0) return parse_vehicle(std::string_view(text).substr(0, size), name);
    size += got;
  }
  throw Error(Fault::limit, name + ": is larger than a vehicle file's limit of " +
                                size_text(kMaxVehicleBytes) + "; check that it is the right file");
}

}  // namespace underfoot
