// A road's lateral profile: its height h above the banked plane, from crossfall, shape and cross
// section surface.
#pragma once

#include <array>
#include <vector>

#include "compiler/readers/opendrive/records.hpp"

namespace underfoot::opendrive {

/// Arrays for the two sides of a road have the right one first.
inline constexpr size_t kRight = 0, kLeft = 1;

inline double sign_of_side(size_t side) {
  return side == kLeft ? 1 : -1;
}

struct Profile {
  /// The <shape> records of one s.
  struct Shape {
    double start;
    Cubics across;
  };
  /// A strip of a <crossSectionSurface>.
  struct Strip {
    std::array<Cubics, 4> coefficients;  ///< Of a cubic across it.
    Cubics width;
    bool exists = false, is_relative = false;
  };

  std::array<Cubics, 2> crossfall;  ///< Angles.
  std::vector<Shape> shapes;
  Cubics strip_offset;
  std::array<Strip, 2> inner_strips, outer_strips;

  /// Finds the ribs. Call it once the records are there.
  void prepare();

  bool is_flat() const { return is_flat_; }
  double height_at(double s, double t) const;

  /// A rib is a line along the road at which the profile has a crease or a step. Ribs run from
  /// right to left, and rib k lies between band k and band k + 1.
  size_t ribs() const { return ribs_.size(); }
  double rib_at(size_t rib, double s) const;

  /// Appends the s of every record.
  void add_starts(std::vector<double>& out) const;

 private:
  struct Rib {
    double t = 0;
    /// Of a cross section surface: the side of the strip whose outer edge it is, or 0 for the
    /// middle.
    double strip_sign = 0;
  };

  bool has_strips() const;
  double strip_height_at(double s, double t) const;
  double shape_height_at(double s, double t) const;
  void find_shape_ribs();

  std::vector<Rib> ribs_;
  bool is_flat_ = true;
};

}  // namespace underfoot::opendrive
