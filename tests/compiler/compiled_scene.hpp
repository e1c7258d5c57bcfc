// Compiles a scene and looks at the file as a vehicle would, through the runtime.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "compiler/compile.hpp"
#include "format/database.hpp"
#include "tests/support/files.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing {

/// The highest step that a continuous surface may have.
inline constexpr double kSeamStep = 1e-4;
/// Half of the largest rounding step, and the runtime's arithmetic.
inline constexpr double kRounding = 0.52e-3;

/// Two points, very close together, on either side of a cell's or a zone's edge.
struct Crossing {
  Point before, after;
  double spacing = 0;  ///< The finer of the two sides'.
};

class CompiledScene {
 public:
  explicit CompiledScene(const Scene& scene)
      : database_(compiled(scene, folder_ / "site.ufdb")),
        cursor_(uf::Terrain::open(database_.path().string()).cursor()) {}

  const Database& database() const { return database_; }
  const TerrainDescription& terrain() const { return database_.terrain(); }

  uf_sample at(Point p, double z_ref = uf::kTop) { return cursor_.query(p.x, p.y, z_ref); }
  std::vector<uf_sample> all_at(Point p) {
    std::vector<uf_sample> samples(UF_MAX_SURFACES);
    samples.resize(cursor_.query_all(p.x, p.y, samples.data(), samples.size()));
    return samples;
  }
  /// The surface that is nearest to a height.
  uf_sample nearest(Point p, double z) {
    const std::vector<uf_sample> all = all_at(p);
    return *std::min_element(all.begin(), all.end(), [&](const uf_sample& a, const uf_sample& b) {
      return std::abs(a.z - z) < std::abs(b.z - z);
    });
  }

  uint32_t most_sheets() const {
    uint32_t most = 0;
    for (const PageEntry& page : database_.pages()) most = std::max(most, page.sheets);
    return most;
  }

  /// For each zone: at the ends of and along each seam, and across its cell and page borders.
  std::vector<Crossing> crossings(int per_edge) const {
    std::vector<Crossing> all;
    std::mt19937 random(1);
    for (const Zone& zone : terrain().zones) {
      for (const bool east : {true, false}) {
        add_seam_crossings(zone, east, per_edge, random, all);
        add_cell_crossings(zone, east, per_edge, random, all);
      }
    }
    return all;
  }

 private:
  static constexpr double kEpsilon = 1e-8;

  static std::filesystem::path compiled(const Scene& scene, std::filesystem::path path) {
    Reporter silent;
    compile(scene, path, {}, silent);
    return path;
  }

  static Crossing crossing(bool east, double line, double along, double spacing) {
    if (east) return {{line - kEpsilon, along}, {line + kEpsilon, along}, spacing};
    return {{along, line - kEpsilon}, {along, line + kEpsilon}, spacing};
  }

  static double between(double low, double high, std::mt19937& random) {
    return std::uniform_real_distribution<double>(low, high)(random);
  }

  void add_seam_crossings(const Zone& zone, bool east, int count, std::mt19937& random,
                          std::vector<Crossing>& all) const {
    const Box a = terrain().bounds(zone);
    for (const uint32_t id : zone.neighbours[east ? kRight : kTop]) {
      const Box b = terrain().bounds(terrain().zones[id]);
      const double low = (east ? std::max(a.ymin, b.ymin) : std::max(a.xmin, b.xmin)) + kEpsilon;
      const double high = (east ? std::min(a.ymax, b.ymax) : std::min(a.xmax, b.xmax)) - kEpsilon;
      const double step =
          terrain().lattice.spacing(std::min(zone.level, terrain().zones[id].level));
      for (int k = 0; k < count + 2; ++k) {
        const double along = k == 0 ? low : k == 1 ? high : between(low, high, random);
        all.push_back(crossing(east, east ? a.xmax : a.ymax, along, step));
      }
    }
  }

  void add_cell_crossings(const Zone& zone, bool east, int count, std::mt19937& random,
                          std::vector<Crossing>& all) const {
    const Box box = terrain().bounds(zone);
    const CellRect cells = terrain().own_cells(zone);
    for (int32_t line = (east ? cells.x0 : cells.y0) + 1; line < (east ? cells.x1 : cells.y1);
         ++line) {
      const Point post = terrain().lattice.post(zone.level, line, line);
      for (int k = 0; k < (line % kPageCells == 0 ? count : 1 + count / 8); ++k) {
        const double along =
            east ? between(box.ymin, box.ymax, random) : between(box.xmin, box.xmax, random);
        all.push_back(
            crossing(east, east ? post.x : post.y, along, terrain().lattice.spacing(zone.level)));
      }
    }
  }

  ScratchDir folder_;
  Database database_;
  uf::Cursor cursor_;
};

/// Calls `visit` on a grid of points over `box`, its edges included, that is on no lattice.
inline void for_each_point(const Box& box, int across, const std::function<void(Point)>& visit) {
  for (int j = 0; j <= across; ++j) {
    for (int i = 0; i <= across; ++i) {
      visit({std::lerp(box.xmin, box.xmax, 1.0 * i / across),
             std::lerp(box.ymin, box.ymax, 1.0 * j / across)});
    }
  }
}

/// The largest of many values, and where it was found.
struct Worst {
  double value = 0;
  Point place;
  int count = 0;

  void add(double error, Point at) {
    ++count;
    if (std::abs(error) <= value) return;
    value = std::isnan(error) ? HUGE_VAL : std::abs(error);
    place = at;
  }
};

}  // namespace underfoot::testing

/// Also fails if nothing was measured.
#define EXPECT_WORST(worst, limit)                                              \
  EXPECT_TRUE((worst).count > 0 && (worst).value <= (limit))                    \
      << (worst).value << " at (" << (worst).place.x << ", " << (worst).place.y \
      << "), the worst of " << (worst).count
