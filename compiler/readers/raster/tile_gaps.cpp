#include "compiler/readers/raster/tile_gaps.hpp"

#include <bit>

#include "compiler/geo/grid.hpp"

namespace underfoot {
namespace {

/// Within one file, a shorter slit is taken for a part of a ragged rim.
constexpr int kLeastSlit = 16;

/// A void, and the step (du, dv) that leads across its gap.
struct GapPost {
  int column, row, du, dv;
};

class GapFinder {
 public:
  GapFinder(const PostSet& voids, const BlockStore& store) : voids_(voids), store_(store) {}

  bool has_height(int i, int j) const {
    return i >= 0 && j >= 0 && i < store_.columns() && j < store_.rows() && !voids_.has(i, j);
  }

  bool is_narrow(const GapPost& p) const {
    return has_height(p.column - p.du, p.row - p.dv) && has_height(p.column + p.du, p.row + p.dv);
  }

  /// `p` is narrow. A slit goes on through a single post where another crosses it.
  bool is_in_slit(const GapPost& p) const {
    const int wanted = std::min(kLeastSlit, p.du != 0 ? store_.rows() : store_.columns());
    int length = 1;
    for (const int way : {-1, 1}) {
      const auto post = [&](int k) {
        return GapPost{p.column + way * k * p.dv, p.row + way * k * p.du, p.du, p.dv};
      };
      for (int k = 1; length < wanted; ++k, ++length) {
        if (has_height(post(k).column, post(k).row)) break;
        const bool goes_on =
            is_narrow(post(k + 1)) && !has_height(post(k + 1).column, post(k + 1).row);
        if (!is_narrow(post(k)) && !goes_on) break;
      }
    }
    return length == wanted;
  }

  /// The voids that have a height on both sides, and that `accept` takes.
  template <class Accept>
  std::vector<GapPost> find(const Accept& accept) const {
    std::vector<GapPost> found;
    for_each_in({0, 0, store_.blocks_across(), store_.blocks_down()}, [&](int bx, int by) {
      const BlockMask* mask = voids_.mask(bx, by);
      if (mask == nullptr || voids_.has_all(bx, by)) return;
      for (int j = 0; j < kBlockSide; ++j) {
        for (uint64_t bits = (*mask)[j]; bits != 0; bits &= bits - 1) {
          const int column = bx * kBlockSide + std::countr_zero(bits), row = by * kBlockSide + j;
          for (const GapPost p : {GapPost{column, row, 1, 0}, GapPost{column, row, 0, 1}}) {
            if (!is_narrow(p) || !accept(p)) continue;
            found.push_back(p);
            break;
          }
        }
      }
    });
    return found;
  }

 private:
  const PostSet& voids_;
  const BlockStore& store_;
};

/// `posts` come block by block.
void bridge_gaps(const std::vector<GapPost>& posts, PostSet& voids, PostSet& closed,
                 BlockStore& store) {
  BlockStore::Reader reader;
  for (auto p = posts.begin(); p != posts.end();) {
    const int bx = p->column >> kBlockShift, by = p->row >> kBlockShift;
    Block block = reader.block(store, bx, by);
    BlockMask done{};
    for (; p != posts.end() && p->column >> kBlockShift == bx && p->row >> kBlockShift == by; ++p) {
      const int i = p->column % kBlockSide, j = p->row % kBlockSide;
      block[j * kBlockSide + i] = (reader.value(store, p->column - p->du, p->row - p->dv) +
                                   reader.value(store, p->column + p->du, p->row + p->dv)) /
                                  2;
      done[j] |= uint64_t{1} << i;
    }
    store.write(bx, by, block);
    voids.remove(bx, by, done);
    closed.add(bx, by, done);
  }
}

/// The posts whose two neighbours along (du, dv) no one tile holds.
PostSet posts_between(std::vector<CellRect> tiles, int du, int dv, const BlockStore& store) {
  for (CellRect& tile : tiles) tile = {tile.x0 + du, tile.y0 + dv, tile.x1 - du, tile.y1 - dv};
  return posts_outside(tiles, store);
}

}  // namespace

PostSet posts_outside(const std::vector<CellRect>& tiles, const BlockStore& store) {
  PostSet outside(store.blocks_across(), store.blocks_down());
  for (const CellRect& whole : tiles) {
    const CellRect tile = whole.clipped({0, 0, store.columns(), store.rows()});
    if (tile.empty()) continue;
    for_each_in(tile.coarsened(kBlockShift), [&](int bx, int by) {
      const int x = bx * kBlockSide, y = by * kBlockSide;
      const CellRect part = tile.clipped(pixels_of_block(bx, by));
      BlockMask held{};
      std::fill(held.begin() + (part.y0 - y), held.begin() + (part.y1 - y),
                ~uint64_t{0} >> (kBlockSide - (part.x1 - part.x0)) << (part.x0 - x));
      outside.remove(bx, by, held);
    });
  }
  return outside;
}

PostSet close_gaps(const std::vector<CellRect>& tiles, PostSet& voids, BlockStore& store) {
  const PostSet along_rows = posts_between(tiles, 1, 0, store),
                along_columns = posts_between(tiles, 0, 1, store);
  PostSet closed = PostSet::none(store.blocks_across(), store.blocks_down());
  const GapFinder finder(voids, store);
  const std::vector<GapPost> gaps = finder.find([&](const GapPost& p) {
    return (p.du != 0 ? along_rows : along_columns).has(p.column, p.row) || finder.is_in_slit(p);
  });
  if (gaps.empty()) return closed;
  bridge_gaps(gaps, voids, closed, store);
  // Where two gaps meet, a post had no height on either side until now.
  const std::vector<GapPost> crossings = finder.find([&](const GapPost& p) {
    return closed.has(p.column - p.du, p.row - p.dv) || closed.has(p.column + p.du, p.row + p.dv);
  });
  bridge_gaps(crossings, voids, closed, store);
  return closed;
}

}  // namespace underfoot
