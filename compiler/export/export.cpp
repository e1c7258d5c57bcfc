#include "compiler/export/export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "compiler/export/hazard_maps.hpp"
#include "compiler/export/mesh_files.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/geo/snapping.hpp"
#include "compiler/readback/raster_files.hpp"
#include "compiler/readback/relief.hpp"
#include "compiler/readback/stored_faces.hpp"

namespace underfoot {
namespace {

constexpr double kMaxTiffPixels = 0x1p33, kMaxPngPixels = 0x1p26;
/// The most pixels along one side that common readers accept.
constexpr double kMaxSide = 1e6;
/// Unless a spacing is asked for, a GeoTIFF has at most this many pixels, or one for each post.
constexpr double kUsualCutSpacing = 0.125;
constexpr double kUsualTiffPixels = 0x1p26;
constexpr double kUsualPngSide = 1600;

class Exporter {
 public:
  Exporter(const std::filesystem::path& database, const std::filesystem::path& output,
           const ExportOptions& options, Reporter& reporter)
      : output_(output),
        options_(options),
        reporter_(reporter),
        terrain_(database),
        description_(terrain_.description()),
        box_(choose_box()) {}

  const OpenTerrain& terrain() const { return terrain_; }

  ExportResult geotiff() {
    const int level = options_.spacing ? asked_level(kMaxTiffPixels) : usual_level();
    const double spacing = description_.lattice.spacing(level);
    check_pixels(spacing, kMaxTiffPixels);
    const CellRect posts = cells_within(description_.lattice, level, box_);
    if (posts.x1 < posts.x0 || posts.y1 < posts.y0) {
      refuse(
          fmt::format("no post of a {:g} m grid lies within the bounds; give larger --bounds or "
                      "a smaller --spacing",
                      spacing));
    }
    const RasterGrid grid{description_.lattice.post(level, posts.x0, posts.y1), spacing,
                          posts.x1 - posts.x0 + 1, posts.y1 - posts.y0 + 1};
    const WindowFiller heights = [&](int, int, const RasterGrid& window, std::span<float> values) {
      terrain_.read_top(window, values);
    };
    write_geotiff(output_, grid, description_.crs,
                  options_.shows_hazards() ? hazard_bands(terrain_)
                                           : std::vector<RasterBand>{{"height", heights}},
                  reporter_);
    return {description_.lattice.box(level, posts), spacing, grid.columns, grid.rows};
  }

  ExportResult picture() {
    const double spacing =
        options_.spacing.value_or(std::max(box_.width(), box_.height()) / kUsualPngSide);
    check_pixels(spacing, kMaxPngPixels);
    const auto pixels = [&](double length) {
      return std::max(1, static_cast<int>(std::lround(length / spacing)));
    };
    const RasterGrid grid{{box_.xmin + std::min(spacing, box_.width()) / 2,
                           box_.ymax - std::min(spacing, box_.height()) / 2},
                          spacing,
                          pixels(box_.width()),
                          pixels(box_.height())};
    Image image = shaded_relief(terrain_, grid);
    if (options_.shows_hazards()) {
      draw_hazards(image, terrain_, grid);
    } else if (!description_.endless()) {
      draw_zones(image, terrain_, grid);
    }
    write_png(output_, image);
    return {box_, spacing, grid.columns, grid.rows};
  }

  ExportResult mesh(bool as_obj) {
    std::optional<int> level;
    if (options_.spacing) level = asked_level(kMaxMeshCells);
    SurfaceMesh mesh = build_surface_mesh(terrain_, box_, level, reporter_);
    if (mesh.vertices.empty()) {
      refuse("no cell within the bounds has terrain; give other --bounds or a smaller --spacing");
    }
    ExportResult result{box_, level ? description_.lattice.spacing(*level) : 0};
    result.vertices = mesh.vertices.size();
    result.triangles = mesh.triangle_count();
    as_obj ? write_obj(output_, mesh, description_)
           : write_glb(output_, std::move(mesh), description_);
    return result;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(terrain_.database().path().string() + ": " + cause);
  }

  Box choose_box() const {
    const Box all = description_.bounds();
    if (!options_.bounds && description_.endless()) {
      refuse("an endless world has no edge; give --bounds XMIN,YMIN,XMAX,YMAX");
    }
    const Box box = overlap_of(all, options_.bounds.value_or(all));
    if (!(box.width() > 0 && box.height() > 0)) {
      refuse(
          fmt::format("the bounds lie beside the terrain; give --bounds within "
                      "{:.12g},{:.12g},{:.12g},{:.12g}",
                      all.xmin, all.ymin, all.xmax, all.ymax));
    }
    return box;
  }

  double pixels_at(double spacing) const {
    return (box_.width() / spacing + 1) * (box_.height() / spacing + 1);
  }

  void check_pixels(double spacing, double limit) const {
    const double longest = std::max(box_.width(), box_.height());
    if (pixels_at(spacing) <= limit && longest / spacing <= kMaxSide) return;
    const double enough =
        std::max(std::sqrt(box_.width() * box_.height() / limit), longest / kMaxSide);
    refuse(fmt::format(
        "a spacing of {:g} m makes {:.6g} x {:.6g} points, and the limit is {:.0f}, "
        "or {:.0f} along a side; give smaller --bounds, or a --spacing of {:.2g} or more",
        spacing, std::ceil(box_.width() / spacing), std::ceil(box_.height() / spacing), limit,
        kMaxSide, 2.1 * enough));
  }

  int asked_level(double limit) const {
    const Lattice& lattice = description_.lattice;
    const double asked = options_.spacing.value_or(0);
    check_pixels(asked, limit);
    const int level = lattice.level_for(std::min(asked, lattice.spacing(kMaxLevel)));
    const CellRect cells = cells_over(lattice, level, box_);
    if (std::max({-cells.x0, -cells.y0, cells.x1, cells.y1}) > 2 * kMaxCellsFromOrigin) {
      refuse(
          fmt::format("a spacing of {:g} m is too fine for a place this far from the lattice's "
                      "origin; give a larger --spacing",
                      asked));
    }
    if (std::abs(lattice.spacing(level) / asked - 1) > 1e-4) {
      reporter_.note(fmt::format("the spacing is rounded down to {:.6g} m, a level of the lattice",
                                 lattice.spacing(level)));
    }
    return level;
  }

  bool has_faces() const {
    bool found = false;
    for_each_cut_page(terrain_.database(), box_, kMinLevel,
                      [&](const Page& page) { found |= !page.cuts.faces.empty(); });
    return found;
  }

  int usual_level() const {
    int finest = kMaxLevel;
    for (const Zone& zone : description_.zones) {
      const Box inner = description_.bounds(zone).grown(
          -border_epsilon(description_.lattice.spacing(zone.level)));
      if (inner.touches(box_)) finest = std::min(finest, zone.level);
    }
    if (description_.endless()) return finest;
    const double most =
        std::max(kUsualTiffPixels, 1.01 * static_cast<double>(description_.count_posts()));
    // A mesh is exact in cells of any size, so they say nothing of its detail.
    const double cut_spacing =
        std::min(kUsualCutSpacing, std::max(box_.width(), box_.height()) / 64);
    int level =
        has_faces() ? std::min(finest, description_.lattice.level_for(cut_spacing)) : finest;
    while (pixels_at(description_.lattice.spacing(level)) > most) ++level;
    if (level > finest) {
      reporter_.warn(
          fmt::format("{}: pixels are {:.6g} m, and the finest zone has {:.6g} m; give "
                      "--bounds or --spacing for all of its detail",
                      output_.string(), description_.lattice.spacing(level),
                      description_.lattice.spacing(finest)));
    }
    return level;
  }

  const std::filesystem::path& output_;
  const ExportOptions& options_;
  Reporter& reporter_;
  OpenTerrain terrain_;
  const TerrainDescription& description_;
  Box box_;
};

}  // namespace

ExportResult export_terrain(const std::filesystem::path& database,
                            const std::filesystem::path& output, const ExportOptions& options,
                            Reporter& reporter) {
  const std::string format = format_of(output);
  if (format != ".tif" && format != ".png" && format != ".obj" && format != ".glb") {
    throw Error(output.string() +
                ": the extension chooses the format; use .tif, .png, .obj or .glb");
  }
  std::error_code missing;
  if (std::filesystem::equivalent(database, output, missing)) {
    throw Error(output.string() + ": is the terrain itself; name another file to write");
  }
  const bool is_mesh = format == ".obj" || format == ".glb";
  if (is_mesh && options.shows_hazards()) {
    throw Error(output.string() + ": a mesh cannot show floods or fires; use .tif or .png");
  }
  Exporter exporter(database, output, options, reporter);
  if (is_mesh) return exporter.mesh(format == ".obj");
  const uf_hazards hazards =
      options.shows_hazards() ? apply_events(exporter.terrain(), options) : uf_hazards{};
  ExportResult result = format == ".tif" ? exporter.geotiff() : exporter.picture();
  result.flooded_area = hazards.flooded_area, result.burned_area = hazards.burned_area;
  return result;
}

}  // namespace underfoot
