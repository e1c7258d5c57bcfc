// The ways over decks and through tunnels, which the leaves know nothing of: a fine grid of the
// places where a vehicle fits, on every layer, in and around such structures.
// docs/internals/format.md gives the bytes.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "format/file_layout.hpp"
#include "format/hazard_leaves.hpp"
#include "format/kerb.hpp"

namespace underfoot {

class Database;

inline constexpr PartTag kDeckPart{'D', 'E', 'C', 'K'};
inline constexpr uint32_t kMaxDeckNodes = 1 << 24;

/// In metres: between nodes, and between the samples that they are made from.
inline constexpr double kDeckSpacing = 0.5, kDeckSampleSpacing = 0.25;
/// The most that neighbouring samples of one surface differ by, in metres: a kerb, and some slope.
inline constexpr double kMostStep = kKerbHeight + 0.02;
/// The unit of a node's clearance, in metres. A place with less than kLeastClearance has no node.
inline constexpr double kClearanceUnit = 0.05;
inline constexpr uint8_t kLeastClearance = 18, kMostClearance = 40;

struct DeckNode {
  /// A node with neither of the first two is on the outdoor ground.
  static constexpr uint8_t kDeck = 1, kUnderground = 2;
  static constexpr uint8_t kWater = 4;  ///< Its material is water.
  /// Its surface continues to a node in that direction. If there are several, it is the one nearest
  /// in height.
  static constexpr uint8_t kJoinsEast = 8, kJoinsNorth = 16;

  int32_t i = 0, j = 0;
  int32_t z = 0;          ///< In kLeafHeightUnit.
  uint8_t slope = 0;      ///< Over a metre, in kLeafSlopeUnit, rounded up.
  uint8_t clearance = 0;  ///< To the nearest edge, wall, step or low ceiling.
  uint8_t flags = 0;

  bool is_ground() const { return (flags & (kDeck | kUnderground)) == 0; }
  auto order() const { return std::tuple(j, i, z); }
  bool operator==(const DeckNode&) const = default;
};

/// Sample (2 i, 2 j) is node (i, j). Samples keep off the borders of cells, where surfaces end.
inline Point deck_sample_point(const Lattice& lattice, double i, double j) {
  return {lattice.origin.x + (i + 0.5) * kDeckSampleSpacing,
          lattice.origin.y + (j + 0.5) * kDeckSampleSpacing};
}

struct DeckNetwork {
  std::vector<DeckNode> nodes;  ///< By order(), each once.
  /// Leaves that only the nodes can cross, as their ground has a step or a low ceiling. Each is
  /// its tile * kLeavesPerTile + its place in a LeafTile; they ascend.
  std::vector<uint32_t> closed_leaves;

  bool operator==(const DeckNetwork&) const = default;
};

inline uint32_t leaf_number(const LeafGrid& grid, LeafIndex leaf) {
  return grid.tile_of(leaf) * kLeavesPerTile + leaf.y % kLeafTileSide * kLeafTileSide +
         leaf.x % kLeafTileSide;
}

std::vector<uint8_t> encode_deck_network(const DeckNetwork& network);
/// Validates what it reads, and throws Error with the cause alone.
DeckNetwork decode_deck_network(std::span<const uint8_t> bytes, const Lattice& lattice,
                                const LeafGrid& grid);
/// Empty if the database has none. Throws Error if it is damaged.
DeckNetwork read_deck_network(const Database& database, const LeafGrid& grid);

}  // namespace underfoot
