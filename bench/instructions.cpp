// The longest path through uf_query, in instructions, for each kind of query. It runs itself under
// Valgrind's callgrind, and counts every call on its own.
#include <fmt/format.h>

#include <valgrind/callgrind.h>
#include <map>

#include <csignal>
#include <random>
#include <sstream>

#include "bench/support/program.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.hpp"

using namespace underfoot;
using namespace underfoot::bench;

namespace {

constexpr int kZonesAcross = 140, kSamples = 200;
constexpr double kZoneSide = 4, kSide = kZonesAcross * kZoneSide;
/// East of this line, pages have the most sheets that there can be.
constexpr double kStackedFrom = 512;

/// 19,600 zones at three spacings.
testing::AnalyticTerrain patchwork(SurfaceKind surface) {
  testing::AnalyticTerrain terrain{{}, {}, {}, surface};
  for (int zone = 0; zone < kZonesAcross * kZonesAcross; ++zone) {
    const int column = zone % kZonesAcross, row = zone / kZonesAcross;
    const double x = column * kZoneSide, y = row * kZoneSide;
    terrain.zones.push_back({{x, y, x + kZoneSide, y + kZoneSide}, (column + row) % 3 - 1});
  }
  // The highest comes first, which gives the general path's sort the most to do.
  for (int sheet = kMaxSheets - 1; sheet >= 0; --sheet) {
    terrain.sheets.push_back(
        {[=](double x, double y) { return 3.0 * sheet + 0.01 * (x + y); },
         [=](double x, double) { return sheet == 0 || x > kStackedFrom ? 0 : cell::kAbsent; }});
  }
  return terrain;
}

void count_queries(const std::string& resident_server, const std::string& stalled_server) {
  uf::Cursor resident = uf::Terrain::attach(resident_server).cursor();
  uf::Cursor starved = uf::Terrain::attach(stalled_server).cursor();
  const auto count = [](const char* kind, uf::Cursor& cursor, Point at, double z_ref,
                        uint32_t status) {
    CALLGRIND_ZERO_STATS;
    if (cursor.query(at.x, at.y, z_ref).status != status) throw std::runtime_error(kind);
    CALLGRIND_DUMP_STATS_AT(kind);
  };
  const auto settle = [&](Point at) {
    for (int query = 0; query < 8; ++query) resident.query(at.x, at.y);
  };
  const auto next_cell = [](Point at) {
    return Point{std::fmod(at.x, kZoneSide) < 2 ? at.x + 2 : at.x - 2, at.y};
  };
  std::mt19937 random(1);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  for (int sample = 0; sample < kSamples; ++sample) {
    const Point plain{between(0, kStackedFrom - 10), between(0, kSide)};
    const Point stacked{between(kStackedFrom + 1, kSide), between(0, kSide)};
    count("a teleport", resident, plain, uf::kTop, 0);
    settle(plain);
    count("the same cell", resident, plain, uf::kTop, 0);
    count("a new cell", resident, next_cell(plain), uf::kTop, 0);
    count("a change of zone", resident, {plain.x + kZoneSide, plain.y}, uf::kTop, 0);
    count("a teleport onto 16 sheets", resident, stacked, uf::kTop, 0);
    settle(stacked);
    count("the same cell of 16 sheets", resident, stacked, uf::kTop, 0);
    count("a new cell of 16 sheets", resident, next_cell(stacked), uf::kTop, 0);
    count("under 16 sheets, flagged", resident, stacked, -100, UF_BELOW);
    count("a teleport and a miss", starved, plain, uf::kTop, UF_COARSE);
    count("a teleport and a miss on 16 sheets", starved, stacked, uf::kTop, UF_COARSE);
    resident.query(plain.x, plain.y);
    count("a teleport under 16 sheets, flagged", resident, stacked, -100, UF_BELOW);
  }
}

/// The most instructions that any dump of each kind has.
std::map<std::string, uint64_t> longest_paths(const std::string& dumps) {
  constexpr std::string_view kTrigger = "desc: Trigger: Client Request: ", kTotal = "totals: ";
  std::map<std::string, uint64_t> longest;
  std::istringstream lines(dumps);
  std::string kind;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kTrigger)) kind = line.substr(kTrigger.size());
    if (!line.starts_with(kTotal) || kind.empty()) continue;
    uint64_t& most = longest[std::exchange(kind, {})];
    most = std::max<uint64_t>(most, std::stoull(line.substr(kTotal.size())));
  }
  return longest;
}

void measure(SurfaceKind surface) {
  const testing::ScratchDir folder;
  write_database(folder / "patchwork.ufdb", patchwork(surface));
  const testing::Served resident(folder / "patchwork.ufdb");
  testing::Served stalled(folder / "patchwork.ufdb", {"--memory", "8M"});
  stalled.process().signal(SIGSTOP);
  const testing::Finished run = testing::run_process(
      {"valgrind", "--tool=callgrind", "--toggle-collect=uf_query", "--combine-dumps=yes",
       "--callgrind-out-file=" + (folder / "dumps").string(),
       std::filesystem::read_symlink("/proc/self/exe"), "--resident=" + resident.name(),
       "--stalled=" + stalled.name()});
  if (run.status != 0) throw std::runtime_error("valgrind: " + run.err);
  fmt::print("{}:\n", surface == SurfaceKind::linear ? "linear" : "smooth");
  for (const auto& [kind, most] : longest_paths(testing::read_file(folder / "dumps"))) {
    fmt::print("  {:<40}{:>6}\n", kind, most);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] {
    if (const auto resident = text_option(argc, argv, "resident")) {
      return count_queries(*resident, text_option(argc, argv, "stalled").value());
    }
    measure(SurfaceKind::linear);
    measure(SurfaceKind::smooth);
  });
}
