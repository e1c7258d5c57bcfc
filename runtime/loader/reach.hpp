// Which pages a vehicle can reach, and how soon.
#pragma once

#include <optional>
#include <vector>

#include "shm/position.hpp"
#include "shm/segment_layout.hpp"

namespace underfoot {

/// From any wheel, or from the hinted point, to the furthest other wheel of a long truck.
inline constexpr double kVehicleRadius = 10;

/// Finite values, in the database's coordinates.
struct Motion {
  Point position, velocity;

  bool operator==(const Motion& other) const {
    return position.x == other.position.x && position.y == other.position.y &&
           velocity.x == other.velocity.x && velocity.y == other.velocity.y;
  }
};

struct Disc {
  Point centre;
  double radius = 0;
};

struct Need {
  uint64_t key;
  double seconds;  ///< Until a query could want it.
};

class ReachFinder {
 public:
  explicit ReachFinder(const TerrainView& view);

  /// The pages in reach within `horizon` seconds, allowing for turning, braking and reversing,
  /// soonest first, and at most `limit`.
  std::vector<Need> ahead_of(const Motion& motion, double horizon, size_t limit);

  /// The pages that a disc touches, nearest first; nothing if they are far more than `limit`.
  std::optional<std::vector<uint64_t>> within(const Disc& disc, size_t limit);

  Box box_of(PageKey key) const { return view_.header->lattice.box(key.level, key.cells()); }

 private:
  struct Piece {
    const ZoneRecord* zone;
    CellRect pages;
  };

  /// Walks the adjacency lists from the zone at `start` over those that `box` touches, into
  /// pieces_. False if they have more than `most` pages there.
  bool gather(Point start, const Box& box, size_t most);
  template <class Visit>
  void for_each_gathered_page(Visit&& visit) const;
  /// The page that answers for a point, which is one on the rim for a point beyond it.
  uint64_t page_at(Point point) const;
  CellRect cells_of(const Box& box) const;

  TerrainView view_;
  PositionScale scale_;
  std::vector<Piece> pieces_;
  std::vector<uint64_t> visited_;  ///< For each zone, the last walk that reached it.
  uint64_t walk_ = 0;
};

/// From a point to the nearest point of a box.
double distance_to(const Box& box, Point point);

}  // namespace underfoot
