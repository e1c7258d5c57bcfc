#include "compiler/readers/raster/false_heights.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "compiler/geo/grid.hpp"
#include "compiler/readers/raster/suspicions.hpp"

namespace underfoot {
namespace {

/// The Earth's tallest sheer cliff has 1250 m, and no longer slope rises by more than twice its
/// run.
constexpr double kTallestCliff = 1500, kSteepestRise = 2;
/// A resampler that makes finer pixels spreads a step over several, so steps are measured over each
/// of these numbers of pixels.
constexpr std::array kStepLengths{1, 4, 16};
constexpr Interval kEarthsHeights{-11100, 9000};
constexpr double kEarthsRadius = 6.378e6;

class HeightJudge {
 public:
  HeightJudge(const HeightGrid& grid, const Mosaic& mosaic, double pixel)
      : grid_(grid), store_(*grid.store), mosaic_(mosaic), pixel_(pixel) {}

  /// A resampler leaves a ring of heights between the ground's and the marker's around each void.
  void check_rims_of_voids() {
    Interval inland, rims;
    Place lowest{}, highest{};
    for_each_block([&](int bx, int by) {
      if (!has_voids_near(bx, by)) return inland.widen(range_of(bx, by));
      for_each_post(bx, by, [&](int i, int j, double z) {
        bool at_void = false;
        for_each_neighbour(i, j, [&](int x, int y) { at_void |= grid_.voids.has(x, y); });
        if (!at_void) return inland.widen(z);
        if (z < rims.low) lowest = {i, j};
        if (z > rims.high) highest = {i, j};
        rims.widen(z);
      });
    });
    if (inland.low > inland.high) return;
    const double below = inland.low - rims.low, above = rims.high - inland.high;
    if (std::max(below, above) <= widest_gap(pixel_)) return;
    refuse(below > above ? lowest : highest,
           fmt::format("lies beside a void, while the heights away from voids run from {:.6g} to "
                       "{:.6g} m. A resampler may have mixed the void's marker into it",
                       inland.low, inland.high));
  }

  void check_steps() {
    for_each_block([&](int bx, int by) {
      if (relief_near(bx, by) <= kTallestCliff) return;
      for_each_post(bx, by, [&](int i, int j, double z) {
        for (const int length : kStepLengths) {
          for (const Place other : {Place{i + length, j}, Place{i, j + length}}) {
            const double step = std::abs(height(other) - z);
            if (!(step > kTallestCliff + kSteepestRise * length * pixel_)) continue;
            const bool is_own = std::abs(z) > std::abs(height(other));
            refuse(is_own ? Place{i, j} : other,
                   fmt::format("is {:.0f} m from the height {:g} m away. A void's marker may be in "
                               "it, or tiles may differ in z_units",
                               step, length * pixel_));
          }
        }
      });
    });
  }

  void check_spikes() {
    // A single cell has no ground around it to compare with.
    if (posts().area() <= 4) return;
    const double most = 2 * widest_gap(pixel_);
    for_each_block([&](int bx, int by) {
      if (relief_near(bx, by) <= most) return;
      for_each_post(bx, by, [&](int i, int j, double z) {
        if (std::abs(z - height({i > 0 ? i - 1 : i + 1, j})) <= most) return;
        Interval around;
        for_each_neighbour(i, j, [&](int x, int y) {
          if (const double near = height({x, y}); !std::isnan(near)) around.widen(near);
        });
        const double gap = std::max(around.low - z, z - around.high);
        if (gap <= most || std::isinf(gap)) return;
        refuse({i, j}, fmt::format("is {:.0f} m {} all the pixels around it", gap,
                                   z < around.low ? "below" : "above"));
      });
    });
  }

  void check_range() {
    const Crs& crs = mosaic_.crs();
    if (crs.empty() ||
        std::abs(OSRGetSemiMajor(crs.handle().get(), nullptr) / kEarthsRadius - 1) > 0.01)
      return;
    const auto is_unearthly = [](const Interval& range) {
      return range.low < kEarthsHeights.low || range.high > kEarthsHeights.high;
    };
    for_each_block([&](int bx, int by) {
      if (!is_unearthly(range_of(bx, by))) return;
      for_each_post(bx, by, [&](int i, int j, double z) {
        if (is_unearthly({z, z}))
          refuse({i, j}, "is beyond any on Earth. The file may need z_units");
      });
    });
  }

 private:
  struct Place {
    int column, row;
  };

  CellRect posts() const { return {0, 0, store_.columns(), store_.rows()}; }
  CellRect blocks() const { return {0, 0, store_.blocks_across(), store_.blocks_down()}; }
  CellRect posts_of(int bx, int by) const { return posts().clipped(pixels_of_block(bx, by)); }
  double height(Place p) {
    return posts().contains(p.column, p.row) ? reader_.value(store_, p.column, p.row) : kVoid;
  }
  const Interval& range_of(int bx, int by) const {
    return grid_.block_ranges[store_.index(bx, by)];
  }

  double relief_near(int bx, int by) const {
    Interval near;
    for_each_in(widened(only(bx, by), 1, 1).clipped(blocks()),
                [&](int x, int y) { near.widen(range_of(x, y)); });
    return near.high - near.low;
  }

  bool has_voids_near(int bx, int by) const {
    bool found = false;
    for_each_in(widened(only(bx, by), 1, 1).clipped(blocks()), [&](int x, int y) {
      found |= grid_.posts[store_.index(x, y)] != posts_of(x, y).area();
    });
    return found;
  }

  /// Those that have a height.
  template <class Visit>
  void for_each_block(const Visit& visit) const {
    for_each_in(blocks(), [&](int bx, int by) {
      if (grid_.posts[store_.index(bx, by)] > 0) visit(bx, by);
    });
  }

  /// Those that have a height.
  template <class Visit>
  void for_each_post(int bx, int by, const Visit& visit) {
    for_each_in(posts_of(bx, by), [&](int i, int j) {
      if (const double z = reader_.value(store_, i, j); !std::isnan(z)) visit(i, j, z);
    });
  }

  template <class Visit>
  void for_each_neighbour(int i, int j, const Visit& visit) const {
    for_each_in(widened(only(i, j), 1, 1).clipped(posts()), [&](int x, int y) {
      if (x != i || y != j) visit(x, y);
    });
  }

  [[noreturn]] void refuse(Place p, const std::string& cause) {
    const Point at = mosaic_.grid()({1.0 * p.column, 1.0 * p.row});
    throw Error(
        fmt::format("{}: the pixel in column {}, row {}, at ({:.10g}, {:.10g}), cannot be ground: "
                    "its height of {:.6g} m {}; set z_limits = [low, high] (--z-limits LOW,HIGH) "
                    "to the range of the true ground, outside which pixels are voids",
                    mosaic_.name(), p.column, p.row, at.x, at.y, height(p), cause));
  }

  const HeightGrid& grid_;
  const BlockStore& store_;
  const Mosaic& mosaic_;
  double pixel_;
  BlockStore::Reader reader_;
};

}  // namespace

void refuse_false_heights(const HeightGrid& grid, const Mosaic& mosaic, double pixel) {
  HeightJudge judge(grid, mosaic, pixel);
  judge.check_rims_of_voids();
  judge.check_steps();
  judge.check_spikes();
  judge.check_range();
}

}  // namespace underfoot
