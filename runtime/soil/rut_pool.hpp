// Moves tiles between the soil segment and the store, and mends what a wild client has overwritten.
#pragma once

#include <vector>

#include "runtime/loader/page_store.hpp"
#include "runtime/soil/rut_store.hpp"

namespace underfoot {

/// Used by one thread at a time. A call throws Error if the store cannot be written, and then has
/// lost nothing.
class RutPool {
 public:
  /// Takes over whatever the segment holds, even if a pager died in the middle of a step.
  RutPool(const SoilView& soil, SoilReport& report, RutStore& store, Warn warn);

  const SoilView& soil() const { return soil_; }
  RutStore& store() { return store_; }
  uint32_t resident() const { return resident_; }
  /// False promises that every rut is resident.
  bool may_have_paged_out() const { return filter_sum_ != 0; }
  /// Of the tile that was last seen in this slot; 0 if it was free.
  RutKey key_in(uint32_t slot) const { return seen_[slot].key; }

  /// Takes note of a tile that a client has put in the slot, and gives it its paged-out ruts.
  void notice(uint32_t slot);
  /// Two clients that claim one tile at the same moment may get a slot each. This makes them one.
  void merge_twins();
  /// Writes the slot's tile to the store once its writers have paused, or have gone on for long.
  void save_when_due(uint32_t slot, double now);
  /// Writes every tile that has changed.
  void save_all();
  /// Checks some slots for garbage, and at times the homes. All is checked every few seconds.
  void scrub(double now);

  /// Makes a tile resident and whole. False if the pool has no room for it.
  bool bring_in(RutKey key);
  /// False if a client is using the tile.
  bool evict(uint32_t slot);
  /// Deepens the ruts of a tile, resident or not.
  void merge(RutKey key, const RutDepths& depths);
  void reset();

 private:
  struct Seen {
    RutKey key;
    uint32_t changes = 0;
    uint32_t sum = 0;                          ///< Of its depths, when the store last had the same.
    double changed_at = 0, unsaved_since = 0;  ///< The second is 0 while it is saved.
  };

  void remember(uint32_t slot, RutKey key);
  void evict_twins(RutKey key);
  RutDepths read(uint32_t slot);
  RutDepths stored(RutKey key);
  void put(RutKey key, const RutDepths& depths);
  void deepen(uint32_t slot, const RutDepths& depths);
  void complete(uint32_t slot);
  bool reconcile(uint32_t slot);
  bool is_unsaved(uint32_t slot);
  void scrub_slot(uint32_t slot);
  void mark_paged_out(RutKey key);
  void rebuild_homes();
  void note_garbage();

  SoilView soil_;
  SoilReport& report_;
  RutStore& store_;
  Warn warn_;
  std::vector<Seen> seen_;
  std::vector<RutKey> twinned_;  ///< Keys that two clients may have claimed at the same moment.
  uint32_t resident_ = 0, next_scrubbed_ = 0;
  uint64_t filter_sum_ = 0;  ///< Of every home's filter, as this pager wrote them.
  double next_filter_check_ = 0;
  bool has_garbage_ = false;
};

}  // namespace underfoot
