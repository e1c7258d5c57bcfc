#include "format/surface_reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "format/database.hpp"
#include "format/pieces.hpp"

namespace underfoot {

SurfaceReader::SurfaceReader(const TerrainDescription& terrain,
                             std::span<const ZoneNode> zone_index, PageSource source,
                             size_t most_pages)
    : terrain_(terrain),
      zone_index_(zone_index),
      source_(std::move(source)),
      most_pages_(most_pages),
      extent_(terrain.extent()),
      cells_per_metre_(1 / terrain.lattice.spacing(terrain.finest_level)) {}

const Page& SurfaceReader::page(PageKey key) {
  if (last_ != nullptr && last_->key == key) return *last_;
  auto found = pages_.find(key.packed());
  if (found == pages_.end()) {
    Page read;
    source_(key, read);
    if (pages_.size() == most_pages_) pages_.clear();
    found = pages_.emplace(key.packed(), std::move(read)).first;
  }
  last_ = &found->second;
  return *last_;
}

std::span<const StoredSurface> SurfaceReader::at(Point p) {
  column_.clear();
  const Point origin = terrain_.lattice.origin;
  const Point fine{(p.x - origin.x) * cells_per_metre_, (p.y - origin.y) * cells_per_metre_};
  const Box cells{double(extent_.x0), double(extent_.y0), double(extent_.x1), double(extent_.y1)};
  if (!cells.grown(kRimMetres * cells_per_metre_).contains(fine)) return {};
  const int32_t x = std::clamp(int32_t(std::floor(fine.x)), extent_.x0, extent_.x1 - 1);
  const int32_t y = std::clamp(int32_t(std::floor(fine.y)), extent_.y0, extent_.y1 - 1);

  const int level = terrain_.zones[find_zone(zone_index_.data(), x, y)].level;
  const int shift = level - terrain_.finest_level;
  const double side = int64_t{1} << shift;
  const Point fraction{fine.x / side - (x >> shift), fine.y / side - (y >> shift)};
  const int i = x >> shift & (kPageCells - 1), j = y >> shift & (kPageCells - 1);
  key_ = {level, x >> shift >> kPageShift, y >> shift >> kPageShift};
  const Page& own = page(key_);
  const CutCell* cut = own.cut_cell(i, j);
  is_cut_ = cut != nullptr;
  if (is_cut_) {
    const Point at{i + fraction.x, j + fraction.y};
    for (const CutSurface& surface : own.cuts.column(own.cuts.piece_at(cut->root, at))) {
      if ((surface.cell & cell::kOutside) != 0) continue;
      column_.push_back({height_of(own, terrain_.surface, surface, i, j, at), surface.cell});
    }
    return column_;
  }
  for (const Sheet& sheet : own.sheets) {
    const uint16_t code = sheet.cell(i, j);
    if ((code & (cell::kAbsent | cell::kOutside)) != 0) continue;
    const StoredSurface surface{height_in_cell(sheet, terrain_.surface, i, j, fraction), code};
    column_.insert(std::ranges::upper_bound(column_, surface.z, {}, &StoredSurface::z), surface);
  }
  return column_;
}

SurfaceReader::PageSource pages_of(const Database& database) {
  return [&database](PageKey key, Page& out) { database.read_page(*database.find_page(key), out); };
}

const StoredSurface* ground_of(std::span<const StoredSurface> column) {
  const auto found = std::ranges::find_if(column, &StoredSurface::is_ground);
  return found == column.end() ? nullptr : &*found;
}

const StoredSurface* nearest_to(std::span<const StoredSurface> column, double z) {
  const auto gap = [z](const StoredSurface& surface) { return std::abs(surface.z - z); };
  return column.empty() ? nullptr : &*std::ranges::min_element(column, {}, gap);
}

}  // namespace underfoot
