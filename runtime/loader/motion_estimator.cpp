#include "runtime/loader/motion_estimator.hpp"

#include <cmath>
#include <utility>

namespace underfoot {

namespace {

constexpr double kMaxSpeed = 1000;
/// How long a hint's position and its velocity are trusted. After that they are estimated from the
/// queries.
constexpr double kHintPositionSeconds = 0.1;
constexpr double kHintVelocitySeconds = 1.5;
/// Successive queries are for different wheels, so speed is measured over one to two of these.
constexpr double kBaselineSeconds = 0.15;
/// A move of more than this, beyond what kMaxSpeed allows, is a teleport.
constexpr double kJumpMetres = 30;

double speed_of(Point velocity) {
  return std::hypot(velocity.x, velocity.y);
}

Point limited(Point velocity) {
  if (!is_plausible(velocity.x) || !is_plausible(velocity.y)) return {};
  const double scale = kMaxSpeed / std::max(kMaxSpeed, speed_of(velocity));
  return {velocity.x * scale, velocity.y * scale};
}

}  // namespace

bool is_plausible(double metres) {
  return std::abs(metres) < 1e13;
}

bool MotionEstimator::observe(const CursorRecord& record, const PositionScale& scale, double now) {
  std::optional<Point> seen;
  const uint64_t hints = record.hints.acquire();
  if (std::exchange(hints_, hints) != hints) {
    const Point hinted{record.hint_x.get(), record.hint_y.get()};
    if (is_plausible(hinted.x) && is_plausible(hinted.y)) {
      hint_ = {hinted, limited({record.hint_vx.get(), record.hint_vy.get()})};
      hint_time_ = now;
      seen = hinted;
    }
  }
  const uint64_t queries = record.queries.get();
  const bool queried = std::exchange(queries_, queries) != queries;
  if (queried && !(hint_ && now - hint_time_ < kHintPositionSeconds)) {
    const Point asked = scale.point(record.last_query());
    if (is_plausible(asked.x)) seen = asked;
  }
  // A paused simulation keeps its motion, because it will resume at that speed.
  if (!seen) return false;

  const double allowed =
      kJumpMetres + kMaxSpeed * std::min(now - last_move_time_, kBaselineSeconds);
  const bool jumped = !motion_ || std::hypot(seen->x - motion_->position.x,
                                             seen->y - motion_->position.y) > allowed;
  Point velocity = measured_velocity(*seen, jumped, now);
  // A simulation that runs faster than real time moves faster than its hints say.
  if (hint_ && now - hint_time_ < kHintVelocitySeconds &&
      speed_of(velocity) < 1.5 * speed_of(hint_->velocity) + 10) {
    velocity = hint_->velocity;
  }
  motion_ = {*seen, velocity};
  last_move_time_ = now;
  return jumped;
}

Point MotionEstimator::measured_velocity(Point position, bool jumped, double now) {
  if (jumped) older_ = newer_ = {position, now};
  if (now - newer_.time >= kBaselineSeconds) older_ = std::exchange(newer_, {position, now});
  const double seconds = now - older_.time;
  if (seconds < kBaselineSeconds / 2) return {};
  return limited(
      {(position.x - older_.position.x) / seconds, (position.y - older_.position.y) / seconds});
}

}  // namespace underfoot
