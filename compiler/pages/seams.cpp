#include "compiler/pages/seams.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "compiler/pages/limits.hpp"
#include "compiler/plan/zoning.hpp"

namespace underfoot {
namespace {

/// Coarser levels are built in blocks of 8 x 8 cells.
constexpr int kBlockShift = 3;
constexpr size_t kRememberedBlocks = 1024;
/// What a cell's posts, from -apron on, add to a finer post that lies at `t` across the cell.
/// `ratio` is the finer spacing over the cell's. A B-spline's coefficient is f - f'' h^2 / 6, which
/// is what repeated subdivision gives.
std::array<double, 4> weights(int apron, double t, double ratio) {
  const double s = 1 - t;
  if (apron == 0) return {s, t, 0, 0};
  const double bend = ratio * ratio;
  return {(s * s * s - bend * s) / 6, (4 - 6 * t * t + 3 * t * t * t - bend * (3 * t - 2)) / 6,
          (4 - 6 * s * s + 3 * s * s * s - bend * (3 * s - 2)) / 6, (t * t * t - bend * t) / 6};
}

}  // namespace

Grid<double> Seams::settled_posts(const Field& field, const Surroundings& around,
                                  const Mask& posts) {
  const int level = around.level();
  const double step = plan_.lattice.spacing(level);
  const Point origin = plan_.lattice.origin;
  std::vector<Point> places;
  places.reserve(posts.size());
  for_each_in(posts, [&](int32_t i, int32_t j) {
    places.push_back({origin.x + i * step, origin.y + j * step});
  });
  std::vector<double> own(places.size());
  field.sample_heights(places, own);

  const Grid<Tie> ties = around.ties(posts.rect());
  const Rounding rounding(step);
  Grid<double> heights(posts.rect());
  size_t next = 0;
  for_each_in(posts, [&](int32_t i, int32_t j) {
    const Tie tie = ties(i, j);
    double z = own[next];
    if (tie.level != Tie::kFree) {
      z = std::lerp(coarser_height(field, level, i, j, tie.level), z,
                    1.0 * tie.distance / kFeatherCells);
    }
    check_height(input_, places[next++], z);
    // Tied heights stay exact until they are stored, so errors do not add up from level to level.
    heights(i, j) = tie.level == Tie::kFree ? rounding.units(z) * kHeightUnit : z;
  });
  return heights;
}

double Seams::coarser_height(const Field& field, int level, int32_t i, int32_t j, int coarser) {
  const int shift = coarser - level, apron = apron_of(plan_.surface);
  const int32_t cell_i = i >> shift, cell_j = j >> shift;
  const std::pair key{&field,
                      PageKey{coarser, cell_i >> kBlockShift, cell_j >> kBlockShift}.packed()};
  auto block = blocks_.find(key);
  if (block == blocks_.end()) {
    constexpr int kLast = (1 << kBlockShift) - 1;
    const CellRect cells = widened(only(cell_i & ~kLast, cell_j & ~kLast), 0, kLast);
    const Mask posts(widened(cells, apron, 1 + apron), 1);
    block =
        blocks_
            .emplace(key, settled_posts(field, Surroundings(plan_, index_, coarser, cells), posts))
            .first;
  }
  const double ratio = std::ldexp(1.0, -shift);
  const auto across = weights(apron, i * ratio - cell_i, ratio),
             along = weights(apron, j * ratio - cell_j, ratio);
  double z = 0;
  for_each_in(CellRect{0, 0, 2 + 2 * apron, 2 + 2 * apron}, [&](int x, int y) {
    z += across[x] * along[y] * block->second(cell_i - apron + x, cell_j - apron + y);
  });
  return z;
}

void Seams::trim() {
  if (blocks_.size() > kRememberedBlocks) blocks_.clear();
}

}  // namespace underfoot
