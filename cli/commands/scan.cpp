// underfoot scan: recommends the zones that hold a tolerance.

#include "base/error.hpp"
#include "base/os/replacing_file.hpp"
#include "cli/command.hpp"
#include "cli/input_argument.hpp"
#include "cli/output.hpp"
#include "cli/terminal_reporter.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/plan/zone_survey.hpp"
#include "compiler/readback/raster_files.hpp"
#include "compiler/recommendation.hpp"

namespace underfoot::cli {
namespace {

namespace fs = std::filesystem;

Json recommendation_json(const Lattice& lattice, const Scan& advice) {
  if (advice.zones.empty()) return {};
  Json zones = Json::array();
  for (const ZoneRequest& zone : advice.zones) {
    zones.push(Json::object({{"bounds", zone.box}, {"spacing", lattice.spacing(zone.level)}}));
  }
  return Json::object({{"spacing", lattice.spacing(advice.zones.back().level)},
                       {"zones", std::move(zones)},
                       {"steps", rough_places_json(advice.rough)}});
}

Json survey_json(const Scene& scene, const ZoneSpec& zone) {
  const ZoneSurvey survey = survey_zone(scene, zone);
  Json materials = Json::array(), errors = Json::array();
  for (const auto& [material, share] : survey.materials) {
    const std::string& name = scene.materials[material].name;
    materials.push(Json::object({{"name", name}, {"share", share}}));
  }
  for (const SpacingError& error : survey.errors) {
    errors.push(Json::object({{"spacing", error.spacing},
                              {"posts", error.posts},
                              {"max_error", error.max_error},
                              {"over_tolerance", error.over_tolerance},
                              {"sampled", error.sampled}}));
  }
  return Json::object(
      {{"name", zone.name},
       {"bounds", zone.bounds},
       {"spacing", zone.spacing},
       {"tolerance", scene.layout.tolerance},
       {"sources", Json::array_of(survey.sources)},
       {"height_range",
        survey.lowest ? Json::array_of(std::array{survey.lowest, survey.highest}) : Json()},
       {"materials", std::move(materials)},
       {"errors", std::move(errors)},
       {"recommendation", recommendation_json(scene.lattice, survey.advice)}});
}

void print_forecast(const Scene& scene, const Forecast& forecast) {
  print("{}, {}, {}, about {}\n", counted(forecast.zones, "zone"), counted(forecast.pages, "page"),
        counted(forecast.posts, "post"), size_text(forecast.bytes));
  double area = 0;
  for (const auto& [level, share] : forecast.levels) area += share.area;
  print("\n{:>12} {:>8} {:>10}\n", "spacing (m)", "zones", "area (%)");
  for (auto row = forecast.levels.rbegin(); row != forecast.levels.rend(); ++row) {
    print("{:>12.6g} {:>8} {:>10.3g}\n", scene.lattice.spacing(row->first), row->second.zones,
          100 * row->second.area / area);
  }
}

void print_rough_places(std::span<const RoughPlace> places) {
  constexpr size_t kMostRows = 5;
  if (places.empty()) return;
  print("\n{:>10} {:>13} {:>13}  {}\n", "rough (m)", "at x", "y", "extent (m)");
  for (const auto& [at, error, bounds, area] : places.first(std::min(places.size(), kMostRows))) {
    print("{:>10.3f} {:>13.3f} {:>13.3f}  {:.1f} x {:.1f}\n", error, at.x, at.y, bounds.width(),
          bounds.height());
  }
  if (places.size() > kMostRows)
    print("and {} more, which --json lists\n", places.size() - kMostRows);
}

class ScanCommand : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Writes a layout that compiles to what `compile --tolerance` would make, predicts the\n"
        "size of that file, and lists the places where no allowed spacing holds the tolerance.");
    input_.declare(syntax);
    syntax.option("-o,--output", "LAYOUT", output_, "The layout (.toml) to write").required();
    syntax.option("--zones", "DIR", zones_, "Write a JSON file here for each [[zone]] of INPUT");
    syntax.flag("--json", json_, "Print one JSON object");
    syntax.example("underfoot scan lidar.tif --tolerance 0.05 -o site.toml");
  }

  ExitStatus run() override {
    TerminalReporter reporter;
    const Layout layout = layout_to_scan(reporter);
    ReplacingFile file(output_);
    const Scene scene = open_scene(layout, reporter);
    const Scan scan = scan_source(scene, reporter);
    const Forecast forecast = forecast_database(scene, scan.zones);
    const std::string text = layout_text(recommended_layout(scene, scan), output_.parent_path());
    if (text.size() > kMaxLayoutBytes) {
      throw Error(
          fmt::format("{}: {} zones are too many for a layout; give a larger tolerance or "
                      "min_spacing, or use `compile --tolerance`",
                      output_.string(), scan.zones.size()));
    }
    file.append(text);
    const std::vector<std::string> zone_files = write_zone_files(scene, reporter);
    file.commit();
    reporter.wipe();

    if (json_) {
      print_json(Json::object({{"layout", output_.string()},
                               {"tolerance", scan.tolerance},
                               {"zones", forecast.zones},
                               {"pages", forecast.pages},
                               {"posts", forecast.posts},
                               {"bytes", forecast.bytes},
                               {"steps", rough_places_json(scan.rough)},
                               {"zone_files", Json::array_of(zone_files)}}));
    } else {
      print("{} holds {} m with ", printable(output_.string()), scan.tolerance);
      print_forecast(scene, forecast);
      print_rough_places(scan.rough);
    }
    return ExitStatus::done;
  }

  Layout layout_to_scan(Reporter& reporter) const {
    if (format_of(output_) != ".toml") {
      throw Error(output_.string() + ": a layout is known by its extension; end the name in .toml");
    }
    std::error_code missing;
    if (fs::equivalent(input_.path(), output_, missing)) {
      throw Error(output_.string() + ": is INPUT, whose comments would be lost; name another file");
    }
    Layout layout = input_.layout();
    if (!layout.tolerance) {
      throw Error(input_.path().string() + ": there is no tolerance to hold; give --tolerance M");
    }
    const size_t earlier = std::erase_if(
        layout.zones, [](const ZoneSpec& zone) { return zone.name == kScannedZoneName; });
    if (earlier > 0) {
      reporter.note(fmt::format("{}: replacing {} named '{}'; rename one to keep it",
                                input_.path().string(), counted(earlier, "zone"),
                                kScannedZoneName));
    }
    return layout;
  }

  std::vector<std::string> write_zone_files(const Scene& scene, Reporter& reporter) const {
    if (zones_.empty()) return {};
    std::error_code failure;
    fs::create_directories(zones_, failure);
    if (failure) {
      throw Error(zones_.string() + ": cannot be made a folder: " + failure.message() +
                  "; choose another for --zones");
    }
    const std::vector<ZoneSpec>& zones = scene.layout.zones;
    if (zones.empty()) {
      reporter.warn(input_.path().string() + ": has no [[zone]], so --zones writes nothing");
    }
    std::vector<std::string> paths = zone_file_names(zones);
    for (size_t k = 0; k < zones.size(); ++k) {
      paths[k] = zones_ / (paths[k] + ".json");
      replace_file(paths[k], survey_json(scene, zones[k]).text() + "\n");
      reporter.progress("surveying zones", k + 1, zones.size());
    }
    return paths;
  }

  InputArgument input_;
  fs::path output_, zones_;
  bool json_ = false;
};

const Registration<ScanCommand> kScan(Topic::build, "scan",
                                      "Recommend the zones that hold a height tolerance");

}  // namespace
}  // namespace underfoot::cli
