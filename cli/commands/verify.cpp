// underfoot verify: whether a database is whole, and true to its sources.

#include "compiler/verify/verify.hpp"

#include <map>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/input_argument.hpp"
#include "cli/output.hpp"
#include "cli/overwrite.hpp"
#include "cli/terminal_reporter.hpp"
#include "compiler/layout/recorded_layout.hpp"
#include "compiler/scene.hpp"

namespace underfoot::cli {
namespace {

void print_check(std::string_view name, const Check& check, std::string_view noun,
                 const std::string& more = "") {
  if (check.passed())
    return print("{:<10} ok      {}{}\n", name, counted(check.examined, noun), more);
  print("{:<10} FAILED  {} of {}{}\n", name, check.failed, counted(check.examined, noun), more);
  for (const std::string& problem : check.problems) print("  {}\n", printable(problem));
}

/// Parts of one zone are one row. If there are still many, the worst are shown.
void print_zones(const Correlation& found, const TerrainDescription& terrain) {
  constexpr size_t kMostRows = 20;
  using Row = std::pair<std::pair<std::string, int>, ErrorStatistics>;
  std::map<Row::first_type, ErrorStatistics> groups;
  for (size_t id = 0; id < found.zones.size(); ++id) {
    const Zone& zone = terrain.zones[id];
    if (found.zones[id].samples > 0) groups[{zone.name, -zone.level}].merge(found.zones[id]);
  }
  std::vector<Row> rows(groups.begin(), groups.end());
  if (rows.size() > kMostRows) {
    std::stable_sort(rows.begin(), rows.end(),
                     [](const Row& a, const Row& b) { return a.second.max > b.second.max; });
    rows.resize(kMostRows);
  }
  if (!rows.empty())
    print("\n{:>12} {:>10} {:>10}  {}\n", "spacing (m)", "max (m)", "RMS (m)", "zone");
  for (const auto& [zone, errors] : rows) {
    print("{:>12.6g} {:>10.5f} {:>10.5f}  {}\n", terrain.lattice.spacing(-zone.second), errors.max,
          errors.rms(), printable(zone.first));
  }
  if (groups.size() > rows.size())
    print("and {} more, which --json lists\n", groups.size() - rows.size());
}

void print_departures(const Departures& departures) {
  if (std::ranges::none_of(departures, &DepartureReport::found)) return;
  print("\n{:<22} {:>10} {:>10} {:>13} {:>13}\n", "left out or repaired", "area (m2)", "most (m)",
        "at x", "y");
  for (size_t kind = 0; kind < departures.size(); ++kind) {
    const auto& [area, found, at, height] = departures[kind];
    if (found)
      print("{:<22} {:>10.4g} {:>10.3f} {:>13.3f} {:>13.3f}\n", kDepartureNames[kind], area, height,
            at.x, at.y);
  }
}

void print_correlation(const Correlation& found, const TerrainDescription& terrain) {
  print_check("levels", found.layers, "sample");
  const ErrorStatistics& errors = found.errors;
  print("{:<10} {:<7} max {:.5f} m, RMS {:.5f} m, p99 {:.5f} m; {} over the tolerance of {} m\n",
        "heights", errors.over_tolerance == 0 ? "ok" : "FAILED", errors.max, errors.rms(),
        found.p99, counted(errors.over_tolerance, "sample"), found.tolerance);
  if (!found.worst.empty()) {
    print("\n{:>10} {:>13} {:>13} {:>11} {:>11} {:>6}\n", "worst (m)", "at x", "y", "source z",
          "compiled z", "zone");
  }
  for (const WorstPlace& place : found.worst) {
    print("{:>10.5f} {:>13.3f} {:>13.3f} {:>11.4f} {:>11.4f} {:>6}\n", place.error, place.at.x,
          place.at.y, place.source_z, place.database_z, place.zone);
  }
  print_zones(found, terrain);
  print_departures(found.departures);
}

void print_verification(const Verification& result) {
  if (!result.damage.empty())
    return print("{:<10} FAILED  {}\n", "tables", printable(result.damage));
  print_check("checksums", result.pages.checksums, "page");
  print_check("coverage", result.pages.coverage, "zone part");
  print_check("summaries", result.pages.summaries, "page");
  print_check("adjacency", result.adjacency, "list");
  std::string more = fmt::format(", largest gap {:.3f} mm", result.seams.largest_gap * 1000);
  if (result.seams.sheer_steps > 0) {
    more += fmt::format("; {} at sheer steps{}", result.seams.sheer_steps,
                        result.correlation ? "" : ", which only --against can confirm");
  }
  print_check("seams", result.seams.borders, "cell side", more);
  if (result.optional_parts.examined > 0) {
    print_check("parts", result.optional_parts, "optional part");
  }
  if (result.hazards.examined > 0) print_check("hazards", result.hazards, "leaf cell");
  if (result.correlation) print_correlation(*result.correlation, result.terrain);
}

class Verify : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Checks checksums, coverage, summaries, adjacency, seams and the hazard tree, and with\n"
        "--against the error against the sources. Exits 1 if a check fails, so it can gate a "
        "build.");
    syntax.positional("FILE", file_, "A compiled terrain (.ufdb)").required();
    input_.declare_as_option(syntax, "--against", "The layout or source that it was compiled from");
    syntax
        .option("--tolerance", "M", options_.tolerance,
                "The largest error allowed (default: the layout's, else the terrain's own)")
        .positive();
    syntax.option("--error-map", "OUT", options_.error_maps, "Write the errors as a .tif or a .png")
        .repeatable();
    syntax.flag("--json", json_, "Print one JSON object");
    syntax.example("underfoot verify site.ufdb");
    syntax.example("underfoot verify site.ufdb --against site.toml --error-map errors.png");
  }

  ExitStatus run() override {
    if (options_.tolerance && !input_.given()) {
      throw Error("--tolerance: there is nothing to compare with; give --against INPUT");
    }
    TerminalReporter reporter;
    std::optional<Scene> scene;
    if (input_.given()) {
      options_.against.emplace(scene.emplace(open_sources(reporter)));
      for (const auto& map : options_.error_maps) refuse_to_overwrite(scene->layout, map);
    }
    const Verification result = verify(file_, options_, reporter);
    reporter.wipe();
    if (json_) {
      print_json(verification_json(result));
    } else {
      print_verification(result);
      print("\n{}: {}\n", printable(file_.string()), result.passed() ? "ok" : "FAILED");
    }
    return result.passed() ? ExitStatus::done : ExitStatus::check_failed;
  }

  /// As the database was compiled: in its CRS, and with the flags that it records.
  Scene open_sources(Reporter& reporter) const {
    std::string crs;
    std::optional<Provenance> record;
    try {
      const Database database(file_);
      crs = database.terrain().crs;
      record = database.provenance();
    } catch (const Error& error) {
      // verify() tells a damaged file from a foreign one.
      if (error.fault() != Fault::format) throw;
    }
    Layout layout = record ? read_input_as_recorded(input_.path(), input_.flags(), record->layout)
                           : input_.layout();
    if (!layout.crs && !crs.empty()) layout.crs = crs;
    return open_scene(layout, reporter);
  }

  std::filesystem::path file_;
  InputArgument input_;
  VerifyOptions options_;
  bool json_ = false;
};

const Registration<Verify> kVerify(Topic::inspect, "verify",
                                   "Check a terrain, and measure it against its sources");

}  // namespace
}  // namespace underfoot::cli
