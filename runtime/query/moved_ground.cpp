#include "runtime/query/moved_ground.hpp"

#include <algorithm>

#include "runtime/query/overlay_query.hpp"

namespace underfoot {

namespace {

/// In metres, and a little wider, since a point is rounded before it is given its leaf.
Box box_of_leaf(const Cursor& cursor, Position p) noexcept {
  const LeafCache& leaves = cursor.overlay;
  const uint64_t mask = (uint64_t{1} << leaves.shift) - 1;
  const Point corner = cursor.scale.point(
      {p.x - ((p.x - leaves.corner.x) & mask), p.y - ((p.y - leaves.corner.y) & mask)});
  const double side = cursor.finest_spacing * kFractionUnit * static_cast<double>(mask + 1);
  return Box{corner.x, corner.y, corner.x + side, corner.y + side}.grown(side * 1e-4);
}

bool reaches_into(const EarthworkPart& part, const Box& box) noexcept {
  return !LineSpan{0, 1}.within(box, part.from, part.run()).empty();
}

bool lies_between(const EarthworkPart& part, Point a, Point b) noexcept {
  const auto parts = [](Point from, Point to, Point one, Point other) {
    return (cross(to - from, one - from) > 0) != (cross(to - from, other - from) > 0);
  };
  return parts(part.from, part.to, a, b) && parts(a, b, part.from, part.to);
}

/// For a point in a leaf that a berm's line crosses: the height of the water in the leaves beside
/// it, on its own side of the line. Else, or if they are dry, -INFINITY.
double water_beside_berm(const Cursor& cursor, OverlayStamp stamp, Position p, Point at) noexcept {
  const EarthworkTable& table = earthworks_of(cursor, stamp);
  const Box leaf = box_of_leaf(cursor, p);
  Point offset;
  double least = INFINITY;
  table.for_each_part_in(leaf, [&](const EarthworkPart& part) {
    if (!part.is_berm() || !reaches_into(part, leaf)) return;
    const Point own = part.offset_of(at);
    if (dot(own, own) < least) offset = own, least = dot(own, own);
  });
  if (least == INFINITY || least < EarthworkPart::kPoint) return -INFINITY;

  // No leaf that holds a point this far from a straight line can touch the line.
  const double clear = leaf.width() * (std::abs(offset.x) + std::abs(offset.y)) / least;
  const Point along = Point{-offset.y, offset.x} * (leaf.width() / std::sqrt(least));
  // Where the shore meets the berm at a slant, the leaf straight across may be dry.
  for (const double aside : {0.0, 1.0, -1.0}) {
    const Point beside = at + offset * std::max(clear - 1, 0.0) + along * aside;
    const Position place = cursor.scale.position(beside.x, beside.y);
    const double water =
        cursor.extent.holds(place) ? water_from(cursor, stamp, place, p) : -INFINITY;
    if (water == -INFINITY) continue;
    bool is_cut_off = false;
    const bool saw_all = table.for_each_part_in(
        Box{at.x, at.y, at.x, at.y}.joined({beside.x, beside.y, beside.x, beside.y}),
        [&](const EarthworkPart& part) {
          is_cut_off = is_cut_off || (part.is_berm() && lies_between(part, at, beside));
        });
    if (saw_all && !is_cut_off) return water;
  }
  return -INFINITY;
}

/// The rut in ground at the height `z`, with what is not known of it in `doubt`.
Displacement rut_in(Cursor& cursor, OverlayStamp stamp, Point at, double z, uint32_t cell,
                    Column& column, double& doubt) noexcept {
  const float deepest = deepest_rut_at(cursor, stamp, column.position, at, z, cell);
  const RutSample rut = rut_at(cursor, at, deepest);
  if ((column.status & UF_COARSE) != 0) {
    // A summary has only the commonest material.
    const RutSample most = cursor.ruts.at(at.x, at.y, cursor.deepest_soil);
    doubt = most.is_known ? std::max(most.depth, rut.depth) : cursor.deepest_soil;
  } else if (!rut.is_known) {
    column.status |= UF_COARSE;
    doubt = deepest;
  }
  return displacement_of(rut);
}

bool may_be_ground(const ColumnSurface& surface) noexcept {
  return (surface.cell & kNeverMoves) == 0;
}

/// Returns the surface's new place.
uint32_t displace(const Displacement& by, uint32_t place, Column& column) noexcept {
  auto& surfaces = column.surfaces;
  Height& height = surfaces[place].height;
  const four::Slope slope{height.z, four::Floats{height.per_cell_x, height.per_cell_y, 0, 0}};
  height = height_from(displaced(slope, column.slope_scale, by));
  const double z = height.z;
  for (; place > 0 && surfaces[place - 1].height.z > z; --place) {
    std::swap(surfaces[place - 1], surfaces[place]);
  }
  for (; place + 1 < column.count && surfaces[place + 1].height.z < z; ++place) {
    std::swap(surfaces[place + 1], surfaces[place]);
  }
  return place;
}

}  // namespace

bool may_have_earthwork(const Cursor& cursor, OverlayStamp stamp, Position p) noexcept {
  if (!cursor.extent.holds(p)) return true;
  const Box leaf = box_of_leaf(cursor, p);
  bool is_near = false;
  const bool saw_all = earthworks_of(cursor, stamp).for_each_part_in(leaf, [&](const auto& part) {
    is_near = is_near || reaches_into(part, leaf.grown(part.reach));
  });
  return is_near || !saw_all;
}

uint32_t ground_in(const Column& column) noexcept {
  if ((column.status & UF_OUTSIDE) != 0) return column.count;
  uint32_t place = 0;
  while (place < column.count && !may_be_ground(column.surfaces[place])) ++place;
  return place;
}

float deepest_rut_at(Cursor& cursor, OverlayStamp stamp, Position p, Point at, double z,
                     uint32_t cell) noexcept {
  const uint32_t material =
      has_patches(cursor, stamp)
          ? look_up_conditions(cursor, p, at, z, cell, 0).conditions.dry.material
          : cell & cell::kMaterialMask;
  const auto materials = cursor.view.materials;
  return material < materials.size() ? materials[material].soil.deepest_rut() : 0;
}

uint32_t move_ground(Cursor& cursor, OverlayStamp stamp, Point at, bool with_ruts,
                     Column& column) noexcept {
  const uint32_t ground = ground_in(column);
  if (ground == column.count) return ground;
  Displacement by;
  if (stamp.has_earthworks()) by = earthworks_of(cursor, stamp).displacement_at(at);
  const std::span<ColumnSurface> surfaces(column.surfaces.data(), column.count);
  double doubt = 0;
  // One surface of a summary may stand for the ground in one place and for a deck in another.
  const bool is_unsure =
      (column.status & UF_COARSE) != 0 &&
      (cursor.view.header->has_cuts != 0 || std::ranges::count_if(surfaces, may_be_ground) > 1);
  const double earthworks_doubt = is_unsure ? std::abs(by.z) : 0;
  if (with_ruts) {
    const ColumnSurface& surface = surfaces[ground];
    by = by + rut_in(cursor, stamp, at, surface.height.z + by.z, surface.cell, column, doubt);
  }
  if (doubt + earthworks_doubt > 0) {
    for (ColumnSurface& surface : surfaces) {
      if (may_be_ground(surface))
        surface.error = rounded_up(surface.error + doubt + earthworks_doubt);
    }
  }
  const uint32_t layer = displace(by, ground, column);
  return by.moves ? layer : column.count;
}

void add_water_beside_berm(Cursor& cursor, OverlayStamp stamp, Position p, Point at, uint32_t cell,
                           uf_sample& out) noexcept {
  if ((out.overlay & UF_FLOODED) != 0 || (cell & kSheltered) != 0 ||
      overlay_head(cursor, stamp).floods.get() == 0)
    return;
  const double water = water_beside_berm(cursor, stamp, p, at);
  if (!(water > out.z)) return;
  Conditions conditions = look_up_conditions(cursor, p, at, out.z, cell, out.layer).conditions;
  conditions.water = {water};
  conditions.flood(out.z, out);
}

}  // namespace underfoot
