// What the loader knows about one cursor: its motion, the disc it asked for, and so its needs.
#pragma once

#include <optional>
#include <vector>

#include "runtime/loader/motion_estimator.hpp"

namespace underfoot {

class Follower {
 public:
  Follower(const CursorRecord& record, const PositionScale& scale)
      : record_(&record), scale_(scale) {}

  /// Reads the record. Returns whether the needs should be planned again.
  bool observe(double now);
  /// Finds the needs: at most `limit` pages within `horizon` seconds, and the disc.
  void plan(ReachFinder& finder, double horizon, size_t limit, double now);

  /// Soonest first. Keys come from an untrusted record, and may name no page.
  const std::vector<Need>& needs() const { return needs_; }
  const std::optional<Motion>& motion() const { return estimator_.motion(); }
  /// The page that the cursor last missed, or kNoKey.
  uint64_t missed_page() const { return missed_page_; }

  /// 0 if the cursor has asked for no disc.
  uint64_t ticket() const { return ticket_; }
  /// Empty once the disc is refused, or the cursor has been in it and left.
  const std::vector<uint64_t>& disc_pages() const { return disc_pages_; }
  /// How many of the needs it takes to cover the disc.
  size_t needs_through_disc() const { return needs_through_disc_; }
  bool is_disc_refused() const { return disc_refused_; }
  /// Gives the disc up, so that it does not starve the look-ahead.
  void refuse_disc();

 private:
  bool observe_disc();
  bool observe_leaving_disc();
  void drop_disc();

  const CursorRecord* record_;
  PositionScale scale_;
  MotionEstimator estimator_;
  std::vector<Need> needs_;
  std::optional<Motion> planned_motion_;
  double planned_time_ = 0;
  uint64_t coarse_ = 0, missed_page_ = kNoKey;

  uint64_t ticket_ = 0;
  Disc disc_;
  std::vector<uint64_t> disc_pages_;
  size_t needs_through_disc_ = 0;
  bool disc_is_new_ = false, disc_refused_ = false, was_in_disc_ = false;
};

}  // namespace underfoot
