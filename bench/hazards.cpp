// Floods, retreats and fires from event to published, beside a scanline fill of the same leaves.
//
//   bench_hazards [--cache=FOLDER] [--km2=N] [--rivers=PERCENT] [--runs=N]
//
// Making the nine terrains takes minutes; --cache keeps them. --km2 and --rivers choose among them.
#include "runtime/hazards/hazards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "bench/support/program.hpp"
#include "bench/support/scanline.hpp"
#include "bench/support/timing.hpp"
#include "format/database.hpp"
#include "format/hazard_tree.hpp"
#include "runtime/api/host.hpp"
#include "shm/overlay_writer.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.hpp"

using namespace underfoot;
using namespace underfoot::bench;

namespace {

constexpr double kLeafMetres = 8;

struct Landscape {
  int km2, river_percent, forest_percent;
};

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

std::filesystem::path database_of(const Landscape& land, const std::filesystem::path& cache) {
  const auto folder =
      cache / fmt::format("{}-{}-{}", land.km2, land.river_percent, land.forest_percent);
  std::filesystem::path database = folder.string() + ".ufdb";
  const auto run = [](const testing::Words& arguments) {
    const testing::Finished done = testing::run_underfoot(arguments);
    require(done.status == 0, done.err);
  };
  if (exists(database)) return database;
  if (!exists(folder / "layout.toml")) {
    const auto text = [](double number) { return fmt::format("{}", number); };
    run({"generate", "-o", folder, "--size", text(std::sqrt(land.km2) * 1000), "--spacing",
         text(kLeafMetres), "--erode", "0", "--water", "0.02", "--rivers",
         text(land.river_percent / 100.0), "--forest", text(land.forest_percent / 100.0)});
  }
  run({"compile", folder / "layout.toml", "-o", database});
  return database;
}

double milliseconds_of(const std::function<void()>& work) {
  return 1000 * seconds_to(work);
}

class Contest {
 public:
  Contest(const std::filesystem::path& path, int runs)
      : database_(path),
        host_(open_embedded(path.c_str(), uf_options{})),
        hazards_(database_),
        load_ms_(milliseconds_of([&] { hazards_.tree(); })),
        peer_(hazards_.tree()),
        runs_(runs) {}

  /// Returns the least ratio for each kind of event.
  std::map<std::string, double> run() {
    fmt::print("  the tree: {:.0f} ms to read, {:.1f} bytes a leaf\n", load_ms_,
               static_cast<double>(hazards_.tree().memory_bytes()) / leaves());
    fmt::print("  {:24} {:>9} {:>9} {:>9} {:>7}\n", "", "of leaves", "ours, ms", "scanline",
               "ratio");
    for (const double stage : {2.5, 5.0}) {
      race("flood", fmt::format("to {} m", stage), {}, flood(stage), [&] { peer_.flood(stage); });
      check_flood();
    }
    race("retreat", "from 5 to 2.5 m", 5, flood(2.5), [&] { peer_.clear(), peer_.flood(2.5); });
    check_flood();
    for (const double stage : {2.5, 5.0}) {
      race("retreat", fmt::format("from {} m", stage), stage, {.kind = EventKind::retreat},
           [&] { peer_.clear(); });
      check_flood();
    }
    race_fires("fire in a wood", kDefaultMinDensity);
    // Rivers cut the forest into small woods. A fire in all vegetation crosses the map.
    race_fires("fire in all cover", 0.04);
    return least_ratios_;
  }

 private:
  static Event flood(double stage) {
    return {.kind = EventKind::flood, .id = "rivers", .stage = stage};
  }

  double leaves() { return static_cast<double>(hazards_.tree().grid().cells.area()); }

  void publish(const Event& event) {
    hazards_.apply(event);
    publish_overlay(host_->view(), hazards_.overlay(), hazards_.generation());
  }

  /// Takes turns, so that neither finds its data in the cache, and prints the medians.
  void race(const std::string& kind, const std::string& name, std::optional<double> stage_before,
            const Event& event, const std::function<void()>& by_peer) {
    std::vector<double> ours, theirs;
    for (int run = 0; run < runs_; ++run) {
      publish({.kind = EventKind::reset});
      if (stage_before) publish(flood(*stage_before));
      peer_.clear();
      if (stage_before) peer_.flood(*stage_before);
      theirs.push_back(milliseconds_of(by_peer));
      ours.push_back(milliseconds_of([&] { publish(event); }));
    }
    const double our_ms = median(ours), their_ms = median(theirs);
    const HazardTotals totals = hazards_.totals();
    fmt::print("  {:24} {:7.1f} % {:9.3f} {:9.3f} {:7.1f}\n", kind + " " + name,
               100 * (totals.flooded_leaves + static_cast<double>(totals.burned_leaves)) / leaves(),
               our_ms, their_ms, their_ms / our_ms);
    double& least = least_ratios_.try_emplace(kind, INFINITY).first->second;
    least = std::min(least, their_ms / our_ms);
  }

  void race_fires(const std::string& kind, double min_density) {
    peer_.choose_fuel(hazards_.tree(), static_cast<uint8_t>(std::lround(min_density * 255)));
    const LeafGrid& grid = hazards_.tree().grid();
    const LeafIndex start = peer_.middle_of_largest_wood();
    Event fire{.kind = EventKind::fire,
               .at = database_.terrain().lattice.post(grid.level, grid.cells.x0 + start.x + 0.5,
                                                      grid.cells.y0 + start.y + 0.5),
               .min_density = min_density};
    uint64_t reach = 0;
    race(kind, "100 %", {}, fire, [&] { reach = peer_.burn(start); });
    check_burn(reach);

    // The peer must count what is in reach too, but is told where the burn ends.
    for (const int percent : {33, 66}) {
      fire.fraction = percent / 100.0;
      publish({.kind = EventKind::reset});
      publish(fire);
      peer_.fence_in(hazards_.overlay().burned);
      race(kind, fmt::format("{} %", percent), {}, fire,
           [&] { peer_.burn(start), peer_.burn_again_inside_fence(start); });
      check_burn(std::llround(*fire.fraction * static_cast<double>(reach)));
    }
  }

  void check_flood() {
    const auto floods = hazards_.overlay().floods;
    if (!floods.empty()) peer_.cross_saddles(hazards_.tree(), floods[0].height);
    require(peer_.equals(floods.empty() ? LeafSetView{} : floods[0].wet, true),
            "the two floods differ");
  }

  void check_burn(uint64_t wanted) {
    require(peer_.equals(hazards_.overlay().burned, false) && peer_.count() == wanted,
            "the two burns differ");
  }

  Database database_;
  std::unique_ptr<Host> host_;
  Hazards hazards_;
  double load_ms_;
  ScanlinePeer peer_;
  int runs_;
  std::map<std::string, double> least_ratios_;
};

void run(int argc, char** argv) {
  const testing::ScratchDir scratch;
  const std::filesystem::path cache = text_option(argc, argv, "cache").value_or(scratch.path());
  std::filesystem::create_directories(cache);
  const int runs = std::max(1, static_cast<int>(number_option(argc, argv, "runs", 7)));
  std::map<std::string, double> least_ratios;
  for (const int km2 : {64, 256, 1024}) {
    for (const Landscape land : {Landscape{km2, 8, 16}, {km2, 16, 31}, {km2, 32, 64}}) {
      if (number_option(argc, argv, "km2", km2) != km2 ||
          number_option(argc, argv, "rivers", land.river_percent) != land.river_percent) {
        continue;
      }
      fmt::print("{} km2, rivers {} %, forest {} %\n", km2, land.river_percent,
                 land.forest_percent);
      for (const auto& [kind, ratio] : Contest(database_of(land, cache), runs).run()) {
        if (km2 != 1024) continue;
        double& least = least_ratios.try_emplace(kind, ratio).first->second;
        least = std::min(least, ratio);
      }
    }
  }
  for (const auto& [kind, ratio] : least_ratios) {
    report_at_least(kind + " on 1024 km2, the least ratio", ratio,
                    kind == "fire in a wood" ? 1 : 4);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] { run(argc, argv); });
}
