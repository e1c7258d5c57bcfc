// The search of a packet in a cut cell that has only faces. Like ray_lanes.hpp, this is included
// once for each instruction set.
#if defined(UNDERFOOT_RAY_PACKET_FACES) == defined(HWY_TARGET_TOGGLE)
#ifdef UNDERFOOT_RAY_PACKET_FACES
#undef UNDERFOOT_RAY_PACKET_FACES
#else
#define UNDERFOOT_RAY_PACKET_FACES
#endif

#include "runtime/query/ray_packet_state.hpp"

HWY_BEFORE_NAMESPACE();
namespace underfoot::HWY_NAMESPACE::lanes {

/// Whether the cell that covers this strip, one finest cell wide, has only faces. False if no one
/// cell of the current page's level does.
inline bool strip_has_only_faces(Cursor& cursor, const CellRect& strip) noexcept {
  const Position p{position_of_cell(strip.x0), position_of_cell(strip.y0)};
  const RecentZone& zone = *zone_at(cursor, p);
  if (zone.shift != cursor.page.shift ||
      !zone.rect.holds({position_of_cell(strip.x1 - 1), position_of_cell(strip.y1 - 1)}))
    return false;
  const FoundPage found = cursor.slots.find(page_key_at(zone, p));
  if (!found) return false;
  const SlotHead& head = cursor.slots.heads[found.slot];
  const ResidentCuts cuts(cursor.slots, head, found.sequence);
  return cuts.exist() &&
         (read_racing(&cuts.tops()[page_point_at(zone, p).cell()]) & cell_top::kOnlyFaces) != 0 &&
         is_unchanged(head, found.sequence);
}

/// Whether a ray can meet nothing but faces in a cut cell, and no step at its borders.
UF_INLINE bool is_among_faces(const Packet& packet, const ResidentCuts& cuts, uint32_t at,
                              const CellRect& rect) noexcept {
  Cursor& cursor = packet.cursor;
  const uint16_t* own = &cuts.tops()[at];
  const CellRect& part = packet.part;
  uint32_t shared = read_racing(own) & cell_top::kOnlyFaces;
  shared &= rect.x0 > part.x0
                ? read_racing(own - 1)
                : strip_has_only_faces(cursor, {rect.x0 - 1, rect.y0, rect.x0, rect.y1});
  shared &= rect.x1 < part.x1
                ? read_racing(own + 1)
                : strip_has_only_faces(cursor, {rect.x1, rect.y0, rect.x1 + 1, rect.y1});
  shared &= rect.y0 > part.y0
                ? read_racing(own - kPageCells)
                : strip_has_only_faces(cursor, {rect.x0, rect.y0 - 1, rect.x1, rect.y0});
  shared &= rect.y1 < part.y1
                ? read_racing(own + kPageCells)
                : strip_has_only_faces(cursor, {rect.x0, rect.y1, rect.x1, rect.y1 + 1});
  return shared != 0;
}

/// A private copy of a cut cell's faces.
struct CellFaces {
  static constexpr uint32_t kMost = 48;

  CellRect rect;
  CutLink root;
  uint32_t count;
  CutFace faces[kMost];
  /// Each face's three corners and its normal. As Vec3 they would all be zeroed first.
  double vectors[kMost][4][3];

  /// False if the page has changed.
  UF_INLINE bool read(const ResidentCuts& cuts, uint32_t first_face) noexcept {
    for (uint32_t k = 0; k < count; ++k) {
      const CutFace face = cuts.listed_face(first_face + k);
      Vec3 a, b, c;
      if (!cuts.read_corners(face, a, b, c)) return false;
      faces[k] = face;
      a.store(vectors[k][0]), b.store(vectors[k][1]), c.store(vectors[k][2]);
      underfoot::cross(b - a, c - a).store(vectors[k][3]);
    }
    return true;
  }
  UF_INLINE Vectors corner(uint32_t face, int k) const noexcept {
    const double* xyz = vectors[face][k];
    return {all(xyz[0]), all(xyz[1]), all(xyz[2])};
  }
  UF_INLINE Vectors front(uint32_t face) const noexcept { return corner(face, 3); }
};

/// The surface that a query takes at each of four places of a cell that has only faces.
struct SurfaceQuad {
  Doubles z, layer, code, index;  ///< The last three are -1 if no surface is in reach.
  Mask is_unsure;                 ///< A query works in floats, and might choose another.
};

/// Repeats find_piece() for the lanes in `here`, and chooses among each piece's surfaces.
UF_INLINE SurfaceQuad surfaces_under(const Cursor& cursor, const ResidentCuts& cuts, CutLink root,
                                     const HitQuad& hits, Mask waiting) noexcept {
  const CurrentPage& page = cursor.page;
  const Doubles x =
      widen(HitQuad::in_page(hits.position_x, page.corner.x, page.shift)) * double{kFractionUnit};
  const Doubles y =
      widen(HitQuad::in_page(hits.position_y, page.corner.y, page.shift)) * double{kFractionUnit};
  SurfaceQuad found{all(-INFINITY), all(-1), all(-1), all(-1), {}};
  while (bits_of(waiting) != 0) {
    Mask here = waiting;
    CutLink link = root;
    for (int depth = 0; depth < kMaxCutDepth && !is_piece(link); ++depth) {
      const CutNode node = cuts.node(link);
      link = node.ahead;
      if (node.ahead == node.behind) continue;
      const CutLine line = cuts.line(node.line);
      const Mask ahead = here & (line.a * x + line.b * y + line.c >= 0);
      if (bits_of(ahead) != 0) {
        here = ahead;
      } else {
        link = node.behind;
      }
    }
    waiting &= ~here;
    for (uint32_t layer = 0; layer < kMaxSheets; ++layer) {
      const uint32_t index = (link & ~kPieceLink) + layer;
      const CutSurface surface = cuts.surface(index);
      const CutPlane plane = cuts.plane(surface.plane);
      const Doubles z = plane.z + plane.rise_x * x + plane.rise_y * y;
      const double doubt = 1e-6 * (1 + std::abs(plane.rise_x) + std::abs(plane.rise_y));
      found.is_unsure |=
          here & ((abs(abs(z - hits.z) - kSameHeight) <= doubt) | (abs(z - found.z) <= 2 * doubt));
      const Mask in_reach = here & (z <= hits.z + kSameHeight), is_best = in_reach & (z > found.z);
      found.layer += choose(in_reach, all(1), all(0));
      found.z = choose(is_best, z, found.z);
      found.code = choose(is_best, all(surface.cell), found.code);
      found.index = choose(is_best, all(index), found.index);
      if ((surface.flags & CutSurface::kTop) != 0) break;
    }
  }
  return found;
}

/// The height that a query gives for this surface of a cut cell.
inline HWY_NOINLINE double queried_height(const Cursor& cursor, const ResidentCuts& cuts,
                                          uint32_t surface, Position p) noexcept {
  using enum SurfaceKind;
  const PagePoint at = cursor.page.point(p);
  return cursor.surface == linear
             ? four::slope_in<linear>(shape_of<linear>(cursor, cuts, cuts.surface(surface), at),
                                      four::fractions(at))
                   .z
             : four::slope_in<smooth>(shape_of<smooth>(cursor, cuts, cuts.surface(surface), at),
                                      four::fractions(at))
                   .z;
}

/// Four FaceHits.
struct FaceHits {
  Doubles distance, face, rate;
  Vectors front;
};

/// Repeats RaySearch::describe_face().
UF_INLINE void write_face_hits(Packet& packet, const ResidentCuts& cuts, const CellFaces& cell,
                               Quad some, const FaceHits& first) noexcept {
  Cursor& cursor = packet.cursor;
  HitQuad hits(packet, some, cell.rect, first.distance);
  const SurfaceQuad under = surfaces_under(cursor, cuts, cell.root, hits, mask_of(some.bits));
  const uint32_t on_surface = bits_of(abs(under.z - hits.z) <= kSameHeight);
  uint32_t steep = 0;
  for (uint32_t k = 0; k < kLanes; ++k)
    steep |= (cell.faces[static_cast<int>(first.face[k])].flags & CutFace::kSteep) << k;
  const Mask looks_down = ~mask_of(steep) & (first.front.z < 0);
  hits.set_normal(cursor.frame, first.front.unit() * choose(looks_down, all(-1), all(1)));
  const uint32_t from_below = bits_of((first.rate > 0) ^ looks_down);
  const OverlayStamp stamp = cursor.overlay_stamp();
  hits.write(packet, some);

  for (uint32_t left = some.bits & ~bits_of(under.is_unsure); left != 0; left &= left - 1) {
    const uint32_t k = std::countr_zero(left), ray = some.first + k;
    uf_ray_hit& out = packet.hit(ray);
    write_flags(1, from_below >> k & 1, steep >> k & 1, out);
    const uint32_t layer = std::max(static_cast<int>(under.layer[k]), 0);
    const Point at{hits.x[k], hits.y[k]};
    bool is_written;
    if (((on_surface & ~steep) >> k & 1) == 0) {
      is_written = write_conditions(
          cursor, PositionScale::position({hits.inside_x[k], hits.inside_y[k]}), at, hits.z[k],
          cell_of_face(cell.faces[static_cast<int>(first.face[k])], layer), layer, out);
    } else {
      // Only events make the conditions depend on the last bits of the height.
      const double z = stamp.active()
                           ? queried_height(cursor, cuts, static_cast<uint32_t>(under.index[k]),
                                            hits.position(k))
                           : 0;
      is_written = write_conditions(cursor, hits.position(k), at, z,
                                    static_cast<int>(under.code[k]), layer, out) &&
                   cursor.overlay_stamp().bits == stamp.bits;
    }
    if (is_written) packet.add_hit(ray);
  }
}

/// Repeats first_face().
inline HWY_NOINLINE void search_faces(Packet& packet, const ResidentCuts& cuts, const CutCell& cut,
                                      const CellRect& rect, RaySet rays) noexcept {
  if (cut.faces > CellFaces::kMost) return packet.leave(rays);
  CellFaces cell;
  cell.rect = rect, cell.root = cut.root, cell.count = cut.faces;
  if (!cell.read(cuts, cut.first_face)) return packet.leave(rays);
  const Edges edges = packet.edges_of(rect);
  const double spacing = packet.cursor.finest_spacing;
  while (rays != 0) {
    const Quad some = take_quad(rays);
    const RayQuad& quad = packet.quads[some.first / kLanes];
    const auto [from, to, in] = stretches_in(packet, edges, some);
    const Vectors start = quad.origin + quad.step * from;
    const Vectors origin{start.x * spacing, start.y * spacing, start.z},
        way{quad.step.x * spacing, quad.step.y * spacing, quad.step.z};
    FaceHits first{to, all(0), all(1), {all(1), all(1), all(1)}};
    Mask has_hit{};
    for (uint32_t k = 0; k < cell.count; ++k) {
      const Vectors a = cell.corner(k, 0) - origin, front = cell.front(k);
      const Doubles rate = dot(way, front), to_plane = dot(a, front);
      Mask meets = in & (abs(to_plane) < abs(rate) * kLargestQuotient);
      const Doubles distance = from + to_plane / choose(meets, rate, all(1));
      meets &= (distance >= from - kFaceOverlap) & (distance <= to + kFaceOverlap);
      if (bits_of(meets) == 0) continue;
      const Vectors b = cell.corner(k, 1) - origin, c = cell.corner(k, 2) - origin;
      const Doubles u = dot(way, cross(b, c)), v = dot(way, cross(c, a)), w = dot(way, cross(a, b));
      meets &= ((min(min(u, v), w) >= 0) | (max(max(u, v), w) <= 0)) &
               (~has_hit | (distance < first.distance + choose(rate < 0, all(kFaceOverlap),
                                                               all(-kFaceOverlap))));
      has_hit |= meets;
      first = {choose(meets, min(max(distance, from), to), first.distance),
               choose(meets, all(k), first.face), choose(meets, rate, first.rate),
               choose(meets, front, first.front)};
    }
    const uint32_t hits = bits_of(has_hit);
    if (hits == 0) continue;
    packet.searching &= ~some.rays(hits);
    write_face_hits(packet, cuts, cell, {some.first, hits}, first);
  }
}

}  // namespace underfoot::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
