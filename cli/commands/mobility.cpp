// underfoot mobility: where a vehicle can go, and how fast.

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/overwrite.hpp"
#include "cli/terminal_reporter.hpp"
#include "cli/terrain_argument.hpp"
#include "compiler/export/mobility_files.hpp"
#include "compiler/readback/raster_files.hpp"

namespace underfoot::cli {
namespace {

/// Areas are in square metres.
struct MobilityTotals {
  double go_area = 0, area = 0, mean_speed = 0;
  std::array<double, UF_LIMIT_OUTSIDE> no_go_areas{};

  explicit MobilityTotals(const uf_mobility& map) {
    std::array<size_t, kLimitWords.size()> stopped{};
    size_t going = 0;
    for (size_t k = 0; k < map.columns * map.rows; ++k) {
      mean_speed += map.speed[k];
      map.speed[k] > 0 ? ++going : ++stopped[map.limit[k]];
    }
    mean_speed /= static_cast<double>(std::max<size_t>(going, 1));
    const double pixel = map.spacing * map.spacing;
    area = go_area = static_cast<double>(going) * pixel;
    for (size_t limit = 0; limit < no_go_areas.size(); ++limit) {
      area += no_go_areas[limit] = static_cast<double>(stopped[limit]) * pixel;
    }
  }

  double percent(double part) const { return part > 0 ? 100 * part / area : 0; }
};

class MobilityCommand : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Slope, soil, vegetation, water, fire, weather and earthworks count. The extension of OUT\n"
        "chooses the format:\n"
        "  .tif  band 1 is the speed in m/s, 0 for no-go. Band 2 is what limits it: 0 nothing,\n"
        "        1 slope, 2 soil, 3 vegetation, 4 water, 5 fire, 6 surface, 7 power, 8 obstacle,\n"
        "        9 no terrain\n"
        "  .png  a picture of both, with a legend\n"
        "Example vehicles are installed in share/underfoot/vehicles.");
    terrain_.declare(syntax);
    syntax
        .option("--vehicle", "FILE", vehicle_, "Its mass, wheels, power, width and limits, as TOML")
        .required();
    syntax.option("-o,--output", "OUT", output_, "The file to write").required();
    syntax.option("--bounds", "XMIN,YMIN,XMAX,YMAX", bounds_, "Only this part");
    syntax
        .option("--spacing", "M", spacing_,
                "The size of a pixel (default: a leaf, or less on roads)")
        .positive();
    syntax.flag("--json", json_, "Print one JSON object");
    syntax.example("underfoot mobility site.ufdb --vehicle truck.toml -o truck.png");
    syntax.example("underfoot mobility --attach site --vehicle truck.toml -o now.tif");
  }

  ExitStatus run() override {
    const std::string format = format_of(output_);
    if (format != ".tif" && format != ".png") {
      throw Error(output_.string() + ": the extension chooses the format; use .tif or .png");
    }
    terrain_.refuse_to_overwrite(output_);
    refuse_to_overwrite(vehicle_, output_);
    const uf_vehicle vehicle = uf::load_vehicle(vehicle_);
    const uf::Terrain terrain = terrain_.open();

    auto request = uf::sized<uf_mobility_request>();
    request.vehicle = &vehicle;
    request.spacing = spacing_;
    std::ranges::copy(std::array{bounds_.xmin, bounds_.ymin, bounds_.xmax, bounds_.ymax},
                      request.bounds);
    const uf::Mobility map = terrain.mobility(request);
    TerminalReporter reporter;
    if (spacing_ > 0 && std::abs(map->spacing / spacing_ - 1) > 1e-4) {
      reporter.note(
          fmt::format("the spacing is {:.6g} m: a pixel is a leaf, or a half, a quarter "
                      "and so on of one",
                      map->spacing));
    }
    format == ".tif" ? write_mobility_geotiff(output_, *map, terrain.info().crs, reporter)
                     : write_mobility_picture(output_, *map, vehicle.max_speed, terrain);
    reporter.wipe();
    json_ ? print_json(report_json(*map)) : print_report(*map);
    return ExitStatus::done;
  }

  Json report_json(const uf_mobility& map) const {
    const MobilityTotals totals(map);
    Json no_go = Json::object();
    for (size_t limit = 1; limit < totals.no_go_areas.size(); ++limit) {
      no_go.set(kLimitWords[limit], totals.no_go_areas[limit]);
    }
    return Json::object(
        {{"output", output_.string()},
         {"bounds", Box{map.bounds[0], map.bounds[1], map.bounds[2], map.bounds[3]}},
         {"spacing", map.spacing},
         {"columns", map.columns},
         {"rows", map.rows},
         {"generation", map.generation},
         {"go_area", totals.go_area},
         {"mean_speed", totals.mean_speed},
         {"no_go_area", no_go}});
  }

  void print_report(const uf_mobility& map) const {
    const MobilityTotals totals(map);
    print("{}: {} x {} pixels of {:.6g} m, generation {}\n", printable(output_.string()),
          map.columns, map.rows, map.spacing, map.generation);
    print_row("go", fmt::format("{:.3g} %, at a mean of {:.1f} m/s", totals.percent(totals.go_area),
                                totals.mean_speed));
    const char* label = "no-go";
    for (size_t limit = 0; limit < totals.no_go_areas.size(); ++limit) {
      if (totals.no_go_areas[limit] == 0) continue;
      print_row(std::exchange(label, ""),
                fmt::format("{:.3g} % {}", totals.percent(totals.no_go_areas[limit]),
                            kLimitWords[limit]));
    }
  }

  TerrainArgument terrain_;
  std::filesystem::path vehicle_, output_;
  Box bounds_;
  double spacing_ = 0;
  bool json_ = false;
};

const Registration<MobilityCommand> kMobility(Topic::run, "mobility",
                                              "Map where a vehicle can go, and how fast");

}  // namespace
}  // namespace underfoot::cli
