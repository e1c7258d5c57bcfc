// Rivers from drainage. On a large grid the water is gathered over squares of several leaves, each
// as low as its lowest leaf. A river then takes the lowest way from each square to the next.
#include <cmath>
#include <queue>

#include "compiler/derive/flow.hpp"
#include "compiler/derive/rivers.hpp"

namespace underfoot {
namespace {

/// By default a river starts where this share of the ground drains, within these limits in m2.
constexpr double kCatchmentShare = 0.02, kLeastCatchment = 1000, kMostCatchment = 0.5e6;
constexpr double kLeastCatchmentSquares = 64;
/// A reach has no channel if no bank of kLeastBank parts it from a river that is kLeastPerch lower
/// and at most kWidestPlain to its side. All are in metres.
constexpr double kLeastBank = 0.05, kLeastPerch = 0.3, kWidestPlain = 300;
constexpr int64_t kMostDrainedSquares = 1 << 20;

/// The squares that drainage is worked out on.
class DrainageSquares {
 public:
  explicit DrainageSquares(const MeasuredGround& ground)
      : ground_(ground),
        leaves_{0, 0, int32_t(ground.grid().columns()), int32_t(ground.grid().rows())},
        shift_(shift_for(leaves_)),
        relief_(leaves_.coarsened(shift_)) {
    tbb::parallel_for(0U, ground.grid().tiles(), [this](uint32_t tile) { add_tile(tile); });
  }

  /// In squares; none if all the ground together is too little.
  std::optional<uint32_t> catchment(double spacing, std::optional<double> wanted) const {
    const double area = std::ldexp(spacing * spacing, 2 * shift_);
    const auto count = static_cast<double>(
        std::ranges::count_if(relief_.depths, [](int32_t depth) { return depth != 0; }));
    // On a plane, water runs in parallel lines, which are no rivers however long they are.
    const double usual = std::max(
        {std::clamp(kCatchmentShare * area * count, kLeastCatchment, kMostCatchment) / area,
         1.5 * (std::max(relief_.places.width, relief_.places.height) - 2),
         kLeastCatchmentSquares});
    const double squares = wanted ? *wanted / area : usual;
    if (squares > count) return {};
    return static_cast<uint32_t>(std::ceil(squares));
  }

  void mark_rivers(uint32_t catchment, double spacing, RiverMarks& marks) {
    Flow flow(relief_);
    flow.lead_to_outlets(Rim::open);
    accumulate(flow, catchment);
    drop_perched_branches(flow, int(kWidestPlain / std::ldexp(spacing, shift_)) + 1);
    for (uint32_t place = 0; place < relief_.marks.size(); ++place) {
      if (relief_.marks[place] == 0) continue;
      const CellRect square = leaves_of(place);
      if (shift_ == 0) {
        marks(square.x0, square.y0) = 1;
      } else {
        mark_lowest_way(square, leaves_of(flow.next(place)), marks);
      }
    }
  }

 private:
  using Cell = std::pair<int32_t, int32_t>;

  static int shift_for(const CellRect& leaves) {
    int shift = 0;
    while (leaves.coarsened(shift).area() > kMostDrainedSquares) ++shift;
    return shift;
  }

  void add_tile(uint32_t tile) {
    MeasuredGround::Lows lows;
    if (!ground_.read_lows(tile, lows)) return;
    const LeafIndex first = first_leaf_of(ground_.grid(), tile);
    const uint32_t side = 1U << shift_;
    for (uint32_t y = 0; y < kLeafTileSide; y += side) {
      std::array<int32_t, kLeafTileSide> least;
      least.fill(kNoGround);
      for (size_t row = y; row < y + side; ++row) {
        for (size_t x = 0; x < least.size(); ++x) {
          least[x] = std::min(least[x], lows[row * kLeafTileSide + x]);
        }
      }
      for (uint32_t x = 0; x < kLeafTileSide; x += side) {
        const int32_t low = std::ranges::min(std::span(least).subspan(x, side));
        if (low == kNoGround) continue;
        relief_.depths[relief_.places.of((first.x + x) >> shift_, (first.y + y) >> shift_)] =
            Relief::kCeiling - low;
      }
    }
  }

  /// Marks the squares through which at least `catchment` sloping ones drain.
  void accumulate(const Flow& flow, uint32_t catchment) {
    // From its low bits up, a square's word holds the water so far, whether any square drains into
    // it, and how many of those have yet to add their water.
    constexpr uint32_t kFed = 1 << 27, kAwaited = 1 << 28;
    LeafValues<uint32_t> gathered(relief_.places.rect);
    relief_.places.in_parallel([&](uint32_t place) {
      if (relief_.depths[place] == 0) return;
      const uint32_t feeders = flow.feeders(place);
      // A flat square adds no water of its own. Otherwise a plain would get rivers.
      gathered[place] =
          feeders * kAwaited + (feeders > 0 ? kFed : 0) + (flow.is_flat(place) ? 0 : 1);
    });
    // Start at each square that nothing drains into, and go on downstream for as long as no other
    // water is awaited.
    for (uint32_t start = 0; start < gathered.size(); ++start) {
      uint32_t word = gathered[start];
      if (word >= kFed || relief_.depths[start] == 0) continue;
      for (uint32_t place = start; word < kAwaited;) {
        const uint32_t water = word % kFed, next = flow.next(place);
        if (water >= catchment) relief_.marks[place] = mark::kRiver;
        if (next == place) break;
        word = gathered[place = next] += water - kAwaited;
      }
    }
  }

  /// Whether a river's square lies in the open on the plain of a lower river.
  bool is_perched(const Flow& flow, uint32_t place, int furthest) const {
    const uint8_t way = flow.way_from(place);
    if (way == kOutlet) return false;
    const int32_t depth = relief_.depths[place];
    const int across = way / 4 * 4 + (way + 1) % 4;
    for (const int side : {across, across ^ 2}) {
      uint32_t other = place;
      for (int step = 0; step < furthest; ++step) {
        const int32_t below = relief_.depths[other += relief_.places.steps[side]] - depth;
        if (below < -kLeastBank / kLeafHeightUnit) break;
        if (relief_.marks[other] != 0 && below > kLeastPerch / kLeafHeightUnit) return true;
      }
    }
    return false;
  }

  /// Water from a valley's side gathers at its foot, and runs along the plain with no channel. That
  /// is no river, and the plain must not take its level. A branch goes if most of it is like that.
  void drop_perched_branches(const Flow& flow, int furthest) {
    const auto feeders = [&](uint32_t place) {
      return std::ranges::count_if(relief_.places.steps, [&](uint32_t step) {
        return relief_.marks[place + step] != 0 && flow.next(place + step) == place;
      });
    };
    std::vector<uint32_t> heads, branch;
    for (uint32_t place = 0; place < relief_.marks.size(); ++place) {
      if (relief_.marks[place] != 0 && feeders(place) == 0) heads.push_back(place);
    }
    for (const uint32_t head : heads) {
      branch = {head};
      for (uint32_t next;
           (next = flow.next(branch.back())) != branch.back() && feeders(next) == 1;) {
        branch.push_back(next);
      }
      const size_t perched = std::ranges::count_if(
          branch, [&](uint32_t place) { return is_perched(flow, place, furthest); });
      if (2 * perched <= branch.size()) continue;
      for (const uint32_t place : branch) relief_.marks[place] = 0;
    }
  }

  CellRect leaves_of(uint32_t place) const {
    const int32_t x = int32_t(place % relief_.places.width) - 1;
    const int32_t y = int32_t(place / relief_.places.width) - 1;
    return CellRect{x << shift_, y << shift_, (x + 1) << shift_, (y + 1) << shift_}.clipped(
        leaves_);
  }

  /// Dijkstra's search between the lowest leaves of two squares, where a step costs by its height.
  void mark_lowest_way(const CellRect& from, const CellRect& to, RiverMarks& marks) const {
    Grid<int32_t> lows(rect_around(from, to));
    for_each_in(lows.rect(), [&](int32_t x, int32_t y) {
      lows(x, y) = ground_.low({uint32_t(x), uint32_t(y)});
    });
    const auto lowest_of = [&](const CellRect& square) {
      Cell best{square.x0, square.y0};
      for_each_in(square, [&](int32_t x, int32_t y) {
        if (lows(x, y) < lows(best.first, best.second)) best = {x, y};
      });
      return best;
    };
    const Cell start = lowest_of(from), goal = lowest_of(to);
    const int64_t floor = std::ranges::min(lows);
    Grid<int8_t> ways(lows.rect(), -1);
    std::priority_queue<std::pair<int64_t, Cell>> waiting;
    for (waiting.emplace(0, goal); waiting.top().second != start;) {
      const auto [gain, cell] = waiting.top();
      waiting.pop();
      for (int8_t way = 0; way < 4; ++way) {
        const int32_t x = cell.first - kWayEast[way], y = cell.second - kWayNorth[way];
        if (!lows.rect().contains(x, y) || ways(x, y) >= 0) continue;
        ways(x, y) = way;
        waiting.emplace(gain - 1 - (lows(x, y) - floor), Cell{x, y});
      }
    }
    for (auto [x, y] = start; marks(x, y) = 1, Cell{x, y} != goal;) {
      const int8_t way = ways(x, y);
      x += kWayEast[way], y += kWayNorth[way];
    }
  }

  const MeasuredGround& ground_;
  const CellRect leaves_;
  const int shift_;  ///< A square is 2^shift leaves wide.
  Relief relief_;
};

}  // namespace

void mark_drained_rivers(const MeasuredGround& ground, double spacing,
                         std::optional<double> catchment, RiverMarks& marks) {
  DrainageSquares squares(ground);
  if (const auto count = squares.catchment(spacing, catchment))
    squares.mark_rivers(*count, spacing, marks);
}

}  // namespace underfoot
