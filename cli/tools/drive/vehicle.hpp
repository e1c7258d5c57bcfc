// A vehicle that follows a path and asks what is under its four wheels. Read this first to write a
// client: get_ready() is what a model does before its loop, and sense() what it does in each step.
#pragma once

#include <array>

#include "cli/tools/drive/path.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot {

struct Wheel {
  double x = 0, y = 0;
  double z_ref = uf::kTop;  ///< The hub's height, which keeps the wheel on its own level.
  uf_sample ground{};
  double asked_z_ref = uf::kTop;       ///< The z_ref of the query that gave `ground`.
  double hub_z = uf::kTop, climb = 0;  ///< Only Vehicle::press() moves these.
};

/// A wheel that presses ruts. The defaults are a loaded pickup's.
struct Tyre {
  double load = 650;  ///< The kilograms that it bears.
  double radius = 0.42, width = 0.29;
};

/// It laps a closed path. At the end of an open one it reverses, so its wheels never pass the end.
class Vehicle {
 public:
  /// `start` is the share of the path that lies behind it. `path` must outlive it. One that goes
  /// one way stops at the end.
  Vehicle(uf::Cursor cursor, const Path& path, double start, double speed, bool hints,
          bool one_way = false);

  /// Waits for the terrain around it, and finds its level: the surface nearest to the path's z, or
  /// the top one. Throws uf::Error if the terrain does not come.
  void get_ready();
  /// Moves the wheels to where they are at this time.
  void move_to(double seconds);
  /// Real-time.
  void sense() noexcept;
  /// Real-time. After sense(), lets each wheel bear on the soil for `dt` seconds, at most 0.002.
  void press(const Tyre& tyre, double dt) noexcept;

  /// These four are real-time. It stands from halt() until follow(), which puts its rear axle on
  /// the first point of a path that has heights.
  void halt() { halted_ = true; }
  void follow(const Path& path, double seconds);
  bool has_arrived() const { return one_way_ && along_ >= span_; }
  /// Its middle, with the height of the ground there.
  PointRow rear_axle() const;

  /// Null while it is halted, and once it has arrived.
  const Path* way_ahead() const { return halted_ || has_arrived() ? nullptr : path_; }

  /// Front left, front right, rear left, rear right.
  const std::array<Wheel, 4>& wheels() const { return wheels_; }

 private:
  void take_path(const Path& path);
  void wait_for_terrain();
  double level_nearest(const Wheel& wheel, double z);

  uf::Cursor cursor_;
  const Path* path_ = nullptr;
  double wheelbase_ = 0, span_ = 0, start_ = 0, speed_;
  bool hints_, one_way_, halted_ = false;
  double along_ = 0;  ///< Of the rear axle.
  double x_ = 0, y_ = 0, vx_ = 0, vy_ = 0;
  double forward_x_ = 1, forward_y_ = 0;
  std::array<Wheel, 4> wheels_;
};

}  // namespace underfoot
