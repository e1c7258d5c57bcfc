// The rays of a packet, and what its searches in plain and in cut cells share. Like ray_lanes.hpp,
// this is included once for each instruction set.
#if defined(UNDERFOOT_RAY_PACKET_STATE) == defined(HWY_TARGET_TOGGLE)
#ifdef UNDERFOOT_RAY_PACKET_STATE
#undef UNDERFOOT_RAY_PACKET_STATE
#else
#define UNDERFOOT_RAY_PACKET_STATE
#endif

#include "runtime/query/ray_gaps.hpp"
#include "runtime/query/ray_hit.hpp"
#include "runtime/query/ray_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace underfoot::HWY_NAMESPACE::lanes {

/// A beam finds distances by multiplying where a single cast divides. Up to kLongestBeam the two
/// differ by far less than kSlack. Both are in metres.
inline constexpr double kLongestBeam = 1e6, kSlack = 1e-7;

UF_INLINE Doubles nearest_border(Doubles cells) noexcept {
  constexpr double kRounding = 0x1.8p52;
  return (cells + kRounding) - kRounding;
}

UF_INLINE Mask is_near_border(Doubles cells) noexcept {
  return abs(cells - nearest_border(cells)) < 0x1p-20;
}

/// Four rays, as in AimedRay, and how far they have got.
struct alignas(32) RayQuad {
  Vectors origin, step, direction;
  Vectors given;             ///< The origin in the cursor's frame.
  Doubles pace_x, pace_y;    ///< Metres along the ray for each cell of the finest level.
  Doubles from, to;          ///< The stretch that is to be searched.
  Doubles entered, reached;  ///< The stretch in the present page.
  Doubles place_x, place_y;  ///< A point in the cell that comes after that stretch.
  Doubles budget;            ///< A single cast would have at least this much of `max_cells` left.

  UF_INLINE Doubles lowest_between(Doubles near, Doubles far) const noexcept {
    return origin.z + min(step.z * near, step.z * far);
  }
};

/// The sides of a rectangle by which a beam enters it and leaves it.
struct Edges {
  double near_x, far_x, near_y, far_y;
};

struct Packet {
  UF_INLINE Packet(Cursor& cursor, size_t stride, const uf_ray* rays, uf_ray_hit* out) noexcept
      : cursor(cursor), stride(stride), rays(rays), out(out), open(within_rim(cursor)) {}

  UF_INLINE Edges edges_of(const CellRect& rect) const noexcept {
    return {1.0 * (heads_east ? rect.x0 : rect.x1), 1.0 * (heads_east ? rect.x1 : rect.x0),
            1.0 * (heads_north ? rect.y0 : rect.y1), 1.0 * (heads_north ? rect.y1 : rect.y0)};
  }
  UF_INLINE AimedRay aimed(uint32_t ray) const noexcept {
    const RayQuad& quad = quads[ray / kLanes];
    const uint32_t k = ray % kLanes;
    return {{{quad.origin.x[k], quad.origin.y[k], quad.origin.z[k]},
             {quad.step.x[k], quad.step.y[k], quad.step.z[k]}},
            {quad.direction.x[k], quad.direction.y[k], quad.direction.z[k]}};
  }
  UF_INLINE const uf_ray& ray(uint32_t at) const noexcept { return rays[at * stride]; }
  UF_INLINE uf_ray_hit& hit(uint32_t at) const noexcept { return out[at * stride]; }
  /// For a hit that has been written, and may have a status.
  UF_INLINE void add_hit(uint32_t at) noexcept {
    hits |= RaySet{1} << at, flagged |= RaySet{1} << at;
  }
  /// Gives these rays up, for single casts.
  UF_INLINE void leave(RaySet some) noexcept { searching &= ~some; }

  Cursor& cursor;
  size_t stride;
  const uf_ray* rays;
  uf_ray_hit* out;
  CellRect open;
  RaySet hits = 0, misses = 0;
  RaySet flagged = 0;  ///< No other hit has a status.
  // The present beam.
  RaySet searching = 0;
  bool heads_east = false, heads_north = false;
  CellRect part;  ///< Of the current page, in its zone.

  RayQuad quads[kQuads];
};

/// The stretches of four rays in one cell, as RayWalk gives them. Those of rays that are not `in`
/// it are 0.
struct Stretches {
  Doubles from, to;
  Mask in;
};

/// Leaves a ray that only touches the cell, because then the order of the borders decides.
UF_INLINE Stretches stretches_in(Packet& packet, const Edges& edges, Quad some) noexcept {
  const RayQuad& quad = packet.quads[some.first / kLanes];
  const Doubles from = max(quad.from, max((edges.near_x - quad.origin.x) / quad.step.x,
                                          (edges.near_y - quad.origin.y) / quad.step.y));
  const Doubles to = min(
      min((edges.far_x - quad.origin.x) / quad.step.x, (edges.far_y - quad.origin.y) / quad.step.y),
      quad.to);
  packet.leave(some.rays(from == to));
  const Mask in = mask_of(some.bits) & (from < to);
  return {choose(in, from, all(0)), choose(in, to, all(0)), in};
}

/// Four hits in one cell, ready to be described.
struct HitQuad {
  Vectors point, normal;  ///< In the cursor's frame.
  Doubles distance, z;    ///< `z` is in the database's coordinates.
  Doubles x, y;           ///< In metres: the place in the cell that a query would be made at.
  Doubles position_x, position_y;  ///< The bits of that place's Position.

  /// Repeats write_point(), inside_of() and in_metres().
  UF_INLINE HitQuad(const Packet& packet, Quad some, const CellRect& rect, Doubles along) noexcept
      : distance(along) {
    const Cursor& cursor = packet.cursor;
    const RayQuad& quad = packet.quads[some.first / kLanes];
    const Vectors at = quad.origin + quad.step * distance;
    z = at.z;
    point = quad.given + quad.direction * distance;
    const PositionScale& scale = cursor.scale;
    inside_x = min(max(at.x, all(rect.x0 + kCellInset)), all(rect.x1 - kCellInset));
    inside_y = min(max(at.y, all(rect.y0 + kCellInset)), all(rect.y1 - kCellInset));
    x = scale.origin.x + inside_x * cursor.finest_spacing;
    y = scale.origin.y + inside_y * cursor.finest_spacing;
    position_x = (x - scale.origin.x) * scale.cells_per_metre + kPositionBias;
    position_y = (y - scale.origin.y) * scale.cells_per_metre + kPositionBias;
  }

  /// Repeats write_normal().
  UF_INLINE void set_normal(const Frame& frame, const Vectors& v) noexcept {
    normal = {frame.cos * v.x + frame.sin * v.y + 0.0, frame.cos * v.y - frame.sin * v.x + 0.0,
              v.z + 0.0};
  }

  /// As CurrentPage::point(), on one axis.
  static UF_INLINE four::Ints in_page(Doubles position, uint64_t corner, uint32_t shift) noexcept {
    using Longs = uint64_t __attribute__((vector_size(32)));
    return __builtin_convertvector((reinterpret_cast<Longs>(position) - corner) >> shift,
                                   four::Ints);
  }

  UF_INLINE Position position(uint32_t k) const noexcept {
    return {std::bit_cast<uint64_t>(double{position_x[k]}),
            std::bit_cast<uint64_t>(double{position_y[k]})};
  }

  /// Writes the distances, points and normals.
  UF_INLINE void write(Packet& packet, Quad some) const noexcept {
    static_assert(offsetof(uf_ray_hit, point) == offsetof(uf_ray_hit, distance) + sizeof(double));
    Doubles places[kLanes], normals[kLanes];
    transpose(distance, point.x, point.y, point.z, places);
    // The fourth lane lands on members that are written afterwards.
    transpose(normal.x, normal.y, normal.z, normal.z, normals);
#pragma GCC unroll 4
    for (uint32_t k = 0; k < kLanes; ++k) {
      if ((some.bits >> k & 1) == 0) continue;
      char* out = reinterpret_cast<char*>(&packet.hit(some.first + k));
      std::memcpy(out + offsetof(uf_ray_hit, distance), &places[k], sizeof(Doubles));
      std::memcpy(out + offsetof(uf_ray_hit, normal), &normals[k], sizeof(Doubles));
    }
  }

  Doubles inside_x, inside_y;
};

}  // namespace underfoot::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
