// Soil steps, attached to a real server with --soil 64M: one wheel, then 20 vehicles at a paced
// 1 kHz, then a long rut and the way back. --seconds=N sets how long the paced load runs, and
// --km=N the rut's length; 0 leaves that part out.
#include <fmt/format.h>

#include <ctime>
#include <sstream>

#include "bench/support/fleet.hpp"
#include "bench/support/program.hpp"
#include "bench/support/timing.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "tests/support/soil_site.hpp"
#include "underfoot/underfoot.hpp"

using namespace underfoot;
using namespace underfoot::bench;
using namespace underfoot::testing;

namespace {

constexpr double kSide = 1024, kSpeed = 10, kTick = 1e-3;

/// Gentle hills, so that no wheel has the luck of a plane.
double hills(double x, double y) {
  return 2 * std::sin(x / 31) * std::cos(y / 23);
}

double seconds_of(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

struct Site {
  explicit Site(uint16_t material)
      : server(write(material), {"--soil", "64M"}),
        terrain(uf::Terrain::attach(server.name())),
        rigid(uf::Terrain::open(folder / "site.ufdb").cursor()) {}

  std::filesystem::path write(uint16_t material) const {
    AnalyticTerrain ground = soil_plane(material, kSide);
    ground.sheets[0].height = hills;
    write_soil_database(folder / "site.ufdb", ground);
    return folder / "site.ufdb";
  }
  /// On a circle about the middle, `metres` along it, and following the ground at this sinkage.
  uf_soil_wheel wheel(double radius, double metres, double sinkage) {
    const double angle = metres / radius;
    const Point at{kSide / 2 + radius * std::sin(angle), kSide / 2 - radius * std::cos(angle)};
    uf_soil_wheel wheel =
        rolling_wheel(at, rigid.query(at.x, at.y).z + kSoilRadius - sinkage, angle, kSpeed);
    wheel.spin *= 1.1;
    return wheel;
  }
  double server_seconds() {
    clockid_t clock{};
    ::clock_getcpuclockid(server.process().pid(), &clock);
    return seconds_of(clock);
  }
  double server_mebibytes() {
    std::istringstream sizes(read_file(fmt::format("/proc/{}/statm", server.process().pid())));
    double pages = 0;
    sizes >> pages >> pages;
    return pages * static_cast<double>(::sysconf(_SC_PAGESIZE)) / (1 << 20);
  }

  ScratchDir folder;
  Served server;
  uf::Terrain terrain;
  uf::Cursor rigid;
};

/// The sinkages are those of a load of 6 kN.
void time_one_wheel(const char* name, uint16_t material, double sinkage) {
  Site site(material);
  uf::Cursor cursor = site.terrain.cursor();
  std::vector<double> laps;
  for (int lap = 0; lap < 9; ++lap) {
    std::vector<uf_soil_wheel> wheels;
    const double radius = 8 + lap;
    for (double metres = 0; metres < 6.2 * radius; metres += kSpeed * kTick) {
      wheels.push_back(site.wheel(radius, metres, sinkage));
    }
    const double start = seconds_of(CLOCK_THREAD_CPUTIME_ID);
    for (const uf_soil_wheel& wheel : wheels) cursor.soil_step(wheel, kTick);
    laps.push_back((seconds_of(CLOCK_THREAD_CPUTIME_ID) - start) /
                   static_cast<double>(wheels.size()));
  }
  report_at_most(fmt::format("one wheel on {}, microseconds a step", name), median(laps) * 1e6, 10);
}

/// Each rear wheel follows in its front wheel's rut.
void pace_twenty_vehicles(double seconds) {
  constexpr int kVehicles = 20;
  Site site(kSand);
  std::vector<uf::Cursor> cursors;
  std::generate_n(std::back_inserter(cursors), kVehicles, [&] { return site.terrain.cursor(); });
  const int ticks = static_cast<int>(seconds / kTick);
  std::vector<uf_soil_wheel> wheels(size_t{4} * kVehicles);
  double stepping = 0;
  uint32_t status = 0;
  const double served = site.server_seconds();
  Metronome metronome;
  for (int tick = 0; tick < ticks; ++tick) {
    for (size_t at = 0; at < wheels.size(); ++at) {
      const size_t vehicle = at / 4;
      const bool is_front = at % 4 < 2;
      const double middle = 100 + 15 * static_cast<double>(vehicle);
      const double radius = middle + (at % 2 == 0 ? -0.9 : 0.9);
      const double along = 40 * static_cast<double>(vehicle) + tick * kSpeed * kTick;
      wheels[at] = site.wheel(radius, (along + (is_front ? 3.3 : 0)) * radius / middle,
                              is_front ? 0.086 : 0.108);
    }
    const double start = seconds_of(CLOCK_THREAD_CPUTIME_ID);
    for (size_t at = 0; at < wheels.size(); ++at) {
      status |= cursors[at / 4].soil_step(wheels[at], kTick).status;
    }
    stepping += seconds_of(CLOCK_THREAD_CPUTIME_ID) - start;
    metronome.wait();
  }
  const double serving = site.server_seconds() - served;
  fmt::print("twenty vehicles on sand: steps {:.1f} % and server {:.1f} % of a core, status {}\n",
             100 * stepping / seconds, 100 * serving / seconds, status);
  report_at_most("twenty vehicles and their server, % of a core",
                 100 * (stepping + serving) / seconds, 60);
}

/// One wheel on rings 1.5 m apart at 6 km/s, 600 times faster than real time, and then back over
/// the first ring.
void drive_far(double kilometres) {
  constexpr double kStride = 0.1, kSinkage = 0.033, kFirstRadius = 500;
  Site site(kDirt);
  uf::Cursor cursor = site.terrain.cursor();
  double driven = 0, early_mebibytes = 0;
  Metronome pace;
  int steps = 0;
  for (double radius = kFirstRadius; driven < kilometres * 1000 && radius > 10; radius -= 1.5) {
    for (double metres = 0; metres < 2 * std::numbers::pi * radius; metres += kStride) {
      cursor.soil_step(site.wheel(radius, metres, kSinkage), kStride / kSpeed);
      driven += kStride;
      if (++steps % 60 == 0) pace.wait();
    }
    if (early_mebibytes == 0 && driven > kilometres * 100)
      early_mebibytes = site.server_mebibytes();
  }
  const uf_soil_info info = site.terrain.soil_info();
  fmt::print(
      "{:.0f} km: {} tiles paged out of {}; the server has {:.1f} MiB after a tenth, and {:.1f}\n",
      driven / 1000, info.tiles_paged_out, info.tiles, early_mebibytes, site.server_mebibytes());
  report_at_most("the server's memory at the end, over that after a tenth",
                 site.server_mebibytes() / early_mebibytes, 1.02);
  report_at_most("steps whose rut was lost", static_cast<double>(info.steps_lost), 0);

  const uf_soil_wheel start = site.wheel(kFirstRadius, 0, 0);
  cursor.wait(start.hub[0], start.hub[1], 10, 60);
  int coarse = 0, missing = 0;
  Metronome metronome;
  for (double metres = 0; metres < 2 * std::numbers::pi * kFirstRadius; metres += 1) {
    const uf_soil_wheel place = site.wheel(kFirstRadius, metres, kSoilRadius);
    const uf_sample ground = cursor.query(place.hub[0], place.hub[1]);
    if (ground.status != 0) ++coarse, cursor.wait(place.hub[0], place.hub[1], 0, 60);
    missing += place.hub[2] - cursor.query(place.hub[0], place.hub[1]).z < 0.03 ? 1 : 0;
    metronome.wait();
  }
  fmt::print("back over the first ring at 1000 m/s, {} points came late\n", coarse);
  report_at_most("points of it that have no rut", missing, 0);
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] {
    time_one_wheel("dirt", kDirt, 0.0326);
    time_one_wheel("sand", kSand, 0.086);
    time_one_wheel("rigid ground", kRigid, 0.0018);
    const double seconds = number_option(argc, argv, "seconds", 20);
    const double kilometres = number_option(argc, argv, "km", 100);
    if (seconds > 0) pace_twenty_vehicles(seconds);
    if (kilometres > 0) drive_far(kilometres);
  });
}
