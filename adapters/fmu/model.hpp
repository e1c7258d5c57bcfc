// One instance of the FMU: its parameters, its time, a terrain and the wheels on it.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "adapters/fmu/wheel.hpp"

namespace underfoot::fmu {

/// Every call throws std::exception on failure. After start(), only waiting, loading a page in
/// blocking mode and applying an event leave the real-time path.
class TerrainModel {
 public:
  TerrainModel(std::filesystem::path resources, const std::string& guid);

  /// As if newly made. A terrain of its own loses its ruts; a server's keeps them.
  void reset();
  void set_start_time(double time_s) { time_s_ = time_s; }
  /// Ends initialisation: waits for the ground under the wheels, and fixes the parameters. Returns
  /// a warning, or else an empty text.
  std::string start();
  /// Applies the events up to the step's end, presses each wheel into the soil, and then finds the
  /// ground under each.
  void step(double time_s, double seconds);

  const FmiVariable& variable(uint32_t reference) const;
  /// The value has the variable's type. Ground and contact are those of the present inputs, and the
  /// soil's forces are those of the last step.
  FmiValue get(const FmiVariable& variable);
  /// Of a String. It lives until that is set again.
  const std::string& text(const FmiVariable& variable) const {
    return parameter<std::string>(variable.quantity);
  }
  void set(const FmiVariable& variable, const FmiValue& value);

 private:
  template <class Value>
  const Value& parameter(Quantity quantity) const {
    return std::get<Value>(parameters_.at(quantity));
  }
  bool should_wait() const { return !started_ || parameter<bool>(Quantity::wait); }
  void store(const FmiVariable& variable, const FmiValue& value);
  uf_options options_to_open() const;
  void open();
  void close();
  void advance_to(double time_s);
  void check_soil_step(double time_s, double seconds) const;
  void find_ground();

  std::filesystem::path resources_;
  FmuSettings settings_;
  std::vector<FmiVariable> variables_;
  std::map<Quantity, FmiValue> parameters_;
  std::vector<FmuWheel> wheels_;
  std::optional<uf::Terrain> terrain_;
  double time_s_ = 0;
  std::optional<double> pressed_around_s_;  ///< The middle of the last step that pressed the soil.
  bool started_ = false;
};

}  // namespace underfoot::fmu
