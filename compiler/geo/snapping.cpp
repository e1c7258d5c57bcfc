#include "compiler/geo/snapping.hpp"

namespace underfoot {
namespace {

CellRect rounded(const Lattice& lattice, int level, const Box& box, bool outward) {
  const double spacing = lattice.spacing(level), slack = std::min(1e-7 / spacing, 1e-3);
  const auto index = [&](double offset, bool up) {
    const double cells =
        up ? std::ceil(offset / spacing - slack) : std::floor(offset / spacing + slack);
    return static_cast<int32_t>(std::clamp(cells, -0x1p29, 0x1p29));
  };
  return {index(box.xmin - lattice.origin.x, !outward),
          index(box.ymin - lattice.origin.y, !outward), index(box.xmax - lattice.origin.x, outward),
          index(box.ymax - lattice.origin.y, outward)};
}

}  // namespace

CellRect cells_over(const Lattice& lattice, int level, const Box& box) {
  const CellRect cells = rounded(lattice, level, box, true);
  return {cells.x0, cells.y0, std::max(cells.x0 + 1, cells.x1), std::max(cells.y0 + 1, cells.y1)};
}

CellRect cells_within(const Lattice& lattice, int level, const Box& box) {
  return rounded(lattice, level, box, false);
}

}  // namespace underfoot
