#include "compiler/export/export_area.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/geo/hull.hpp"
#include "compiler/geo/snapping.hpp"
#include "compiler/readback/stored_faces.hpp"

namespace underfoot {
namespace {

/// The most pixels along one side that common readers accept.
constexpr double kMaxSide = 1e6;
/// The coarsest default spacing over a mesh.
constexpr double kUsualCutSpacing = 0.125;

/// The user's bounds are in the database's coordinates, unless more of them is on the terrain in
/// the export's frame.
Box in_database_frame(const ExportJob& job, const Box& given) {
  const Vec3 origin = job.origin();
  if (origin.x == 0 && origin.y == 0) return given;
  const auto area_on_terrain = [&](const Box& box) {
    const Box part = overlap_of(box, job.terrain.description().bounds());
    return std::max(0.0, part.width()) * std::max(0.0, part.height());
  };
  const Box moved{given.xmin + origin.x, given.ymin + origin.y, given.xmax + origin.x,
                  given.ymax + origin.y};
  if (area_on_terrain(moved) > 1.001 * area_on_terrain(given)) {
    job.reporter.note("--bounds: read in the local frame, which puts more of it on the terrain");
    return moved;
  }
  if (area_on_terrain(moved) > 0) {
    job.reporter.note(fmt::format(
        "--bounds: read in the database's coordinates; if they count from the layout's origin, "
        "give {:.12g},{:.12g},{:.12g},{:.12g}",
        moved.xmin, moved.ymin, moved.xmax, moved.ymax));
  }
  return given;
}

}  // namespace

ExportArea::ExportArea(const ExportJob& job)
    : job_(job), description_(job.terrain.description()), box_(choose_box()) {}

RasterGrid ExportArea::grid(double usual, double limit) const {
  const ExportOptions& options = job_.options;
  if (options.pixels) return exact_grid((*options.pixels)[0], (*options.pixels)[1], limit);
  const double spacing =
      description_.lattice.spacing(options.spacing ? asked_level(limit) : usual_level(usual));
  check_pixels(spacing, limit);
  return posts(spacing);
}

RasterGrid ExportArea::posts(double spacing) const {
  const int level = description_.lattice.level_for(spacing);
  const CellRect within = cells_within(description_.lattice, level, box_);
  if (within.x1 < within.x0 || within.y1 < within.y0) {
    job_.refuse(
        fmt::format("no post of a {:g} m grid lies within the bounds; give larger --bounds or "
                    "a smaller --spacing",
                    spacing));
  }
  return {description_.lattice.post(level, within.x0, within.y1), spacing,
          within.x1 - within.x0 + 1, within.y1 - within.y0 + 1};
}

int ExportArea::asked_level(double limit) const {
  const Lattice& lattice = description_.lattice;
  const double asked = job_.options.spacing.value_or(0);
  check_pixels(asked, limit);
  const int level = lattice.level_for(std::min(asked, lattice.spacing(kMaxLevel)));
  const CellRect cells = cells_over(lattice, level, box_);
  if (std::max({-cells.x0, -cells.y0, cells.x1, cells.y1}) > 2 * kMaxCellsFromOrigin) {
    job_.refuse(
        fmt::format("a spacing of {:g} m is too fine for a place this far from the lattice's "
                    "origin; give a larger --spacing",
                    asked));
  }
  if (std::abs(lattice.spacing(level) / asked - 1) > 1e-4) {
    job_.reporter.note(fmt::format(
        "the spacing is rounded down to {:.6g} m, a level of the lattice", lattice.spacing(level)));
  }
  return level;
}

void ExportArea::check_pixels(double spacing, double limit) const {
  const double longest = std::max(box_.width(), box_.height());
  if (pixels_at(spacing) <= limit && longest / spacing <= kMaxSide) return;
  const double enough =
      std::max(std::sqrt(box_.width() * box_.height() / limit), longest / kMaxSide);
  job_.refuse(
      fmt::format("a spacing of {:g} m makes {:.6g} x {:.6g} points, and the limit is {:.0f}, "
                  "or {:.0f} along a side; give smaller --bounds, or a --spacing of {:.2g} or more",
                  spacing, std::ceil(box_.width() / spacing), std::ceil(box_.height() / spacing),
                  limit, kMaxSide, 2.1 * enough));
}

Box ExportArea::choose_box() const {
  const Box all = description_.bounds();
  if (!job_.options.bounds) {
    if (!description_.endless()) return all;
    job_.refuse("an endless world has no edge; give --bounds XMIN,YMIN,XMAX,YMAX");
  }
  const Box asked = in_database_frame(job_, *job_.options.bounds);
  const Box box = overlap_of(all, asked);
  const std::string extent =
      fmt::format("{:.12g},{:.12g},{:.12g},{:.12g}", all.xmin, all.ymin, all.xmax, all.ymax);
  if (!(box.width() > 0 && box.height() > 0)) {
    job_.refuse("the bounds lie beside the terrain; give --bounds within " + extent);
  }
  // Whoever asks for both a size and bounds has most likely worked out the spacing from them.
  if (job_.options.pixels &&
      box.width() + box.height() < asked.width() + asked.height() - kRimMetres) {
    job_.reporter.warn(
        "--bounds: reach beyond the terrain, so the pixels span only the part within " + extent);
  }
  return box;
}

double ExportArea::pixels_at(double spacing) const {
  return (box_.width() / spacing + 1) * (box_.height() / spacing + 1);
}

RasterGrid ExportArea::exact_grid(int columns, int rows, double limit) const {
  if (std::min(columns, rows) < 2 || std::max(columns, rows) > kMaxSide ||
      static_cast<double>(columns) * rows > limit) {
    job_.refuse(fmt::format(
        "--pixels {},{}: each must be from 2 to {:.0f}, and their product at most {:.0f}", columns,
        rows, kMaxSide, limit));
  }
  const double spacing = box_.width() / (columns - 1);
  return {{box_.xmin, box_.ymax}, spacing, columns, rows, box_.height() / (rows - 1) / spacing};
}

bool ExportArea::has_faces() const {
  bool found = false;
  for_each_cut_page(job_.terrain.database(), box_, kMinLevel,
                    [&](const Page& page) { found |= !page.cuts.faces.empty(); });
  return found;
}

int ExportArea::usual_level(double most) const {
  int finest = kMaxLevel;
  for (const Zone& zone : description_.zones) {
    const Box inner =
        description_.bounds(zone).grown(-border_epsilon(description_.lattice.spacing(zone.level)));
    if (inner.touches(box_)) finest = std::min(finest, zone.level);
  }
  if (description_.endless()) return finest;
  // A mesh is exact in cells of any size, so they say nothing of its detail.
  const double cut_spacing = std::min(kUsualCutSpacing, std::max(box_.width(), box_.height()) / 64);
  int level = has_faces() ? std::min(finest, description_.lattice.level_for(cut_spacing)) : finest;
  while (pixels_at(description_.lattice.spacing(level)) > most) ++level;
  if (level > finest) {
    job_.reporter.warn(
        fmt::format("{}: pixels are {:.6g} m, and the finest zone has {:.6g} m; give "
                    "--bounds or --spacing for all of its detail",
                    job_.output.string(), description_.lattice.spacing(level),
                    description_.lattice.spacing(finest)));
  }
  return level;
}

}  // namespace underfoot
