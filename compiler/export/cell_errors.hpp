// How far an exported grid is from the terrain between its posts.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

#include "base/geometry.hpp"

namespace underfoot {

struct CellErrors {
  double tolerance;  ///< What the format promises.
  uint64_t cells = 0, over = 0;
  double most = 0;
  Point worst{};

  /// An error that is NaN, as beside a void, is passed over.
  void add(double error, Point where) {
    if (!(error >= 0)) return;
    ++cells;
    if (error > tolerance) ++over;
    if (error > most) most = error, worst = where;
  }
  void add(const CellErrors& other) {
    cells += other.cells, over += other.over;
    if (other.most > most) most = other.most, worst = other.worst;
  }

  std::string text() const {
    return fmt::format(
        "{} of its {} cells are more than {:g} mm off the terrain, and the worst by {:.3g} m at "
        "({:.2f}, {:.2f})",
        over, cells, 1000 * tolerance, most, worst.x, worst.y);
  }
};

}  // namespace underfoot
