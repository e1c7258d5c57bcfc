// Wheel contact, attached to a real server: 20 vehicles on enveloping tyres at a
// paced 1 kHz, then each call beside Embree. --seconds=N sets how long each paced load runs.
#include <fmt/format.h>

#include <cmath>
#include <ctime>

#include "bench/support/fleet.hpp"
#include "bench/support/peers.hpp"
#include "bench/support/program.hpp"
#include "bench/support/race.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

using namespace underfoot;
using namespace underfoot::bench;

namespace {

constexpr int kCells = 2048, kVehicles = 20, kWheels = 4, kEnvelopePoints = 103;
constexpr double kRadius = 0.36, kWidth = 0.22, kCamber = 0.02, kSpeed = 20;

struct Variant {
  const char* name;
  SurfaceKind surface;
  int level;
  bool has_deck;
};

/// The fractal, scaled to the level in all three dimensions, and served.
struct Site {
  Site(const HeightGrid& grid, const Variant& variant)
      : spacing(std::ldexp(1.0, variant.level)),
        server(write(grid, variant)),
        terrain(uf::Terrain::attach(server.name())) {}

  std::filesystem::path write(const HeightGrid& grid, const Variant& variant) const {
    const auto ground = [&](double x, double y) {
      const auto post = [&](double at) { return std::clamp(int(at / spacing), 0, kCells); };
      return grid.at(post(x), post(y)) * spacing;
    };
    testing::AnalyticTerrain description{
        {{{0, 0, side(), side()}, variant.level}}, {{ground}}, {}, variant.surface};
    if (variant.has_deck) {
      description.sheets.push_back({[&](double x, double y) { return ground(x, y) + 5; }});
    }
    write_database(folder / "site.ufdb", description);
    return folder / "site.ufdb";
  }
  double side() const { return kCells * spacing; }

  /// Each vehicle has a ring of its own, and its tyres are pressed in by about a centimetre.
  Workload wheels(int vehicle, size_t ticks) const {
    const double centre = side() / 2, radius = side() * (0.2 + 0.01 * vehicle);
    const auto ring = [=](double metres) {
      const double angle = vehicle + metres / radius;
      return Point{centre + radius * std::cos(angle), centre + radius * std::sin(angle)};
    };
    Workload hubs = wheels_along(ring, kSpeed, ticks);
    uf::Cursor cursor = terrain.cursor();
    hubs.set_hub_heights([&](double x, double y) { return cursor.query(x, y, -INFINITY).z; });
    return hubs;
  }

  double spacing;
  testing::ScratchDir folder;
  testing::Served server;
  uf::Terrain terrain;
};

/// Wheels come in pairs, and a pair shares an axle.
uf_wheel wheel_of(const Workload& hubs, size_t at, int model) {
  const double across_x = hubs.x[at ^ 1] - hubs.x[at], across_y = hubs.y[at ^ 1] - hubs.y[at];
  return {sizeof(uf_wheel),
          {hubs.x[at], hubs.y[at], hubs.z_ref[at]},
          {across_x, across_y, kCamber},
          kRadius,
          kWidth,
          model};
}

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

/// The percentage of one core that the loop takes, its sleeping and waking included.
double paced_share(size_t ticks, const std::function<void(size_t tick)>& work) {
  Metronome metronome;
  const double start = thread_seconds();
  for (size_t tick = 0; tick < ticks; ++tick) {
    metronome.wait();
    work(tick);
  }
  return 100 * (thread_seconds() - start) / (static_cast<double>(ticks) / 1000);
}

void run_real_load(const Site& site, const std::string& name, size_t ticks) {
  std::vector<uf::Cursor> cursors;
  std::vector<Workload> hubs;
  for (int vehicle = 0; vehicle < kVehicles; ++vehicle) {
    cursors.push_back(site.terrain.cursor());
    hubs.push_back(site.wheels(vehicle, ticks));
  }
  const double share = paced_share(ticks, [&](size_t tick) {
    for (int vehicle = 0; vehicle < kVehicles; ++vehicle) {
      for (size_t at = tick * kWheels; at < (tick + 1) * kWheels; ++at) {
        const uf_contact contact =
            cursors[vehicle].wheel_contact(wheel_of(hubs[vehicle], at, UF_CONTACT_ENVELOPING));
        if ((contact.status & UF_DEGRADED) != 0 || !(contact.penetration > 0)) {
          throw std::runtime_error("a tyre lost the ground");
        }
      }
    }
  });
  report_at_most("80 tyres at 1 kHz, % of a core: " + name, share, 8);
}

void add_calls(Race& race, const std::string& name, const Workload& hubs, uf::Cursor& cursor) {
  for (const auto& [label, model] : {std::pair{"single point", UF_CONTACT_SINGLE_POINT},
                                     std::pair{"four points", UF_CONTACT_FOUR_POINT},
                                     std::pair{"enveloping", UF_CONTACT_ENVELOPING}}) {
    race.add_chunks(name + "/" + label, hubs, [&hubs, &cursor, chosen = model](size_t first) {
      for (size_t at = first; at < first + kChunk; ++at) {
        cursor.wheel_contact(wheel_of(hubs, at, chosen));
      }
    });
  }
}

void race_embree(Race& race, const HeightGrid& grid, const Site& linear, const Site& smooth) {
  const Embree embree(grid, Embree::kTriangles);
  const Workload hubs = linear.wheels(0, 1 << 15);
  uf::Cursor on_linear = linear.terrain.cursor(), on_smooth = smooth.terrain.cursor();
  add_calls(race, "linear", hubs, on_linear);
  add_calls(race, "smooth", hubs, on_smooth);

  race.add_points("Embree/ray down", hubs, [&embree](double x, double y, double z) {
    return embree.cast({float(x), float(y), float(z) + kRayStart}, {0, 0, -1}, kRayLength);
  });
  race.run();

  const auto compare = [&](const char* ours, const char* theirs, int rays) {
    fmt::print("{:<58} {:>9.2f}\n", fmt::format("{} x {} / {}", rays, theirs, ours),
               rays * race.nanoseconds(theirs) / race.nanoseconds(ours));
  };
  compare("linear/single point", "Embree/ray down", 2);
  compare("linear/four points", "Embree/ray down", 5);
  compare("linear/enveloping", "Embree/ray down", kEnvelopePoints);
}

void run(int argc, char** argv) {
  Race race(argc, argv);
  const auto ticks = static_cast<size_t>(1000 * number_option(argc, argv, "seconds", 5));
  const HeightGrid grid = fractal_grid(kCells + 1);
  const std::array<Variant, 5> variants{
      {{"1 m cells", SurfaceKind::linear, 0, false},
       {"1 m cells, smooth", SurfaceKind::smooth, 0, false},
       {"16 mm cells", SurfaceKind::linear, -6, false},
       {"16 mm cells, smooth", SurfaceKind::smooth, -6, false},
       {"1 m cells, under a deck", SurfaceKind::linear, 0, true}}};
  fmt::print("{:<58} {:>9.2f}\n", "An empty loop at 1 kHz, % of a core",
             paced_share(ticks, [](size_t /*tick*/) {}));
  for (const Variant& variant : variants) run_real_load(Site(grid, variant), variant.name, ticks);
  fmt::print("\n");
  race_embree(race, grid, Site(grid, variants[0]), Site(grid, variants[1]));
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] { run(argc, argv); });
}
