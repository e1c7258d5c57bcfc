#include "compiler/derive/deck_square.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "compiler/geo/grid.hpp"
#include "compiler/geo/hull.hpp"
#include "format/cut_ground.hpp"
#include "format/pieces.hpp"
#include "underfoot/underfoot.h"

namespace underfoot {
namespace {

/// A step between samples, straight and diagonal, in kClearanceUnit.
constexpr int kStraight = 5, kDiagonal = 7;
/// Samples beyond the square, from which the clearance of the nodes next to it is known too.
constexpr int kHalo = kMostClearance / kStraight + 3;
constexpr int kSide = 2 * (kDeckSquareNodes + kHalo);

enum Way { kEast, kNorth, kWest, kSouth };
constexpr int32_t kNowhere = -1;

/// One surface at one sample point.
struct Spot {
  StoredSurface surface;
  std::array<int32_t, 4> next{kNowhere, kNowhere, kNowhere, kNowhere};  ///< By Way.
  int clearance = kMostClearance;
  bool is_walled = false;
};

struct Sample {
  int32_t first = 0, end = 0;  ///< Its spots.
  double ground = NAN;
  bool is_obstructed = false;  ///< The ground has a low ceiling or a wall.
};

class Survey {
 public:
  Survey(DeckSquareKey key, const Lattice& lattice, const LeafGrid& grid)
      : key_(key), lattice_(lattice), grid_(grid), samples_(kSide * kSide) {}

  DeckSquare run(SurfaceReader& surfaces) {
    sample(surfaces);
    for (const PageKey key : cut_pages_) add_walls(surfaces.page(key));
    join();
    measure_clearance();
    for (int y = kHalo; y < kSide - kHalo; ++y) {
      for (int x = kHalo; x < kSide - kHalo; ++x) {
        if (obstructs_ground(x, y)) close_leaves_around(point(x, y));
        if ((x - kHalo) % 2 == 0 && (y - kHalo) % 2 == 0) add_nodes(x, y);
      }
    }
    std::vector<uint32_t>& closed = square_.part.closed_leaves;
    square_.is_detailed |= !cut_pages_.empty() && !closed.empty();
    std::ranges::sort(closed);
    closed.erase(std::unique(closed.begin(), closed.end()), closed.end());
    return std::move(square_);
  }

 private:
  Sample& at(int x, int y) { return samples_[y * kSide + x]; }
  Point point(int x, int y) const {
    return deck_sample_point(lattice_, 2.0 * kDeckSquareNodes * key_.i + x - kHalo,
                             2.0 * kDeckSquareNodes * key_.j + y - kHalo);
  }
  int32_t follow(int32_t spot, Way way) const {
    return spot == kNowhere ? kNowhere : spots_[spot].next[way];
  }
  int32_t next_node(int32_t spot, Way way) const { return follow(follow(spot, way), way); }

  void sample(SurfaceReader& surfaces) {
    spots_.reserve(2 * samples_.size());
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        const std::span<const StoredSurface> column = surfaces.at(point(x, y));
        square_.is_detailed |= !column.empty() && surfaces.level() < grid_.level;
        if (surfaces.is_cut() && std::ranges::count(cut_pages_, surfaces.page_key()) == 0)
          cut_pages_.push_back(surfaces.page_key());
        Sample& here = at(x, y);
        here.first = static_cast<int32_t>(spots_.size());
        for (size_t k = 0; k < column.size(); ++k) {
          const bool low = k + 1 < column.size() && (column[k + 1].cell & cell::kDeck) != 0 &&
                           column[k + 1].z - column[k].z < kLeastHeadroom;
          if (!low) spots_.push_back({column[k]});
          if (!column[k].is_ground()) continue;
          here.ground = column[k].z;
          here.is_obstructed = low;
        }
        here.end = static_cast<int32_t>(spots_.size());
      }
    }
  }

  /// A wall blocks the spots of each sample whose square it passes through.
  void add_walls(const Page& page) {
    const Point first = point(0, 0), last = point(kSide - 1, kSide - 1);
    const Box all = Box{first.x, first.y, last.x, last.y}.grown(kDeckSampleSpacing / 2);
    const CellGrid squares(all.grown(-1e-9), kDeckSampleSpacing);
    for (const CutFace& face : page.cuts.faces) {
      if ((face.flags & CutFace::kSteep) == 0) continue;
      const std::vector<Vec3> wall = corners_of(page.cuts, face, lattice_);
      const Hull hull{{wall[0].plan(), wall[1].plan(), wall[2].plan()}, 3};
      if (!hull.box().touches(all)) continue;
      squares.for_each_run(hull, 0, [&](int32_t y, int32_t west, int32_t east) {
        for (int32_t x = west; x <= east; ++x)
          block(at(x, y), part_over(wall, squares.box(only(x, y))));
      });
    }
  }

  void block(Sample& sample, const std::vector<Vec3>& wall) {
    if (wall.empty()) return;
    const auto [low, high] = std::ranges::minmax(wall, {}, &Vec3::z);
    for (Spot& spot : std::span(spots_).subspan(sample.first, sample.end - sample.first)) {
      if (!is_in_the_way(low.z - spot.surface.z, high.z - spot.surface.z)) continue;
      spot.is_walled = true;
      sample.is_obstructed |= spot.surface.is_ground();
    }
  }

  void join(const Sample& from, const Sample& to, Way way, Way back) {
    for (int32_t a = from.first; a < from.end; ++a) {
      for (int32_t b = to.first; b < to.end; ++b) {
        if (std::abs(spots_[a].surface.z - spots_[b].surface.z) > kMostStep ||
            spots_[a].is_walled || spots_[b].is_walled)
          continue;
        spots_[a].next[way] = b;
        spots_[b].next[back] = a;
      }
    }
  }

  void join() {
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        if (x + 1 < kSide) join(at(x, y), at(x + 1, y), kEast, kWest);
        if (y + 1 < kSide) join(at(x, y), at(x, y + 1), kNorth, kSouth);
      }
    }
  }

  /// A chamfer distance along each surface, in two sweeps. The halo's rim is too far to count.
  void measure_clearance() {
    const auto spread = [&](Spot& spot, Way along_row, Way across_rows) {
      const int32_t across = spot.next[across_rows];
      for (const auto& [other, step] : {std::pair{spot.next[along_row], kStraight},
                                        {across, kStraight},
                                        {follow(across, kEast), kDiagonal},
                                        {follow(across, kWest), kDiagonal}}) {
        if (other != kNowhere)
          spot.clearance = std::min(spot.clearance, spots_[other].clearance + step);
      }
    };
    for (Spot& spot : spots_) {
      if (std::ranges::count(spot.next, kNowhere) > 0) spot.clearance = 0;
      spread(spot, kWest, kSouth);
    }
    for (auto spot = spots_.rbegin(); spot != spots_.rend(); ++spot) spread(*spot, kEast, kNorth);
  }

  uint8_t slope_at(int32_t spot) const {
    const auto height = [&](Way way) {
      const int32_t next = next_node(spot, way);
      return spots_[next == kNowhere ? spot : next].surface.z;
    };
    const double rise = std::hypot(height(kEast) - height(kWest), height(kNorth) - height(kSouth));
    const double degrees = std::atan(rise / (2 * kDeckSpacing)) * 180 / std::numbers::pi;
    return static_cast<uint8_t>(std::ceil(degrees / kLeafSlopeUnit));
  }

  void add_nodes(int x, int y) {
    for (int32_t spot = at(x, y).first; spot < at(x, y).end; ++spot) {
      if (spots_[spot].clearance < kLeastClearance) continue;
      const StoredSurface& surface = spots_[spot].surface;
      DeckNode node{key_.i * kDeckSquareNodes + (x - kHalo) / 2,
                    key_.j * kDeckSquareNodes + (y - kHalo) / 2,
                    static_cast<int32_t>(std::lround(surface.z / kLeafHeightUnit)), slope_at(spot),
                    static_cast<uint8_t>(spots_[spot].clearance)};
      if ((surface.cell & cell::kDeck) != 0) node.flags |= DeckNode::kDeck;
      if ((surface.cell & cell::kUnderground) != 0) node.flags |= DeckNode::kUnderground;
      if ((surface.cell & cell::kMaterialMask) == UF_MATERIAL_WATER) node.flags |= DeckNode::kWater;
      for (const Way way : {kEast, kNorth}) {
        const int32_t next = next_node(spot, way);
        if (next == kNowhere || spots_[next].clearance < kLeastClearance) continue;
        node.flags |= way == kEast ? DeckNode::kJoinsEast : DeckNode::kJoinsNorth;
        square_.has_joint |= spots_[next].surface.is_ground() != surface.is_ground();
      }
      std::vector<DeckNode>& nodes = square_.part.nodes;
      if (nodes.empty() || nodes.back().order() != node.order()) nodes.push_back(node);
    }
  }

  bool obstructs_ground(int x, int y) {
    const auto steps_to = [&](const Sample& other) {
      return std::abs(other.ground - at(x, y).ground) > kMostStep;
    };
    return at(x, y).is_obstructed || steps_to(at(x + 1, y)) || steps_to(at(x - 1, y)) ||
           steps_to(at(x, y + 1)) || steps_to(at(x, y - 1));
  }

  /// A route keeps half a leaf from a closed one, which is too little clearance where leaves are
  /// small.
  void close_leaves_around(Point p) {
    const double leaf = lattice_.spacing(grid_.level);
    const double reach = std::max(0.0, kLeastClearance * kClearanceUnit - leaf / 2);
    const auto cell_at = [&](double metres) { return int32_t(std::floor(metres / leaf)); };
    const Point from{p.x - lattice_.origin.x, p.y - lattice_.origin.y};
    const CellRect cells =
        grid_.cells.clipped({cell_at(from.x - reach), cell_at(from.y - reach),
                             cell_at(from.x + reach) + 1, cell_at(from.y + reach) + 1});
    for (int32_t j = cells.y0; j < cells.y1; ++j) {
      for (int32_t i = cells.x0; i < cells.x1; ++i) {
        const LeafIndex index{uint32_t(i - grid_.cells.x0), uint32_t(j - grid_.cells.y0)};
        square_.part.closed_leaves.push_back(leaf_number(grid_, index));
      }
    }
  }

  DeckSquareKey key_;
  const Lattice& lattice_;
  const LeafGrid& grid_;
  std::vector<Sample> samples_;
  std::vector<Spot> spots_;  ///< Row by row from the south-west, lowest first.
  std::vector<PageKey> cut_pages_;
  DeckSquare square_;
};

}  // namespace

DeckSquare survey_deck_square(DeckSquareKey key, const Lattice& lattice, const LeafGrid& grid,
                              SurfaceReader& surfaces) {
  return Survey(key, lattice, grid).run(surfaces);
}

}  // namespace underfoot
