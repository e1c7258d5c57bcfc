#include "compiler/readers/mesh/faces.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/source/cracks.hpp"
#include "format/convex.hpp"
#include "format/kerb.hpp"

namespace underfoot::mesh {
namespace {

Hit hit_on(const Face& face, Point p) {
  const double z = face.plane.height_at(p);
  return {z, face.plane.dzdx, face.plane.dzdy, face.field, z, &face};
}

void insert_by_height(std::vector<Hit>& hits, const Hit& hit) {
  hits.push_back(hit);
  for (size_t i = hits.size() - 1; i > 0 && hits[i - 1].z > hits[i].z; --i) {
    std::swap(hits[i - 1], hits[i]);
  }
}

/// Two faces compute the same products for an edge that they share, so no point falls between them.
inline bool find_height(const Face& face, Point p, double& z) {
  const auto& [a, b, c] = face.corners;
  const double ax = a.x - p.x, ay = a.y - p.y, bx = b.x - p.x, by = b.y - p.y;
  const double cx = c.x - p.x, cy = c.y - p.y;
  const double of_a = bx * cy - by * cx, of_b = cx * ay - cy * ax, of_c = ax * by - ay * bx;
  const double whole = of_a + of_b + of_c;
  const auto is_beyond = [&](double weight, int side) {
    if (weight >= 0) return false;
    const Point from = face.corner(side), to = face.corner(side + 1);
    return face.across[side] != kNoFace ||
           -weight > kRimTolerance * (std::abs(to.x - from.x) + std::abs(to.y - from.y));
  };
  if (is_beyond(of_c, 0) || is_beyond(of_a, 1) || is_beyond(of_b, 2) || whole == 0) return false;
  z = a.z + (of_b * (b.z - a.z) + of_c * (c.z - a.z)) / whole;
  return true;
}

/// Whether the surface may bend or end along an edge. Of two faces that share one, only the first
/// has it.
bool is_crease(std::span<const Face> faces, uint32_t id, int side) {
  const uint32_t other = faces[id].across[side];
  if (other == kNoFace) return !faces[id].wall;
  return other > id &&
         (faces[other].order != faces[id].order || faces[other].field != faces[id].field);
}

/// Calls `visit(from, to)` with the part in `box` of each crease of a face.
template <class Visit>
void for_each_crease(std::span<const Face> faces, uint32_t id, const Box& box, Visit&& visit) {
  const Face& face = faces[id];
  for (int side = 0; side < 3; ++side) {
    if (!is_crease(faces, id, side)) continue;
    const Point a = face.corner(side), b = face.corner(side + 1);
    const Interval part = clip_segment(a, b, box);
    if (part.empty()) continue;
    const auto at = [&](double t) {
      return t == 1 ? b : Point{a.x + t * (b.x - a.x), a.y + t * (b.y - a.y)};
    };
    visit(at(part.low), at(part.high));
  }
}

}  // namespace

Faces::Faces(std::vector<Face> faces) : faces_(std::move(faces)) {
  join_faces(faces_);
  index_ = HullIndex(
      faces_.size(), [&](uint32_t id) { return faces_[id].hull(); }, kRimTolerance);
  close_cracks();
}

void Faces::close_cracks() {
  std::vector<BreakLine> rims;
  std::vector<uint32_t> face_of_rim;
  for (uint32_t id = 0; id < faces_.size(); ++id) {
    for (int side = 0; side < 3 && !faces_[id].wall; ++side) {
      if (faces_[id].across[side] != kNoFace) continue;
      rims.push_back({faces_[id].corner(side), faces_[id].corner(side + 1), true});
      face_of_rim.push_back(id);
    }
  }
  std::vector<Crack> all;
  // The ends of cracks are rims in a second round, which closes the square where two cracks cross.
  for (size_t round = 0, first = 0; round < 2 && first < rims.size(); ++round) {
    const std::vector<Crack> found = find_cracks(std::span(rims).subspan(first), rims);
    const size_t offset = std::exchange(first, rims.size());
    for (Crack crack : found) {
      crack.rim = face_of_rim[offset + crack.rim];
      const Face &own = faces_[crack.rim], &other = faces_[face_of_rim[crack.opposite]];
      const auto& corners = crack.outline.corners;
      const double step = own.plane.height_at(along(corners[0], corners[3], 0.5)) -
                          other.plane.height_at(along(corners[1], corners[2], 0.5));
      // A wall of any height may lean by a hairline.
      const bool is_hairline = crack.flags() == 0;
      if (own.steep || own.up != other.up ||
          (!is_hairline && (other.steep || std::abs(step) > kKerbHeight)))
        continue;
      all.push_back(crack);
      if (is_hairline) continue;
      rims.insert(rims.end(), {{corners[0], corners[1], true}, {corners[2], corners[3], true}});
      face_of_rim.insert(face_of_rim.end(), 2, crack.rim);
    }
  }
  cracks_ = Cracks(std::move(all));
}

void Faces::find_hits(Point p, std::vector<Hit>& hits, Neighbourhood* around) const {
  hits.clear();
  for (const uint32_t id : index_.at(p)) {
    const Face& face = faces_[id];
    if (double z = 0; !face.wall && find_height(face, p, z)) {
      Hit hit = hit_on(face, p);
      hit.own_z = z;
      insert_by_height(hits, hit);
    }
  }
  cracks_.for_each_at(p, [&](const Crack& crack) {
    Hit fill = hit_on(faces_[crack.rim], p);
    fill.crack = &crack;
    // A slab's underside does not count as being there in place of its top.
    const auto is_there = [&](const Hit& hit) {
      return hit.face->up == fill.face->up && is_within(hit, fill, kKerbHeight, around);
    };
    if (std::ranges::none_of(hits, is_there)) insert_by_height(hits, fill);
  });
}

void Faces::add_break_lines(const Box& box, std::vector<BreakLine>& out) const {
  for (const uint32_t id : index_.in(box)) {
    const Face& face = faces_[id];
    for (int side = 0; side < 3; ++side) {
      if (!is_crease(faces_, id, side)) continue;
      const uint32_t other = face.across[side];
      const bool is_rim = other == kNoFace;
      if (!is_rim && face.field != nullptr && faces_[other].field == face.field &&
          faces_[other].material == face.material)
        continue;
      out.push_back({face.corner(side), face.corner(side + 1), is_rim});
    }
  }
  cracks_.add_break_lines(box, out);
}

void Faces::add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const {
  std::vector<uint32_t> near = index_.in(box);
  std::erase_if(near, [&](uint32_t id) { return faces_[id].landmarks == Face::Landmarks::none; });
  size_t creases = 0;
  double length = 0;
  for (const uint32_t id : near) {
    for_each_crease(faces_, id, box, [&](Point a, Point b) {
      ++creases;
      length += std::abs(b.x - a.x) + std::abs(b.y - a.y);
    });
  }
  if (creases == 0 || limit == 0) return;

  // A crease gets its ends and its middle, however short it is. Long ones share some more, but
  // stay well under the limit, which callers take as a sign of thinning.
  const size_t stride = (3 * creases + limit - 1) / limit;
  const double spare = static_cast<double>(limit) / 8 - 3 * static_cast<double>(creases);
  const double step = std::max(length / std::max(spare, 1.0), (box.width() + box.height()) / 256);
  size_t count = 0;
  for (const uint32_t id : near) {
    for_each_crease(faces_, id, box, [&](Point a, Point b) {
      if (count++ % stride != 0) return;
      const double own = std::abs(b.x - a.x) + std::abs(b.y - a.y);
      constexpr double kSparseStep = 2;
      const double apart =
          faces_[id].landmarks == Face::Landmarks::sparse ? std::max(step, kSparseStep) : step;
      const int pieces = 2 + (own > apart ? static_cast<int>(own / apart) : 0);
      for (int i = 0; i <= pieces; ++i) {
        const double t = static_cast<double>(i) / pieces;
        out.push_back({std::clamp(i == pieces ? b.x : a.x + t * (b.x - a.x), box.xmin, box.xmax),
                       std::clamp(i == pieces ? b.y : a.y + t * (b.y - a.y), box.ymin, box.ymax)});
      }
    });
  }
}

}  // namespace underfoot::mesh
