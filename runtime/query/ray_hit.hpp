// Writes a uf_ray_hit. Every path of a ray ends here, which is part of what gives them equal bits.
#pragma once

#include <cstring>

#include "runtime/query/overlay_query.hpp"
#include "runtime/query/ray_aim.hpp"
#include "runtime/query/ray_faces.hpp"

namespace underfoot {

/// A face that is this near a surface of its column, in metres, is that surface.
inline constexpr double kSameHeight = 2e-3;

/// Also clears the padding, so that equal answers have equal bytes.
UF_INLINE void write_flags(int hit, int from_below, int wall, uf_ray_hit& out) noexcept {
  const four::Ints flags{hit, from_below, wall, 0};
  static_assert(offsetof(uf_ray_hit, hit) + sizeof flags == offsetof(uf_ray_hit, distance));
  out.struct_size = sizeof out;
  std::memcpy(reinterpret_cast<char*>(&out) + offsetof(uf_ray_hit, hit), &flags, sizeof flags);
}

UF_INLINE void write_state(const SurfaceState& state, uint32_t generation,
                           uf_ray_hit& out) noexcept {
  out.error = 0, out.friction = state.friction, out.water_depth = state.water_depth;
  out.material = state.material, out.layer = state.layer, out.overlay = state.overlay;
  out.generation = generation, out.status = state.status;
}

UF_INLINE void write_miss(double distance, uint32_t status, uf_ray_hit& out) noexcept {
  write_flags(0, 0, 0, out);
  out.distance = distance;
  Vec3{NAN, NAN, NAN}.store(out.point);
  Vec3{0, 0, 1}.store(out.normal);
  write_state({0, 0, 0, 0, 0, status}, 0, out);
}

UF_INLINE Point in_metres(const Cursor& cursor, Point cells) noexcept {
  return {cursor.scale.origin.x + cells.x * cursor.finest_spacing,
          cursor.scale.origin.y + cells.y * cursor.finest_spacing};
}

/// The normal stays in doubles, because GCC 12 can leave out a rounding to float and back, and then
/// x86-64 and Arm would differ.
UF_INLINE void write_normal(const Cursor& cursor, const Vec3& normal, uf_ray_hit& out) noexcept {
  const double cos = cursor.frame.cos, sin = cursor.frame.sin;
  Vec3{cos * normal.x + sin * normal.y + 0.0, cos * normal.y - sin * normal.x + 0.0, normal.z + 0.0}
      .store(out.normal);
}

UF_INLINE void write_point(const uf_ray& ray, const Vec3& direction, uf_ray_hit& out) noexcept {
  (Vec3::of(ray.origin) + direction * out.distance).store(out.point);
}

/// How a face lies, whichever ray meets it.
struct FaceAspect {
  bool is_steep, looks_down;

  UF_INLINE FaceAspect(const CutFace& face, const Vec3& front) noexcept
      : is_steep((face.flags & CutFace::kSteep) != 0), looks_down(!is_steep && front.z < 0) {}

  UF_INLINE Vec3 normal(const Vec3& front) const noexcept {
    return Vec3{front.x, front.y, front.z}.unit() * (looks_down ? -1 : 1);
  }
};

/// The material and flags of a face that is no surface of its column.
UF_INLINE uint32_t cell_of_face(const CutFace& face, uint32_t layer) noexcept {
  return face.material | (layer > 0 ? cell::kDeck : 0);
}

UF_INLINE uint32_t status_of_cell(uint32_t code) noexcept {
  return (code & cell::kFilled) != 0 ? UF_FILLED : 0;
}

/// Writes the members from `error` on, as a query would give them for a surface at height `z`
/// with this material and flags. False if an earthwork may have moved it.
UF_INLINE bool write_conditions(Cursor& cursor, Position p, Point at, double z, uint32_t code,
                                uint32_t layer, uf_ray_hit& out) noexcept {
  if (const OverlayStamp stamp = cursor.overlay_stamp(); !stamp.active()) [[likely]] {
    write_state(without_events(cursor, code, layer, status_of_cell(code)).dry, stamp.generation(),
                out);
    return true;
  }
  const StampedConditions found = look_up_conditions(cursor, p, at, z, code, layer);
  write_state(found.conditions.dry, found.stamp.generation(), out);
  if (found.stamp.active()) found.conditions.flood(z, out);
  out.status |= status_of_cell(code);
  return !found.stamp.has_earthworks();
}

/// Completes a hit on the only surface of a plain cell of the current page, as a query there would
/// describe it. False, with `out` in any state, if the general search has to do that. It counts
/// only if the page is intact afterwards.
template <SurfaceKind kSurface>
UF_INLINE bool write_plain_hit(Cursor& cursor, const uf_ray& ray, const AimedRay& aimed,
                               double distance, const CellRect& rect, const int32_t* post,
                               uint16_t code, uf_ray_hit& out) noexcept {
  const Point at = in_metres(cursor, inside_of(rect, aimed.line.at(distance)));
  const Position p = cursor.scale.position(at.x, at.y);
  const four::Slope slope =
      four::interpolate<kSurface>(post, four::fractions(cursor.page.point(p)));
  const four::Floats normal = four::normal(slope.per_cell, four::in_plan(cursor.page.slope_scale));
  write_flags(1, 0, 0, out);
  out.distance = distance;
  write_point(ray, aimed.direction, out);
  write_normal(cursor, {normal[0], normal[1], normal[2]}, out);
  return write_conditions(cursor, p, at, slope.z, code, 0, out);
}

}  // namespace underfoot
