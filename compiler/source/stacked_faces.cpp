#include "compiler/source/stacked_faces.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/geo/hull.hpp"
#include "format/convex.hpp"
#include "format/provenance.hpp"

namespace underfoot {
namespace {

/// A convex part of a face.
using FacePart = std::vector<Vec3>;

/// In metres: a line that passes no further than this inside a part does not divide it.
constexpr double kSliver = 1e-4;

/// Divides a face until the later source is alike over each part, and keeps the parts that show.
class FaceTrimmer {
 public:
  FaceTrimmer(const MeshFace& face, const Stacking& stacking) : face_(face), stacking_(stacking) {}

  std::vector<FacePart> run(const FacePart& whole) {
    std::vector<BreakLine> lines;
    stacking_.later.add_break_lines(box_around(whole), lines);
    std::vector<FacePart> kept;
    trim(whole, lines, kept);
    return kept;
  }

 private:
  static double side_of(const BreakLine& line, Point p) {
    const Point way{line.to.x - line.from.x, line.to.y - line.from.y};
    return (way.x * (p.y - line.from.y) - way.y * (p.x - line.from.x)) / std::hypot(way.x, way.y);
  }

  static bool divides(const BreakLine& line, const FacePart& part, const Box& box) {
    if (clip_segment(line.from, line.to, box).empty()) return false;
    const auto side = [&](const Vec3& corner) { return side_of(line, corner.plan()); };
    return side(std::ranges::min(part, {}, side)) < -kSliver &&
           side(std::ranges::max(part, {}, side)) > kSliver;
  }

  /// Returns whether all of the part shows, and then keeps it in one piece.
  bool trim(const FacePart& part, std::vector<BreakLine> lines, std::vector<FacePart>& kept) {
    if (part.empty()) return true;
    const Box box = box_around(part);
    std::erase_if(lines,
                  [&](const BreakLine& line) { return !divides(line, part, box.grown(kSliver)); });
    const size_t before = kept.size();
    bool whole = false;
    if (!lines.empty()) {
      whole = trim_both_sides(part, lines[lines.size() / 2], lines, kept);
    } else {
      const Vec3 middle = middle_of(part);
      const Point at = middle.plan();
      stacking_.later.sample({&at, 1}, later_);
      whole = needs_halving(box) ? trim_both_sides(part, halving_line(box), lines, kept)
                                 : trim_by_height(part, middle, kept);
    }
    if (whole) kept.resize(before), kept.push_back(part);
    return whole;
  }

  bool trim_both_sides(const FacePart& part, const BreakLine& line,
                       const std::vector<BreakLine>& lines, std::vector<FacePart>& kept) {
    const auto side = [&](double sign) {
      return part_where(part,
                        [&](const Vec3& corner) { return sign * side_of(line, corner.plan()); });
    };
    const bool left = trim(side(1), lines, kept);
    return trim(side(-1), lines, kept) && left;
  }

  /// A field is taken for its tangent plane, which is fair over a short way only.
  bool needs_halving(const Box& box) const {
    constexpr double kLongestTangent = 1;
    const bool by_height =
        stacking_.joint.how == Combine::add || stacking_.joint.how == Combine::tunnel;
    return by_height && std::max(box.width(), box.height()) > kLongestTangent &&
           std::ranges::any_of(later_[0],
                               [](const Surface& surface) { return surface.field != nullptr; });
  }

  static BreakLine halving_line(const Box& box) {
    const Point middle{(box.xmin + box.xmax) / 2, (box.ymin + box.ymax) / 2};
    return {middle, box.width() > box.height() ? Point{middle.x, middle.y + 1}
                                               : Point{middle.x + 1, middle.y}};
  }

  bool trim_by_height(const FacePart& part, const Vec3& middle, std::vector<FacePart>& kept) {
    const std::span<const Surface> later = later_[0];
    const Joint joint = stacking_.joint;
    if (later.empty()) return true;
    if (joint.how == Combine::replace) return false;
    if (joint.how == Combine::drape) return !is_top_surface(middle);

    // Going up, each band of heights that is cleared leaves a part under it.
    FacePart rest = part;
    bool whole = true;
    const auto clear = [&](const Surface& bottom, const Surface& top, double over_top) {
      const auto above = [&](const Surface& s, const Vec3& p) {
        return p.z - (s.z + s.dzdx * (p.x - middle.x) + s.dzdy * (p.y - middle.y));
      };
      const FacePart over =
          part_where(rest, [&](const Vec3& p) { return above(bottom, p) + kLeastTolerance; });
      if (part_where(over, [&](const Vec3& p) { return over_top - above(top, p); }).empty()) return;
      whole = false;
      kept.push_back(
          part_where(rest, [&](const Vec3& p) { return -above(bottom, p) - kLeastTolerance; }));
      rest = part_where(over, [&](const Vec3& p) { return above(top, p) - over_top; });
    };
    const bool has_roof = joint.how == Combine::tunnel && later.size() > 1;
    if (has_roof) clear(later.front(), later.back(), -kRoofTolerance);
    for (const Surface& floor : later.first(later.size() - (has_roof ? 1 : 0))) {
      if (!face_.steep) clear(floor, floor, joint.clearance);
    }
    kept.push_back(rest);
    return whole;
  }

  bool is_top_surface(const Vec3& point) {
    const Point at = point.plan();
    stacking_.earlier.sample({&at, 1}, earlier_);
    return !earlier_[0].empty() && std::abs(earlier_[0].back().z - point.z) <= kLeastTolerance;
  }

  const MeshFace& face_;
  const Stacking& stacking_;
  Columns earlier_, later_;
};

/// Halves the face along its longest side in plan until the ground under that side is straight.
void lift(MeshFace face, const GroundHeight& ground, int halvings_left,
          std::vector<MeshFace>& out) {
  auto& corners = face.corners;
  const auto length = [&](int k) {
    const Vec3 side = corners[(k + 1) % 3] - corners[k];
    return std::hypot(side.x, side.y);
  };
  const std::array lengths{length(0), length(1), length(2)};
  const auto longest = std::ranges::max_element(lengths) - lengths.begin();
  std::rotate(corners.begin(), corners.begin() + longest, corners.end());
  const std::array lifts{ground(corners[0].plan()), ground(corners[1].plan()),
                         ground(corners[2].plan())};
  const auto is_straight = [&](double share) {
    return std::abs(ground(along(corners[0], corners[1], share).plan()) -
                    std::lerp(lifts[0], lifts[1], share)) <= kLeastTolerance;
  };
  if (halvings_left > 0 && !std::ranges::all_of(std::array{0.25, 0.5, 0.75}, is_straight)) {
    const Vec3 middle = along(corners[0], corners[1], 0.5);
    for (const int end : {0, 1}) {
      MeshFace half = face;
      half.corners[end] = middle;
      lift(half, ground, halvings_left - 1, out);
    }
    return;
  }
  for (size_t k = 0; k < corners.size(); ++k) corners[k].z += lifts[k];
  if (!std::isnan(lifts[0] + lifts[1] + lifts[2])) out.push_back(face);
}

}  // namespace

void add_visible_parts(const MeshFace& face, const Box& box, const Stacking& stacking,
                       std::vector<MeshFace>& out) {
  const FacePart whole = part_over(FacePart(face.corners.begin(), face.corners.end()), box);
  if (whole.empty()) return;
  for (const FacePart& part : FaceTrimmer(face, stacking).run(whole)) {
    for (size_t k = 2; k < part.size(); ++k) {
      out.push_back({{part[0], part[k - 1], part[k]}, face.material, face.steep});
    }
  }
}

void add_draped_face(const MeshFace& face, const GroundHeight& ground, std::vector<MeshFace>& out) {
  constexpr int kMostHalvings = 8;
  const auto& [a, b, c] = face.corners;
  if (face.steep || cross(b - a, c - a).z < 0) lift(face, ground, kMostHalvings, out);
}

}  // namespace underfoot
