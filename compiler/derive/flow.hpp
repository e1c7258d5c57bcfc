// D8 flow directions, for the hazard tree and for generated landscapes. Water takes the steepest
// way down, crosses a flat by the shortest way, and leaves a pit by its lowest pass. Nothing
// depends on the number of threads.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/derive/relief.hpp"

namespace underfoot {

/// In place of a way: the water goes no further.
inline constexpr uint8_t kOutlet = 8;

/// Whether water may run off the edge of the ground.
enum class Rim { open, closed };

class Flow {
 public:
  /// Finds the ways of the leaves that have a lower neighbour. `relief` must outlive it.
  explicit Flow(const Relief& relief);

  /// The way in which `place` drains, or kOutlet.
  uint8_t way_from(uint32_t place) const {
    return std::min<uint8_t>((ways_[place] & kWay) - 1, kOutlet);
  }
  /// The leaf that `place` drains to; itself if there is none.
  uint32_t next(uint32_t place) const {
    const uint8_t way = way_from(place);
    return way == kOutlet ? place : place + places_.steps[way];
  }
  /// How many leaves drain straight to it.
  uint32_t feeders(uint32_t place) const {
    uint32_t count = 0;
#pragma GCC unroll 8
    for (int way = 0; way < 8; ++way) {
      count += (ways_[place - places_.steps[way]] & kWay) == way + 1 ? 1 : 0;
    }
    return count;
  }
  bool is_flat(uint32_t place) const {
    return (ways_[place] & kFlat) != 0;
  }

  /// Gives every leaf a way on to an outlet: a leaf with one of `marks`, or one on an open rim.
  void lead_to_outlets(Rim rim, uint8_t marks = 0);

 private:
  /// The low bits are 0 without ground, or 1 + the way to the next leaf, or one of these.
  static constexpr uint8_t kWay = 15, kEnd = 9, kNoWay = 10, kPitFloor = 11;
  static constexpr uint8_t kFlat = 16, kRim = 32, kDrained = 64;
  /// A basin is named by the place of its end, or by this and the number of its pit.
  static constexpr uint32_t kPit = 1U << 31;

  struct Pass;

  void set_way(uint32_t place, uint8_t way) {
    ways_[place] = (ways_[place] & ~kWay) | way;
  }
  template <class Takes>
  void spread(std::vector<uint32_t>& front, uint8_t flags, Takes&& takes);
  std::vector<uint32_t> cross_flats();
  LeafValues<uint32_t> find_basins(const std::vector<uint32_t>& pits) const;
  std::vector<Pass> lowest_passes(const LeafValues<uint32_t>& basins) const;
  std::vector<Pass> overflows(const LeafValues<uint32_t>& basins, uint32_t pits) const;
  void drain_pit(const Pass& pass, int32_t floor);

  const Relief& relief_;
  const LeafPlaces places_;
  LeafValues<uint8_t> ways_;
};

}  // namespace underfoot
