// Works out where a cursor is and where it is going, from its untrusted record.
#pragma once

#include <optional>

#include "runtime/loader/reach.hpp"
#include "shm/cursor_record.hpp"

namespace underfoot {

/// Whether a value from a record is small enough to compute with. False for NaN.
bool is_plausible(double metres);

class MotionEstimator {
 public:
  /// Returns whether the cursor jumped, or appeared, since the last call.
  bool observe(const CursorRecord& record, const PositionScale& scale, double now);

  /// Empty until the cursor has given a hint or made a query.
  const std::optional<Motion>& motion() const { return motion_; }

 private:
  struct Sighting {
    Point position;
    double time = 0;
  };

  Point measured_velocity(Point position, bool jumped, double now);

  std::optional<Motion> motion_, hint_;
  uint64_t hints_ = 0, queries_ = 0;
  double hint_time_ = 0, last_move_time_ = 0;
  Sighting older_, newer_;
};

}  // namespace underfoot
