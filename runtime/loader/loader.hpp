// The look-ahead loader: follows the cursors, and keeps resident what they will need soonest.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "runtime/loader/follower.hpp"
#include "runtime/loader/page_store.hpp"
#include "shm/mapping.hpp"

namespace underfoot {

inline constexpr double kDefaultHorizon = 3;

/// Throws Error unless the horizon is one that the loader can use.
void check_horizon(double seconds);

struct LoaderSetup {
  TerrainView view;
  std::span<const CursorRecord> records;
  std::function<bool(uint32_t record)> is_held;  ///< By a living cursor.
  double horizon = kDefaultHorizon;
  Warn warn = {};
  std::function<double()> clock = monotonic_seconds;  ///< In seconds; tests simulate it.
  std::function<void()> after_store = {};             ///< See SlotWriter.
};

class Loader {
 public:
  /// Takes over the slots, and repairs what a dead loader left in them.
  Loader(LoaderSetup setup, PageProvider& provider);

  /// Reads the cursors, then loads for a few milliseconds at most (and one page at least). Returns
  /// the seconds to sleep before the next step: 0 while pages wait.
  double step();

  /// Steps until the whole database is resident, if it fits, or until `should_stop` says so.
  void preload(const std::function<bool()>& should_stop = {});

 private:
  struct Seat {
    uint64_t owner = 0;
    std::optional<Follower> follower;
    size_t granted = 0;  ///< How many of its needs are within its share.
  };

  bool observe_cursors(double now);
  void share_slots(double now);
  void grant_needs(double now);
  bool refuse_oversized_discs();
  bool load_waiting_pages(double start);
  void load(uint64_t key, double now);
  uint32_t choose_victim();
  void rank_victims();
  void answer_discs();
  DiscState state_of_disc(const Follower& follower) const;

  LoaderSetup setup_;
  LoaderReport& report_;
  PageStore store_;
  ReachFinder finder_;
  std::vector<Seat> seats_;
  std::vector<uint32_t> taken_seats_;
  double next_roll_call_ = 0, next_retry_ = 0;

  uint64_t round_ = 0;
  std::vector<uint64_t> wanted_in_round_;  ///< For each slot, the last round that wanted its page.
  std::vector<Need> waiting_;              ///< Soonest last.
  std::vector<PageKey> whole_database_;    ///< If it fits.
  size_t next_of_whole_ = 0;
  std::vector<uint32_t> victims_;  ///< Furthest from use last.
};

}  // namespace underfoot
