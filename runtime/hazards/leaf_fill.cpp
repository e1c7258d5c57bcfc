#include "runtime/hazards/leaf_fill.hpp"

#include <algorithm>
#include <bit>

namespace underfoot {

LeafFill::LeafFill(const LeafGrid& grid)
    : grid_(grid),
      columns_(grid.tile_columns()),
      heads_(grid.tiles()),
      fills_(std::make_unique_for_overwrite<TileFill[]>(grid.tiles())),
      queued_(grid.tiles()) {
  opened_.reserve(grid.tiles());
}

void LeafFill::begin(Opener opener, bool counts, const std::optional<LeafCircle>& circle) {
  empty_queue();
  for (const uint32_t tile : opened_) heads_[tile] = {};
  opened_.clear();
  changed_.clear();
  opener_ = std::move(opener);
  circle_ = circle;
  counts_ = counts;
  count_ = 0;
  mark_ = 0;
}

void LeafFill::empty_queue() {
  for (const uint32_t tile : queue_) queued_[tile] = 0;
  queue_.clear();
}

void LeafFill::enqueue(uint32_t tile) {
  if (queued_[tile] != 0) return;
  queue_.push_back(tile);
  queued_[tile] = 1;
}

/// Fills opening_. Returns whether a wider circle might open more.
bool LeafFill::ask(uint32_t tile, const std::optional<LeafCircle>& circle) {
  const TileCover within = circle ? circle->cover(first_leaf_of(grid_, tile)) : TileCover::all;
  opening_.cover = TileCover::none;
  opening_.has_seeds = false;
  if (within == TileCover::none) return true;
  for (size_t at = 0; at < opening_.upcoming.size(); ++at) {
    opening_.upcoming[at] = at < queue_.size() ? queue_[at] : tile;
  }
  opener_(tile, opening_);
  fills_[opening_.upcoming[0]].prefetch();
  if (!circle || within == TileCover::all || opening_.cover == TileCover::none) return false;
  if (opening_.cover == TileCover::all) opening_.open.fill(UINT64_MAX);
  opening_.cover = TileCover::some;
  circle->clip(first_leaf_of(grid_, tile), opening_.open);
  return true;
}

void LeafFill::open(uint32_t tile) {
  Head& head = heads_[tile];
  if (!head.opened) opened_.push_back(tile);
  head.opened = true;
  head.clipped = ask(tile, circle_);
  head.cover = opening_.cover;
  if (head.cover == TileCover::all) {
    head.open = TileEdges::full();
    head.unsettled = opening_.has_seeds || head.is_reached ? 1 : 0;
  } else if (head.cover == TileCover::some) {
    TileFill& fill = fills_[tile];
    head.open = TileEdges::of(opening_.open.data());
    if (head.is_reached) {
      std::ranges::copy(opening_.open, fill.open());
      head.unsettled = fill.unsettled_rows();
    } else {
      fill.begin(opening_.open, opening_.has_seeds ? opening_.seeds : kNoLeaves);
      head.unsettled = opening_.has_seeds ? UINT64_MAX : 0;
    }
  }
}

LeafFill::Head& LeafFill::opened(uint32_t tile) {
  if (!heads_[tile].opened) {
    save(tile);
    open(tile);
  }
  return heads_[tile];
}

void LeafFill::seed(LeafIndex leaf) {
  const uint32_t tile = grid_.tile_of(leaf), row = leaf.y % kLeafTileSide;
  Head& head = opened(tile);
  if (head.cover == TileCover::none || cover(tile) == TileCover::all) return;
  TileFill& fill = fills_[tile];
  const uint64_t bit = uint64_t{1} << leaf.x % kLeafTileSide;
  if (head.cover == TileCover::some && (fill.open()[row] & ~fill.reached()[row] & bit) == 0) return;
  save(tile);
  if (head.cover == TileCover::some) fill.reached()[row] |= bit;
  head.unsettled |= uint64_t{1} << row;
  enqueue(tile);
}

void LeafFill::widen(const LeafCircle& circle) {
  circle_ = circle;
  for (const uint32_t tile : opened_) {
    if (!heads_[tile].clipped) continue;
    save(tile);
    open(tile);
    enqueue(tile);
  }
}

bool LeafFill::run(uint64_t most) {
  while (!queue_.empty() && count_ <= most) {
    const uint32_t tile = queue_.front();
    queue_.pop_front();
    queued_[tile] = 0;
    visit(tile);
  }
  return count_ <= most;
}

void LeafFill::visit(uint32_t tile) {
  save(tile);
  Head& head = heads_[tile];
  if (!head.opened) open(tile);
  const TileEdges outside = beside(tile), before = head.reached;
  const TileEdges entering{outside.west & head.open.west & ~before.west,
                           outside.east & head.open.east & ~before.east,
                           outside.south & head.open.south & ~before.south,
                           outside.north & head.open.north & ~before.north};
  if (head.unsettled == 0 && !entering.any()) return;

  count_ -= head.count;
  if (head.cover == TileCover::all) {
    head.reached = TileEdges::full();
    head.count = kLeavesPerTile;
  } else {
    TileFill& fill = fills_[tile];
    fill.settle(head.unsettled | fill.enter(entering));
    head.reached = TileEdges::of(fill.reached());
    if (counts_) head.count = count_leaves(fill.reached());
  }
  count_ += head.count;
  head.unsettled = 0;
  head.is_reached = true;
  changed_.push_back(tile);

  const uint32_t column = tile % columns_;
  if (column > 0) offer(tile - 1, head.reached.west, &TileEdges::east);
  if (column + 1 < columns_) offer(tile + 1, head.reached.east, &TileEdges::west);
  if (tile >= columns_) offer(tile - columns_, head.reached.south, &TileEdges::north);
  if (tile + columns_ < heads_.size())
    offer(tile + columns_, head.reached.north, &TileEdges::south);
}

void LeafFill::offer(uint32_t tile, uint64_t leaves, uint64_t TileEdges::*edge) {
  const Head& head = heads_[tile];
  if (head.opened) leaves &= head.open.*edge & ~(head.reached.*edge);
  if (leaves == 0 || queued_[tile] != 0) return;
  // A tile that was filled a moment ago is still in the cache.
  if (head.opened && !counts_) {
    queue_.push_front(tile);
    queued_[tile] = 1;
  } else {
    enqueue(tile);
  }
}

void LeafFill::mark() {
  ++mark_;
  marked_circle_ = circle_;
  marked_count_ = count_;
  marked_tiles_ = opened_.size();
  saved_.clear();
  saved_fills_.clear();
}

void LeafFill::save(uint32_t tile) {
  Head& head = heads_[tile];
  if (head.mark == mark_) return;
  if (head.opened) saved_.push_back({tile, head});
  if (head.cover == TileCover::some) saved_fills_.push_back(fills_[tile]);
  head.mark = mark_;
}

void LeafFill::go_back_to_mark() {
  empty_queue();
  for (; opened_.size() > marked_tiles_; opened_.pop_back()) heads_[opened_.back()] = {};
  auto fill = saved_fills_.begin();
  for (const Saved& saved : saved_) {
    heads_[saved.tile] = saved.head;
    if (saved.head.cover == TileCover::some) fills_[saved.tile] = *fill++;
  }
  circle_ = marked_circle_;
  count_ = marked_count_;
  mark();
}

TileCover LeafFill::cover(uint32_t tile) const {
  return heads_[tile].is_reached ? heads_[tile].cover : TileCover::none;
}

bool LeafFill::is_reached(LeafIndex leaf) const {
  const uint32_t tile = grid_.tile_of(leaf);
  if (heads_[tile].cover != TileCover::some) return cover(tile) == TileCover::all;
  return (rows(tile)[leaf.y % kLeafTileSide] >> leaf.x % kLeafTileSide & 1) != 0;
}

bool LeafFill::is_open(LeafIndex leaf) {
  const uint32_t tile = grid_.tile_of(leaf);
  if (const TileCover open = opened(tile).cover; open != TileCover::some) {
    return open == TileCover::all;
  }
  return (fills_[tile].open()[leaf.y % kLeafTileSide] >> leaf.x % kLeafTileSide & 1) != 0;
}

void LeafFill::copy_reached(uint32_t tile, uint64_t* out) const {
  if (cover(tile) == TileCover::some) {
    std::copy_n(rows(tile), kLeafTileSide, out);
  } else {
    std::fill_n(out, kLeafTileSide, cover(tile) == TileCover::all ? UINT64_MAX : 0);
  }
}

void LeafFill::copy_open(uint32_t tile, uint64_t* out) {
  if (const TileCover open = opened(tile).cover; open == TileCover::some) {
    std::copy_n(fills_[tile].open(), kLeafTileSide, out);
  } else {
    std::fill_n(out, kLeafTileSide, open == TileCover::all ? UINT64_MAX : 0);
  }
}

TileEdges LeafFill::beside(uint32_t tile) const {
  const uint32_t column = tile % columns_;
  return {column > 0 ? heads_[tile - 1].reached.east : 0,
          column + 1 < columns_ ? heads_[tile + 1].reached.west : 0,
          tile >= columns_ ? heads_[tile - columns_].reached.north : 0,
          tile + columns_ < heads_.size() ? heads_[tile + columns_].reached.south : 0};
}

void LeafFill::store(uint32_t tile, LeafSet& out) const {
  if (cover(tile) == TileCover::all) out.put_all(tile);
  if (cover(tile) != TileCover::some) return;
  out.put(tile, fills_[tile].reached_rows());
}

std::vector<LeafIndex> LeafFill::entries(const LeafCircle& wider) {
  std::vector<LeafIndex> entries;

  for (const uint32_t tile : opened_) {
    if (!heads_[tile].clipped) continue;
    ask(tile, wider);
    if (opening_.cover == TileCover::none) continue;
    if (opening_.cover == TileCover::all) opening_.open.fill(UINT64_MAX);
    const uint64_t* reached = heads_[tile].is_reached ? rows(tile) : kNoLeaves.data();
    const TileEdges outside = beside(tile);
    const LeafIndex first = first_leaf_of(grid_, tile);
    for (uint32_t y = 0; y < kLeafTileSide; ++y) {
      const uint64_t near = reached[y] << 1 | (outside.west >> y & 1) | reached[y] >> 1 |
                            outside.east >> y << 63 | (y > 0 ? reached[y - 1] : outside.south) |
                            (y + 1 < kLeafTileSide ? reached[y + 1] : outside.north);
      for (uint64_t row = near & opening_.open[y] & ~reached[y]; row != 0; row &= row - 1) {
        entries.push_back({first.x + std::countr_zero(row), first.y + y});
      }
    }
  }
  return entries;
}

}  // namespace underfoot
