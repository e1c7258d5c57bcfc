#include "runtime/query/ray_search.hpp"

#include "runtime/query/general_query.hpp"
#include "runtime/query/moved_query.hpp"
#include "runtime/query/ray_crossing.hpp"
#include "runtime/query/ray_hit.hpp"
#include "runtime/query/ray_moved.hpp"
#include "runtime/query/ray_pieces.hpp"

namespace underfoot {

namespace {

/// A ray this near the rim is on the terrain, as a query is.
constexpr double kRimTolerance = 1e-6;

/// Stands for MovedGroundWalk on a terrain with no earthwork and no soil.
struct FixedGround {};

/// Follows a ray from cell to cell. It fills in all of a hit but its point. kCuts: the terrain has
/// cut cells. One that has none pays nothing for them. Likewise FixedGround pays nothing for ruts
/// and earthworks.
template <SurfaceKind kSurface, bool kCuts, class Ground = FixedGround>
class RaySearch {
  static constexpr bool kMoved = !std::is_same_v<Ground, FixedGround>;
  using CellGaps = std::conditional_t<kMoved, MovedGaps, Gaps<kSurface>>;

 public:
  /// `out` must describe a miss. No ground has been raised by more than `lift` metres.
  static void run(Cursor& cursor, const RayLine& line, Stretch stretch, uint32_t most_cells,
                  uf_ray_hit& out, Ground&& ground, double lift) noexcept {
    RaySearch search(cursor, line, out, ground);
    RayWalk walk(cursor, line, stretch);
    double resume = stretch.from;
    // However much its cells hold, a ray passes enough of them to make headway.
    for (uint32_t done = 0;
         kCuts ? done < UF_RAY_LEAST_CELLS || done + search.extra_cells_ < most_cells
               : done < most_cells;
         ++done) {
      // A ray that was under a surface may come out through a step, so it has to see the next cell.
      if (search.gaps_[1 - search.turn_].is_above_all()) {
        const Skip skip = walk.skip(
            lift, most_cells - std::min<uint64_t>(done + search.extra_cells_, most_cells - 1));
        if (skip.ends_ray) return;
        if (skip.squares > 0)
          done += skip.squares - 1, resume = (skip.last.from + skip.last.to) / 2;
      }
      const RayCell& cell = walk.cell();
      if constexpr (kMoved) search.cells_left_ = most_cells - std::min(done, most_cells);
      if (search.hits_in(cell)) return;
      // Going on from inside a cell, not from its border, lets the next cast check that border.
      if (cell.stretch.to - cell.stretch.from > kRimTolerance) {
        resume = (cell.stretch.from + cell.stretch.to) / 2;
      }
      if (!walk.advance()) return;
    }
    out.status |= UF_UNFINISHED;
    out.distance = resume;
  }

 private:
  RaySearch(Cursor& cursor, const RayLine& line, uf_ray_hit& out, Ground& ground) noexcept
      : cursor_(cursor), line_(line), out_(out), ground_(ground) {}

  /// True if the search ends in this cell. In blocking mode this loads the cell's page.
  UF_INLINE bool hits_in(const RayCell& cell) noexcept {
    const CurrentPage& page = cursor_.page;
    const Position p = cell.corner();
    // A look at the ground beside a face may put another zone in the place of the cell's.
    const std::conditional_t<kMoved, RecentZone, const RecentZone&> zone = *cell.zone;
    bool is_resident = false;
    do {
      if (!reach_page(cursor_, zone, p)) continue;
      if (const uint32_t number = kCuts ? cut_cell_number(cursor_, page.point(p)) : 0) {
        if (const std::optional<bool> hit = hits_in_cut_cell(cell, number)) return *hit;
        continue;
      }
      read_sheet_gaps<kSurface>(cursor_, line_, cell, next());
      is_resident = page.is_intact();
    } while (!is_resident && load_on_demand(cursor_));
    if (!is_resident) read_coarse_gaps<kSurface>(cursor_, line_, cell, next());
    return crosses(cell);
  }

  /// None if the page changed meanwhile.
  __attribute__((noinline)) std::optional<bool> hits_in_cut_cell(const RayCell& cell,
                                                                 uint32_t number) noexcept {
    const ResidentCuts cuts = current_cuts(cursor_);
    if (!cuts.exist()) return {};
    const CutCell cut = cuts.cell(number);
    if constexpr (kMoved) ground_.enter_cut_cell(cell.stretch);
    const auto is_gone = [&]([[maybe_unused]] double distance, [[maybe_unused]] const Vec3& front) {
      if constexpr (kMoved) return ground_.takes_place_of_face(distance, front);
      return false;
    };
    const std::optional<FaceHit> face =
        first_face(cuts, cut, line_, cell.stretch, cursor_.finest_spacing, is_gone);
    RayCell open = cell;
    if (face) open.stretch.to = face->distance;
    PieceWalk pieces(cursor_, cuts, line_, open, cut.root);
    while (pieces.advance()) {
      pieces.read_gaps<kSurface>(next());
      if (!cursor_.page.is_intact()) return {};
      note_inexact(cut.face_error);
      if (crosses(pieces.part(), face ? face->distance - kRimTolerance : INFINITY)) return true;
    }
    extra_cells_ += (pieces.visited() + cut.faces) / kPartsPerCell;
    if (face) describe_face(cell, *face);
    return face.has_value();
  }

  CellGaps& next() noexcept { return gaps_[turn_]; }

  void note_inexact(float error) noexcept {
    if (error == 0) return;
    out_.status |= UF_INEXACT;
    out_.error = std::max(out_.error, error);
  }

  /// Whether the search ends in `part`, whose surfaces have been read, or at its border, before
  /// `limit`.
  UF_INLINE bool crosses(const RayCell& part, double limit = INFINITY) noexcept {
    if constexpr (kMoved) {
      if (!ground_.is_clear(part.stretch, next())) return crosses_moved(part, limit);
    }
    return crosses_next(part, limit);
  }

  /// A cell may have any number of stretches of moved ground, so `max_cells` can run out inside it.
  bool crosses_moved(const RayCell& whole, double limit) noexcept {
    ground_.enter(next());
    for (RayCell part = whole;; part.stretch.from = part.stretch.to) {
      part.stretch.to = ground_.move(whole.stretch, part.stretch.from, next());
      extra_cells_ += ground_.take_parts_read() / kPartsPerCell;
      if (crosses_next(part, limit)) return true;
      if (part.stretch.to >= whole.stretch.to) return false;
      part.entered_by = ground_.heading();
      if (++extra_cells_ >= cells_left_ && ++stretches_too_many_ == UF_RAY_LEAST_CELLS) {
        out_.status |= UF_UNFINISHED;
        out_.distance = (part.stretch.from + part.stretch.to) / 2;
        return true;
      }
    }
  }

  /// Whether the ray meets a surface of next() in `part`, or at its border, before `limit`.
  UF_INLINE bool crosses_next(const RayCell& part, double limit) noexcept {
    const CellGaps& gaps = next();
    turn_ = 1 - turn_;
    out_.status |= (gaps.coarse ? UF_COARSE : 0) | (gaps.count == 0 ? UF_OUTSIDE : 0);
    out_.error = std::max(out_.error, gaps.error);
    if (kCuts) note_inexact(gaps.inexact);
    auto crossing = cross_border(next(), gaps);
    if (!crossing) crossing = cross_inside(gaps);
    if (!crossing) return false;
    const double distance =
        part.stretch.from + crossing->at * (part.stretch.to - part.stretch.from);
    if (distance > limit) return false;
    describe_crossing(part, gaps, *crossing, distance);
    return true;
  }

  /// A query of the place under the ray at `distance`, with this limit on its reach.
  uf_sample query(const RayCell& cell, double distance, double limit) noexcept {
    const Point place = in_metres(cursor_, inside_of(cell.rect, line_.at(distance)));
    const WithoutAllowance exact_limit(cursor_);
    uf_sample sample;
    if constexpr (kMoved) {
      query_moved(cursor_, place.x, place.y, limit, sample, cursor_.ruts.is_on());
    } else {
      query_general(cursor_, place.x, place.y, limit, sample);
    }
    return sample;
  }

  void describe_crossing(const RayCell& part, const CellGaps& gaps, const Crossing& crossing,
                         double distance) noexcept {
    out_.from_below = crossing.from_below ? 1 : 0;
    out_.wall = crossing.step != 0 ? 1 : 0;
    // Half way to the next surface up, no rounding can make the query choose another.
    const double gap = value_at(gaps.of[crossing.surface], crossing.at);
    double headroom = INFINITY;
    for (uint32_t s = 0; s < gaps.count; ++s) {
      const double above = gap - value_at(gaps.of[s], crossing.at);
      if (above > 0) headroom = std::min(headroom, above);
    }
    // A wall is the side of a piece, so the query is made a little way in.
    constexpr double kInset = 2e-5;
    const double inset = out_.wall != 0 ? std::min(kInset, (part.stretch.to - distance) / 2) : 0;
    const double z = line_.at(distance).z;
    const uf_sample sample = query(part, distance + inset, z - gap + headroom / 2);
    if (out_.wall == 0)
      return describe_hit(distance, sample, {sample.nx, sample.ny, sample.nz},
                          std::abs(sample.z - z));
    const double facing = crossing.step > 0 ? -1 : 1;
    describe_hit(distance, sample, {facing * part.entered_by.x, facing * part.entered_by.y, 0}, 0);
  }

  /// A face that is no surface of its column takes its layer from the surface under it.
  void describe_face(const RayCell& cell, const FaceHit& hit) noexcept {
    const FaceAspect aspect(hit.face, hit.front);
    out_.from_below = hit.from_behind != aspect.looks_down ? 1 : 0;
    out_.wall = aspect.is_steep ? 1 : 0;
    const Vec3 point = line_.at(hit.distance);
    uf_sample sample = query(cell, hit.distance, point.z + kSameHeight);
    if (aspect.is_steep || !(std::abs(sample.z - point.z) <= kSameHeight)) {
      const Point inside = inside_of(cell.rect, point);
      const uint32_t code = cell_of_face(hit.face, sample.layer);
      const auto [conditions, stamp] =
          look_up_conditions(cursor_, PositionScale::position(inside), in_metres(cursor_, inside),
                             point.z, code, sample.layer);
      write_answer({point.z, four::Floats{}}, four::Floats{}, conditions, stamp, sample);
    }
    sample.status &= ~uint32_t{UF_OUTSIDE};
    describe_hit(hit.distance, sample, aspect.normal(hit.front), 0);
  }

  /// `off` is how far the sample's height is from the hit's.
  void describe_hit(double distance, const uf_sample& sample, const Vec3& normal,
                    double off) noexcept {
    out_.hit = 1;
    out_.distance = distance;
    describe_surface(sample, out_);
    if ((out_.status & ~sample.status & UF_COARSE) != 0) cursor_.record->coarse.add(1);
    out_.status = (out_.status & (UF_COARSE | UF_INEXACT)) | (sample.status & ~uint32_t{UF_BELOW});
    if ((out_.status & UF_COARSE) != 0)
      out_.error = std::max(out_.error, rounded_up(sample.error + off));
    write_normal(cursor_, normal, out_);
  }

  Cursor& cursor_;
  const RayLine& line_;
  uf_ray_hit& out_;
  std::array<CellGaps, 2> gaps_;  ///< Of the last cell or piece, and of the next.
  uint32_t turn_ = 0;
  uint64_t extra_cells_ = 0;
  [[no_unique_address]] std::conditional_t<kMoved, Ground&, Ground> ground_;
  uint32_t cells_left_ = 0, stretches_too_many_ = 0;  ///< Only on moved ground.
};

auto search_for(const Cursor& cursor) noexcept {
  using enum SurfaceKind;
  if (cursor.view.header->has_cuts != 0)
    return cursor.surface == linear ? RaySearch<linear, true>::run : RaySearch<smooth, true>::run;
  return cursor.surface == linear ? RaySearch<linear, false>::run : RaySearch<smooth, false>::run;
}

Stretch over_terrain(const Cursor& cursor, const RayLine& line, Stretch stretch) noexcept {
  const CellRect& extent = cursor.view.header->extent;
  const double rim = kRimTolerance * cursor.scale.cells_per_metre;
  return stretch.between(line.origin.x, line.step.x, extent.x0 - rim, extent.x1 + rim)
      .between(line.origin.y, line.step.y, extent.y0 - rim, extent.y1 + rim);
}

/// Calls search(stretch, most_cells) for the part of the ray that lies over the terrain and between
/// two heights. Sets all of `out` but its point.
UF_INLINE void search_along(const Cursor& cursor, const uf_ray& ray, const RayLine& line,
                            double lowest, double highest, uf_ray_hit& out, auto search) noexcept {
  write_miss(ray.length, 0, out);
  const Stretch low_enough = between_heights(ray, line, lowest, highest);
  if (low_enough.empty()) return;
  const Stretch stretch = over_terrain(cursor, line, low_enough);
  if (stretch.empty() || stretch.from > low_enough.from) out.status = UF_OUTSIDE;
  if (!stretch.empty()) search(stretch, most_cells_of(ray));
  if (out.hit == 0 && stretch.to < low_enough.to && (out.status & UF_UNFINISHED) == 0) {
    out.status |= UF_OUTSIDE;
  }
}

/// If an event spoils two searches in a row, the ray is unfinished and has got nowhere.
__attribute__((noinline)) void search_moved_ground(Cursor& cursor, const uf_ray& ray,
                                                   const RayLine& line, uf_ray_hit& out) noexcept {
  using enum SurfaceKind;
  const auto run = cursor.surface == linear ? RaySearch<linear, true, MovedGroundWalk>::run
                                            : RaySearch<smooth, true, MovedGroundWalk>::run;
  for (int attempt = 0; attempt < 2; ++attempt) {
    const OverlayStamp stamp = cursor.overlay_stamp();
    double fall = 0, rise = 0;
    if (stamp.has_earthworks()) {
      fall = earthworks_of(cursor, stamp).most_fall.get();
      rise = earthworks_of(cursor, stamp).most_rise.get();
    }
    search_along(cursor, ray, line, cursor.lowest - fall, cursor.highest + rise, out,
                 [&](Stretch stretch, uint32_t cells) {
                   run(cursor, line, stretch, cells, out,
                       MovedGroundWalk(cursor, stamp, line, stretch.to), rise);
                 });
    if (is_still_published(cursor, stamp)) return;
    if (!stamp.has_earthworks() && !cursor.overlay_stamp().has_earthworks()) return;
  }
  write_miss(ray.start, UF_UNFINISHED, out);
}

}  // namespace

void search_ray(Cursor& cursor, const uf_ray& ray, const AimedRay& aimed,
                uf_ray_hit& out) noexcept {
  const RayLine& line = aimed.line;
  const auto has_moved = [&] { return cursor.overlay_stamp().has_earthworks(); };
  const bool is_fixed = !cursor.ruts.is_on() && !has_moved();
  if (is_fixed) [[likely]] {
    search_along(cursor, ray, line, cursor.lowest, cursor.highest, out,
                 [&](Stretch stretch, uint32_t cells) {
                   search_for(cursor)(cursor, line, stretch, cells, out, {}, 0);
                 });
  }
  // The first earthwork may have come during that search.
  if (!is_fixed || has_moved()) [[unlikely]]
    search_moved_ground(cursor, ray, line, out);
  if (out.hit != 0) return write_point(ray, aimed.direction, out);
  if ((out.status & UF_COARSE) != 0) cursor.record->coarse.add(1);
  if ((out.status & UF_OUTSIDE) != 0) cursor.record->outside.add(1);
}

}  // namespace underfoot
