// One wheel of the FMU: its inputs, its cursor, and the answers that follow from them.
#pragma once

#include <array>
#include <optional>

#include "adapters/fmu/variables.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::fmu {

/// A call with `wait` waits for ground that is not resident, and throws uf::Error if that fails.
class FmuWheel {
 public:
  /// Both take one of a wheel's parameters or inputs.
  double given(Quantity quantity) const { return given_[place_of(quantity)]; }
  void give(Quantity quantity, double value);

  /// Puts it on a terrain, which every call below needs.
  void place(uf::Cursor cursor, int contact_model);
  /// Lets go of the terrain, and of all that it answered.
  void lift();

  /// Drops the answers that are kept for the present inputs, since the ground may have changed.
  void forget_ground();
  const uf_sample& ground(bool wait);
  const uf_contact& contact(bool wait);
  /// A soil step cannot be taken again, so its ground has to be awaited beforehand.
  void await_footprint();
  /// The one call that changes the terrain.
  void press_soil(double seconds);
  FmiValue output(const FmiVariable& variable, bool wait);

 private:
  static size_t place_of(Quantity quantity) {
    return static_cast<size_t>(quantity) - static_cast<size_t>(Quantity::radius);
  }
  /// Copies three inputs, from `first` on.
  void copy_vector(Quantity first, double* out) const;
  void await_pages();

  std::array<double, static_cast<size_t>(Quantity::height) - static_cast<size_t>(Quantity::radius)>
      given_{};
  std::optional<uf::Cursor> cursor_;
  int contact_model_ = 0;
  std::optional<uf_sample> ground_;
  std::optional<uf_contact> contact_;
  uf_soil_force soil_{};
};

}  // namespace underfoot::fmu
