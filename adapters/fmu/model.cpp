#include "adapters/fmu/model.hpp"

#include <cmath>

namespace underfoot::fmu {
namespace {

constexpr double kWaitRadius = 2, kWaitSeconds = 10;
/// A sum of steps may fall just short of the time of an event that belongs to it.
constexpr double kTimeSlack = 1e-9;

void check_parameter(const FmiVariable& variable, const FmiValue& value) {
  const auto refuse = [&](const char* rule) { throw std::runtime_error(variable.name + rule); };
  if (const auto* number = std::get_if<double>(&value)) {
    if (!std::isfinite(*number)) refuse(" must be finite");
    if (variable.quantity == Quantity::allowance && *number < 0) refuse(" must be at least 0");
  }
  if (variable.quantity == Quantity::memory_mib && std::get<int>(value) < 1) {
    refuse(" must be at least 1");
  }
}

}  // namespace

TerrainModel::TerrainModel(std::filesystem::path resources, const std::string& guid)
    : resources_(std::move(resources)),
      settings_(read_settings(resources_ / kSettingsResource)),
      variables_(variables_of(settings_)),
      wheels_(settings_.wheels) {
  if (guid != settings_.guid) {
    throw std::runtime_error("the GUID " + guid + " is not this FMU's, " + settings_.guid +
                             "; import the FMU again");
  }
  reset();
}

void TerrainModel::reset() {
  started_ = false;
  time_s_ = 0;
  for (const FmiVariable& variable : variables_) {
    if (!variable.is_output()) store(variable, variable.start);
  }
}

void TerrainModel::start() {
  step_to(time_s_);
  started_ = true;
}

void TerrainModel::step_to(double time_s) {
  if (!(time_s >= time_s_ - kTimeSlack) && settings_.has_events) {
    throw std::runtime_error("time cannot go back past a scenario's events; reset the FMU first");
  }
  time_s_ = time_s;
  if (!terrain_) open();
  if (settings_.has_events) terrain_->advance(time_s_ + kTimeSlack);
  for (WheelState& wheel : wheels_) {
    wheel.ground.reset();
    ground_under(wheel);
  }
}

const FmiVariable& TerrainModel::variable(uint32_t reference) const {
  if (reference >= variables_.size()) {
    throw std::runtime_error("no variable has the value reference " + std::to_string(reference));
  }
  return variables_[reference];
}

FmiValue TerrainModel::get(const FmiVariable& variable) {
  if (variable.is_parameter()) return parameters_.at(variable.quantity);
  WheelState& wheel = wheels_[variable.wheel];
  if (variable.quantity == Quantity::x) return wheel.x;
  if (variable.quantity == Quantity::y) return wheel.y;
  if (variable.quantity == Quantity::z) return wheel.z;

  if (!terrain_) step_to(time_s_);
  const uf_sample& ground = ground_under(wheel);
  switch (variable.quantity) {
    case Quantity::height:
      return ground.z;
    case Quantity::nx:
      return double{ground.nx};
    case Quantity::ny:
      return double{ground.ny};
    case Quantity::nz:
      return double{ground.nz};
    case Quantity::friction:
      return double{ground.friction};
    case Quantity::water_depth:
      return double{ground.water_depth};
    case Quantity::material:
      return int{ground.material};
    case Quantity::overlay:
      return int{ground.overlay};
    default:
      return static_cast<int>(ground.status);
  }
}

void TerrainModel::set(const FmiVariable& variable, const FmiValue& value) {
  if (variable.is_output()) throw std::runtime_error(variable.name + " is an output");
  if (variable.is_parameter()) {
    if (value == parameters_.at(variable.quantity)) return;
    if (started_) throw std::runtime_error(variable.name + " is fixed once the run has begun");
    check_parameter(variable, value);
  }
  store(variable, value);
}

void TerrainModel::store(const FmiVariable& variable, const FmiValue& value) {
  if (variable.is_parameter()) {
    parameters_[variable.quantity] = value;
    close();
    return;
  }
  WheelState& wheel = wheels_[variable.wheel];
  if (variable.quantity == Quantity::x) wheel.x = std::get<double>(value);
  if (variable.quantity == Quantity::y) wheel.y = std::get<double>(value);
  if (variable.quantity == Quantity::z) wheel.z = std::get<double>(value);
  wheel.ground.reset();
}

void TerrainModel::open() {
  auto options = uf::sized<uf_options>();
  if (!settings_.attaches()) {
    options.mode = parameter<bool>(Quantity::realtime) ? UF_MODE_REALTIME : UF_MODE_BLOCKING;
    options.memory = static_cast<uint64_t>(parameter<int>(Quantity::memory_mib)) << 20;
    options.max_cursors = settings_.wheels;
  }
  const uf::Terrain terrain = settings_.attaches()
                                  ? uf::Terrain::attach(parameter<std::string>(Quantity::server))
                                  : uf::Terrain::open(resources_ / kTerrainResource, options);
  if (settings_.has_events) terrain.load_events(resources_ / kEventsResource);
  const uf_info info = terrain.info();
  for (WheelState& wheel : wheels_) {
    wheel.cursor = terrain.cursor();
    wheel.cursor->set_allowance(parameter<double>(Quantity::allowance));
    wheel.cursor->set_frame(info.origin[0] + parameter<double>(Quantity::frame_x),
                            info.origin[1] + parameter<double>(Quantity::frame_y),
                            info.origin[2] + parameter<double>(Quantity::frame_z),
                            parameter<double>(Quantity::frame_yaw));
  }
  terrain_ = terrain;
}

void TerrainModel::close() {
  for (WheelState& wheel : wheels_) {
    wheel.cursor.reset();
    wheel.ground.reset();
  }
  terrain_.reset();
}

const uf_sample& TerrainModel::ground_under(WheelState& wheel) {
  if (!wheel.ground) {
    uf_sample ground = wheel.cursor->query(wheel.x, wheel.y, wheel.z);
    if ((ground.status & UF_COARSE) != 0 && (!started_ || parameter<bool>(Quantity::wait))) {
      wheel.cursor->wait(wheel.x, wheel.y, kWaitRadius, kWaitSeconds);
      ground = wheel.cursor->query(wheel.x, wheel.y, wheel.z);
    }
    wheel.ground = ground;
  }
  return *wheel.ground;
}

}  // namespace underfoot::fmu
