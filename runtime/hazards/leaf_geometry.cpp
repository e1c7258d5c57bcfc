#include "runtime/hazards/leaf_geometry.hpp"

#include <algorithm>
#include <cmath>

#include "shm/position.hpp"

namespace underfoot {
namespace {

constexpr int64_t kOneLeaf = 1 << LeafCircle::kShift;
/// Farther than any two leaves of a grid lie apart.
constexpr double kWidestRadius = 1 << 21;

int64_t centre_of(uint32_t leaf) {
  return leaf * kOneLeaf + kOneLeaf / 2;
}

int64_t whole_root(int64_t square) {
  const auto root = static_cast<int64_t>(std::sqrt(static_cast<double>(square)));
  return root * root > square ? root - 1 : (root + 1) * (root + 1) <= square ? root + 1 : root;
}

/// The grid's far edge belongs to its last leaf.
uint32_t clamped_leaf(double place, uint32_t leaves) {
  return static_cast<uint32_t>(std::clamp(place, 0.0, leaves - 1.0));
}

}  // namespace

LeafSpace::LeafSpace(const TerrainDescription& terrain, const LeafGrid& grid)
    : grid_(grid),
      origin_(terrain.lattice.origin),
      corner_(terrain.lattice.post(grid.level, grid.cells.x0, grid.cells.y0)),
      cells_per_metre_(PositionScale::of(terrain.lattice, terrain.finest_level).cells_per_metre),
      spacing_(terrain.lattice.spacing(grid.level)),
      leaves_per_step_(std::ldexp(1.0, terrain.finest_level - grid.level - kFractionBits)) {}

Point LeafSpace::in_leaves(Point metres) const {
  const Point cells = PositionScale{origin_, cells_per_metre_}.cells(metres.x, metres.y);
  const auto leaves = [&](double at) {
    return std::nearbyint(at * (1 << kFractionBits)) * leaves_per_step_;
  };
  return {leaves(cells.x) - grid_.cells.x0, leaves(cells.y) - grid_.cells.y0};
}

LeafIndex LeafSpace::leaf_at(Point metres) const {
  const Point at = in_leaves(metres);
  return {clamped_leaf(at.x, grid_.columns()), clamped_leaf(at.y, grid_.rows())};
}

std::vector<LeafIndex> LeafSpace::leaves_on(std::span<const Point> line, size_t most) const {
  const uint32_t columns = grid_.columns(), rows = grid_.rows();
  std::vector<LeafIndex> leaves;
  for (size_t end = 1; end < line.size() && leaves.size() <= most; ++end) {
    Point west = in_leaves(line[end - 1]), east = in_leaves(line[end]);
    if (west.x > east.x) std::swap(west, east);
    if (east.x < 0 || west.x > columns) continue;
    const auto y_at = [&](double x) {
      return std::lerp(west.y, east.y, (x - west.x) / (east.x - west.x));
    };
    // Two columns share the row in which the line passes from one to the other.
    for (uint32_t x = clamped_leaf(west.x, columns); x <= clamped_leaf(east.x, columns); ++x) {
      const double in = x <= west.x ? west.y : y_at(x);
      const double out = x + 1.0 >= east.x ? east.y : y_at(x + 1.0);
      const double low = std::min(in, out), high = std::max(in, out);
      if (high < 0 || low > rows) continue;
      for (uint32_t y = clamped_leaf(low, rows); y <= clamped_leaf(high, rows); ++y) {
        leaves.push_back({x, y});
      }
    }
  }
  return leaves;
}

LeafCircle LeafCircle::about(LeafIndex centre, int64_t radius) {
  return {centre_of(centre.x), centre_of(centre.y), radius * radius * kOneLeaf * kOneLeaf};
}

LeafCircle LeafCircle::about(Point centre, double radius, LeafIndex held) {
  LeafCircle circle{std::llround(centre.x * kOneLeaf), std::llround(centre.y * kOneLeaf)};
  const int64_t reach = std::llround(std::min(radius, kWidestRadius) * kOneLeaf);
  circle.squared_radius = std::max(reach * reach, circle.squared_distance(held));
  return circle;
}

int64_t LeafCircle::squared_distance(LeafIndex leaf) const {
  const int64_t dx = centre_of(leaf.x) - x, dy = centre_of(leaf.y) - y;
  return dx * dx + dy * dy;
}

TileCover LeafCircle::cover(LeafIndex first) const {
  constexpr int64_t kHalfSpan = (kLeafTileSide - 1) * kOneLeaf / 2;
  const int64_t dx = std::abs(centre_of(first.x) + kHalfSpan - x);
  const int64_t dy = std::abs(centre_of(first.y) + kHalfSpan - y);
  const auto within = [&](int64_t a, int64_t b) { return a * a + b * b <= squared_radius; };
  if (within(dx + kHalfSpan, dy + kHalfSpan)) return TileCover::all;
  return within(std::max<int64_t>(dx - kHalfSpan, 0), std::max<int64_t>(dy - kHalfSpan, 0))
             ? TileCover::some
             : TileCover::none;
}

void LeafCircle::clip(LeafIndex first, TileMasks& rows) const {
  const int64_t from_first = x - centre_of(first.x);
  for (uint32_t row = 0; row < kLeafTileSide; ++row) {
    if (rows[row] == 0) continue;
    const int64_t dy = centre_of(first.y + row) - y, left = squared_radius - dy * dy;
    if (left < 0) {
      rows[row] = 0;
      continue;
    }
    const int64_t half = whole_root(left);
    rows[row] &= first_bits(((from_first + half) >> kShift) + 1) &
                 ~first_bits((from_first - half + kOneLeaf - 1) >> kShift);
  }
}

}  // namespace underfoot
