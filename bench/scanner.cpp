// The posts that the scanner saves against the coarsest uniform grid that holds the same tolerance.
// `verify` judges both. With no arguments it takes the real data; else: INPUT TOLERANCE [KEY
// VALUE]...
#include <fmt/format.h>

#include <chrono>
#include <string>
#include <vector>

#include "compiler/compile.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/plan/scanner.hpp"
#include "compiler/plan/zoning.hpp"
#include "compiler/verify/verify.hpp"
#include "tests/support/files.hpp"

namespace {

using namespace underfoot;
using std::filesystem::path;

/// A larger uniform grid is not built, and the saving is then a lower bound.
constexpr uint64_t kMostPostsBuilt = 150'000'000;

struct Trial {
  CompileResult size;
  double max_error = 0;
  bool holds = false;
};

Trial trial_of(const Scene& scene) {
  const testing::ScratchDir dir;
  Reporter quiet;
  const CompileResult size = compile(scene, dir / "site.ufdb", {}, quiet);
  const Verification result = verify(dir / "site.ufdb", {BuildInput(scene), {}, {}}, quiet);
  return {size, result.correlation ? result.correlation->errors.max : 0, result.passed()};
}

void print_trial(const std::string& grid, const Trial& trial) {
  fmt::print("  {:<22} {:>11} {:>7} {:>7} {:>11} {:>9.4f}  {}\n", grid, trial.size.posts,
             trial.size.zones, trial.size.pages, trial.size.bytes, trial.max_error,
             trial.holds ? "yes" : "no");
  std::fflush(stdout);
}

/// Returns whether the scanned database holds the tolerance.
bool compare(const path& input, const InputFlags& flags) {
  Reporter quiet;
  Scene scene = open_scene(read_input(input, flags), quiet);
  const auto start = std::chrono::steady_clock::now();
  const Scan scan = scan_source(scene, quiet);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  fmt::print("{} at {} m, scanned in {:.2f} s\n", input.filename().string(), scan.tolerance,
             taken.count());
  fmt::print("  {:<22} {:>11} {:>7} {:>7} {:>11} {:>9}  {}\n", "grid", "posts", "zones", "pages",
             "bytes", "max (m)", "holds");
  const Trial scanned = trial_of(scene);
  print_trial("scanned", scanned);

  for (int level = scan.zones.front().level; level >= scan.zones.back().level; --level) {
    const double spacing = scene.lattice.spacing(level);
    scene.layout.zones = {{"", "uniform", scene.surfaces->bounds().grown(1e6), spacing}};
    const uint64_t posts = plan_terrain(scene, {}).count_posts();
    const bool too_large = posts > kMostPostsBuilt;
    if (!too_large) {
      const Trial uniform = trial_of(scene);
      print_trial(fmt::format("uniform {:.6g} m", spacing), uniform);
      if (!uniform.holds) continue;
    }
    fmt::print("  the scanner uses {}{:.3g} % of the {} posts of a uniform {:.6g} m\n\n",
               too_large ? "at most " : "", 100.0 * scanned.size.posts / posts, posts, spacing);
    break;
  }
  return scanned.holds;
}

bool run(const std::vector<std::string>& arguments) {
  if (arguments.size() >= 2) {
    InputFlags flags{{"tolerance", arguments[1]}};
    for (size_t k = 2; k + 1 < arguments.size(); k += 2)
      flags.emplace_back(arguments[k], arguments[k + 1]);
    return compare(arguments[0], flags);
  }
  const path data = testing::real_data();
  if (data.empty()) {
    fmt::print("skipped: set UNDERFOOT_REAL_DATA, or give INPUT TOLERANCE [KEY VALUE]...\n");
    return true;
  }
  return compare(data / "site/fort_bragg/elevation_2016.tif", {{"tolerance", "0.05"}});
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
