#include "tests/faults/site.hpp"

#include <unistd.h>

#include <array>
#include <sstream>

#include "tests/support/analytic_database.hpp"
#include "tests/support/analytic_islands.hpp"

namespace underfoot::testing {
namespace {

constexpr int kDecks = 2;
constexpr double kStorey = 6;
/// Every post is exact, so this is only the rounding of floats.
constexpr double kTolerance = 1e-5;

/// Straight between whole metres, so that bilinear interpolation reproduces it.
double ripple(double at, double half_period) {
  return std::abs(at - 2 * half_period * std::floor(at / (2 * half_period)) - half_period) / 16;
}

double height(const Site& site, int layer, double x, double y) {
  return site.lift + kStorey * layer + x / 64 + y / 4 + ripple(x, 3) + ripple(y, 5);
}

bool has_layer(const Site& site, int layer, double x, double y) {
  const double quarter = 4 * y / (site.pages_across * Site::kPageMetres);
  const double across = x - Site::kPageMetres * std::floor(x / Site::kPageMetres);
  return layer == 0 || (quarter >= layer && quarter < 3 && across >= 8 * layer && across < 48);
}

/// One for a whole page in the west, and in patches further east.
uint16_t material(int layer, double x, double y) {
  const int patch = x < 4 * Site::kPageMetres ? 64 : 8;
  return (int(x) / patch + 3 * (int(y) / patch) + layer) % 14;
}

bool has_island(const Site& site, double x, double y) {
  return 4 * y >= 3 * site.pages_across * Site::kPageMetres && int(x) % 8 == 3 && int(y) % 8 == 5;
}

/// How far an island raises a layer there.
double island(const Site& site, int layer, Point at) {
  const Point in_cell{at.x - std::floor(at.x), at.y - std::floor(at.y)};
  return layer == 0 && has_island(site, at.x, at.y) && is_on_island(in_cell) ? kIslandHeight : 0;
}

bool is_exact(const Site& site, Point at, int layer, const uf_sample& sample) {
  constexpr double kStep = 1.0 / 1024;
  const double z = height(site, layer, at.x, at.y);
  const double east = (height(site, layer, at.x + kStep, at.y) - z) / kStep;
  const double north = (height(site, layer, at.x, at.y + kStep) - z) / kStep;
  const double raised = island(site, layer, at);
  return std::abs(sample.z - z - raised) <= kTolerance && sample.error == 0 &&
         std::abs(sample.nx + east * sample.nz) <= kTolerance &&
         std::abs(sample.ny + north * sample.nz) <= kTolerance &&
         sample.material == (raised > 0 ? kIslandMaterial : material(layer, at.x, at.y)) &&
         sample.friction == analytic_friction(sample.material);
}

/// Returns whether the answer was exact.
bool judge(const Site& site, Point at, int layer, const uf_sample& sample) {
  const double z = height(site, layer, at.x, at.y) + island(site, layer, at);
  const bool exact = sample.status == 0 && is_exact(site, at, layer, sample);
  const bool bounded = sample.status == UF_COARSE && sample.error < kStorey / 2 &&
                       std::abs(sample.z - z) <= sample.error;
  if (sample.layer == layer && (exact || bounded)) return exact;
  std::ostringstream message;
  message.precision(12);
  message << "a wrong answer at " << at.x << ", " << at.y << " on layer " << layer << " of height "
          << z << ": z " << sample.z << ", error " << sample.error << ", status " << sample.status
          << ", layer " << int{sample.layer} << ", material " << sample.material;
  throw std::runtime_error(message.str());
}

}  // namespace

void Site::write(const std::filesystem::path& path) const {
  const double side = pages_across * kPageMetres;
  AnalyticTerrain terrain{{{{0, 0, side / 2, side}, 0}, {{side / 2, 0, side, side}, 0}}, {}};
  for (int layer = 0; layer <= kDecks; ++layer) {
    const uint16_t flags = layer > 0 ? cell::kDeck : 0;
    terrain.sheets.push_back(
        {[this, layer](double x, double y) { return height(*this, layer, x, y); },
         [this, layer, flags](double x, double y) {
           return has_layer(*this, layer, x, y) ? uint16_t(flags | material(layer, x, y))
                                                : cell::kAbsent;
         }});
  }
  terrain.has_island = [this](double x, double y) { return has_island(*this, x, y); };
  write_database(path, terrain);
}

std::vector<Point> Site::page_centres() const {
  std::vector<Point> centres;
  for (int j = 0; j < pages_across; ++j) {
    for (int i = 0; i < pages_across; ++i) centres.push_back(centre_of_page(i, j));
  }
  return centres;
}

Point Site::random_point(std::mt19937& random) const {
  const auto steps = static_cast<uint32_t>(pages_across * kPageMetres * 256);
  const auto coordinate = [&] { return (static_cast<double>(random() % steps) + 0.5) / 256; };
  const Point at{coordinate(), coordinate()};
  const Point cut{std::floor(at.x / 8) * 8 + 3 + std::fmod(at.x, 1),
                  std::floor(at.y / 8) * 8 + 5 + std::fmod(at.y, 1)};
  return has_island(*this, cut.x, cut.y) && random() % 2 == 0 ? cut : at;
}

std::vector<double> Site::surfaces(Point at) const {
  std::vector<double> heights;
  for (int layer = 0; layer <= kDecks && has_layer(*this, layer, at.x, at.y); ++layer) {
    heights.push_back(height(*this, layer, at.x, at.y) + island(*this, layer, at));
  }
  return heights;
}

bool Site::check(uf::Cursor& cursor, Point at) const {
  const std::vector<double> heights = surfaces(at);
  bool exact = true;
  for (int layer = 0; layer < std::ssize(heights); ++layer) {
    exact &= judge(*this, at, layer, cursor.query(at.x, at.y, heights[layer]));
  }
  std::array<uf_sample, UF_MAX_SURFACES> all;
  if (cursor.query_all(at.x, at.y, all.data(), all.size()) != heights.size()) {
    throw std::runtime_error("a point has the wrong number of surfaces");
  }
  for (int layer = 0; layer < std::ssize(heights); ++layer) {
    exact &= judge(*this, at, layer, all[layer]);
  }
  return exact;
}

void Site::check_batch(uf::Cursor& cursor, std::mt19937& random) const {
  constexpr size_t kPoints = 35;
  std::array<double, kPoints> x, y, z_ref, z;
  std::array<float, kPoints> nx, ny, nz, error, friction;
  std::array<uint16_t, kPoints> materials;
  std::array<uint8_t, kPoints> layers, wanted;
  std::array<uint32_t, kPoints> status;
  // Half of the batches lie within a metre, which is another path through the vector code.
  const bool scattered = random() % 2 == 0;
  const Point first = random_point(random);
  for (size_t n = 0; n < kPoints; ++n) {
    Point at = random_point(random);
    if (!scattered) at = {std::floor(first.x) + std::fmod(at.x, 1), first.y};
    const std::vector<double> heights = surfaces(at);
    wanted[n] = random() % heights.size();
    x[n] = at.x, y[n] = at.y, z_ref[n] = heights[wanted[n]];
  }
  auto out = uf::sized<uf_samples>();
  out.z = z.data(), out.nx = nx.data(), out.ny = ny.data(), out.nz = nz.data();
  out.error = error.data(), out.friction = friction.data(), out.material = materials.data();
  out.layer = layers.data(), out.status = status.data();
  cursor.query_batch(kPoints, x.data(), y.data(), z_ref.data(), out);
  for (size_t n = 0; n < kPoints; ++n) {
    uf_sample sample{};
    sample.z = z[n], sample.nx = nx[n], sample.ny = ny[n], sample.nz = nz[n];
    sample.error = error[n], sample.friction = friction[n], sample.material = materials[n];
    sample.layer = layers[n], sample.status = status[n];
    judge(*this, {x[n], y[n]}, wanted[n], sample);
  }
}

std::vector<Point> Site::exact_pages(const uf::Terrain& terrain) const {
  uf::Cursor cursor = terrain.cursor();
  std::vector<Point> centres = page_centres();
  std::erase_if(centres, [&](Point centre) { return !check(cursor, centre); });
  return centres;
}

void Site::await_exact(uf::Cursor& cursor, Point at) const {
  await("an exact answer", [&] { return check(cursor, at); });
}

Driver::Driver(const Site& site, const std::string& name)
    : process_([&] { drive(site, name, log_); }) {
  await_more("the driver to attach", log_.ticks, 1);
}

void Driver::drive(const Site& site, const std::string& name, Log& log) {
  const uf::Terrain terrain = uf::Terrain::attach(name);
  uf::Cursor patient = terrain.cursor(), restless = terrain.cursor(), lingering = terrain.cursor();
  std::mt19937 random(1);
  Point goal = site.random_point(random), old_place = goal;
  bool goal_was_coarse = false;
  for (; !log.stop; ++log.ticks, ::usleep(200)) {
    if (site.check(patient, goal)) {
      log.arrivals += std::exchange(goal_was_coarse, false) ? 1 : 0;
      goal = site.random_point(random);
    } else {
      goal_was_coarse = true;
    }
    // Hints draw the loader away, so that these two read pages that it is free to evict: one at
    // random, and one through the slot that it remembers.
    for (uf::Cursor* cursor : {&restless, &lingering}) {
      const Point elsewhere = site.random_point(random);
      cursor->hint(elsewhere.x, elsewhere.y, 0, 0);
    }
    for (int n = 0; n < 40; ++n) {
      ++(site.check(restless, site.random_point(random)) ? log.exact : log.coarse);
      if (!site.check(lingering, old_place)) old_place = site.random_point(random);
    }
    site.check_batch(restless, random);
  }
}

void Driver::await_more(const std::string& what, const std::atomic<uint64_t>& count,
                        uint64_t more) {
  const uint64_t goal = count + more;
  await(what, [&] {
    if (process_.has_ended()) {
      throw std::runtime_error("the driver ended with " + std::to_string(process_.finish()));
    }
    return count >= goal;
  });
}

void Driver::await_loading() {
  // The first two may have been loaded before the call.
  await_more("coarse places to become exact", log_.arrivals, 3);
}

void Driver::await_answers() {
  await_more("exact answers", log_.exact, 40);
  await_more("coarse answers", log_.coarse, 40);
}

int Driver::finish() {
  log_.stop = true;
  return process_.finish();
}

}  // namespace underfoot::testing
