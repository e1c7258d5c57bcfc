// One instance of the FMU: a terrain, and a cursor for each wheel.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "adapters/fmu/variables.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::fmu {

/// Every call throws std::exception on failure. After start(), only waiting, loading a page in
/// blocking mode and applying an event leave the real-time path.
class TerrainModel {
 public:
  TerrainModel(std::filesystem::path resources, const std::string& guid);

  /// As if newly made.
  void reset();
  void set_start_time(double time_s) { time_s_ = time_s; }
  /// Ends initialisation: waits for the ground under the wheels, and fixes the parameters.
  void start();
  /// Applies the events up to this time, and queries every wheel.
  void step_to(double time_s);

  const FmiVariable& variable(uint32_t reference) const;
  /// The value has the variable's type. An output is always that of the present inputs.
  FmiValue get(const FmiVariable& variable);
  void set(const FmiVariable& variable, const FmiValue& value);

 private:
  struct WheelState {
    double x = 0, y = 0, z = 0;
    std::optional<uf::Cursor> cursor;
    std::optional<uf_sample> ground;
  };

  template <class Value>
  const Value& parameter(Quantity quantity) const {
    return std::get<Value>(parameters_.at(quantity));
  }
  void store(const FmiVariable& variable, const FmiValue& value);
  void open();
  void close();
  const uf_sample& ground_under(WheelState& wheel);

  std::filesystem::path resources_;
  FmuSettings settings_;
  std::vector<FmiVariable> variables_;
  std::map<Quantity, FmiValue> parameters_;
  std::vector<WheelState> wheels_;
  std::optional<uf::Terrain> terrain_;
  double time_s_ = 0;
  bool started_ = false;
};

}  // namespace underfoot::fmu
