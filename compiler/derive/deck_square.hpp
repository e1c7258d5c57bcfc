// One square of the network of decks, from samples of every surface in and around it.
#pragma once

#include "format/deck_network.hpp"
#include "format/surface_reader.hpp"

namespace underfoot {

inline constexpr int kDeckSquareNodes = 32;
inline constexpr double kDeckSquareSide = kDeckSquareNodes * kDeckSpacing;

/// Counted from the lattice's origin.
struct DeckSquareKey {
  int32_t i = 0, j = 0;

  bool operator<(DeckSquareKey other) const { return j != other.j ? j < other.j : i < other.i; }
};

struct DeckSquare {
  DeckNetwork part;          ///< Its leaves may be another square's too.
  bool has_joint = false;    ///< A deck or a tunnel meets the outdoor ground here.
  bool is_detailed = false;  ///< Some of its terrain is finer than the leaves, or has exact walls.
};

DeckSquare survey_deck_square(DeckSquareKey key, const Lattice& lattice, const LeafGrid& grid,
                              SurfaceReader& surfaces);

}  // namespace underfoot
