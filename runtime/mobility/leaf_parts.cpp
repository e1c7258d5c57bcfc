#include "runtime/mobility/leaf_parts.hpp"

#include "format/slope_codes.hpp"

namespace underfoot {

LeafParts::LeafParts(const LeafPages& pages, SurfaceReader& surfaces)
    : pages_(pages),
      surfaces_(surfaces),
      cut_ground_(pages.terrain, pages.zone_index, pages.read) {}

std::span<const LeafPart> LeafParts::measure(LeafIndex leaf, uint8_t leaf_slope, int shift) {
  side_ = 1 << shift;
  leaf_ = {pages_.grid.cells.x0 + double(leaf.x), pages_.grid.cells.y0 + double(leaf.y)};
  const Lattice& lattice = pages_.terrain.lattice;
  const auto point = [&](double i, double j) {
    return lattice.post(pages_.grid.level, leaf_.x + i / side_, leaf_.y + j / side_);
  };
  corners_.clear();
  for (int j = 0; j <= side_; ++j) {
    for (int i = 0; i <= side_; ++i) {
      const StoredSurface* ground = ground_of(surfaces_.at(point(i, j)));
      corners_.push_back(ground != nullptr ? ground->z : NAN);
    }
  }

  const double run = 2 * lattice.spacing(pages_.grid.level - shift);
  parts_.clear();
  for (int j = 0; j < side_; ++j) {
    for (int i = 0; i < side_; ++i) {
      LeafPart& part = parts_.emplace_back(LeafPart{point(i + 0.5, j + 0.5), {}});
      const StoredSurface* ground = ground_of(surfaces_.at(part.centre));
      if (ground == nullptr) continue;
      part.ground = *ground, part.has_ground = true;
      const double *south = &corners_[j * (side_ + 1) + i], *north = south + side_ + 1;
      const double x = (south[1] - south[0] + north[1] - north[0]) / run;
      const double y = (north[0] - south[0] + north[1] - south[1]) / run;
      // The leaf's own slope is an upper bound, and unlike this measure it leaves out kerbs.
      part.slope = std::isnan(x) ? leaf_slope
                                 : std::min(SlopeCodes::shared()(float(x * x + y * y)), leaf_slope);
    }
  }
  if (leaf_slope == kUprightSlope) mark_walls();
  return parts_;
}

void LeafParts::mark_walls() {
  const auto x = int32_t(leaf_.x), y = int32_t(leaf_.y);
  for (const PagePart& part : pages_.parts_in({x, y, x + 1, y + 1})) {
    const Page& page = surfaces_.page(part.key);
    if (page.cuts.empty()) continue;
    const CellRect cells = part.cells_in_page(pages_.terrain.finest_level);
    for (int32_t j = cells.y0; j < cells.y1; ++j) {
      for (int32_t i = cells.x0; i < cells.x1; ++i) {
        if (page.cut_cell(i, j) != nullptr) mark_walls(page, i, j, 0, 0, side_);
      }
    }
  }
}

/// Only the quarters that have a wall are looked into, so the work grows with its length.
void LeafParts::mark_walls(const Page& page, int i, int j, int part_x, int part_y, int width) {
  const double cells_per_leaf = std::ldexp(1, pages_.grid.level - page.key.level);
  const auto in_cell = [&](double leaf, int part, int32_t cell) {
    return std::clamp((leaf + double(part) / side_) * cells_per_leaf - cell, 0.0, 1.0);
  };
  const int32_t x = page.key.cells().x0 + i, y = page.key.cells().y0 + j;
  const Box box{in_cell(leaf_.x, part_x, x), in_cell(leaf_.y, part_y, y),
                in_cell(leaf_.x, part_x + width, x), in_cell(leaf_.y, part_y + width, y)};
  if (box.width() <= 0 || box.height() <= 0) return;
  cut_ground_.read(page, i, j, box);
  if (!cut_ground_.is_blocked()) return;
  if (width == 1) {
    parts_[part_y * side_ + part_x].slope = kUprightSlope;
    return;
  }
  for (const int up : {0, width / 2}) {
    for (const int across : {0, width / 2}) {
      mark_walls(page, i, j, part_x + across, part_y + up, width / 2);
    }
  }
}

}  // namespace underfoot
