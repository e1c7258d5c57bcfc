#include "compiler/readers/world/world_source.hpp"

#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>

#include <array>
#include <cmath>
#include <optional>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/readers/materials.hpp"
#include "compiler/source/grid_landmarks.hpp"
#include "format/database.hpp"
#include "format/world/world.hpp"

namespace underfoot {
namespace {

/// One thread's generator, with the pages that it made last.
class RecentPages {
 public:
  const Sheet& sheet(const world::Recipe& recipe, PageKey key) {
    Page& page = pages_[(key.j & (kSide - 1)) * kSide + (key.i & (kSide - 1))];
    if (!world_) world_.emplace(recipe);
    if (page.sheets.empty() || page.key != key) world_->generate(key, page);
    return page.sheets[0];
  }

 private:
  static constexpr int kSide = 8;
  std::optional<world::World> world_;
  std::array<Page, static_cast<size_t>(kSide) * kSide> pages_;
};

class WorldSource final : public Source, public Field {
 public:
  WorldSource(const world::Recipe& recipe, const CellRect& cells, uint16_t material)
      : recipe_(recipe),
        spacing_(recipe.spacing()),
        cells_(cells),
        bounds_(Lattice{{}, spacing_}.box(0, cells)),
        material_(material) {}

  Box bounds() const override { return bounds_; }
  std::vector<Detail> details() const override { return {{bounds_, Detail::Kind::grid, spacing_}}; }

  void sample(std::span<const Point> points, Columns& out) const override {
    auto& pages = recent_pages_.local();
    out.clear();
    for (const Point& p : points) {
      if (bounds_.contains(p)) out.add(surface_at(p, pages));
      out.close_column();
    }
    if (out.around != nullptr) out.around->materials_vary = true;
  }

  void add_break_lines(const Box& /*box*/, std::vector<BreakLine>& out) const override {
    add_sides_of(bounds_, true, out);
  }

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    auto& pages = recent_pages_.local();
    const auto nearest = [&](Point p) {
      const Point at = nearest_in(bounds_, p);
      return Vec3{at.x, at.y, surface_at(at, pages).z};
    };
    for (size_t k = 0; k < points.size(); ++k) heights[k] = height_past_rim(points[k], nearest);
  }

  bool is_bilinear_on(const Lattice& lattice, int level) const override {
    return are_lattice_lines(0, spacing_, lattice.origin.x, lattice.spacing(level)) &&
           are_lattice_lines(0, spacing_, lattice.origin.y, lattice.spacing(level));
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    add_grid_landmarks(bounds_, spacing_, box, limit, out);
  }

 private:
  Surface surface_at(Point p, RecentPages& pages) const {
    const double x = p.x / spacing_, y = p.y / spacing_;
    const int32_t i = std::min(static_cast<int32_t>(std::floor(x)), cells_.x1 - 1);
    const int32_t j = std::min(static_cast<int32_t>(std::floor(y)), cells_.y1 - 1);
    const Sheet& sheet = pages.sheet(recipe_, {0, i >> kPageShift, j >> kPageShift});
    const int a = i & (kPageCells - 1), b = j & (kPageCells - 1);
    const double sw = sheet.post(a, b), east = sheet.post(a + 1, b) - sw;
    const double north = sheet.post(a, b + 1) - sw;
    const double twist = sheet.post(a + 1, b + 1) - sw - east - north;
    const double u = x - i, v = y - j;
    return {(sw + east * u + (north + twist * u) * v) * kHeightUnit,
            static_cast<float>((east + twist * v) * kHeightUnit / spacing_),
            static_cast<float>((north + twist * u) * kHeightUnit / spacing_),
            material_ != kNoMaterial ? material_ : sheet.cell(a, b),
            0,
            0,
            this};
  }

  world::Recipe recipe_;
  double spacing_;
  CellRect cells_;
  Box bounds_;
  uint16_t material_;
  mutable tbb::enumerable_thread_specific<RecentPages> recent_pages_;
};

}  // namespace

bool is_world_file(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".ufdb";
}

OpenedSource open_world(const SourceSpec& spec, Opening& opening) {
  const std::string name = spec.path.string();
  const Database database(spec.path);
  if (!database.terrain().endless()) {
    throw Error(
        fmt::format("{}: is a compiled terrain, and only an endless world can be a source; "
                    "name the files that it was made from, or `underfoot export` it",
                    name));
  }
  const world::Recipe recipe = world::recipe_of(database.terrain(), name);
  if (!spec.bounds) {
    throw Error(fmt::format(
        "{}: has no edge; choose a window with bounds = [xmin, ymin, xmax, ymax]", name));
  }
  const Box box = *spec.bounds, world = database.terrain().bounds();
  if (!world.contains({box.xmin, box.ymin}) || !world.contains({box.xmax, box.ymax})) {
    throw Error(
        fmt::format("{}: bounds reach past the world, which ends {:.0f} m from its origin; "
                    "choose a nearer window",
                    name, world.xmax));
  }
  const auto below = [&](double metres) {
    return static_cast<int32_t>(std::floor(metres / recipe.spacing()));
  };
  const CellRect cells{below(box.xmin), below(box.ymin), -below(-box.xmax), -below(-box.ymax)};
  const uint16_t material =
      spec.material ? find_material(opening.materials, *spec.material, spec.where) : kNoMaterial;
  const Lattice lattice{database.terrain().lattice.post(0, cells.x0, cells.y0), recipe.spacing()};
  return {std::make_shared<WorldSource>(recipe, cells, material), lattice};
}

std::vector<SourceKey> world_keys() {
  return {
      {"bounds", [](const Setting& value, SourceSpec& spec) { spec.bounds = read_bounds(value); }},
  };
}

}  // namespace underfoot
