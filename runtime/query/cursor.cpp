#include "runtime/query/cursor.hpp"

#include <cmath>

#include "base/angle.hpp"
#include "runtime/query/batch_query.hpp"
#include "runtime/query/general_query.hpp"
#include "runtime/query/moved_query.hpp"
#include "runtime/query/point_query.hpp"
#include "runtime/query/ray_packet.hpp"

namespace underfoot {

/// A summary may overshoot the terrain's heights by this many metres.
constexpr double kHeightMargin = 1;

Cursor::Cursor(const TerrainView& view, CursorRecord& record, DemandLoader* demand,
               const RutReader& ruts)
    : query(point_queries_for(*view.header).query),
      record(&record),
      friction(view.friction.data()),
      published_overlay(&view.header->overlay),
      slots(view.slots),
      scale(PositionScale::of(view.header->lattice, view.header->finest_level)),
      query_unframed(query),
      batch_kernel(batch_kernels_for(view.header->surface).batch),
      sheet_kernel(batch_kernels_for(view.header->surface).sheet),
      query_each(point_queries_for(*view.header).each),
      surface(view.header->surface),
      extent(PositionRect::of(view.header->extent)),
      finest_spacing(view.header->lattice.spacing(view.header->finest_level)),
      view(view),
      demand(demand),
      ruts(ruts),
      query_unrutted(query),
      unrutted_kernel(batch_kernel) {
  origin = four::Doubles{scale.origin.x, scale.origin.y};
  cells_per_metre = four::Doubles{scale.cells_per_metre, scale.cells_per_metre};
  bias = four::Doubles{kPositionBias, kPositionBias};
  predicted_tracks.fill(tracks.data());

  const TerrainHeader& header = *view.header;
  if (ruts.is_on()) {
    query = query_unframed = query_on_soil;
    batch_kernel = batch_on_soil;
    for (const MaterialRecord& material : view.materials) {
      deepest_soil = std::max(deepest_soil, material.soil.deepest_rut());
    }
  }
  // The header's range bounds neither an endless world nor a smooth surface, which at a rim or a
  // deck's edge reads posts that the range leaves out.
  const bool is_bounded = view.recipe.empty() && surface == SurfaceKind::linear;
  lowest = (is_bounded ? header.lowest : -kMaxHeight) - kHeightMargin - deepest_soil;
  highest = (is_bounded ? header.highest : kMaxHeight) + kHeightMargin;
  packet_kernel = packet_kernel_for(surface);

  const int metre_level = header.lattice.level_for(kCacheSquareMetres) - header.finest_level;
  cells.shift = kFractionBits + std::clamp(metre_level, -kMaxLevelSpan, kMaxLevelSpan);

  // A terrain without a hazard tree can still have patches. Any small squares serve as its leaves.
  const bool has_tree = !header.leaves.empty();
  const int above_finest =
      has_tree ? header.leaves.level - header.finest_level
               : std::clamp(header.lattice.level_for(kPatchStripMetres) - header.finest_level, 0,
                            kMaxLevelSpan);
  const CellRect leaves = has_tree ? header.leaves.cells : header.extent.coarsened(above_finest);
  overlay.grid = header.leaves;
  overlay.river_heights = {std::span<const uint32_t>(view.river_heights), header.leaves};
  overlay.shift = kFractionBits + above_finest;
  overlay.corner = {position_of_cell(int64_t{leaves.x0} << above_finest),
                    position_of_cell(int64_t{leaves.y0} << above_finest)};
}

void Cursor::set_frame(double x, double y, double z, double yaw) noexcept {
  const Point heading = direction_of(yaw);
  // If z is not a number, x is made NaN too, so that every query is refused as bad input.
  frame = {std::isfinite(z) ? x : NAN, y, z, heading.x, heading.y};
  framed = !(x == 0 && y == 0 && z == 0 && yaw == 0);
  query = framed ? query_in_frame : query_unframed;
}

}  // namespace underfoot
