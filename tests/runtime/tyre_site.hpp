// Terrains for the tests of wheel contact and ray casts.
#pragma once

#include <unistd.h>

#include <cmath>
#include <random>

#include "runtime/loader/service.hpp"
#include "runtime/query/geometry_query.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/files.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing {

/// A terrain that is open in blocking mode.
struct TyreSite {
  explicit TyreSite(const AnalyticTerrain& description) : cursor(open(description).cursor()) {}

  uf::Terrain open(const AnalyticTerrain& description) const {
    write_database(path, description);
    return uf::Terrain::open(path);
  }
  /// A server that has room for few pages, and loads none until it is stepped.
  ServiceOptions starved_service() const {
    return {.database = path,
            .name = "tyres-" + std::to_string(getpid()),
            .memory = 4 << 20,
            .max_cursors = 4};
  }

  ScratchDir scratch;
  std::filesystem::path path = scratch / "site.ufdb";
  uf::Cursor cursor;
};

/// Hills of 256 pages, more than a starved service holds.
inline AnalyticTerrain wide_hills() {
  return {{{{0, 0, 1024, 1024}, 0}},
          {{[](double x, double y) { return 3 * std::sin(x / 20) + 2 * std::cos(y / 15); }}}};
}

inline double distance_between(const double* a, const Vec3& b) {
  return std::hypot(a[0] - b.x, a[1] - b.y, a[2] - b.z);
}

struct Dice {
  double operator()(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine);
  }
  std::mt19937_64 engine{4};
};

}  // namespace underfoot::testing
