// A fleet on a terrain far larger than the server's memory. --side=N and --seconds=S change it.
#include "bench/support/compile.hpp"
#include "bench/support/fleet.hpp"
#include "bench/support/fractal.hpp"
#include "bench/support/program.hpp"
#include "tests/support/files.hpp"

using namespace underfoot;
using namespace underfoot::bench;

int main(int argc, char** argv) {
  return run_main([&] {
    const testing::ScratchDir folder;
    const int side = static_cast<int>(number_option(argc, argv, "side", 16385));
    compile(write_fractal(folder.path(), side), folder / "large.ufdb", {"--no-hazards"});
    drop_from_page_cache(folder / "large.ufdb");
    const testing::Served server(folder / "large.ufdb", {"--memory", "48M"});
    const FleetPlan plan{.server = server.name(),
                         .seconds = number_option(argc, argv, "seconds", 60)};
    report_fleet(plan, run_fleet(plan));
  });
}
