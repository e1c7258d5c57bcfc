// A town as one mesh, for tests and benchmarks of cut cells.
#pragma once

#include "tests/support/meshes.hpp"

namespace underfoot::testing {

/// Square blocks on rolling ground, turned so that no street follows the lattice. Each block has a
/// pavement with round corners and a kerb, and four houses with pitched roofs.
struct Town {
  static constexpr double kPitch = 40, kHalfStreet = 4, kKerb = 0.15;
  static constexpr int kTrianglesPerBlock = 188;

  int blocks = 4;  ///< Along each side.

  TestMesh mesh() const;

  /// Where a point lies that is `u` along the streets and `v` across them. Street k has its middle
  /// at v = k * kPitch.
  static Point place(double u, double v);
  /// Of the roads, to within a few centimetres.
  static double ground(double u, double v);
};

}  // namespace underfoot::testing
