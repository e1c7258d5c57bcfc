#include "runtime/route/walkable.hpp"

#include <bit>

namespace underfoot {
namespace {

constexpr uint64_t kAll = ~uint64_t{0};

constexpr TileRows full_rows() {
  TileRows rows{};
  rows.fill(kAll);
  return rows;
}

/// Swaps the off-diagonal squares of side kSide, then does the same within each square.
template <uint32_t kSide = 32>
void transpose(TileRows& rows) {
  constexpr uint64_t kLow = kAll / ((uint64_t{1} << kSide) + 1);
  for (uint32_t first = 0; first < 64; first += 2 * kSide) {
    for (uint32_t y = first; y < first + kSide; ++y) {
      const uint64_t differing = (rows[y] >> kSide ^ rows[y + kSide]) & kLow;
      rows[y] ^= differing << kSide;
      rows[y + kSide] ^= differing;
    }
  }
  if constexpr (kSide > 1) transpose<kSide / 2>(rows);
}

}  // namespace

constinit const Walkable::Tile Walkable::kBlocked{};
constinit const Walkable::Tile Walkable::kOpen{&kNoStops, {full_rows(), full_rows()}};

Walkable::Walkable(const RouteMap& map, const Hazards& hazards, const Limits& limits)
    : passage_(map, hazards, limits),
      columns_(map.space().grid().tile_columns()),
      rows_(map.space().grid().tile_rows()),
      tiles_(size_t{columns_} * rows_) {}

const Walkable::Tile& Walkable::prepare(uint32_t index) {
  const TileRows open = passage_.walkable(index);
  const RouteMap::Marks* marks = passage_.map().marks(index);
  const bool has_stops = marks != nullptr && marks->with_nodes != TileRows{};
  if (open == TileRows{}) return *(tiles_[index] = &kBlocked);
  if (open == kOpen.open[kRows] && !has_stops) return *(tiles_[index] = &kOpen);

  Tile& tile = mixed_.emplace_back(Tile{&kNoStops, {open, open}});
  transpose(tile.open[kColumns]);
  if (has_stops) {
    tile.stops = &stops_.emplace_back(BothWays{marks->with_nodes, marks->with_nodes});
    transpose(stops_.back()[kColumns]);
  }
  return *(tiles_[index] = &tile);
}

void Walkable::add_stop(LeafIndex leaf) {
  Tile& own = mixed_.emplace_back(tile(leaf.x / 64, leaf.y / 64));
  BothWays& stops = stops_.emplace_back(*own.stops);
  own.stops = &stops;
  stops[kRows][leaf.y % 64] |= uint64_t{1} << leaf.x % 64;
  stops[kColumns][leaf.x % 64] |= uint64_t{1} << leaf.y % 64;
  tiles_[leaf.y / 64 * columns_ + leaf.x / 64] = &own;
}

template <bool kForward>
uint32_t Walkable::jump(Axis axis, uint32_t index, uint32_t from) {
  const auto passed = [](uint64_t bits, uint64_t earlier) {
    return kForward ? bits << 1 | earlier >> 63 : bits >> 1 | earlier << 63;
  };
  const uint32_t within = index % 64;
  uint64_t ahead = kForward ? kAll << from % 64 << 1 : kAll >> (63 - from % 64) >> 1;
  uint64_t last_left = kAll, last_right = kAll;
  for (uint32_t word = from / 64;; word += kForward ? 1 : -1, ahead = kAll) {
    const Tile& of = tile(axis, index, word);
    const TileRows& open = of.open[axis];
    const uint64_t left = within < 63 ? open[within + 1] : line(axis, index + 1, word).open;
    const uint64_t right = within > 0 ? open[within - 1] : line(axis, index - 1, word).open;
    const uint64_t corners =
        (left & ~passed(left, last_left)) | (right & ~passed(right, last_right));
    const uint64_t halts = (~open[within] | corners | (*of.stops)[axis][within]) & ahead;
    if (halts != 0) {
      const uint32_t bit = kForward ? std::countr_zero(halts) : 63 - std::countl_zero(halts);
      if ((open[within] >> bit & 1) == 0) return 0;
      return kForward ? word * 64 + bit - from : from - (word * 64 + bit);
    }
    last_left = left, last_right = right;
  }
}

uint32_t Walkable::jump(LeafIndex from, Heading way) {
  if (way.x != 0) {
    return way.x > 0 ? jump<true>(kRows, from.y, from.x) : jump<false>(kRows, from.y, from.x);
  }
  return way.y > 0 ? jump<true>(kColumns, from.x, from.y) : jump<false>(kColumns, from.x, from.y);
}

bool Walkable::is_clear(Point a, Point b, double margin) {
  // x runs along the lines that the segment crosses fewer of.
  const Axis axis = std::abs(b.x - a.x) >= std::abs(b.y - a.y) ? kRows : kColumns;
  if (axis == kColumns) a = {a.y, a.x}, b = {b.y, b.x};
  if (a.y > b.y) std::swap(a, b);
  if (std::min({a.x, b.x, a.y}) < margin) return false;
  const double rise = b.y - a.y;
  const auto x_at = [&](double y) {
    return y <= a.y ? a.x : y >= b.y ? b.x : a.x + (b.x - a.x) * ((y - a.y) / rise);
  };
  for (auto index = uint32_t(a.y - margin); index <= uint32_t(b.y + margin); ++index) {
    const double enters = x_at(index - margin), leaves = x_at(index + 1 + margin);
    const auto first =
        uint32_t((rise > 0 ? std::min(enters, leaves) : std::min(a.x, b.x)) - margin);
    const auto last = uint32_t((rise > 0 ? std::max(enters, leaves) : std::max(a.x, b.x)) + margin);
    for (uint32_t word = first / 64; word <= last / 64; ++word) {
      const uint64_t wanted = (word == first / 64 ? kAll << first % 64 : kAll) &
                              (word == last / 64 ? kAll >> (63 - last % 64) : kAll);
      if ((wanted & ~line(axis, index, word).open) != 0) return false;
    }
  }
  return true;
}

}  // namespace underfoot
