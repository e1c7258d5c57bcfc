#include "compiler/generate/drainage.hpp"

#include <bit>
#include <functional>
#include <queue>

namespace underfoot {
namespace {

/// Unsigned numbers in the order of the heights.
uint32_t sort_key(int32_t height) {
  return static_cast<uint32_t>(height) ^ 0x80000000U;
}

uint32_t sort_key(float height) {
  const auto bits = std::bit_cast<uint32_t>(height);
  return (bits & 0x80000000U) != 0 ? ~bits : bits | 0x80000000U;
}

/// Grows the drained area from the outlets, always at its lowest neighbour.
template <class T>
class Flood {
 public:
  explicit Flood(const Plot<T>& heights) : heights_(heights) {
    result_.ways = Plot<uint8_t>(heights.width, heights.height, kUnseen);
    result_.order.reserve(heights.size());
    found_.reserve(heights.size());
  }

  Drainage run(T sea_level, Rim rim) {
    for (uint32_t cell = 0; cell < heights_.size(); ++cell) {
      if (heights_[cell] > sea_level) continue;
      result_.ways[cell] = kOutlet;
      result_.order.push_back(cell);
    }
    if (rim == Rim::open) open_rim();
    for (const uint32_t cell : result_.order) {
      for_neighbours(cell, [&](int way, uint32_t other) { find(other, opposite(way)); });
    }
    while (!waiting_.empty()) {
      const uint32_t cell = found_[static_cast<uint32_t>(waiting_.top())];
      waiting_.pop();
      settle(cell);
    }
    return std::move(result_);
  }

 private:
  /// A waiting cell has this flag beside the way to the cell that found it.
  static constexpr uint8_t kWaiting = 0x10, kUnseen = 0xFF;

  static uint8_t opposite(int way) { return static_cast<uint8_t>(way ^ 2); }

  template <class Visit>
  void for_neighbours(uint32_t cell, Visit visit) const {
    const uint32_t width = heights_.width, height = heights_.height;
    const uint32_t i = cell % width, j = cell / width;
#pragma GCC unroll 8
    for (int way = 0; way < 8; ++way) {
      if (i + kWayEast[way] >= width || j + kWayNorth[way] >= height) continue;
      visit(way, cell + kWayNorth[way] * width + kWayEast[way]);
    }
  }

  void open_rim() {
    for (int i = 0; i < heights_.width; ++i) {
      find(heights_.index(i, 0), kOutlet);
      find(heights_.index(i, heights_.height - 1), kOutlet);
    }
    for (int j = 0; j < heights_.height; ++j) {
      find(heights_.index(0, j), kOutlet);
      find(heights_.index(heights_.width - 1, j), kOutlet);
    }
  }

  /// Equal heights are taken in the order found, so that water crosses a flat by the shortest way.
  void find(uint32_t cell, uint8_t way) {
    if (result_.ways[cell] != kUnseen) return;
    result_.ways[cell] = kWaiting | way;
    waiting_.push(uint64_t{sort_key(heights_[cell])} << 32 | found_.size());
    found_.push_back(cell);
  }

  void settle(uint32_t cell) {
    int best = result_.ways[cell] & ~kWaiting;
    double steepest = 0;
    for_neighbours(cell, [&](int way, uint32_t other) {
      if (result_.ways[other] > kOutlet) return find(other, opposite(way));
      const double fall = static_cast<double>(heights_[cell]) - heights_[other];
      const double slope = way < 4 ? fall : fall * 0.7071067811865476;
      best = slope > steepest ? way : best;
      steepest = slope > steepest ? slope : steepest;
    });
    result_.ways[cell] = static_cast<uint8_t>(best);
    result_.order.push_back(cell);
  }

  const Plot<T>& heights_;
  Drainage result_;
  std::vector<uint32_t> found_;
  std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> waiting_;
};

}  // namespace

template <class T>
Drainage drain(const Plot<T>& heights, T sea_level, Rim rim) {
  return Flood<T>(heights).run(sea_level, rim);
}

template Drainage drain(const Plot<float>&, float, Rim);
template Drainage drain(const Plot<int32_t>&, int32_t, Rim);

void fill_depressions(Plot<float>& heights, const Drainage& drainage) {
  for (const uint32_t cell : drainage.order) {
    heights[cell] = std::max(heights[cell], heights[drainage.receiver(cell)]);
  }
}

Plot<uint32_t> accumulate_flow(const Drainage& drainage) {
  Plot<uint32_t> flow(drainage.ways.width, drainage.ways.height, 1);
  for (auto cell = drainage.order.rbegin(); cell != drainage.order.rend(); ++cell) {
    if (drainage.ways[*cell] != kOutlet) flow[drainage.receiver(*cell)] += flow[*cell];
  }
  return flow;
}

}  // namespace underfoot
