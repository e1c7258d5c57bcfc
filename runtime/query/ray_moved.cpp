#include "runtime/query/ray_moved.hpp"

namespace underfoot {

namespace {

/// The polynomial at `from` + `width` * t.
template <size_t kTerms>
void narrow(std::array<double, kTerms>& polynomial, double from, double width) noexcept {
  for (size_t done = 0; from != 0 && done + 1 < kTerms; ++done) {
    for (size_t term = kTerms - 1; term > done; --term)
      polynomial[term - 1] += from * polynomial[term];
  }
  double power = 1;
  for (size_t term = 1; width != 1 && term < kTerms; ++term) polynomial[term] *= power *= width;
}

/// Takes a polynomial over the whole of a stretch to one over a part of it.
void narrow(MovedGaps::Gap& gap, Stretch whole, Stretch part) noexcept {
  if (part.from == whole.from && part.to == whole.to) return;
  const double length = whole.to - whole.from;
  narrow(gap, (part.from - whole.from) / length, (part.to - part.from) / length);
}

/// The lowest surface that may move, or the count if none may.
uint32_t ground_among(const MovedGaps& gaps) noexcept {
  uint32_t ground = gaps.count;
  for (uint32_t s = 0; s < gaps.count; ++s) {
    if ((gaps.cells[s] & kNeverMoves) != 0) continue;
    if (ground == gaps.count || gaps.of[s][0] > gaps.of[ground][0]) ground = s;
  }
  return ground;
}

/// The cell of the grid of ruts under one point of a ray.
struct RutPlace {
  Point at, rate;  ///< In nodes, and in nodes for a metre along the ray.
  bool is_on_grid;
  uint64_t i = 0, j = 0;

  RutPlace(const RutGrid& grid, const PlanLine& line, double distance) noexcept
      : at(grid.nodes(line.at(distance).x, line.at(distance).y)),
        rate(line.step * grid.nodes_per_metre),
        is_on_grid(RutGrid::holds(at)) {
    if (is_on_grid) i = cell_below(at.x), j = cell_below(at.y);
  }

  /// From the corner of the square of `side` cells that it is in.
  Point within(uint64_t side) const noexcept {
    return at - Point{static_cast<double>(i - i % side), static_cast<double>(j - j % side)};
  }
  /// The metres to just beyond that square, where rounding cannot lead back into it.
  double to_leave(uint64_t side) const noexcept {
    constexpr double kBeyond = 4e-6;
    const auto width = static_cast<double>(side);
    return LineSpan{}.within(Box{0, 0, width, width}.grown(kBeyond), within(side), rate).to;
  }
};

}  // namespace

MovedGroundWalk::MovedGroundWalk(Cursor& cursor, OverlayStamp stamp, const RayLine& line,
                                 double end) noexcept
    : cursor_(cursor),
      stamp_(stamp),
      line_(line),
      plan_{cursor.scale.origin + Point{line.origin.x, line.origin.y} * cursor.finest_spacing,
            Point{line.step.x, line.step.y} * cursor.finest_spacing},
      end_(end) {}

void MovedGroundWalk::enter(const MovedGaps& unmoved) noexcept {
  unmoved_.describe_as(unmoved);
  for (uint32_t s = 0; s < unmoved.count; ++s)
    unmoved_.of[s] = unmoved.of[s], unmoved_.cells[s] = unmoved.cells[s];
}

double MovedGroundWalk::move(Stretch whole, double from, MovedGaps& out) noexcept {
  out.describe_as(unmoved_);
  Stretch part{from, whole.to};
  const uint32_t ground = ground_among(unmoved_);
  if (ground < out.count) {
    if (hides_faces_) out.on_faces &= ~(1U << ground);
    const EarthworkStretch* earthworks = stamp_.has_earthworks() ? &earthworks_from(part) : nullptr;
    if (earthworks != nullptr) part.to = std::min(part.to, earthworks->stretch.to);
    Gap& gap = out.of[ground] = unmoved_.of[ground];
    narrow(gap, whole, part);
    if (earthworks != nullptr && earthworks->moves) {
      Polynomial<4> rise = earthworks->rise;
      narrow(rise, from - earthworks->stretch.from, part.to - from);
      for (size_t term = 0; term < rise.size(); ++term) gap[term] -= rise[term];
    }
    if (cursor_.ruts.is_on()) part.to = add_ruts(part, unmoved_.cells[ground], gap, out);
  }
  for (uint32_t s = 0; s < out.count; ++s) {
    if (s != ground) narrow(out.of[s] = unmoved_.of[s], whole, part);
  }
  return part.to;
}

const EarthworkStretch& MovedGroundWalk::earthworks_from(Stretch wanted) noexcept {
  if (wanted.from < earthworks_.stretch.from || wanted.from >= earthworks_.stretch.to) {
    earthworks_ = earthworks_under(earthworks_of(cursor_, stamp_), plan_, wanted, end_);
    parts_read_ += earthworks_.parts_read;
  }
  return earthworks_;
}

/// A ray that is above the soil or under it meets no rut, so it goes in one stretch to where it
/// enters the soil. `gap` is narrowed to the stretch whose end is returned.
double MovedGroundWalk::add_ruts(Stretch stretch, uint16_t cell, Gap& gap,
                                 MovedGaps& out) noexcept {
  const bool is_above = gap[0] > 2 * kSoilMargin;
  if (!is_above && gap[0] >= -cursor_.deepest_soil - 2 * kSoilMargin) {
    return add_rut_cell(stretch, cell, gap, out);
  }
  const double room = std::abs(gap[0]) - kSoilMargin - (is_above ? 0 : cursor_.deepest_soil);
  if (room > reach_of(gap)) return stretch.to;
  Gap to_soil = gap;
  for (double& term : to_soil) term = is_above ? term : -term;
  to_soil[0] = room;
  const std::optional<double> root = out.root_of(to_soil);
  if (!root) return stretch.to;
  const Stretch part{stretch.from,
                     std::min(stretch.from + *root * (stretch.to - stretch.from), stretch.to)};
  narrow(gap, stretch, part);
  return part.to;
}

/// Takes one cell of ruts, or one tile that has none.
double MovedGroundWalk::add_rut_cell(Stretch stretch, uint16_t cell, Gap& gap,
                                     MovedGaps& out) noexcept {
  const RutReader& ruts = cursor_.ruts;
  const RutPlace place(ruts.soil.grid, plan_, stretch.from);
  if (!place.is_on_grid) return stretch.to;
  const bool has_tile = ruts.may_have_rut(RutGrid::tile_of(place.i, place.j));
  Stretch part{stretch.from,
               std::min(stretch.from + place.to_leave(has_tile ? 1 : kRutTileCells), stretch.to)};
  const float deepest = has_tile ? deepest_along(part, cell, line_.at(part.from).z - gap[0]) : 0;
  narrow(gap, stretch, part);
  if (deepest == 0) return part.to;

  const auto [depths, is_known] = ruts.cell(place.i, place.j, deepest);
  if (!is_known) out.coarse = true, out.error = rounded_up(out.error + deepest);
  const double first = depths[0], east = depths[1] - first, north = depths[2] - first;
  const double twist = depths[3] - first - east - north;
  const Point at = place.within(1), travel = place.rate * (part.to - part.from);
  gap[0] += first + east * at.x + (north + twist * at.x) * at.y;
  gap[1] += (east + twist * at.y) * travel.x + (north + twist * at.x) * travel.y;
  gap[2] += twist * travel.x * travel.y;
  return part.to;
}

/// How deep a rut can be where the stretch begins. It is cut short at the edge of a patch.
float MovedGroundWalk::deepest_along(Stretch& stretch, uint16_t cell, double ground) noexcept {
  const auto deepest_at = [&](double distance) {
    const Point at = plan_.at(distance);
    return deepest_rut_at(cursor_, stamp_, cursor_.scale.position(at.x, at.y), at, ground, cell);
  };
  const float deepest = deepest_at(stretch.from);
  if (!stamp_.active() || deepest_at(stretch.to) == deepest) return deepest;
  constexpr int kHalvings = 20;
  double same = stretch.from;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = (same + stretch.to) / 2;
    (deepest_at(middle) == deepest ? same : stretch.to) = middle;
  }
  return deepest;
}

bool MovedGroundWalk::may_have_ruts(Stretch stretch) const noexcept {
  constexpr int kMostTiles = 256;
  for (int tiles = 0; tiles < kMostTiles; ++tiles) {
    const RutPlace place(cursor_.ruts.soil.grid, plan_, stretch.from);
    if (!place.is_on_grid) return false;
    if (cursor_.ruts.may_have_rut(RutGrid::tile_of(place.i, place.j))) return true;
    stretch.from += place.to_leave(kRutTileCells);
    if (stretch.empty()) return false;
  }
  return true;
}

void MovedGroundWalk::enter_cut_cell(Stretch stretch) noexcept {
  hides_faces_ = cursor_.ruts.is_on() && may_have_ruts(stretch);
  if (hides_faces_ || !stamp_.has_earthworks()) return;
  const EarthworkStretch& earthworks = earthworks_from(stretch);
  hides_faces_ = earthworks.moves || earthworks.stretch.to < stretch.to;
}

bool MovedGroundWalk::takes_place_of_face(double distance, const Vec3& front) noexcept {
  if (!hides_faces_) return false;
  // A face is part of the ground if it lies between the ground's heights on its two sides. Edges
  // and heights are each exact to a millimetre.
  constexpr double kAside = 1.5e-3, kTolerance = 2e-3;
  const double across = std::sqrt(dot(front.plan(), front.plan()));
  const Point aside = can_divide(kAside, across) ? front.plan() * (kAside / across) : Point{};
  const CurrentPage page = cursor_.page;
  double low = INFINITY, high = -INFINITY;
  for (const Point at : {plan_.at(distance) + aside, plan_.at(distance) - aside}) {
    Column column;
    read_column(cursor_, at.x, at.y, column);
    const uint32_t ground = ground_in(column);
    if (ground == column.count) continue;
    const ColumnSurface& surface = column.surfaces[ground];
    low = std::min(low, surface.height.z - surface.error);
    high = std::max(high, surface.height.z + surface.error);
  }
  cursor_.page = page;
  const double z = line_.at(distance).z;
  return z >= low - kTolerance && z <= high + kTolerance;
}

Point MovedGroundWalk::heading() const noexcept {
  const double speed = std::sqrt(dot(plan_.step, plan_.step));
  return can_divide(1, speed) ? plan_.step * (1 / speed) : Point{};
}

}  // namespace underfoot
