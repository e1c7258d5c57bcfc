#include "compiler/readers/raster/open_raster.hpp"

#include <fmt/core.h>

#include <array>

#include "base/error.hpp"
#include "compiler/readers/database_crs.hpp"
#include "compiler/readers/materials.hpp"
#include "compiler/readers/raster/datum_shift.hpp"
#include "compiler/readers/raster/false_heights.hpp"
#include "compiler/readers/raster/height_rules.hpp"
#include "compiler/readers/raster/kept_heights.hpp"
#include "compiler/readers/raster/raster_outline.hpp"
#include "compiler/readers/raster/raster_source.hpp"
#include "compiler/readers/raster/suspicions.hpp"

namespace underfoot {
namespace {

/// Zeros mark voids if every other height is further from them than this, and than a pixel is wide.
constexpr double kCliff = 20;

/// Reads the heights once more, after the rules for the files' values have changed.
HeightGrid read_again(const std::vector<RasterFile>& files, const Mosaic& mosaic,
                      Reporter& reporter) {
  return read_heights(Mosaic(files, Mosaic::Resampling::bilinear, mosaic.name()),
                      mosaic.first().offset, reporter);
}

HeightGrid read_with_voids(const SourceSpec& spec, std::vector<RasterFile>& files,
                           const Mosaic& mosaic, double pixel, Reporter& reporter) {
  const double blank = mosaic.first().offset;
  std::optional<HeightGrid> grid = read_heights(mosaic, blank, reporter);
  const Interval others = grid->range;
  const double cliff = std::max(others.low - blank, blank - others.high);
  const auto take_as_void = [&](double marker) {
    grid.reset();
    for (RasterFile& file : files) file.likely_voids.push_back(marker);
    grid = read_again(files, mosaic, reporter);
  };
  if (grid->has_blank && may_doubt_heights(spec) && others.low < others.high &&
      cliff > std::max(kCliff, pixel)) {
    take_as_void(0);
  }
  if (may_doubt_heights(spec)) {
    for (const Outlier& outlier : find_outliers(*grid, mosaic, pixel)) {
      if (outlier.is_like_a_marker()) take_as_void(outlier.value);
    }
  }
  for (const double marker : grid->likely_voids) {
    reporter.warn(fmt::format(
        "{0}: the value {1:.8g} is taken as a void, though the file does not declare it; set "
        "nodata = {1:.8g} to confirm that, or nodata = nan if it is a height",
        mosaic.name(), marker));
  }
  return std::move(*grid);
}

void check_heights(const HeightGrid& grid, const std::string& name) {
  if (grid.valid.empty()) {
    throw Error(
        name +
        ": has no heights, as every pixel is a void; check the file, nodata, z_limits and band");
  }
  if (grid.valid.x1 - grid.valid.x0 < 2 || grid.valid.y1 - grid.valid.y0 < 2) {
    throw Error(name + ": its heights lie in a single row or column; a terrain needs 2 x 2 pixels");
  }
  if (grid.range.low < -kMaxHeight || grid.range.high > kMaxHeight) {
    throw Error(fmt::format(
        "{}: has a height of {:.8g} m, and the limit is {} m either way; set nodata if that marks "
        "a void, z_limits to the range of the true ground, or z_units",
        name, grid.range.low < -kMaxHeight ? grid.range.low : grid.range.high, kMaxHeight));
  }
}

void check_ground(const SourceSpec& spec, const HeightGrid& grid, const Mosaic& mosaic,
                  double pixel, Reporter& reporter) {
  if (may_doubt_heights(spec)) {
    refuse_false_heights(grid, mosaic, pixel);
    for (const Outlier& outlier : find_outliers(grid, mosaic, pixel))
      report_outlier(outlier, mosaic, reporter);
  }
  if (!spec.z_range && !spec.z_units && !spec.encoding)
    warn_of_terraces(grid, mosaic, pixel, reporter);
}

/// `grid` is filled.
void check_has_surface(const HeightGrid& grid, const std::string& name) {
  BlockStore::Reader reader;
  if (RasterOutline(grid, reader).cell_near({1.0 * grid.valid.x0, 1.0 * grid.valid.y0})) return;
  throw Error(name +
              ": has no 2 x 2 pixels that all have a height, so it has no surface; check the file, "
              "nodata and band");
}

/// Reads every pixel, checks the heights and fills the voids.
HeightGrid survey_heights(const SourceSpec& spec, std::vector<RasterFile>& files,
                          const Mosaic& mosaic, double spacing, Opening& opening) {
  Reporter& reporter = opening.reporter;
  const std::string& name = mosaic.name();
  HeightGrid grid = read_with_voids(spec, files, mosaic, spacing, reporter);
  check_heights(grid, name);
  check_ground(spec, grid, mosaic, spacing, reporter);
  // The datum is shifted last, because a shift would hide the zeros that mark voids.
  if (shift_datums(files, spec, opening)) {
    grid.store.reset();
    grid = read_again(files, mosaic, reporter);
  }
  if (files.size() > 1) warn_of_steps_between_tiles(grid, mosaic, spacing, reporter);
  grid.fill(mosaic.covered(), reporter);
  check_has_surface(grid, name);
  if (grid.filled > 0) {
    reporter.note(
        fmt::format("{}: filled {} void pixel{}", name, grid.filled, grid.filled == 1 ? "" : "s"));
  }
  return grid;
}

HeightGrid heights_of(const SourceSpec& spec, std::vector<RasterFile> files, const Mosaic& mosaic,
                      double spacing, Opening& opening) {
  if (!opening.findings || !mosaic.seekable())
    return survey_heights(spec, files, mosaic, spacing, opening);
  if (opening.findings->is_complete()) {
    shift_datums(files, spec, opening);
    return recall_heights(std::move(files), mosaic.name(), opening.findings);
  }
  const std::vector<double>& markers = files.front().likely_voids;
  const ptrdiff_t known = std::ssize(markers);
  HeightGrid grid = survey_heights(spec, files, mosaic, spacing, opening);
  keep_heights(grid, {markers.begin() + known, markers.end()}, *opening.findings);
  return grid;
}

/// The shorter side of the mosaic's middle pixel, in the database's metres.
double pixel_size(const GridMap& map, const Mosaic& mosaic, const Crs& database) {
  const Affine& grid = mosaic.grid();
  const auto length = [](Point p) { return std::hypot(p.x, p.y); };
  if (map.is_affine())
    return std::min(length(grid.along_u), length(grid.along_v)) * mosaic.crs().unit();
  const Point at = mosaic.centre();
  std::array<Point, 3> p{at, {at.x + 1, at.y}, {at.x, at.y + 1}};
  map.to_database(p);
  const double size = std::min(length({p[1].x - p[0].x, p[1].y - p[0].y}),
                               length({p[2].x - p[0].x, p[2].y - p[0].y}));
  if (!std::isnormal(size)) {
    throw Error(fmt::format("{}: lies where \"{}\" is not defined; check its crs and the layout's",
                            mosaic.name(), database.name()));
  }
  // It is resampled anyway, so its spacing may as well be a number that people can type.
  const double digits = std::pow(10, 2 - std::floor(std::log10(size)));
  return std::round(size * digits) / digits;
}

/// Through the pixel centres, from the south-west one, if they lie along the database's axes.
Lattice lattice_of(const GridMap& map, const Affine& grid, const Box& bounds, double spacing) {
  const bool upright =
      (grid.along_u.y == 0 && grid.along_v.x == 0) || (grid.along_u.x == 0 && grid.along_v.y == 0);
  if (map.is_affine() && upright) return {{bounds.xmin, bounds.ymin}, spacing};
  return {{std::floor(bounds.xmin), std::floor(bounds.ymin)}, spacing};
}

}  // namespace

OpenedSource open_raster(const SourceSpec& spec, Opening& opening) {
  return open_height_files(describe_height_files(spec, opening.reporter), spec, opening);
}

OpenedSource open_height_files(std::vector<RasterFile> files, const SourceSpec& spec,
                               Opening& opening) {
  Reporter& reporter = opening.reporter;
  const std::string name = spec.path;
  const uint16_t material =
      spec.material ? find_material(opening.materials, *spec.material, spec.where) : kNoMaterial;
  const Mosaic mosaic(files, Mosaic::Resampling::bilinear, name);
  if (mosaic.misfits() > 0) {
    reporter.note(fmt::format("{}: {} of {} tiles are resampled to the grid of {}", name,
                              mosaic.misfits(), files.size(), mosaic.first().path.string()));
  }
  if (opening.crs.empty() && !mosaic.crs().empty()) {
    const Point centre = mosaic.grid()(mosaic.centre());
    opening.crs = database_crs_for(mosaic.crs(), centre,
                                   2 * std::abs(centre.x - mosaic.grid().origin.x), name, reporter);
  }
  auto map =
      std::make_unique<GridMap>(mosaic.grid(), mosaic.crs(), opening.crs, mosaic.centre(), name);
  const double spacing = pixel_size(*map, mosaic, opening.crs);

  HeightGrid grid = heights_of(spec, std::move(files), mosaic, spacing, opening);
  const GridMap& kept_map = *map;
  OpenedSource opened;
  opened.source = make_raster_source(std::move(grid), std::move(map), spacing, material);
  opened.lattice = lattice_of(kept_map, mosaic.grid(), opened.source->bounds(), spacing);
  if (!mosaic.crs().empty()) warn_of_distortion(name, opened.source->bounds(), opening);
  return opened;
}

}  // namespace underfoot
