// Routes across a generated landscape with slopes, lakes and a flood, beside A* on the leaf grid.
//
//   bench_route [--size=32768] [--slope=20] [--stage=2.5] [--ford=0.5] [--keep=FOLDER]
//
// A* is given a finished grid of walkable leaves and cleared arrays, and is timed on its search
// alone. Ours is timed over the whole of uf_route_find(), which keeps nothing from one route to the
// next. --keep reuses the landscape.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "bench/support/compile.hpp"
#include "bench/support/program.hpp"
#include "compiler/compile.hpp"
#include "compiler/generate/generated_files.hpp"
#include "compiler/layout/layout_file.hpp"
#include "format/database.hpp"
#include "format/hazard_parts.hpp"
#include "tests/support/files.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::bench {
namespace {

constexpr double kLeaf = 8;
constexpr int kRepeats = 3;

template <class Work>
double milliseconds(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

void make_database(double size, const std::filesystem::path& file) {
  LandscapeOptions options;
  options.size = size, options.spacing = kLeaf, options.erode = 0, options.water = 0.05;
  Reporter silent;
  const auto layout =
      write_landscape(generate_landscape(options, silent), options, file.parent_path(), silent);
  compile(open_scene(read_layout(layout), silent), file, {}, silent);
}

/// A byte for each leaf, inside a border of closed ones.
struct WalkableGrid {
  int stride = 0;
  std::vector<uint8_t> open;

  std::array<int, 8> steps() const {
    return {1, stride, -1, -stride, stride + 1, stride - 1, -stride - 1, -stride + 1};
  }
  Point centre(int leaf) const {
    const int x = leaf % stride, y = leaf / stride;
    return {(x - 0.5) * kLeaf, (y - 0.5) * kLeaf};
  }
};

/// The rules of docs/guides/routes.md, from the file's leaves and from queries at their corners.
WalkableGrid walkable_leaves(const Database& database, const uf::Terrain& terrain, double slope,
                             double ford) {
  const LeafGrid leaves = read_hazard_head(database).grid;
  WalkableGrid grid{int(leaves.columns()) + 2, {}};
  grid.open.resize(size_t(grid.stride) * (leaves.rows() + 2));
  std::vector<uint8_t> water(grid.open.size());
  uf::Cursor cursor = terrain.cursor();
  read_leaf_tiles(database, [&](uint32_t tile, const LeafTile& all) {
    for (uint32_t i = 0; i < kLeavesPerTile; ++i) {
      if ((all[i].flags & Leaf::kGround) == 0) continue;
      const int leaf = (tile / leaves.tile_columns() * 64 + i / 64 + 1) * grid.stride +
                       tile % leaves.tile_columns() * 64 + i % 64 + 1;
      water[leaf] = (all[i].flags & Leaf::kWater) != 0;
      grid.open[leaf] = all[i].slope * kLeafSlopeUnit <= slope;
      const Point middle = grid.centre(leaf);
      constexpr double kHalf = kLeaf / 2 - 1e-4;
      for (int corner = 0; corner < 4 && grid.open[leaf] != 0; ++corner) {
        const uf_sample sample = cursor.query(middle.x + (corner & 1 ? kHalf : -kHalf),
                                              middle.y + (corner & 2 ? kHalf : -kHalf));
        grid.open[leaf] = sample.water_depth <= ford;
      }
    }
  });
  const std::array<int, 8> steps = grid.steps();
  for (int leaf = 0; leaf < std::ssize(water); ++leaf) {
    const auto is_water = [&](int step) { return water[leaf + step] != 0; };
    if (water[leaf] == 0 || !std::ranges::all_of(steps, is_water)) continue;
    grid.open[leaf] = 0;
    for (const int step : steps) grid.open[leaf + step] = 0;
  }
  return grid;
}

std::vector<int> largest_region(WalkableGrid grid) {
  std::vector<int> largest, region;
  for (int seed = 0; seed < std::ssize(grid.open); ++seed) {
    if (std::exchange(grid.open[seed], 0) == 0) continue;
    region.assign(1, seed);
    for (size_t next = 0; next < region.size(); ++next) {
      for (const int step : {1, -1, grid.stride, -grid.stride}) {
        if (std::exchange(grid.open[region[next] + step], 0) != 0)
          region.push_back(region[next] + step);
      }
    }
    if (region.size() > largest.size()) largest.swap(region);
  }
  return largest;
}

/// Eight directions, no corner cut, the octile estimate, and a ring of buckets for a queue, whose
/// last-in order breaks ties towards the goal.
class AStar {
 public:
  explicit AStar(const WalkableGrid& grid) : grid_(grid) {}

  void clear() {
    costs_.assign(grid_.open.size(), INT32_MAX);
    for (auto& bucket : buckets_) bucket.clear();
  }

  /// In metres. The goal must be reachable.
  double length(int start, int goal) {
    const std::array<int, 8> steps = grid_.steps();
    constexpr std::array<int, 8> kX{1, 0, -1, 0, 1, -1, -1, 1}, kY{0, 1, 0, -1, 1, 1, -1, -1};
    const int stride = grid_.stride, goal_x = goal % stride, goal_y = goal / stride;
    const auto left = [&](int x, int y) {
      const int across = std::abs(x - goal_x), up = std::abs(y - goal_y);
      return kStraight * std::max(across, up) + (kDiagonal - kStraight) * std::min(across, up);
    };
    const auto reach = [&](int x, int y, int cost) __attribute__((always_inline)) {
      costs_[y * stride + x] = cost;
      buckets_[uint8_t(cost + left(x, y))].push_back({uint16_t(x), uint16_t(y), cost});
    };
    reach(start % stride, start / stride, 0);
    for (int estimate = left(start % stride, start / stride);; ++estimate) {
      for (auto& bucket = buckets_[uint8_t(estimate)]; !bucket.empty();) {
        const Entry entry = bucket.back();
        bucket.pop_back();
        const int leaf = entry.y * stride + entry.x;
        if (entry.cost != costs_[leaf]) continue;
        if (leaf == goal) return entry.cost * kLeaf / kStraight;
        std::array<bool, 8> open;
#pragma GCC unroll 8
        for (int way = 0; way < 8; ++way) {
          open[way] = grid_.open[leaf + steps[way]] != 0 &&
                      (way < 4 || (open[way - 4] && open[(way - 3) % 4]));
          const int cost = entry.cost + (way < 4 ? kStraight : kDiagonal);
          if (open[way] && cost < costs_[leaf + steps[way]]) {
            reach(entry.x + kX[way], entry.y + kY[way], cost);
          }
        }
      }
    }
  }

 private:
  static constexpr int kStraight = 70, kDiagonal = 99, kBuckets = 256;
  struct Entry {
    uint16_t x, y;
    int cost;
  };

  const WalkableGrid& grid_;
  std::vector<int> costs_;
  std::array<std::vector<Entry>, kBuckets> buckets_;
};

void run(int argc, char** argv) {
  const double size = number_option(argc, argv, "size", 32768);
  const testing::ScratchDir scratch;
  const std::filesystem::path file =
      std::filesystem::path(text_option(argc, argv, "keep").value_or(scratch.path())) /
      fmt::format("route-{}.ufdb", size);
  if (!std::filesystem::exists(file)) {
    prepare_landscape_folder(file.parent_path());
    make_database(size, file);
  }
  auto request = uf::sized<uf_route_request>();
  request.max_slope_deg = number_option(argc, argv, "slope", 20);
  request.ford = number_option(argc, argv, "ford", 0.5);

  const uf::Terrain terrain = uf::Terrain::open(file);
  auto flood = uf::sized<uf_event>();
  flood.kind = UF_EVENT_FLOOD, flood.given = UF_GIVEN_STAGE;
  flood.stage = number_option(argc, argv, "stage", 2.5);
  auto hazards = uf::sized<uf_hazards>();
  const double first_event =
      milliseconds([&] { uf::check(uf_event_apply(terrain.get(), &flood, &hazards)); });
  const WalkableGrid grid =
      walkable_leaves(Database(file), terrain, request.max_slope_deg, request.ford);
  const std::vector<int> region = largest_region(grid);
  const double leaves = size * size / (kLeaf * kLeaf);
  fmt::print("{:.0f} km2: {:.0f} % flooded, {:.0f} % walkable, {:.0f} % in the region crossed\n",
             size * size / 1e6, 100 * hazards.flooded_area / (size * size),
             100 * double(std::ranges::count(grid.open, 1)) / leaves,
             100 * double(region.size()) / leaves);

  const auto nearest = [&](double x, double y) {
    return *std::ranges::min_element(region, {}, [&](int leaf) {
      const Point at = grid.centre(leaf);
      return (at.x - x * size) * (at.x - x * size) + (at.y - y * size) * (at.y - y * size);
    });
  };
  const auto route = [&](int start, int goal) {
    request.from[0] = grid.centre(start).x, request.from[1] = grid.centre(start).y;
    request.to[0] = grid.centre(goal).x, request.to[1] = grid.centre(goal).y;
    return terrain.route(request)->length;
  };
  const double first_route = milliseconds([&] { route(region[0], region[0]); });
  fmt::print(
      "once: {:.0f} ms to read the tree and flood, {:.1f} ms for the first route's set-up\n\n",
      first_event, first_route);

  fmt::print("{:<12}{:>9}{:>9}{:>9}{:>9}{:>8}{:>9}\n", "crossing", "A* km", "ours km", "A* ms",
             "ours ms", "faster", "longer");
  AStar astar(grid);
  double least_ratio = INFINITY, most_excess = -INFINITY, all_theirs = 0, all_ours = 0;
  for (const auto& [name, x, y] : {std::tuple{"SW to NE", 0.0, 0.0},
                                   {"NW to SE", 0, 1},
                                   {"W to E", 0, 0.5},
                                   {"S to N", 0.5, 0},
                                   {"WSW to ENE", 0, 0.25},
                                   {"NNW to SSE", 0.25, 1}}) {
    const int start = nearest(x, y), goal = nearest(1 - x, 1 - y);
    double theirs = INFINITY, ours = INFINITY, their_length = 0, our_length = 0;
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
      astar.clear();
      theirs = std::min(theirs, milliseconds([&] { their_length = astar.length(start, goal); }));
      ours = std::min(ours, milliseconds([&] { our_length = route(start, goal); }));
    }
    const double excess = 100 * (our_length / their_length - 1);
    fmt::print("{:<12}{:9.2f}{:9.2f}{:9.1f}{:9.2f}{:7.1f}x{:+7.1f} %\n", name, their_length / 1000,
               our_length / 1000, theirs, ours, theirs / ours, excess);
    least_ratio = std::min(least_ratio, theirs / ours), most_excess = std::max(most_excess, excess);
    all_theirs += theirs, all_ours += ours;
  }
  fmt::print("\n");
  report_at_least("faster than A*, all crossings", all_theirs / all_ours, 10);
  report_at_least("faster than A*, the least", least_ratio, 10);
  report_at_most("length against A*, the most", 1 + most_excess / 100, 1.05);
}

}  // namespace
}  // namespace underfoot::bench

int main(int argc, char** argv) {
  return underfoot::bench::run_main([&] { underfoot::bench::run(argc, argv); });
}
