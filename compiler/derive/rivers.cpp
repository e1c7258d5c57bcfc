#include "compiler/derive/rivers.hpp"

#include <cstring>

#include "format/sparse_corners.hpp"

namespace underfoot {
namespace {

/// Further into a lake, the nearest of its own leaves gives the level.
constexpr int kLeavesIntoLake = 16;

uint8_t& mark_of(RiverMarks& marks, LeafIndex leaf) {
  return marks(int32_t(leaf.x), int32_t(leaf.y));
}

}  // namespace

std::vector<RiverLeaf> settle_rivers(const MeasuredGround& ground, RiverMarks& marks) {
  const LeafGrid& grid = ground.grid();
  std::vector<RiverLeaf> rivers;
  const uint8_t *first = &marks[0], *end = first + marks.size();
  for (const uint8_t* mark = first;
       (mark = static_cast<const uint8_t*>(std::memchr(mark, 1, end - mark))) != nullptr; ++mark) {
    const auto place = static_cast<uint32_t>(mark - first);
    const LeafIndex leaf{place % grid.columns(), place / grid.columns()};
    marks[place] = ground.low(leaf) != kNoGround ? 1 : 0;
    if (marks[place] != 0) rivers.push_back({leaf, ground.detailed_low(leaf)});
  }
  // A leaf that joins two may itself touch a third at a corner, so it gets its turn too.
  const auto is_river = [&](LeafIndex leaf) {
    return grid.holds(leaf) && mark_of(marks, leaf) != 0;
  };
  for (size_t next = 0; next < rivers.size(); ++next) {
    const LeafIndex leaf = rivers[next].at;
    for (int way = 0; way < 4; ++way) {
      const LeafIndex a = moved(leaf, way), b = moved(leaf, (way + 1) % 4);
      if (is_river(a) || is_river(b) || !is_river(moved(a, (way + 1) % 4))) continue;
      const LeafIndex lower = ground.low(a) <= ground.low(b) ? a : b;
      if (ground.low(lower) == kNoGround) continue;
      mark_of(marks, lower) = 1;
      rivers.push_back({lower, ground.detailed_low(lower)});
    }
  }
  return rivers;
}

void add_lakes(const MeasuredGround& ground, RiverMarks& marks, std::vector<RiverLeaf>& rivers) {
  size_t next = 0;
  for (int step = 0; step < kLeavesIntoLake; ++step) {
    for (const size_t end = rivers.size(); next < end; ++next) {
      for (int way = 0; way < 4; ++way) {
        const LeafIndex leaf = moved(rivers[next].at, way);
        if (!ground.is_water(leaf) || mark_of(marks, leaf) != 0) continue;
        mark_of(marks, leaf) = 1;
        rivers.push_back({leaf, ground.detailed_low(leaf)});
      }
    }
  }
}

}  // namespace underfoot
