// The time of a four-wheel tick at a true 1 kHz while the loader churns, beside Embree and an empty
// section. --seconds=S sets the length for each; --plot=FILE.svg draws the percentiles.
#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "bench/support/compile.hpp"
#include "bench/support/fleet.hpp"
#include "bench/support/peers.hpp"
#include "bench/support/program.hpp"
#include "bench/support/workload.hpp"
#include "tests/support/files.hpp"
#include "underfoot/underfoot.hpp"

using namespace underfoot;
using namespace underfoot::bench;

namespace {

constexpr int kSide = 4097;
/// Contenders take turns of this many ticks, so that each meets the same moods of the machine.
constexpr size_t kTicksInTurn = 500;

struct Contender {
  const char *name, *colour;
  std::function<void(size_t first_wheel)> tick;
  std::vector<double> microseconds = {};

  double percentile(double share) const {
    return microseconds[static_cast<size_t>(share * static_cast<double>(microseconds.size() - 1))];
  }
};

void plot(const std::string& path, const std::vector<Contender>& contenders) {
  constexpr double kNines = 4, kLeft = 70, kWidth = 540, kBottom = 330, kDecade = 70;
  const auto x_of = [&](double nines) { return kLeft + nines / kNines * kWidth; };
  const auto y_of = [&](double us) {
    return kBottom - kDecade * std::clamp(std::log10(us) + 2, 0.0, 4.2);
  };
  auto svg = fmt::output_file(path);
  svg.print(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 640 380' font-family='sans-serif' "
      "font-size='13'>\n<rect width='640' height='380' fill='white'/>\n"
      "<text x='70' y='22' font-size='15'>A four-wheel tick at 1 kHz, while the loader "
      "churns</text>\n"
      "<text x='340' y='370' text-anchor='middle'>percentile</text>\n");
  for (const double us : {0.01, 0.1, 1.0, 10.0, 100.0}) {
    svg.print(
        "<path d='M{0} {1}h{2}' stroke='#ddd'/><text x='{3}' y='{4}' text-anchor='end'>{5} "
        "&#181;s</text>\n",
        kLeft, y_of(us), kWidth, kLeft - 6, y_of(us) + 4, us);
  }
  for (const double percent : {0.0, 50.0, 90.0, 99.0, 99.9, 99.99}) {
    svg.print(
        "<path d='M{0:.0f} 50V{1}' stroke='#ddd'/><text x='{0:.0f}' y='{2}' "
        "text-anchor='middle'>{3}</text>\n",
        x_of(-std::log10(1 - percent / 100)), kBottom, kBottom + 18, percent);
  }
  double label_y = 50;
  for (const Contender& contender : contenders) {
    svg.print(
        "<text x='84' y='{}' fill='{}'>{}</text>\n<polyline fill='none' stroke-width='2' "
        "stroke='{}' points='",
        label_y += 18, contender.colour, contender.name, contender.colour);
    for (int step = 0; step <= 80; ++step) {
      const double nines = kNines * step / 80;
      svg.print("{:.0f},{:.0f} ", x_of(nines),
                y_of(contender.percentile(1 - std::pow(10, -nines))));
    }
    svg.print("'/>\n");
  }
  svg.print("</svg>\n");
}

void run(int argc, char** argv) {
  const auto ticks_each = static_cast<size_t>(number_option(argc, argv, "seconds", 20) * 1000);
  const testing::ScratchDir folder;
  compile(write_fractal(folder.path(), kSide), folder / "site.ufdb");
  const HeightGrid grid = fractal_grid(kSide);
  const Embree embree(grid, Embree::kTriangles);
  Workload wheels = drive_workload(kSide - 1);
  Ground ground{};
  wheels.set_hub_heights(
      [&](double x, double y) { return raw_array_query(grid, x, y, ground), ground.z; });

  const testing::Served server(folder / "site.ufdb", {"--memory", "8M"});
  const uf::Terrain terrain = uf::Terrain::attach(server.name());
  uf::Cursor cursor = terrain.cursor(), churner = terrain.cursor();
  cursor.wait(wheels.x[0], wheels.y[0], 20, 60);
  const Workload scattered = random_workload(kSide - 1);

  uf_sample sample;
  std::vector<Contender> contenders{
      {"Embree", "#c2410c",
       [&](size_t first) {
         for (size_t at = first; at < first + 4; ++at)
           embree.query(wheels.x[at], wheels.y[at], wheels.z_ref[at], ground);
       }},
      {"Underfoot", "#1d4ed8",
       [&, handle = cursor.get()](size_t first) {
         for (size_t at = first; at < first + 4; ++at)
           uf_query(handle, wheels.x[at], wheels.y[at], wheels.z_ref[at], &sample);
       }},
      {"an empty section", "#6b7280", [](size_t) {}}};
  for (Contender& contender : contenders) contender.microseconds.reserve(ticks_each + kTicksInTurn);

  Metronome metronome;
  for (size_t tick = 0; contenders.back().microseconds.size() < ticks_each; ++tick) {
    Contender& contender = contenders[tick / kTicksInTurn % contenders.size()];
    const size_t first_wheel = 4 * contender.microseconds.size() % wheels.size();
    // A second vehicle teleports a hundred times a second, which keeps the loader evicting.
    if (tick % 10 == 0) churner.prefetch(scattered.x[tick / 10], scattered.y[tick / 10], 100);
    metronome.wait();
    // A model has its wheels' positions at hand, so fetching them is no part of the tick.
    [[maybe_unused]] const volatile double fetched =
        wheels.x[first_wheel] + wheels.y[first_wheel] + wheels.z_ref[first_wheel] +
        wheels.x[first_wheel + 3] + wheels.y[first_wheel + 3] + wheels.z_ref[first_wheel + 3];
    const auto start = std::chrono::steady_clock::now();
    contender.tick(first_wheel);
    const auto end = std::chrono::steady_clock::now();
    contender.microseconds.push_back(
        std::chrono::duration<double, std::micro>(end - start).count());
  }

  fmt::print("{:<18}{:>9}{:>9}{:>9}{:>9}   microseconds\n", "", "p50", "p99", "p99.9", "maximum");
  for (Contender& c : contenders) {
    std::sort(c.microseconds.begin(), c.microseconds.end());
    fmt::print("{:<18}{:>9.2f}{:>9.2f}{:>9.2f}{:>9.2f}\n", c.name, c.percentile(0.5),
               c.percentile(0.99), c.percentile(0.999), c.percentile(1));
  }
  fmt::print("{} pages evicted meanwhile\n", terrain.health().pages_evicted);
  report_at_most("coarse answers", static_cast<double>(cursor.counters().coarse), 0);
  report_at_least("p99: Embree / Underfoot",
                  contenders[0].percentile(0.99) / contenders[1].percentile(0.99), 3);
  if (const auto path = text_option(argc, argv, "plot")) plot(*path, contenders);
}

}  // namespace

int main(int argc, char** argv) {
  return run_main([&] { run(argc, argv); });
}
