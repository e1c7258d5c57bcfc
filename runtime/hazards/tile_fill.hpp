// The flood fill inside one tile, 64 leaves at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "shm/overlay.hpp"

namespace underfoot {

/// A tile's outermost leaves. Columns have the south in bit 0, and rows the west.
struct TileEdges {
  uint64_t west = 0, east = 0, south = 0, north = 0;

  static TileEdges of(const uint64_t* rows);
  static constexpr TileEdges full() { return {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}; }
  void operator|=(const TileEdges& more) {
    west |= more.west, east |= more.east, south |= more.south, north |= more.north;
  }
  bool any() const { return (west | east | south | north) != 0; }
};

/// Holds no values until it has begun.
class TileFill {
 public:
  /// All of these are rows. Reached leaves must be open.
  void begin(const TileMasks& open, const TileMasks& reached);
  uint64_t* open() { return &open_[kFirst]; }
  uint64_t* reached() { return &reached_[kFirst]; }
  const uint64_t* reached() const { return &reached_[kFirst]; }

  TileMasks reached_rows() const {
    TileMasks rows;
    std::copy_n(reached(), rows.size(), rows.begin());
    return rows;
  }
  void prefetch() const;

  /// Reaches these leaves, and returns the mask of their rows.
  uint64_t enter(const TileEdges& leaves);
  /// The mask of the rows with an open leaf that lies beside a reached one and is not reached.
  uint64_t unsettled_rows() const;
  /// Reaches all that can be reached, given a mask with every row that is unsettled or has gained a
  /// leaf.
  void settle(uint64_t rows);

 private:
  /// Closed rows lie before and after, so that no loop needs a case for the ends.
  static constexpr int kFirst = 2;

  template <int kStep>
  uint64_t sweep(uint64_t rows);

  alignas(16) std::array<uint64_t, kLeafTileSide + 2 * kFirst> open_, reached_;
};

}  // namespace underfoot
