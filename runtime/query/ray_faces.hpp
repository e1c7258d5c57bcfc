// The first face of a cut cell that a ray meets.
#pragma once

#include <optional>

#include "runtime/query/ray_roots.hpp"
#include "runtime/query/ray_walk.hpp"
#include "shm/cut_slots.hpp"

namespace underfoot {

/// Two cells both claim a face on their border, by this many metres, so that rounding cannot lose
/// it.
inline constexpr double kFaceOverlap = 1e-6;

struct FaceHit {
  double distance;
  Vec3 front;  ///< The face's normal, of any length.
  CutFace face;
  bool from_behind;
};

/// Passes over the faces for which is_gone(distance, front). What it finds counts only if the page
/// is intact afterwards. ray_packet_faces.hpp repeats each operation in the same order.
inline std::optional<FaceHit> first_face(const ResidentCuts& cuts, const CutCell& cell,
                                         const RayLine& line, Stretch stretch,
                                         double finest_spacing, auto is_gone) noexcept {
  const Vec3 start = line.at(stretch.from);
  const Vec3 origin{start.x * finest_spacing, start.y * finest_spacing, start.z};
  const Vec3 way{line.step.x * finest_spacing, line.step.y * finest_spacing, line.step.z};
  std::optional<FaceHit> first;
  for (uint32_t k = 0; k < std::min(cell.faces, kMaxCellFaces); ++k) {
    const CutFace face = cuts.listed_face(cell.first_face + k);
    Vec3 a, b, c;
    if (!cuts.read_corners(face, a, b, c)) break;
    // The plane is tried before the edges, because that takes half the operations.
    const Vec3 front = cross(b - a, c - a);
    const double rate = dot(way, front), to_plane = dot(a - origin, front);
    if (!can_divide(to_plane, rate)) continue;  // The ray runs in the face's plane.
    const double distance = stretch.from + to_plane / rate;
    if (!(distance >= stretch.from - kFaceOverlap && distance <= stretch.to + kFaceOverlap))
      continue;
    a = a - origin, b = b - origin, c = c - origin;
    // Two faces compute the same products for an edge that they share, so no ray passes between.
    const double u = dot(way, cross(b, c)), v = dot(way, cross(c, a)), w = dot(way, cross(a, b));
    if (std::min({u, v, w}) < 0 && std::max({u, v, w}) > 0) continue;
    // Of a face that is drawn from both sides, the ray meets the one that looks at it.
    if (!first || distance < first->distance + (rate < 0 ? kFaceOverlap : -kFaceOverlap)) {
      if (is_gone(distance, front)) continue;
      first = {std::clamp(distance, stretch.from, stretch.to), front, face, rate > 0};
    }
  }
  return first;
}

}  // namespace underfoot
