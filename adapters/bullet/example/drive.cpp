// Drives a Bullet car on crossing.toml: over the bridge, back under it, and then on the brakes,
// first on asphalt and then on ice. If the server has soil, a buggy then drives through sand and
// mud. Prints the state ten times a second.
#include <cstdio>
#include <vector>

#include "adapters/bullet/example/buggy.hpp"
#include "adapters/bullet/example/car.hpp"

namespace example {
namespace {

using Path = std::vector<btVector3>;

constexpr btScalar kTouringSpeed = 6, kBrakingSpeed = 10, kLookAhead = 7;
constexpr double kLongestRun = 600;

/// Routes through the `stops`, as points at most a metre apart. All are in Bullet's frame.
Path plan(const uf::Terrain& terrain, const Path& stops) {
  const uf_info info = terrain.info();
  Path path{stops.front()};
  for (size_t leg = 1; leg < stops.size(); ++leg) {
    auto request = uf::sized<uf_route_request>();
    for (const int axis : {0, 1}) {
      request.from[axis] = info.origin[axis] + stops[leg - 1][axis];
      request.to[axis] = info.origin[axis] + stops[leg][axis];
    }
    request.has_from_z = request.has_to_z = 1;
    request.from_z = info.origin[2] + stops[leg - 1].z();
    request.to_z = info.origin[2] + stops[leg].z();
    const uf::Route route = terrain.route(request);
    for (size_t i = 1; i < route->points; ++i) {
      const btVector3 last = path.back();
      const btVector3 next(static_cast<btScalar>(route->x[i] - info.origin[0]),
                           static_cast<btScalar>(route->y[i] - info.origin[1]),
                           static_cast<btScalar>(route->z[i] - info.origin[2]));
      const int pieces = 1 + static_cast<int>(last.distance(next));
      for (int k = 1; k <= pieces; ++k) path.push_back(last.lerp(next, btScalar(k) / pieces));
    }
  }
  return path;
}

class Drive {
 public:
  explicit Drive(const uf::Terrain& terrain) : terrain_(terrain), car_(terrain, {-75, 0, 1}) {}

  void rest() {
    const long end = steps_ + 2000;
    run("rest", [&] {
      car_.brake();
      return steps_ < end;
    });
  }

  void follow(const Path& path) {
    auto goal = path.begin();
    run("route", [&] {
      while (goal != path.end() && goal->distance(car_.position()) < kLookAhead) ++goal;
      if (goal == path.end()) return false;
      car_.steer_to(*goal);
      car_.hold_speed(kTouringSpeed);
      return true;
    });
  }

  /// Runs south to `y`, and stops as fast as it can.
  void brake_at(btScalar y, const char* stage) {
    run("run-up", [&] {
      car_.steer_to({0, car_.position().y() - 2 * kLookAhead, 0});
      car_.hold_speed(kBrakingSpeed);
      return car_.position().y() > y;
    });
    const btVector3 start = car_.position();
    run(stage, [&] {
      car_.brake();
      return car_.speed() > 0.1F;
    });
    std::fprintf(stderr, "%s: stopped from %g m/s in %.1f m\n", stage, kBrakingSpeed,
                 start.distance(car_.position()));
  }

  /// Every client of the server gets the ice, so it is taken back afterwards.
  void brake_on_ice(btScalar y) {
    const uf_info info = terrain_.info();
    auto event = uf::sized<uf_event>();
    event.kind = UF_EVENT_PATCH;
    event.given = UF_GIVEN_BOUNDS;
    event.bounds[0] = info.origin[0] - 10;
    event.bounds[1] = info.origin[1] + y - 70;
    event.bounds[2] = info.origin[0] + 10;
    event.bounds[3] = info.origin[1] + y + 5;
    event.material = "ice";
    terrain_.apply(event);
    brake_at(y, "ice");
    event = uf::sized<uf_event>();
    event.kind = UF_EVENT_UNDO;
    terrain_.apply(event);
  }

  double time() const { return static_cast<double>(steps_) * Car::kStep; }

 private:
  /// Steps for as long as `control` returns true.
  template <class Control>
  void run(const char* stage, Control control) {
    while (control()) {
      car_.step();
      if (++steps_ % 50 == 0) print(stage);
      if (time() > kLongestRun) throw std::runtime_error("the car is stuck");
      if (car_.raycaster().take_status() & (UF_DEGRADED | UF_BELOW)) {
        throw std::runtime_error("a wheel has no exact ground; is crossing.toml served whole?");
      }
    }
    print(stage);
  }

  void print(const char* stage) const {
    const btVector3 at = car_.position();
    const uf_ray_hit ground = car_.vehicle().ground(0);
    std::printf("%s,%.3f,%.4f,%.4f,%.4f,%.3f,%d,%.2f,0\n", stage, time(), at.x(), at.y(), at.z(),
                car_.speed(), ground.layer, ground.friction);
  }

  uf::Terrain terrain_;
  Car car_;
  long steps_ = 0;
};

/// Along the track. Each row's stage is "buggy-" and the material under the buggy's middle.
void drive_through_soil(const uf::Terrain& terrain, double start_time) {
  constexpr btScalar kWheelSpeed = 3;
  Buggy buggy(terrain, {-95, 65, 0});
  for (int step = 1; buggy.position().x() < -44; ++step) {
    const btScalar seconds = static_cast<btScalar>(step) * Buggy::kStep;
    buggy.step(btMin(kWheelSpeed, 2 * seconds));
    if (seconds > 60) throw std::runtime_error("the buggy is stuck");
    if (buggy.ground().take_status() & (UF_DEGRADED | UF_BELOW)) {
      throw std::runtime_error("a wheel has no exact ground; is crossing.toml served whole?");
    }
    if (step % 100 != 0) continue;
    const btVector3 at = buggy.position();
    const uf_sample ground = buggy.ground().cursor().query(at.x(), at.y());
    std::printf("buggy-%s,%.3f,%.4f,%.4f,%.4f,%.3f,%d,%.2f,%.4f\n",
                terrain.material(ground.material).name, start_time + seconds, at.x(), at.y(),
                at.z(), buggy.speed(), ground.layer, ground.friction, buggy.tyre(0).soil().sinkage);
  }
  for (const double x : {-70, -50}) {
    const uf_sample rut = buggy.ground().cursor().query(x, 65.8);
    std::fprintf(stderr, "%s: the buggy left ruts %.0f mm deep\n",
                 terrain.material(rut.material).name, -1000 * rut.z);
  }
}

}  // namespace
}  // namespace example

int main(int count, char** words) {
  if (count != 2) {
    std::fputs("usage: bullet_drive NAME\nNAME is that of a server of crossing.toml.\n", stderr);
    return 2;
  }
  try {
    const uf::Terrain terrain = uf::Terrain::attach(words[1]);
    const example::Path path = example::plan(
        terrain, {{-75, 0, 0}, {0, 0, 5}, {65, 0, 0}, {65, 35, 0}, {0, 35, 0}, {0, -30, 0}});
    example::Drive drive(terrain);
    std::puts("stage,time,x,y,z,speed,layer,friction,sinkage");
    drive.rest();
    drive.follow(path);
    drive.brake_at(-60, "asphalt");
    drive.brake_on_ice(-110);
    if (terrain.soil_info().memory == 0) {
      std::fputs("the ground is rigid; serve it with --soil 16M for the sand and the mud\n",
                 stderr);
    } else {
      example::drive_through_soil(terrain, drive.time());
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bullet_drive: %s\n", error.what());
    return 1;
  }
}
