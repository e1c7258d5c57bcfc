// The search of a packet in one plain cell. Like ray_lanes.hpp, this is included once for each
// instruction set.
#if defined(UNDERFOOT_RAY_PACKET_POSTS) == defined(HWY_TARGET_TOGGLE)
#ifdef UNDERFOOT_RAY_PACKET_POSTS
#undef UNDERFOOT_RAY_PACKET_POSTS
#else
#define UNDERFOOT_RAY_PACKET_POSTS
#endif

#include "runtime/query/ray_packet_state.hpp"

HWY_BEFORE_NAMESPACE();
namespace underfoot::HWY_NAMESPACE::lanes {

/// A plain cell of the current page that has one surface.
struct PlainCell {
  CellRect rect;
  Point corner;  ///< Of the whole cell, which its zone may have cut.
  const int32_t* post;
  uint16_t code;
};

/// Completes hits from above on one surface, which no event has changed.
UF_INLINE void write_dry_hits(Packet& packet, Quad some, const SurfaceState& state,
                              OverlayStamp stamp) noexcept {
  uf_ray_hit model;
  write_state(state, stamp.generation(), model);
  constexpr size_t kTail = offsetof(uf_ray_hit, error);
  for (uint32_t left = some.bits; left != 0; left &= left - 1) {
    uf_ray_hit& out = packet.hit(some.first + std::countr_zero(left));
    write_flags(1, 0, 0, out);
    std::memcpy(reinterpret_cast<char*>(&out) + kTail, reinterpret_cast<char*>(&model) + kTail,
                sizeof out - kTail);
  }
  packet.hits |= some.rays(some.bits);
}

/// Repeats write_plain_hit(), and with it four::interpolate() and four::normal().
UF_INLINE void write_linear_hits(Packet& packet, const PlainCell& cell, Quad some,
                                 Doubles distance) noexcept {
  Cursor& cursor = packet.cursor;
  const CurrentPage& page = cursor.page;
  HitQuad hits(packet, some, cell.rect, distance);
  constexpr auto kMask = static_cast<int32_t>(kFractionMask);
  const four::Floats x =
      __builtin_convertvector(HitQuad::in_page(hits.position_x, page.corner.x, page.shift) & kMask,
                              four::Floats) *
      kFractionUnit;
  const four::Floats y =
      __builtin_convertvector(HitQuad::in_page(hits.position_y, page.corner.y, page.shift) & kMask,
                              four::Floats) *
      kFractionUnit;
  four::Shape shape;
  four::read_shape<SurfaceKind::linear>(cell.post, shape);
  const four::Floats east = shape.terms[0][0] + shape.terms[1][0] * y,
                     north = shape.terms[0][1] + shape.terms[1][1] * x;
  const four::Floats rise = shape.terms[0][0] * x + north * y;
  const four::Floats slope_x = east * page.slope_scale, slope_y = north * page.slope_scale;
  const four::Floats length = sqrt((slope_x * slope_x + 1.0F) + slope_y * slope_y);
  hits.set_normal(cursor.frame, {widen((0.0F - slope_x) / length), widen((0.0F - slope_y) / length),
                                 widen(1.0F / length)});

  hits.write(packet, some);

  const OverlayStamp stamp = cursor.overlay_stamp();
  if (!stamp.active() && status_of_cell(cell.code) == 0) [[likely]] {
    return write_dry_hits(packet, some, without_events(cursor, cell.code, 0).dry, stamp);
  }
  for (uint32_t left = some.bits; left != 0; left &= left - 1) {
    const uint32_t k = std::countr_zero(left), ray = some.first + k;
    write_flags(1, 0, 0, packet.hit(ray));
    if (write_conditions(cursor, hits.position(k), {hits.x[k], hits.y[k]},
                         above_post(shape.base, rise[k]), cell.code, 0, packet.hit(ray)))
      packet.add_hit(ray);
  }
}

/// Repeats CellPassage and first_root().
UF_INLINE void search_linear_cell(Packet& packet, const PlainCell& cell, RaySet rays) noexcept {
  const Edges edges = packet.edges_of(cell.rect);
  const double per_size = per_size_of(packet.cursor.page), base = read_racing(cell.post);
  const double east = read_racing(cell.post + 1) - base,
               north = read_racing(cell.post + kPageStride) - base;
  const double twist = (read_racing(cell.post + kPageStride + 1) - base) - east - north;
  // Short loops let the processor work on several quads at once, which hides its slow divisions.
  Stretches stretches[kQuads];
  for (RaySet set = rays; set != 0;) {
    const Quad some = take_quad(set);
    stretches[some.first / kLanes] = stretches_in(packet, edges, some);
  }
  Doubles distances[kQuads];
  RaySet found = 0;
  while (rays != 0) {
    const Quad some = take_quad(rays);
    const RayQuad& quad = packet.quads[some.first / kLanes];
    const auto& [from, to, in] = stretches[some.first / kLanes];
    const Vectors start = quad.origin + quad.step * from, travel = quad.step * (to - from);
    const Doubles x = (start.x - cell.corner.x) * per_size, dx = travel.x * per_size;
    const Doubles y = (start.y - cell.corner.y) * per_size, dy = travel.y * per_size;
    const Doubles northward = north + twist * x;
    const Doubles c = ((east * x + northward * y) * -kHeightUnit - base * kHeightUnit) + start.z;
    const Doubles b = ((east + twist * y) * dx + northward * dy) * -kHeightUnit + travel.z;
    const Doubles a = twist * dx * dy * -kHeightUnit;
    packet.leave(some.rays(in & (c <= 0)));
    const Mask is_near = in & (c > 0) & (c <= abs(b) + abs(a));
    if (bits_of(is_near) == 0) continue;

    const Doubles discriminant = b * b - 4 * a * c;
    const Doubles sum = abs(b) + sqrt(max(discriminant, all(0)));
    const Doubles above = choose(b <= 0, 2 * c, sum), below = choose(b <= 0, sum, -2 * a);
    const Mask has_root = is_near & (discriminant >= 0) & (above <= below);
    const uint32_t hits = bits_of(has_root | (is_near & ((a + b) + c <= 0)));
    if (hits == 0) continue;
    const Doubles root = choose(has_root, above, all(1)) / choose(has_root, below, all(1));
    found |= some.rays(hits);
    distances[some.first / kLanes] = from + root * (to - from);
  }
  packet.searching &= ~found;
  while (found != 0) {
    const Quad some = take_quad(found);
    write_linear_hits(packet, cell, some, distances[some.first / kLanes]);
  }
}

/// The rays share the way to the cell, and each then solves its own polynomial.
UF_INLINE void search_smooth_cell(Packet& packet, const PlainCell& cell, RaySet rays) noexcept {
  const Edges edges = packet.edges_of(cell.rect);
  while (rays != 0) {
    const Quad some = take_quad(rays);
    const auto [from, to, in] = stretches_in(packet, edges, some);
    for (uint32_t left = bits_of(in); left != 0; left &= left - 1) {
      const uint32_t k = std::countr_zero(left), ray = some.first + k;
      const AimedRay aimed = packet.aimed(ray);
      const auto gap =
          CellPassage(aimed.line, {from[k], to[k]}, cell.corner, per_size_of(packet.cursor.page))
              .gap_above<SurfaceKind::smooth>(cell.post);
      if (gap[0] > reach_of(gap)) continue;
      const std::optional<double> root = gap[0] > 0 ? first_root(gap) : std::nullopt;
      if (gap[0] > 0 && !root) continue;
      packet.searching &= ~(RaySet{1} << ray);
      if (root && write_plain_hit<SurfaceKind::smooth>(
                      packet.cursor, packet.ray(ray), aimed, from[k] + *root * (to[k] - from[k]),
                      cell.rect, cell.post, cell.code, packet.hit(ray)))
        packet.add_hit(ray);
    }
  }
}

}  // namespace underfoot::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
