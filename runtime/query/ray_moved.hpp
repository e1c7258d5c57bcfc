// Moved ground under a ray. It parts the ray's way through a cell into stretches, over each of
// which the moved ground is one polynomial. The search then takes each as it would take a cell.
#pragma once

#include "runtime/query/moved_ground.hpp"
#include "runtime/query/ray_earthworks.hpp"
#include "runtime/query/ray_gaps.hpp"

namespace underfoot {

/// Has room for the highest degree, and knows what each surface is.
struct MovedGaps : Gaps<SurfaceKind::smooth> {
  std::array<uint16_t, kMaxSheets> cells;
  bool is_linear = false;  ///< The terrain's surface, as the last that was added shows.

  template <size_t kTerms>
  UF_INLINE Gap& add(uint16_t cell, const std::array<double, kTerms>& gap) noexcept {
    is_linear = kTerms == 3;
    cells[count] = cell;
    Gap& added = of[count++] = {};
    std::ranges::copy(gap, added.begin());
    return added;
  }
  /// Copies all but the surfaces.
  void describe_as(const MovedGaps& other) noexcept {
    count = other.count, on_faces = other.on_faces, is_linear = other.is_linear;
    coarse = other.coarse, error = other.error, inexact = other.inexact;
  }
  /// Where nothing has moved, this gives the bits that a ray over fixed ground gets.
  std::optional<double> root_of(const Gap& gap) const noexcept {
    const bool is_quadratic = is_linear && gap[3] == 0 && gap[4] == 0;
    return is_quadratic ? first_root(Polynomial<2>{gap[0], gap[1], gap[2]}) : first_root(gap);
  }
};

/// What it finds counts only if `stamp` is still published afterwards.
class MovedGroundWalk {
 public:
  /// The search goes no further along the line than `end`.
  MovedGroundWalk(Cursor& cursor, OverlayStamp stamp, const RayLine& line, double end) noexcept;

  /// True promises that the ray meets nothing else in this cell or piece than if nothing had moved.
  UF_INLINE bool is_clear(Stretch stretch, const MovedGaps& unmoved) const noexcept {
    if (hides_faces_ && unmoved.on_faces != 0) return false;
    if (stamp_.has_earthworks() && (earthworks_.moves || stretch.from < earthworks_.stretch.from ||
                                    stretch.to > earthworks_.stretch.to)) {
      return false;
    }
    return !cursor_.ruts.is_on() || unmoved.count == 0 ||
           (unmoved.count == 1 && unmoved.of[0][0] > reach_of(unmoved.of[0]) + kSoilMargin);
  }
  /// Takes the surfaces of the next cell or piece, as its page has them.
  void enter(const MovedGaps& unmoved) noexcept;
  /// `whole` is the stretch of what was entered. Sets `out` for a stretch that begins at `from`,
  /// and returns where that ends.
  double move(Stretch whole, double from, MovedGaps& out) noexcept;

  /// The faces of a mesh's ground do not move. So in a cut cell where the ground may have moved,
  /// the ray passes through them and meets the ground as a surface.
  void enter_cut_cell(Stretch stretch) noexcept;
  /// For a face of that cell, which the ray meets at this distance.
  bool takes_place_of_face(double distance, const Vec3& front) noexcept;

  /// The ray's way in plan, as a unit vector unless the ray is vertical.
  Point heading() const noexcept;
  /// How many parts of earthworks it has read since the last call.
  uint32_t take_parts_read() noexcept { return std::exchange(parts_read_, 0); }

 private:
  using Gap = MovedGaps::Gap;
  /// Ruts are read where the ray is within this many metres of the soil, or in it.
  static constexpr double kSoilMargin = 1e-4;

  const EarthworkStretch& earthworks_from(Stretch wanted) noexcept;
  double add_ruts(Stretch stretch, uint16_t cell, Gap& gap, MovedGaps& out) noexcept;
  double add_rut_cell(Stretch stretch, uint16_t cell, Gap& gap, MovedGaps& out) noexcept;
  float deepest_along(Stretch& stretch, uint16_t cell, double ground) noexcept;
  bool may_have_ruts(Stretch stretch) const noexcept;

  Cursor& cursor_;
  OverlayStamp stamp_;
  const RayLine& line_;
  PlanLine plan_;
  double end_;
  EarthworkStretch earthworks_;
  MovedGaps unmoved_;
  bool hides_faces_ = false;
  uint32_t parts_read_ = 0;
};

}  // namespace underfoot
