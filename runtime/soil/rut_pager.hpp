// Decides which tiles of ruts are resident: it brings them in ahead of the cursors, and evicts the
// furthest while the pool still has room for the clients' new ones.
#pragma once

#include <unordered_map>

#include "runtime/loader/motion_estimator.hpp"
#include "runtime/soil/rut_pool.hpp"

namespace underfoot {

/// Used by one thread at a time. Its calls throw what the pool's do.
class RutPager {
 public:
  RutPager(RutPool& pool, const TerrainView& view, std::span<const CursorRecord> records,
           double horizon);

  /// Reads where the cursors are.
  void watch_cursors(double now);
  /// Brings in what they will need. Returns whether any has moved.
  bool follow_cursors(double now);
  /// Evicts the tiles that are furthest from the cursors, if the pool is getting full. Returns
  /// whether it did.
  bool make_room();
  /// Makes room, and then brings this tile in. False if there is no room.
  bool demand(RutKey key);
  /// Brings a tile in unless another would have to go for it.
  void bring_in_if_room(RutKey key);

 private:
  /// For each block of a path, how many of its tiles were resident once it had been planned.
  using Blocks = std::unordered_map<uint64_t, uint32_t>;

  struct Seat {
    uint64_t owner = 0, ticket = 0;
    MotionEstimator estimator;
    std::optional<Motion> planned;
    double planned_at = 0;
    Blocks blocks;
    std::optional<Disc> disc;  ///< Until the cursor has been in it and left.
    bool was_in_disc = false;
  };

  Blocks follow_path(const Motion& motion, size_t share, const Blocks& done);
  void follow_disc(uint32_t index, size_t share);
  Point centre_of(RutKey key) const;
  Point path_of(const Motion& motion) const;
  double remoteness(RutKey key) const;
  void evict_furthest(const std::function<double(RutKey)>& remoteness);
  bool is_crowded() const;

  RutPool& pool_;
  const SoilView& soil_;
  TerrainView view_;
  std::span<const CursorRecord> records_;
  PositionScale scale_;
  double horizon_, tile_metres_;
  std::vector<Seat> seats_;
  std::vector<uint32_t> taken_seats_;
};

}  // namespace underfoot
