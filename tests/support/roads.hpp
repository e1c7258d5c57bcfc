// OpenCRG roads whose heights are known, for tests and benchmarks.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "format/lattice.hpp"

namespace underfoot::testing {

/// A road from the origin along +x, centred on its reference line.
struct TestRoad {
  using OfU = std::function<double(double u)>;

  double length = 10, width = 2;
  double du = 0.5, dv = 0.5;
  std::function<double(double u, double v)> height = [](double, double) { return 0.0; };
  /// An empty one has no channel. Heading and slope are taken at the middle of each segment.
  OfU heading, slope, banking;
  std::string format = "KRBI";
  std::string keys;  ///< More lines for $ROAD_CRG.
  /// More sections. By default an empty one of modifiers, which leaves the road where it is.
  std::string sections = "$ROAD_CRG_MODS\n$\n";

  size_t rows() const;
  /// The nodes of the reference line, one for each row.
  std::vector<Point> centre_line() const;

  /// Needs memory for one row only. Returns `path`.
  std::filesystem::path write(const std::filesystem::path& path) const;
  std::string bytes() const;

 private:
  void write_to(std::ostream& out) const;
};

/// Bends left and right by up to 52 degrees every 300 m, with waves of 1 to 2 cm like cobbles.
TestRoad winding_road(double length, double width = 8, double spacing = 0.01);

}  // namespace underfoot::testing
