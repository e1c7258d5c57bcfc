#include "adapters/fmu/model.hpp"

#include <cmath>

namespace underfoot::fmu {
namespace {

/// A sum of steps may fall just short of the time of an event that belongs to it.
constexpr double kTimeSlack = 1e-9;
constexpr double kLongestSoilStep = 1;

void check_parameter(const FmiVariable& variable, const FmiValue& value,
                     const FmuSettings& settings) {
  const auto require = [&](bool holds, const char* rule) {
    if (!holds) throw std::runtime_error(variable.name + " must be " + rule);
  };
  const double real = std::holds_alternative<double>(value) ? std::get<double>(value) : 0;
  const int integer = std::holds_alternative<int>(value) ? std::get<int>(value) : 0;
  require(std::isfinite(real), "finite");
  switch (variable.quantity) {
    case Quantity::allowance:
      return require(real >= 0, "at least 0");
    case Quantity::memory_mib:
      return require(integer >= 1, "at least 1");
    case Quantity::loader_priority:
      return require(integer >= 0 && integer <= 99, "from 0 to 99");
    case Quantity::contact_model:
      return require(integer >= UF_CONTACT_SINGLE_POINT && integer <= UF_CONTACT_ENVELOPING,
                     "0, 1 or 2");
    case Quantity::soil_mib:
      return require(integer >= 0, "at least 0");
    case Quantity::soil_spacing:
      return require(real >= 0.002 && real <= 0.5, "from 0.002 to 0.5");
    case Quantity::width:
      if (!settings.has_soil) return require(real >= 0 && real <= 1000, "from 0 to 1000");
      [[fallthrough]];
    case Quantity::radius:
      return require(real >= 0.001 && real <= 1000, "from 0.001 to 1000");
    default:
      return;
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
  pressed_around_s_.reset();
  for (const FmiVariable& variable : variables_) {
    if (!variable.is_output()) store(variable, variable.start);
  }
}

std::string TerrainModel::start() {
  if (!settings_.attaches() && !parameter<bool>(Quantity::realtime) &&
      (parameter<int>(Quantity::loader_priority) != 0 ||
       !parameter<std::string>(Quantity::loader_cpus).empty())) {
    throw std::runtime_error(
        "loader_priority and loader_cpus are for the loader's thread; set realtime to have one");
  }
  advance_to(time_s_);
  if (settings_.has_soil) {
    for (FmuWheel& wheel : wheels_) wheel.await_footprint();
  }
  find_ground();
  started_ = true;
  if (settings_.has_soil && settings_.attaches() && terrain_->soil_info().memory == 0) {
    return "the server " + parameter<std::string>(Quantity::server) +
           " has no soil, so the forces are those of rigid ground; start it with --soil 64M";
  }
  return "";
}

void TerrainModel::step(double time_s, double seconds) {
  if (settings_.has_soil) check_soil_step(time_s, seconds);
  advance_to(time_s + seconds);
  if (settings_.has_soil && seconds > 0) {
    // These waits come first, so that one that fails leaves no wheel a step ahead of the others.
    if (should_wait()) {
      for (FmuWheel& wheel : wheels_) wheel.await_footprint();
    }
    for (FmuWheel& wheel : wheels_) wheel.press_soil(seconds);
    pressed_around_s_ = time_s + seconds / 2;
  }
  find_ground();
}

void TerrainModel::check_soil_step(double time_s, double seconds) const {
  if (!std::isgreaterequal(seconds, 0) || !std::islessequal(seconds, kLongestSoilStep)) {
    throw std::runtime_error("a step in soil takes 0 to 1 s; use a communication step of 1 ms");
  }
  // Taken again, a step would meet its own rut, and so give too little force.
  if (pressed_around_s_ && !std::isgreater(time_s, *pressed_around_s_)) {
    throw std::runtime_error(
        "a step in soil cannot be repeated, because its ruts stay; use a master that rejects no "
        "steps, or reset the FMU first");
  }
}

void TerrainModel::advance_to(double time_s) {
  if (!(time_s >= time_s_ - kTimeSlack) && settings_.has_events) {
    throw std::runtime_error("time cannot go back past a scenario's events; reset the FMU first");
  }
  time_s_ = time_s;
  if (!terrain_) open();
  if (settings_.has_events) terrain_->advance(time_s_ + kTimeSlack);
}

void TerrainModel::find_ground() {
  const bool wait = should_wait();
  for (FmuWheel& wheel : wheels_) {
    wheel.forget_ground();
    wheel.ground(wait);
    if (settings_.has_contact) wheel.contact(wait);
  }
}

const FmiVariable& TerrainModel::variable(uint32_t reference) const {
  if (reference >= variables_.size()) {
    throw std::runtime_error("no variable has the value reference " + std::to_string(reference));
  }
  return variables_[reference];
}

FmiValue TerrainModel::get(const FmiVariable& variable) {
  if (!variable.is_of_wheel()) return parameters_.at(variable.quantity);
  FmuWheel& wheel = wheels_[variable.wheel];
  if (!variable.is_output()) return wheel.given(variable.quantity);
  if (!terrain_) advance_to(time_s_);
  return wheel.output(variable, should_wait());
}

void TerrainModel::set(const FmiVariable& variable, const FmiValue& value) {
  if (variable.is_output()) throw std::runtime_error(variable.name + " is an output");
  if (variable.is_parameter()) {
    if (value == get(variable)) return;
    if (started_) throw std::runtime_error(variable.name + " is fixed once the run has begun");
    check_parameter(variable, value, settings_);
  }
  store(variable, value);
}

void TerrainModel::store(const FmiVariable& variable, const FmiValue& value) {
  if (variable.is_of_wheel()) {
    wheels_[variable.wheel].give(variable.quantity, std::get<double>(value));
  } else {
    parameters_[variable.quantity] = value;
    close();
  }
}

uf_options TerrainModel::options_to_open() const {
  auto options = uf::sized<uf_options>();
  options.memory = static_cast<uint64_t>(parameter<int>(Quantity::memory_mib)) << 20;
  options.max_cursors = settings_.wheels;
  if (parameter<bool>(Quantity::realtime)) {
    options.mode = UF_MODE_REALTIME;
    options.loader_priority = parameter<int>(Quantity::loader_priority);
    options.loader_cpus = parameter<std::string>(Quantity::loader_cpus).c_str();
  }
  if (settings_.has_soil && parameter<int>(Quantity::soil_mib) > 0) {
    options.soil_memory = static_cast<uint64_t>(parameter<int>(Quantity::soil_mib)) << 20;
    options.soil_spacing = parameter<double>(Quantity::soil_spacing);
  }
  return options;
}

void TerrainModel::open() {
  const uf::Terrain terrain =
      settings_.attaches()
          ? uf::Terrain::attach(parameter<std::string>(Quantity::server))
          : uf::Terrain::open((resources_ / kTerrainResource).string(), options_to_open());
  if (settings_.has_events) terrain.load_events((resources_ / kEventsResource).string());
  const uf_info info = terrain.info();
  for (FmuWheel& wheel : wheels_) {
    uf::Cursor cursor = terrain.cursor();
    cursor.set_allowance(parameter<double>(Quantity::allowance));
    cursor.set_frame(info.origin[0] + parameter<double>(Quantity::frame_x),
                     info.origin[1] + parameter<double>(Quantity::frame_y),
                     info.origin[2] + parameter<double>(Quantity::frame_z),
                     parameter<double>(Quantity::frame_yaw));
    wheel.place(std::move(cursor),
                settings_.has_contact ? parameter<int>(Quantity::contact_model) : 0);
  }
  terrain_ = terrain;
}

void TerrainModel::close() {
  for (FmuWheel& wheel : wheels_) wheel.lift();
  terrain_.reset();
}

}  // namespace underfoot::fmu
