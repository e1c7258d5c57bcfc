#include "compiler/generate/drainage.hpp"

#include <algorithm>

namespace underfoot {
namespace {

Grid<uint8_t> flow_directions(const Grid<int32_t>& heights, int32_t sea_height, Rim rim) {
  Relief relief(heights.rect());
  for (int j = 0; j < heights.height(); ++j) {
    for (int i = 0; i < heights.width(); ++i) {
      relief.depths(i, j) = Relief::kCeiling - heights(i, j);
      if (heights(i, j) <= sea_height) relief.marks(i, j) = mark::kLake;
    }
  }
  Flow flow(relief);
  flow.lead_to_outlets(rim, mark::kLake);
  Grid<uint8_t> ways(heights.rect());
  for (int j = 0; j < ways.height(); ++j) {
    for (int i = 0; i < ways.width(); ++i) ways(i, j) = flow.way_from(relief.places.of(i, j));
  }
  return ways;
}

}  // namespace

Drainage drain(const Grid<int32_t>& heights, int32_t sea_height, Rim rim) {
  Drainage drainage{flow_directions(heights, sea_height, rim), {}};
  std::vector<uint32_t>& order = drainage.order;
  order.reserve(heights.size());
  // From each cell, follow the water down to a cell that is listed already, and list that stretch
  // from its lower end.
  std::vector<bool> listed(heights.size());
  for (uint32_t start = 0; start < heights.size(); ++start) {
    const size_t first = order.size();
    for (uint32_t cell = start; !listed[cell]; cell = drainage.receiver(cell)) {
      listed[cell] = true;
      order.push_back(cell);
    }
    std::reverse(order.begin() + first, order.end());
  }
  return drainage;
}

void fill_depressions(Grid<float>& heights, const Drainage& drainage) {
  for (const uint32_t cell : drainage.order) {
    heights[cell] = std::max(heights[cell], heights[drainage.receiver(cell)]);
  }
}

Grid<uint32_t> accumulate_flow(const Drainage& drainage) {
  Grid<uint32_t> flow(drainage.ways.width(), drainage.ways.height(), 1);
  for (auto cell = drainage.order.rbegin(); cell != drainage.order.rend(); ++cell) {
    if (drainage.ways[*cell] != kOutlet) flow[drainage.receiver(*cell)] += flow[*cell];
  }
  return flow;
}

}  // namespace underfoot
