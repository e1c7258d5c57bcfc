// Underfoot as the terrain of a Project Chrono 10 vehicle. Header-only C++17.
#pragma once

#include <chrono_vehicle/ChTerrain.h>
#include <chrono_vehicle/ChWorldFrame.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <deque>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

#include "underfoot/underfoot.hpp"

namespace uf {

struct ChronoWheel {
  std::function<chrono::ChVector3d()> hub;  ///< Where it is now, in Chrono's world frame.
  double radius = 0;
};

/// The wheels of a ChWheeledVehicle or ChWheeledTrailer whose tyres are initialised.
template <class Vehicle>
std::vector<ChronoWheel> wheels_of(Vehicle& vehicle) {
  std::vector<ChronoWheel> wheels;
  for (const auto& axle : vehicle.GetAxles()) {
    for (const auto& wheel : axle->GetWheels()) {
      if (!wheel->GetTire()) throw std::invalid_argument("initialise the vehicle's tyres first");
      wheels.push_back({[wheel] { return wheel->GetPos(); }, wheel->GetTire()->GetRadius()});
    }
  }
  return wheels;
}

/// What ChTerrain has no way to tell its caller.
enum class Trouble { buried, dropped, below, outside, coarse, no_overlay, bad_input, stale };

inline constexpr std::array<const char*, 8> kTroubleTexts{
    "a wheel is inside a surface or under all of them, where Chrono gives it no force",
    "a wheel has left its surface for one far below: a deck's edge, a hole or a cliff",
    "a point is under every surface, and got the lowest",
    "there is no terrain, so the height is that of the nearest",
    "the loader is late, so the height is approximate",
    "events overtook a query, so the friction is the bare material's",
    "a position is not finite",
    "Synchronize() is never called, so the wheels are not followed"};

struct ChronoOptions {
  /// How many threads can query at once; more wait their turn. Each takes a cursor.
  size_t threads = 4;
  /// Called for every trouble, on the thread that met it, with the place in Chrono's world frame.
  /// It may throw. If empty, the first trouble of each kind is printed on standard error.
  std::function<void(Trouble, const chrono::ChVector3d&)> on_trouble;
};

/// Chrono's origin is at the layout's `origin`, and its forward direction is east. The getters may
/// be called from any threads, beside one that calls Synchronize().
class ChronoTerrain : public chrono::vehicle::ChTerrain {
 public:
  using Vector = chrono::ChVector3d;

  /// Tyres ask from as far as two radii above the hub, which may be over a low deck. Knowing the
  /// `wheels` keeps each on its own level. They may be empty where the terrain is only probed.
  ChronoTerrain(const Terrain& terrain, const std::vector<ChronoWheel>& wheels,
                ChronoOptions options = {})
      : on_trouble_(std::move(options.on_trouble)) {
    do {
      seats_.emplace_back(terrain.cursor()).cursor.set_allowance(0);
    } while (seats_.size() < options.threads);
    const uf_info info = terrain.info();
    set_frame(info.origin[0], info.origin[1], info.origin[2], 0);
    wheels_ = std::vector<Followed>(wheels.size());
    for (size_t i = 0; i < wheels.size(); ++i) {
      if (!wheels[i].hub || !(wheels[i].radius > 0)) {
        throw std::invalid_argument("a wheel needs a hub and a positive radius");
      }
      wheels_[i].wheel = wheels[i];
      wheels_[i].move_to(to_iso(wheels[i].hub()));
    }
  }

  /// Puts Chrono's origin at another point of the database, and turns it counter-clockwise. Not
  /// while other threads query.
  void set_frame(double x, double y, double z, double yaw_rad) {
    for (Seat& seat : seats_) seat.cursor.set_frame(x, y, z, yaw_rad);
  }

  /// Blocks until the disc is resident. Throws as Cursor::wait() does.
  void wait(const Vector& centre, double radius, double timeout_s) const {
    const Vector at = to_iso(centre);
    Lease(*this).cursor().wait(at.x(), at.y(), radius, timeout_s);
  }

  /// Call it every step, before the vehicle's. It notes where the wheels are, and checks them.
  void Synchronize(double /*time*/) override {
    synchronized_.store(true, kRelaxed);
    for (Followed& wheel : wheels_) follow(wheel);
  }

  /// The whole answer under `loc`. Its height and normal are in the ISO frame, z up.
  uf_sample sample(const Vector& loc) const { return look_down(to_iso(loc)); }

  /// How often this has happened.
  uint64_t count(Trouble trouble) const {
    return counts_[static_cast<size_t>(trouble)].load(kRelaxed);
  }

  void GetProperties(const Vector& loc, Vector& point, double& height, Vector& normal,
                     float& friction) const override {
    const Vector at = to_iso(loc);
    const uf_sample ground = look_down(at);
    friction = m_friction_fun ? (*m_friction_fun)(loc) : ground.friction;
    point = from_iso({at.x(), at.y(), ground.z});
    height = ground.z;
    normal = from_iso({ground.nx, ground.ny, ground.nz});
  }
  double GetHeight(const Vector& loc) const override { return sample(loc).z; }
  Vector GetPoint(const Vector& loc) const override {
    const Vector at = to_iso(loc);
    return from_iso({at.x(), at.y(), look_down(at).z});
  }
  Vector GetNormal(const Vector& loc) const override {
    const uf_sample ground = sample(loc);
    return from_iso({ground.nx, ground.ny, ground.nz});
  }
  float GetCoefficientFriction(const Vector& loc) const override {
    return m_friction_fun ? (*m_friction_fun)(loc) : sample(loc).friction;
  }

 private:
  using WorldFrame = chrono::vehicle::ChWorldFrame;
  static constexpr auto kRelaxed = std::memory_order_relaxed;
  /// No step asks this often.
  static constexpr uint64_t kQueriesUntilStale = 10000;

  struct alignas(64) Seat {
    explicit Seat(Cursor own) : cursor(std::move(own)) {}
    Cursor cursor;
    std::atomic<bool> taken{false};
  };

  /// A cursor that is this thread's alone for a while: the one it had last, if that is free.
  class Lease {
   public:
    explicit Lease(const ChronoTerrain& terrain) {
      thread_local size_t last = 0;
      for (;; ++last) {
        if (last >= terrain.seats_.size()) last = 0;
        seat_ = &terrain.seats_[last];
        if (!seat_->taken.exchange(true, std::memory_order_acquire)) return;
        if (last + 1 == terrain.seats_.size()) std::this_thread::yield();
      }
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { seat_->taken.store(false, std::memory_order_release); }
    Cursor& cursor() const { return seat_->cursor; }

   private:
    Seat* seat_;
  };

  struct Followed {
    void move_to(const Vector& hub) {
      x.store(hub.x(), kRelaxed);
      y.store(hub.y(), kRelaxed);
      z.store(hub.z(), kRelaxed);
    }
    ChronoWheel wheel;
    std::atomic<double> x{0}, y{0}, z{0};  ///< Of the hub, in the ISO frame.
    bool rolling = false;                  ///< Its ground was near at the last step.
  };

  static Vector to_iso(const Vector& v) { return WorldFrame::IsISO() ? v : WorldFrame::ToISO(v); }
  static Vector from_iso(const Vector& v) {
    return WorldFrame::IsISO() ? v : WorldFrame::FromISO(v);
  }

  /// The wheel whose tyre would ask from `at`, if there is one.
  const Followed* asker(const Vector& at) const {
    for (const Followed& wheel : wheels_) {
      const double r = wheel.wheel.radius, up = at.z() - wheel.z.load(kRelaxed);
      const double dx = at.x() - wheel.x.load(kRelaxed), dy = at.y() - wheel.y.load(kRelaxed);
      if (dx * dx + dy * dy <= 2 * r * r && up >= -r / 2 && up <= 2.5 * r) return &wheel;
    }
    return nullptr;
  }

  uf_sample look_down(const Vector& at) const {
    const Followed* wheel = asker(at);
    const double from = wheel ? wheel->z.load(kRelaxed) : at.z();
    const uf_sample ground = Lease(*this).cursor().query(at.x(), at.y(), from);
    if (ground.status != 0) {
      // A tyre may feel a wall ahead that is higher than its hub.
      if (ground.status & UF_BELOW && !wheel) report(Trouble::below, at);
      if (ground.status & UF_OUTSIDE) report(Trouble::outside, at);
      if (ground.status & UF_COARSE) report(Trouble::coarse, at);
      if (ground.status & UF_OVERLAY_UNKNOWN) report(Trouble::no_overlay, at);
      if (ground.status & UF_BAD_INPUT) report(Trouble::bad_input, at);
    }
    if (!synchronized_.load(kRelaxed) && !wheels_.empty() && ++unfollowed_ == kQueriesUntilStale) {
      report(Trouble::stale, at);
    }
    return ground;
  }

  void follow(Followed& wheel) {
    const Vector hub = to_iso(wheel.wheel.hub());
    const double r = wheel.wheel.radius;
    // A fast wheel may have passed right through a surface since the last step.
    const double top = std::max(hub.z() + r, wheel.z.load(kRelaxed));
    wheel.move_to(hub);
    const uf_sample highest = Lease(*this).cursor().query(hub.x(), hub.y(), top);
    const double gap = hub.z() - highest.z;
    const bool was_rolling = std::exchange(wheel.rolling, gap > 0 && gap < 1.5 * r);
    if (gap <= 0) report(Trouble::buried, hub);
    if (was_rolling && gap > 2.5 * r) report(Trouble::dropped, hub);
  }

  void report(Trouble trouble, const Vector& at) const {
    const auto kind = static_cast<size_t>(trouble);
    const bool first = counts_[kind].fetch_add(1, kRelaxed) == 0;
    const Vector place = from_iso(at);
    if (on_trouble_) {
      on_trouble_(trouble, place);
    } else if (first) {
      std::fprintf(stderr, "underfoot: warning: at (%.2f, %.2f, %.2f) %s\n", place.x(), place.y(),
                   place.z(), kTroubleTexts[kind]);
    }
  }

  std::function<void(Trouble, const Vector&)> on_trouble_;
  std::vector<Followed> wheels_;
  std::atomic<bool> synchronized_{false};
  mutable std::deque<Seat> seats_;
  mutable std::atomic<uint64_t> unfollowed_{0};
  mutable std::array<std::atomic<uint64_t>, kTroubleTexts.size()> counts_{};
};

}  // namespace uf
