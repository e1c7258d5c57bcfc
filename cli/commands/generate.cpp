// underfoot generate: a landscape as GIS files, or a world with no edge.

#include <algorithm>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/terminal_reporter.hpp"
#include "compiler/generate/generated_files.hpp"

namespace underfoot::cli {
namespace {

class Generate : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Writes elevation.tif, landcover.tif, rivers.tif and layout.toml into a folder, or with\n"
        "--endless one small .ufdb file. The same seed and options give the same bytes.");
    syntax.option("-o,--output", "PATH", output_, "The folder, or with --endless the file")
        .required();
    syntax.flag("--endless", endless_, "Make a world with no edge");
    syntax.option("--seed", "N", land_.seed, "Chooses the terrain (default 1)");
    syntax.option("--spacing", "M", spacing_, "Between posts (default 4; endless 1)");
    syntax.option("--relief", "M", land_.relief,
                  "From the water to the summit (default by --mountains; endless 100)");
    syntax.option("--water", "R", land_.water, "The share of the area in lakes (default 0.2)");
    syntax.option("--forest", "R", land_.forest, "The share of the area in forest (default 0.3)");
    finite(syntax, "--size", "M", land_.size, "The length of a side (default 4096)");
    finite(syntax, "--mountains", "R", land_.mountains,
           "The ratio of height to base (default 0.85)");
    finite(syntax, "--smoothing", "L", land_.smoothing,
           "The averaging mask, in cells (default 16)");
    finite(syntax, "--rivers", "R", land_.rivers, "The share of the area in rivers (default 0.02)");
    finite(syntax, "--erode", "N", land_.erode,
           "Drops of rain (default one a post, up to 2097152)");
    finite(syntax, "--erodibility", "R", land_.erodibility, "0 to 1 (default 0.5)");
    finite(syntax, "--uplift", "M", land_.uplift,
           "How far the summit rises as it erodes (default 0)");
    finite(syntax, "--climate", "R", land_.climate, "-1 grows dry, 1 twice as wet (default 0)");
    syntax.option("--threads", "N", threads_, "Default: every core").between(1, 1024);
    syntax.example("underfoot generate -o hills --seed 7 --size 2048 --relief 80");
    syntax.example("underfoot generate --endless -o world.ufdb --seed 7");
  }

  /// An option that an endless world does not have.
  template <class Target>
  void finite(Syntax& syntax, const char* name, const char* value, Target& target,
              const char* help) {
    syntax.option(name, value, target, help).actions.emplace_back([this, name](const std::string&) {
      finite_given_.emplace_back(name);
    });
  }

  ExitStatus run() override {
    if (endless_) {
      write_world();
    } else {
      write_folder();
    }
    return ExitStatus::done;
  }

  void write_world() const {
    if (!finite_given_.empty()) {
      throw Error(finite_given_.front() +
                  ": does not apply to --endless, which takes --seed, --spacing, --relief, --water "
                  "and --forest");
    }
    EndlessOptions world;
    world.seed = land_.seed;
    world.spacing = spacing_.value_or(world.spacing);
    world.relief = land_.relief.value_or(world.relief);
    world.water = land_.water;
    world.forest = land_.forest;
    const WrittenDatabase written = write_endless_world(world, output_);
    print("{}: an endless world at {} m, {}\n", printable(output_.string()), world.spacing,
          size_text(written.bytes));
  }

  void write_folder() {
    if (output_.extension() == ".ufdb") {
      throw Error(output_.string() +
                  ": a landscape is a folder of files to compile; name a folder, or add --endless");
    }
    land_.spacing = spacing_.value_or(land_.spacing);
    const LandscapeOptions options = resolved(land_);
    prepare_landscape_folder(output_);
    TerminalReporter reporter;
    const Landscape land = generate_landscape(options, reporter, threads_);
    const std::filesystem::path layout = write_landscape(land, land_, output_, reporter);
    reporter.wipe();
    print("{}: {} x {} posts at {} m, heights 0 to {:.1f} m\n", printable(layout.string()),
          land.heights.width(), land.heights.height(), land.spacing,
          *std::max_element(land.heights.begin(), land.heights.end()));
  }

  std::filesystem::path output_;
  bool endless_ = false;
  LandscapeOptions land_;
  std::optional<double> spacing_;
  int threads_ = 0;
  std::vector<std::string> finite_given_;
};

const Registration<Generate> kGenerate(Topic::build, "generate",
                                       "Make a landscape, or a world with no edge");

}  // namespace
}  // namespace underfoot::cli
