// The pieces of a cut cell under a ray, in order.
#pragma once

#include "runtime/query/cut_cell.hpp"
#include "runtime/query/ray_gaps.hpp"

namespace underfoot {

/// Bounded and safe while the page is being rewritten. What it reads counts only if the page is
/// intact afterwards.
class PieceWalk {
 public:
  /// `cell` lies in the cursor's current page.
  PieceWalk(const Cursor& cursor, const ResidentCuts& cuts, const RayLine& line,
            const RayCell& cell, CutLink root) noexcept
      : cursor_(cursor), cuts_(cuts), line_(line), part_(cell) {
    const double per_size = 1.0 / (1 << cursor.page.shift);
    origin_ = {(line.origin.x - cell_of(cursor.page.corner.x)) * per_size,
               (line.origin.y - cell_of(cursor.page.corner.y)) * per_size};
    step_ = {line.step.x * per_size, line.step.y * per_size};
    waiting_[0] = {root, cell.stretch, cell.entered_by};
  }

  /// Moves to the next piece. False if there is none.
  bool advance() noexcept {
    if (count_ == 0 || ++visited_ > kMaxCellPieces) return false;
    Branch branch = waiting_[--count_];
    for (int depth = 0; depth < kMaxCutDepth && !is_piece(branch.link); ++depth) descend(branch);
    piece_ = branch.link;
    part_.stretch = branch.stretch;
    part_.entered_by = branch.entered_by;
    return true;
  }

  /// The cell, with the stretch and the way in of this piece.
  const RayCell& part() const noexcept { return part_; }
  uint32_t visited() const noexcept { return visited_; }

  template <SurfaceKind kSurface>
  void read_gaps(auto& out) const noexcept {
    const PagePoint at = cursor_.page.point(part_.corner());
    const Stretch stretch = part_.stretch;
    const double length = stretch.to - stretch.from;
    const Point start{origin_.x + step_.x * stretch.from, origin_.y + step_.y * stretch.from};
    const Fraction x{start.x - (at.x >> kFractionBits), step_.x * length};
    const Fraction y{start.y - (at.y >> kFractionBits), step_.y * length};
    out.clear();
    for_each_surface(cuts_, piece_, [&](const CutSurface& surface) {
      if ((surface.cell & cell::kOutside) != 0) return false;
      if ((surface.flags & CutSurface::kOnFace) != 0) out.on_faces |= 1U << out.count;
      out.inexact = std::max(out.inexact, surface.error);
      const CutPlane plane = cuts_.plane(surface.plane);
      const int32_t* post = post_in_sheet(cursor_, surface.sheet, at);
      auto& gap = out.add(surface.cell, post != nullptr ? gap_above_sheet<kSurface>(post, x, y)
                                                        : typename Gaps<kSurface>::Gap{});
      gap[0] += line_.at(stretch.from).z - plane.height_at(start);
      gap[1] += line_.step.z * length - (plane.rise_x * x[1] + plane.rise_y * y[1]);
      return true;
    });
  }

 private:
  struct Branch {
    CutLink link;
    Stretch stretch;
    Point entered_by;
  };

  /// Goes to the child that the ray is in first, and leaves the other for later.
  void descend(Branch& branch) noexcept {
    const CutNode node = cuts_.node(branch.link);
    branch.link = node.ahead;
    if (node.ahead == node.behind) return;
    const CutLine line = cuts_.line(node.line);
    const double offset = line.distance_to(origin_), rate = line.a * step_.x + line.b * step_.y;
    const bool starts_ahead = offset + rate * branch.stretch.from >= 0;
    if (!starts_ahead) branch.link = node.behind;
    if ((offset + rate * branch.stretch.to >= 0) == starts_ahead || count_ == waiting_.size())
      return;
    const double crossing = std::clamp(-offset / rate, branch.stretch.from, branch.stretch.to);
    waiting_[count_++] = {starts_ahead ? node.behind : node.ahead,
                          {crossing, branch.stretch.to},
                          starts_ahead ? Point{-line.a, -line.b} : Point{line.a, line.b}};
    branch.stretch.to = crossing;
  }

  const Cursor& cursor_;
  const ResidentCuts& cuts_;
  const RayLine& line_;
  Point origin_, step_;  ///< In cells of the page.
  RayCell part_;
  CutLink piece_ = 0;
  std::array<Branch, kMaxCutDepth> waiting_;
  size_t count_ = 1;
  uint32_t visited_ = 0;
};

}  // namespace underfoot
