#include "cli/tools/drive/vehicle.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace underfoot {
namespace {

constexpr double kWheelbase = 2.8;
constexpr double kTrack = 1.6;
constexpr double kHubHeight = 0.35;

constexpr double kGravity = 9.81;
/// The rate, per second, at which a wheel that presses the soil stops bouncing.
constexpr double kDamping = 40;
/// How far such a wheel may be above or under the ground, in radii.
constexpr double kMostTravel = 0.25;

/// A disc that holds all four wheels.
constexpr double kVehicleRadius = 2;
/// The loader's head start, in seconds of driving.
constexpr double kHeadStart = 0.5;
constexpr double kWaitSeconds = 30;

}  // namespace

Vehicle::Vehicle(uf::Cursor cursor, const Path& path, double start, double speed, bool hints,
                 bool one_way)
    : cursor_(std::move(cursor)), speed_(speed), hints_(hints), one_way_(one_way) {
  take_path(path);
  start_ = start * span_;
  move_to(0);
}

void Vehicle::take_path(const Path& path) {
  path_ = &path;
  wheelbase_ = std::min(kWheelbase, path.length() / 4);
  span_ = path.closed() ? path.length() : path.length() - wheelbase_;
}

void Vehicle::follow(const Path& path, double seconds) {
  take_path(path);
  start_ = -speed_ * seconds;
  halted_ = false;
  move_to(seconds);
  for (size_t i = 0; i < wheels_.size(); ++i) {
    wheels_[i].z_ref = path.at(i < 2 ? wheelbase_ : 0).z + kHubHeight;
  }
}

PointRow Vehicle::rear_axle() const {
  const PointRow rear = path_->at(along_);
  return {rear.x, rear.y, std::max(wheels_[2].z_ref, wheels_[3].z_ref) - kHubHeight};
}

void Vehicle::get_ready() {
  wait_for_terrain();
  for (size_t i = 0; i < wheels_.size(); ++i) {
    const double path_z = path_->at(i < 2 ? along_ + wheelbase_ : along_).z;
    if (std::isfinite(path_z)) wheels_[i].z_ref = level_nearest(wheels_[i], path_z);
  }
}

void Vehicle::sense() noexcept {
  if (hints_) cursor_.hint(x_, y_, vx_, vy_);
  for (Wheel& wheel : wheels_) {
    wheel.asked_z_ref = wheel.z_ref;
    uf_query(cursor_.get(), wheel.x, wheel.y, wheel.z_ref, &wheel.ground);
    if ((wheel.ground.status & UF_BAD_INPUT) == 0) wheel.z_ref = wheel.ground.z + kHubHeight;
  }
}

void Vehicle::press(const Tyre& tyre, double dt) noexcept {
  // The slope comes from all four wheels, because the normal under one is that of its own rut.
  const auto z = [this](size_t wheel) { return wheels_[wheel].ground.z; };
  const double pitch = std::clamp((z(0) + z(1) - z(2) - z(3)) / (2 * wheelbase_), -1.0, 1.0);
  const double roll = std::clamp((z(0) - z(1) + z(2) - z(3)) / (2 * kTrack), -1.0, 1.0);
  const double speed = vx_ * forward_x_ + vy_ * forward_y_, rise = speed * pitch;
  for (Wheel& wheel : wheels_) {
    // A wheel that meets a step, or leaves one, is set on the ground again.
    const double resting = wheel.ground.z + tyre.radius * std::hypot(1, pitch, roll);
    if (!(std::abs(wheel.hub_z - resting) < kMostTravel * tyre.radius)) {
      wheel.hub_z = resting;
      wheel.climb = rise;
    }
    const uf_soil_wheel rolling{sizeof(uf_soil_wheel),
                                {wheel.x, wheel.y, wheel.hub_z},
                                {-forward_y_, forward_x_, roll},
                                {vx_, vy_, wheel.climb},
                                speed * std::hypot(1, pitch) / tyre.radius,
                                tyre.radius,
                                tyre.width};
    const double lift = cursor_.soil_step(rolling, dt).force[2];
    wheel.climb += (lift / tyre.load - kGravity - kDamping * (wheel.climb - rise)) * dt;
    wheel.hub_z += wheel.climb * dt;
  }
}

void Vehicle::move_to(double seconds) {
  if (!halted_) along_ = start_ + speed_ * seconds;
  double velocity = speed_;
  if (halted_ || has_arrived()) {
    along_ = std::min(along_, span_);
    velocity = 0;
  } else if (!path_->closed()) {
    along_ = std::fmod(along_, 2 * span_);
    if (along_ > span_) {
      along_ = 2 * span_ - along_;
      velocity = -speed_;
    }
  }

  // Both axles are on the path, so the heading turns smoothly round a corner.
  const PointRow rear = path_->at(along_), front = path_->at(along_ + wheelbase_);
  if (const double length = std::hypot(front.x - rear.x, front.y - rear.y); length > 0) {
    forward_x_ = (front.x - rear.x) / length;
    forward_y_ = (front.y - rear.y) / length;
  }
  x_ = (rear.x + front.x) / 2;
  y_ = (rear.y + front.y) / 2;
  vx_ = velocity * forward_x_;
  vy_ = velocity * forward_y_;
  for (size_t i = 0; i < wheels_.size(); ++i) {
    const PointRow& axle = i < 2 ? front : rear;
    const double left = i % 2 == 0 ? kTrack / 2 : -kTrack / 2;
    wheels_[i].x = axle.x - left * forward_y_;
    wheels_[i].y = axle.y + left * forward_x_;
  }
}

/// Over very fine terrain the head start can exceed this cursor's share of the memory.
void Vehicle::wait_for_terrain() {
  if (hints_) cursor_.hint(x_, y_, vx_, vy_);
  double radius = kVehicleRadius + speed_ * kHeadStart;
  uf_result result = uf_cursor_wait(cursor_.get(), x_, y_, radius, kWaitSeconds);
  while (result == UF_ERR_MEMORY && radius > kVehicleRadius) {
    radius = std::max(kVehicleRadius, radius / 2);
    result = uf_cursor_wait(cursor_.get(), x_, y_, radius, kWaitSeconds);
  }
  // The library would advise a smaller radius, which a user of this program cannot choose.
  if (result == UF_ERR_MEMORY) {
    throw Error(Fault::memory,
                "the ground under one vehicle does not fit in its share of the terrain's memory; "
                "raise --memory (the server's, with --attach), or drive fewer --vehicles");
  }
  // A damaged page is answered as coarse, which the drive counts.
  if (result != UF_ERR_BAD_PAGE) uf::check(result);
}

double Vehicle::level_nearest(const Wheel& wheel, double z) {
  std::array<uf_sample, UF_MAX_SURFACES> surfaces;
  const size_t count = cursor_.query_all(wheel.x, wheel.y, surfaces.data(), surfaces.size());
  const auto nearer = [z](const uf_sample& a, const uf_sample& b) {
    return std::abs(a.z - z) < std::abs(b.z - z);
  };
  return std::min_element(surfaces.begin(), surfaces.begin() + count, nearer)->z;
}

}  // namespace underfoot
