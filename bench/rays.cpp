// Ray casts beside Embree: short rays from a vehicle's wheels, and a lidar's sweep over hills and
// in a town. --rounds=N sets how often each contender runs.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <map>
#include <numbers>

#include "bench/support/compile.hpp"
#include "bench/support/peers.hpp"
#include "bench/support/program.hpp"
#include "bench/support/workload.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/files.hpp"
#include "tests/support/town.hpp"
#include "underfoot/underfoot.hpp"

using namespace underfoot;
using namespace underfoot::bench;
using underfoot::testing::Town;

namespace {

using Floats = std::array<float, 3>;

constexpr int kCells = 2048;
constexpr Town kTown{23};
/// 64 rings from 25 degrees down to 15 up, of 1600 rays each, from 2 m above the ground.
constexpr int kRings = 64, kAround = 1600, kSweep = kRings * kAround, kStations = 4;
constexpr double kMast = 2;
constexpr float kRange = 200;

double thread_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

/// The contenders take turns, so that a slow spell of the machine hits all alike.
class Turns {
 public:
  /// Times `work`, which casts so many rays.
  void time(const std::string& name, size_t rays, const std::function<void()>& work) {
    const double start = thread_nanoseconds();
    work();
    spent_[name] += (thread_nanoseconds() - start) / static_cast<double>(rays);
  }
  void end_round() {
    for (const auto& [name, nanoseconds] : spent_) rounds_[name].push_back(nanoseconds);
    spent_.clear();
  }
  double median(const std::string& name) {
    std::vector<double>& all = rounds_.at(name);
    std::ranges::sort(all);
    return all[all.size() / 2];
  }
  void print() {
    for (const auto& [name, all] : rounds_) fmt::print("{:<58} {:>9.2f} ns\n", name, median(name));
  }

 private:
  std::map<std::string, double> spent_;
  std::map<std::string, std::vector<double>> rounds_;
};

uf::Cursor open_in_real_time(const std::filesystem::path& database) {
  auto options = uf::sized<uf_options>();
  options.mode = UF_MODE_REALTIME;
  return uf::Terrain::open(database, options).cursor();
}

uf::Cursor open_hills(const HeightGrid& grid, SurfaceKind surface,
                      const std::filesystem::path& database) {
  const auto ground = [&](double x, double y) {
    return grid.at(std::clamp(int(x), 0, kCells), std::clamp(int(y), 0, kCells));
  };
  testing::write_database(database, {{{{0, 0, kCells, kCells}, 0}}, {{ground}}, {}, surface});
  return open_in_real_time(database);
}

void race_short_rays(const Embree& embree, uf::Cursor& linear, uf::Cursor& smooth, int rounds) {
  constexpr double kRadius = 0.2 * kCells;
  Workload hubs = wheels_along(
      [](double metres) {
        return Point{kCells / 2.0 + kRadius * std::cos(metres / kRadius),
                     kCells / 2.0 + kRadius * std::sin(metres / kRadius)};
      },
      20, 1 << 14);
  hubs.set_hub_heights([&](double x, double y) { return linear.query(x, y).z; });

  for (const auto& [label, aim] :
       {std::pair{"down", Floats{0, 0, -1}}, {"slanting", {0.48F, 0.64F, -0.6F}}}) {
    const auto ours = [&hubs, d = aim](uf::Cursor& cursor, size_t at) {
      return cursor
          .ray_cast({sizeof(uf_ray),
                     {hubs.x[at], hubs.y[at], hubs.z_ref[at] + kRayStart},
                     {d[0], d[1], d[2]},
                     kRayLength,
                     0,
                     0})
          .distance;
    };
    const auto theirs = [&hubs, &embree, d = aim](size_t at) {
      return embree
          .cast({float(hubs.x[at]), float(hubs.y[at]), float(hubs.z_ref[at]) + kRayStart}, d,
                kRayLength)
          .distance;
    };
    for (size_t at = 0; at < hubs.size(); at += 101) {
      // Triangles are not bilinear cells, so the two agree only roughly.
      if (std::abs(ours(linear, at) - theirs(at)) > 0.25)
        throw std::runtime_error("a ray disagrees with Embree's");
    }
    Turns turns;
    const std::string name = fmt::format("a short ray, {}: ", label);
    const auto time = [&](const char* contender, auto cast) {
      turns.time(name + contender, hubs.size(), [&] {
        for (size_t at = 0; at < hubs.size(); ++at) cast(at);
      });
    };
    for (int round = 0; round < rounds; ++round) {
      time("linear", [&](size_t at) { ours(linear, at); });
      time("smooth", [&](size_t at) { ours(smooth, at); });
      time("Embree", theirs);
      turns.end_round();
    }
    turns.print();
    report_at_least(name + "Embree / linear",
                    turns.median(name + "Embree") / turns.median(name + "linear"), 2);
    fmt::print("\n");
  }
}

/// Ring after ring, or else column after column, which is the order in which a lidar fires.
std::vector<Floats> sweep_directions(bool by_rings) {
  std::vector<Floats> directions(kSweep);
  for (int at = 0; at < kSweep; ++at) {
    const int ring = by_rings ? at / kAround : at % kRings,
              column = by_rings ? at % kAround : at / kRings;
    const double yaw = 2 * std::numbers::pi * column / kAround;
    const double pitch = (-25 + 40.0 * ring / (kRings - 1)) * std::numbers::pi / 180;
    directions[at] = {float(std::cos(yaw) * std::cos(pitch)),
                      float(std::sin(yaw) * std::cos(pitch)), float(std::sin(pitch))};
  }
  return directions;
}

/// The batch has to have the bits of single casts, and nearly all of its distances have to be
/// within `tolerance` of Embree's.
void check_sweep(uf::Cursor& cursor, std::span<const uf_ray> rays, std::span<const uf_ray_hit> hits,
                 std::span<const RayHit> theirs, double tolerance) {
  size_t differences = 0;
  for (size_t at = 0; at < rays.size(); ++at) {
    auto single = uf::sized<uf_ray_hit>();
    uf_ray_cast(cursor.get(), &rays[at], &single);
    using Bytes = std::array<char, sizeof single>;
    if (single.status != 0 || std::bit_cast<Bytes>(single) != std::bit_cast<Bytes>(hits[at]))
      throw std::runtime_error(
          fmt::format("ray {} of a batch is flagged, or is not that of a single cast", at));
    const double distance = std::isnan(theirs[at].distance) ? kRange : theirs[at].distance;
    differences += std::abs(single.distance - distance) <= tolerance ? 0 : 1;
  }
  if (differences > rays.size() / 100)
    throw std::runtime_error(fmt::format("{} rays differ from Embree's", differences));
}

void race_sweeps(const std::string& site, const Embree& embree, uf::Cursor& cursor,
                 const std::function<Point(int)>& station, double tolerance, int rounds) {
  constexpr std::array kPeers{std::pair{Embree::kOf8, "Embree, packets of 8"},
                              std::pair{Embree::kOf16, "Embree, packets of 16"},
                              std::pair{Embree::kStream, "Embree, streams"}};
  std::vector<uf_ray> rays(kSweep);
  std::vector<uf_ray_hit> hits(kSweep);
  std::vector<RayHit> theirs(kSweep);
  for (const bool by_rings : {true, false}) {
    const std::vector<Floats> directions = sweep_directions(by_rings);
    const std::string name = fmt::format("{}, by {}: ", site, by_rings ? "rings" : "columns");
    Turns turns;
    for (int round = 0; round < rounds; ++round) {
      for (int k = 0; k < kStations; ++k) {
        const Point at = station(k);
        const Floats origin{float(at.x), float(at.y), float(cursor.query(at.x, at.y).z + kMast)};
        std::ranges::transform(directions, rays.begin(), [&](const Floats& d) {
          return uf_ray{
              sizeof(uf_ray), {origin[0], origin[1], origin[2]}, {d[0], d[1], d[2]}, kRange, 0, 0};
        });
        constexpr size_t kRays = size_t{kSweep} * kStations;
        turns.time(name + "uf_ray_cast_batch", kRays,
                   [&] { cursor.ray_cast_batch(kSweep, rays.data(), hits.data()); });
        for (const auto& [packets, peer] : kPeers) {
          turns.time(name + peer, kRays, [&, kind = packets] {
            embree.sweep(kind, origin, directions, kRange, theirs.data());
          });
        }
        if (round > 0) continue;
        turns.time(name + "uf_ray_cast, with the check", kRays,
                   [&] { check_sweep(cursor, rays, hits, theirs, tolerance); });
      }
      turns.end_round();
    }
    turns.print();
    double best = INFINITY;
    for (const auto& [packets, peer] : kPeers) best = std::min(best, turns.median(name + peer));
    report_at_least(name + "Embree's best / batch", best / turns.median(name + "uf_ray_cast_batch"),
                    1.5);
    fmt::print("\n");
  }
}

void run(int argc, char** argv) {
  const int rounds = static_cast<int>(number_option(argc, argv, "rounds", 9));
  const testing::ScratchDir folder;
  {
    const HeightGrid grid = fractal_grid(kCells + 1);
    const Embree embree(grid, Embree::kTriangles);
    uf::Cursor linear = open_hills(grid, SurfaceKind::linear, folder / "linear.ufdb");
    uf::Cursor smooth = open_hills(grid, SurfaceKind::smooth, folder / "smooth.ufdb");
    race_short_rays(embree, linear, smooth, rounds);
    race_sweeps(
        "a DEM", embree, linear,
        [](int k) {
          return Point{410.3 + 371.7 * k, 1630.6 - 413.2 * k};
        },
        0.5, rounds);
  }
  compile(kTown.mesh().write_obj(folder / "town.obj"), folder / "town.ufdb",
          {"--up", "z", "--units", "m"});
  uf::Cursor town = open_in_real_time(folder / "town.ufdb");
  race_sweeps(
      "a town", Embree(kTown.mesh()), town,
      [](int k) { return Town::place(281.3 + 110.9 * k, (8 + 2 * k) * Town::kPitch + 1.7); }, 0.01,
      rounds);
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] { run(argc, argv); });
}
