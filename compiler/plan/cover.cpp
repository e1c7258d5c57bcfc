#include "compiler/plan/cover.hpp"

#include <algorithm>
#include <span>
#include "compiler/geo/grid.hpp"

namespace underfoot {
namespace {

/// The unit of this file: a block of the finer level, which is a quarter of a coarser one.
struct FinerBlock {
  int32_t x, y;
};

/// One more zone costs as much as this many blocks of posts: it has a record, lengthens its
/// neighbours' lists, cuts up the zone around it, and is one more seam for a cursor to cross.
constexpr int64_t kZoneCost = 8;

/// The margin around a zone is about half a block wide.
int64_t cost_of(const CellRect& r) {
  return (int64_t{r.x1} - r.x0 + 1) * (int64_t{r.y1} - r.y0 + 1) + kZoneCost;
}

/// The roundest number above `low` and below `high`, so that cuts fall on the borders of pages.
int32_t roundest_between(int32_t low, int32_t high) {
  if (low < 0 && high > 0) return 0;
  const int shift = std::bit_width(static_cast<uint32_t>(low ^ (high - 1))) - 1;
  return (high - 1) >> shift << shift;
}

/// Joins rectangles of rects[first, second) to ones of rects[second, end) where that is cheaper.
void join_across_cut(std::vector<CellRect>& rects, size_t first, size_t second, bool along_x,
                     int32_t cut) {
  constexpr int32_t kNear = 2;
  std::vector<size_t> beside;
  for (size_t a = first; a < second; ++a) {
    if ((along_x ? rects[a].x1 : rects[a].y1) >= cut - kNear) beside.push_back(a);
  }
  size_t kept = second;
  for (size_t b = second; b < rects.size(); ++b) {
    const CellRect rect = rects[b];
    auto partner = beside.end();
    if ((along_x ? rect.x0 : rect.y0) <= cut + kNear) {
      partner = std::find_if(beside.begin(), beside.end(), [&](size_t a) {
        return cost_of(rect_around(rects[a], rect)) <= cost_of(rects[a]) + cost_of(rect);
      });
    }
    if (partner == beside.end()) {
      rects[kept++] = rect;
    } else {
      rects[*partner] = rect_around(rects[*partner], rect);
    }
  }
  rects.resize(kept);
}

/// Appends the cheaper of one rectangle around the blocks, and the covers of their two halves.
void cover(std::span<FinerBlock> blocks, std::vector<CellRect>& rects) {
  CellRect whole{INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};
  for (const FinerBlock& b : blocks) whole = rect_around(whole, {b.x, b.y, b.x + 1, b.y + 1});
  const size_t first = rects.size();
  if (whole.area() - static_cast<int64_t>(blocks.size()) > kZoneCost) {
    const bool along_x = whole.x1 - whole.x0 >= whole.y1 - whole.y0;
    const int32_t cut =
        along_x ? roundest_between(whole.x0, whole.x1) : roundest_between(whole.y0, whole.y1);
    const auto middle = std::partition(blocks.begin(), blocks.end(), [&](const FinerBlock& b) {
      return (along_x ? b.x : b.y) < cut;
    });
    cover({blocks.begin(), middle}, rects);
    const size_t second = rects.size();
    cover({middle, blocks.end()}, rects);
    join_across_cut(rects, first, second, along_x, cut);

    int64_t cost = 0;
    for (size_t k = first; k < rects.size(); ++k) cost += cost_of(rects[k]);
    if (cost < cost_of(whole)) return;
    rects.resize(first);
  }
  rects.push_back(whole);
}

}  // namespace

std::vector<CellRect> cover_with_finer_cells(const CellSet& cells) {
  constexpr uint64_t kFirstQuarter = 0x0F0F0F0F;
  std::vector<FinerBlock> blocks;
  for (const CellBlock& block : cells.blocks()) {
    for (int b = 0; b < 2; ++b) {
      for (int a = 0; a < 2; ++a) {
        if ((block.mask & kFirstQuarter << (32 * b + 4 * a)) == 0) continue;
        blocks.push_back({2 * block.i + a, 2 * block.j + b});
      }
    }
  }
  std::vector<CellRect> rects;
  if (!blocks.empty()) cover(blocks, rects);
  for (CellRect& r : rects) {
    r = {r.x0 * kCellBlockSide, r.y0 * kCellBlockSide, r.x1 * kCellBlockSide,
         r.y1 * kCellBlockSide};
  }
  return rects;
}

}  // namespace underfoot
