// Looks after the ruts of one terrain, in any of the three modes.
#pragma once

#include <map>

#include "runtime/soil/rut_pager.hpp"
#include "shm/fork_safe_mutex.hpp"

namespace underfoot {

struct RutKeeperSetup {
  TerrainView view;
  SoilView soil;
  std::span<const CursorRecord> records;
  double horizon = 0;
  /// Whether other processes have the segment. Then every tile is soon copied to the store, and
  /// garbage is looked for.
  bool is_shared = false;
  Warn warn = {};
};

/// Some of the ruts, as the records of a file.
struct RutBatch {
  RutKey next;  ///< To ask for the following batch; 0 after the last.
  std::vector<uint8_t> records;
};

/// Shared by threads.
class RutKeeper final : public RutDemand {
 public:
  /// Brings in as many of the store's tiles as have room. Throws Error.
  RutKeeper(const RutKeeperSetup& setup, RutStore& store);

  /// One round of paging. Returns the seconds to sleep before the next. It warns of a file that
  /// fails, and tries again later.
  double step();
  bool bring_in(RutKey key) noexcept override;

  /// These throw Error. The first batch, after key 0, begins with a save().
  RutBatch read_after(RutKey key);
  void merge(std::span<const uint8_t> records);
  void reset();
  /// Writes every tile to the store.
  void save();

 private:
  void warn_seldom(const std::string& message);
  void watch_for_lost_steps();

  ForkSafeMutex mutex_;
  RutKeeperSetup setup_;
  std::map<std::string, double> warned_at_;
  RutPool pool_;
  RutPager pager_;
  uint32_t next_slot_ = 0;
  uint64_t steps_lost_ = 0;
  double swept_at_ = 0, active_at_ = 0, next_compaction_ = 0;
};

/// Of all cursors, with UF_RUT_LOST.
uint64_t count_lost_steps(const SoilView& soil);

}  // namespace underfoot
