#include "compiler/readers/raster/voids.hpp"

#include <algorithm>
#include <bit>
#include <deque>

namespace underfoot {
namespace {

constexpr uint64_t kAll = ~uint64_t{0};
constexpr int kSmoothingSweeps = 24;

enum class Side { left, right, top, bottom };

/// The posts along one side of a block that have a neighbour joined to the rim.
struct Inflow {
  int bx, by;
  Side side;
  uint64_t posts;
};

/// Spreads `seeds` both ways along the runs of `open` that they are in.
uint64_t spread(uint64_t seeds, uint64_t open) {
  uint64_t up = open, down = open;
  seeds &= open;
  for (int shift = 1; shift < kBlockSide; shift *= 2) {
    seeds |= (up & seeds << shift) | (down & seeds >> shift);
    up &= up << shift;
    down &= down >> shift;
  }
  return seeds;
}

BlockMask posts_of(const Inflow& inflow) {
  BlockMask reached{};
  if (inflow.side == Side::top || inflow.side == Side::bottom) {
    reached[inflow.side == Side::top ? 0 : kLastInBlock] = inflow.posts;
  } else {
    const int column = inflow.side == Side::left ? 0 : kLastInBlock;
    for (int j = 0; j < kBlockSide; ++j) reached[j] = (inflow.posts >> j & 1) << column;
  }
  return reached;
}

BlockMask flood(BlockMask reached, const BlockMask& open) {
  for (int j = 0; j < kBlockSide; ++j) reached[j] &= open[j];
  for (BlockMask before{}; before != reached;) {
    before = reached;
    for (int j = 0; j < kBlockSide; ++j) {
      reached[j] = spread(reached[j] | reached[std::max(j - 1, 0)], open[j]);
    }
    for (int j = kLastInBlock - 1; j >= 0; --j)
      reached[j] = spread(reached[j] | reached[j + 1], open[j]);
  }
  return reached;
}

uint64_t column_of(const BlockMask& mask, int column) {
  uint64_t bits = 0;
  for (int j = 0; j < kBlockSide; ++j) bits |= (mask[j] >> column & 1) << j;
  return bits;
}

/// The valid posts at the ends of a run of voids along a row or a column.
struct Gap {
  int from = -1, to = -1;
  double z_from = 0, z_to = 0;

  double height(int at) const { return z_from + (z_to - z_from) * (at - from) / (to - from); }
  /// In inverse proportion to the error of a straight line across a curved surface.
  double weight(int at) const { return 1.0 / (at - from) / (to - at); }
};

class Filler {
 public:
  Filler(const PostSet& voids, BlockStore& store) : voids_(voids), store_(store) {}

  /// Blends straight lines across the void, along the row and along the column. Reads only posts
  /// that were valid, so the order of blocks does not matter.
  void bridge(int bx, int by, const BlockMask& mask) {
    Block block = reader_.block(store_, bx, by);
    std::array<Gap, kBlockSide> down;
    for (int j = 0; j < kBlockSide; ++j) {
      Gap across;
      for (uint64_t bits = mask[j]; bits != 0; bits &= bits - 1) {
        const int i = std::countr_zero(bits);
        const int column = bx * kBlockSide + i, row = by * kBlockSide + j;
        if (column > across.to) across = gap_through(column, row, true);
        if (row > down[i].to) down[i] = gap_through(column, row, false);
        const double a = across.weight(column), b = down[i].weight(row);
        block[j * kBlockSide + i] =
            std::lerp(across.height(column), down[i].height(row), b / (a + b));
      }
    }
    store_.write(bx, by, block);
  }

  /// Takes out the streaks that bridge() leaves, by moving each post to the mean of its neighbours.
  void smooth(int bx, int by, const BlockMask& mask) {
    constexpr int kStride = kBlockSide + 2;
    Block block = reader_.block(store_, bx, by);
    std::array<double, size_t{kStride} * kStride> padded;
    for (int j = 0; j < kBlockSide; ++j) {
      std::copy_n(&block[j * kBlockSide], kBlockSide, &padded[(j + 1) * kStride + 1]);
    }
    const auto fetch = [&](int i, int j) {
      padded[(j + 1) * kStride + i + 1] =
          reader_.value(store_, bx * kBlockSide + i, by * kBlockSide + j);
    };
    std::array<std::vector<int>, 2> by_colour;
    for (int j = 0; j < kBlockSide; ++j) {
      for (uint64_t bits = mask[j]; bits != 0; bits &= bits - 1) {
        const int i = std::countr_zero(bits);
        by_colour[(i + j) % 2].push_back((j + 1) * kStride + i + 1);
        if (i == 0 || i == kLastInBlock) fetch(i == 0 ? -1 : kBlockSide, j);
        if (j == 0 || j == kLastInBlock) fetch(i, j == 0 ? -1 : kBlockSide);
      }
    }
    for (int sweep = 0; sweep < 2 * kSmoothingSweeps; ++sweep) {
      for (const int k : by_colour[sweep % 2]) {
        padded[k] =
            ((padded[k - 1] + padded[k + 1]) + (padded[k - kStride] + padded[k + kStride])) / 4;
      }
    }
    for (int j = 0; j < kBlockSide; ++j) {
      std::copy_n(&padded[(j + 1) * kStride + 1], kBlockSide, &block[j * kBlockSide]);
    }
    store_.write(bx, by, block);
    reader_.forget(store_, bx, by);
  }

 private:
  Gap gap_through(int column, int row, bool along_row) {
    const auto end = [&](int step, int& place) {
      int c = column, r = row;
      int& moving = along_row ? c : r;
      while (voids_.has(c, r)) {
        const bool whole = voids_.has_all(c >> kBlockShift, r >> kBlockShift);
        moving = whole ? (step > 0 ? moving | kLastInBlock : moving & ~kLastInBlock) + step
                       : moving + step;
      }
      place = moving;
      return reader_.value(store_, c, r);
    };
    Gap gap;
    gap.z_from = end(-1, gap.from);
    gap.z_to = end(1, gap.to);
    return gap;
  }

  const PostSet& voids_;
  BlockStore& store_;
  BlockStore::Reader reader_;
};

}  // namespace

PostSet::PostSet(int blocks_across, int blocks_down) : across_(blocks_across), down_(blocks_down) {
  BlockMask full;
  full.fill(kAll);
  full_ = std::make_shared<BlockMask>(full);
  masks_.assign(static_cast<size_t>(across_) * down_, full_);
}

void PostSet::set(int bx, int by, const BlockMask& mask) {
  masks_[index(bx, by)] = mask == BlockMask{} ? nullptr
                          : mask == *full_    ? full_
                                              : std::make_shared<const BlockMask>(mask);
}

PostSet PostSet::none(int blocks_across, int blocks_down) {
  PostSet set(blocks_across, blocks_down);
  std::ranges::fill(set.masks_, nullptr);
  return set;
}

void PostSet::add(int bx, int by, BlockMask posts) {
  if (const BlockMask* own = mask(bx, by)) {
    for (int j = 0; j < kBlockSide; ++j) posts[j] |= (*own)[j];
  }
  set(bx, by, posts);
}

void PostSet::remove(int bx, int by, BlockMask posts) {
  const BlockMask* own = mask(bx, by);
  if (own == nullptr) return;
  for (int j = 0; j < kBlockSide; ++j) posts[j] = (*own)[j] & ~posts[j];
  set(bx, by, posts);
}

int count_posts(const BlockMask& mask) {
  int count = 0;
  for (const uint64_t bits : mask) count += std::popcount(bits);
  return count;
}

void keep_enclosed(PostSet& voids, const PostSet& open) {
  const int across = voids.blocks_across(), down = voids.blocks_down();
  std::deque<Inflow> inflows;
  const auto add = [&](int bx, int by, Side side, uint64_t posts) {
    if (posts == 0 || bx < 0 || bx >= across || by < 0 || by >= down) return;
    if (voids.mask(bx, by) != nullptr) inflows.push_back({bx, by, side, posts});
  };
  for (int bx = 0; bx < across; ++bx) {
    add(bx, 0, Side::top, kAll);
    add(bx, down - 1, Side::bottom, kAll);
  }
  for (int by = 0; by < down; ++by) {
    add(0, by, Side::left, kAll);
    add(across - 1, by, Side::right, kAll);
  }
  const auto drain = [&](int bx, int by, const BlockMask& seeds) {
    if (voids.mask(bx, by) == nullptr) return;
    const BlockMask reached = flood(seeds, *voids.mask(bx, by));
    voids.remove(bx, by, reached);
    add(bx - 1, by, Side::right, column_of(reached, 0));
    add(bx + 1, by, Side::left, column_of(reached, kLastInBlock));
    add(bx, by - 1, Side::bottom, reached[0]);
    add(bx, by + 1, Side::top, reached[kLastInBlock]);
  };
  for (int by = 0; by < down; ++by) {
    for (int bx = 0; bx < across; ++bx) {
      if (const BlockMask* seeds = open.mask(bx, by)) drain(bx, by, *seeds);
    }
  }
  for (; !inflows.empty(); inflows.pop_front())
    drain(inflows.front().bx, inflows.front().by, posts_of(inflows.front()));
}

void fill_voids(const PostSet& enclosed, BlockStore& store, Reporter& reporter) {
  if (enclosed.empty()) return;
  const int down = store.blocks_down();
  for (int pass = 0; pass < 2; ++pass) {
    Filler filler(enclosed, store);
    for (int by = 0; by < down; ++by) {
      for (int bx = 0; bx < store.blocks_across(); ++bx) {
        const BlockMask* mask = enclosed.mask(bx, by);
        if (mask != nullptr)
          pass == 0 ? filler.bridge(bx, by, *mask) : filler.smooth(bx, by, *mask);
      }
      reporter.progress("filling voids", pass * down + by + 1, uint64_t{2} * down);
    }
  }
}

}  // namespace underfoot
