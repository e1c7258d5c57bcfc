// underfoot query: what is under some points.

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/points_argument.hpp"
#include "cli/sample_csv.hpp"
#include "cli/terminal_reporter.hpp"
#include "cli/terrain_argument.hpp"
#include "cli/tools/query/exact_answers.hpp"

namespace underfoot::cli {
namespace {

class Query : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Prints CSV: x,y,z,nx,ny,nz,material,friction,layer,water_depth,overlay,status.\n"
        "Waits for the pages that it needs, so the answers are exact.");
    terrain_.declare(syntax);
    syntax.positional("X", x_, "Metres east, in the terrain's coordinates; or latitude");
    syntax.positional("Y", y_, "Metres north; or longitude");
    syntax.positional("Z", z_, "Take the surface under this height (default: the top one)");
    syntax.option("--points", "FILE", file_, "CSV, GeoJSON or GPX; - is CSV on standard input");
    declare_point_file(syntax, coordinates_);
    syntax.example("underfoot query site.ufdb 217995 4370055");
    syntax.example("underfoot query site.ufdb --latlon 39.4327 -120.2771");
    syntax.example("underfoot query --attach site --points points.csv");
  }

  ExitStatus run() override {
    if (file_.empty() ? !y_ : x_.has_value()) {
      throw Error("give either X Y [Z] or --points FILE (see `underfoot query --help`)");
    }
    const uf::Terrain terrain = terrain_.open();
    const std::vector<PointRow> points = points_on(frame_of(terrain));
    const ExactAnswers answers = exact_answers(terrain, points);
    if (answers.coarse > 0) {
      print_message("warning", fmt::format("{} flagged as coarse: {}",
                                           counted(answers.coarse, "answer"), answers.cause));
    }

    const SampleCsv csv(terrain);
    write_output(SampleCsv::kHeader);
    std::string row;
    for (size_t i = 0; i < points.size(); ++i) {
      row.clear();
      csv.append(points[i].x, points[i].y, answers.samples[i], row);
      write_output(row);
    }
    return ExitStatus::done;
  }

  std::vector<PointRow> points_on(const TerrainFrame& frame) const {
    TerminalReporter reporter;
    std::vector<PointRow> points = x_ && y_
                                       ? std::vector{typed_point({*x_, *y_, z_.value_or(uf::kTop)},
                                                                 "X Y", coordinates_, frame)}
                                       : read_terrain_points(file_, coordinates_, frame, reporter);
    if (points.empty())
      reporter.warn((file_ == "-" ? "standard input" : file_.string()) + ": it has no points");
    if (coordinates_.latlon || !coordinates_.crs.empty()) return points;
    if (const std::string cause = likely_misreading(points, frame); !cause.empty()) {
      reporter.warn("outside the terrain: " + cause);
    }
    return points;
  }

  TerrainArgument terrain_;
  PointOptions coordinates_;
  std::optional<double> x_, y_, z_;
  std::filesystem::path file_;
};

const Registration<Query> kQuery(Topic::inspect, "query",
                                 "Print the height, normal and material at points");

}  // namespace
}  // namespace underfoot::cli
