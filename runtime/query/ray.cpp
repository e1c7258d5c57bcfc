#include "runtime/query/ray.hpp"

#include "format/kerb.hpp"
#include "runtime/query/general_query.hpp"
#include "runtime/query/ray_gaps.hpp"

namespace underfoot {

namespace {

/// Surfaces of two cells that are this near at their border are one surface with a step in it.
/// Decks are much further apart than this, so it can be generous.
constexpr double kLargestStep = 2 * kKerbHeight;
/// A lower step is only rounding at a seam, so a hit on it gets the normal of the surface.
constexpr double kLeastWall = 1e-3;
/// A ray this near the rim is on the terrain, as a query is.
constexpr double kRimTolerance = 1e-6;
/// The search covers this much more than the terrain's heights, which a summary may overshoot.
constexpr double kHeightMargin = 1;

struct Crossing {
  uint32_t surface;
  double at;  ///< From 0 to 1 over the cell's stretch.
  bool from_below;
  double step = 0;  ///< On a wall: how much higher the surface is than in the cell before.
};

template <SurfaceKind kSurface>
std::optional<Crossing> cross_inside(const Gaps<kSurface>& gaps) noexcept {
  std::optional<Crossing> first;
  for (uint32_t s = 0; s < gaps.count; ++s) {
    auto gap = gaps.of[s];
    double reach = 0;
    for (size_t term = 1; term < gap.size(); ++term) reach += std::abs(gap[term]);
    if (std::abs(gap[0]) > reach) continue;
    const bool from_below = gap[0] < 0;
    for (double& term : gap) term = from_below ? -term : term;
    const auto root = gap[0] == 0 ? std::optional(0.0) : first_root(gap);
    if (root && (!first || *root < first->at)) first = Crossing{s, *root, from_below};
  }
  return first;
}

/// Whether the ray changes sides at the border between two cells. It crossed nothing in the cell
/// before, so its side there is the one that it entered on, however the gap at the exit is rounded.
template <SurfaceKind kSurface>
std::optional<Crossing> cross_border(const Gaps<kSurface>& before,
                                     const Gaps<kSurface>& after) noexcept {
  if (before.count == 0 || after.count == 0) return {};
  const auto is_under = [](const auto& gap) { return gap[0] < 0; };
  if (before.count + after.count == 2 && is_under(before.of[0]) == is_under(after.of[0])) return {};

  std::array<double, kMaxSheets> left, entered;
  for (uint32_t s = 0; s < before.count; ++s) left[s] = value_at(before.of[s], 1);
  for (uint32_t s = 0; s < after.count; ++s) entered[s] = after.of[s][0];
  const auto nearest = [](const auto& gaps, uint32_t count, double to) {
    uint32_t best = 0;
    for (uint32_t s = 1; s < count; ++s) {
      if (std::abs(gaps[s] - to) < std::abs(gaps[best] - to)) best = s;
    }
    return best;
  };
  const double doubt = before.error + after.error;
  const auto crossing = [&](uint32_t old, uint32_t now) -> std::optional<Crossing> {
    if (is_under(before.of[old]) == is_under(after.of[now])) return {};
    const double step = left[old] - entered[now];
    return Crossing{now, 0, is_under(before.of[old]),
                    std::abs(step) > kLeastWall + doubt ? step : 0};
  };
  for (uint32_t now = 0; now < after.count; ++now) {
    const uint32_t old = nearest(left, before.count, entered[now]);
    if (std::abs(left[old] - entered[now]) > kLargestStep + doubt) continue;
    if (nearest(entered, after.count, left[old]) != now) continue;
    if (const auto found = crossing(old, now)) return found;
  }
  // Everything under the lowest surface is solid, so a step of any height in that surface is a
  // wall.
  return crossing(
      std::max_element(left.begin(), left.begin() + before.count) - left.begin(),
      std::max_element(entered.begin(), entered.begin() + after.count) - entered.begin());
}

/// Asks a real query about the surface that was crossed, and fills in all but the point.
template <SurfaceKind kSurface>
void describe_hit(Cursor& cursor, const RayLine& line, const RayCell& cell,
                  const Gaps<kSurface>& gaps, const Crossing& crossing, uf_ray_hit& out) noexcept {
  out.hit = 1;
  out.from_below = crossing.from_below ? 1 : 0;
  out.wall = crossing.step != 0 ? 1 : 0;
  out.distance = cell.stretch.from + crossing.at * (cell.stretch.to - cell.stretch.from);
  const Vector point = line.at(out.distance);

  // Half way to the next surface up, no rounding can make the query choose another.
  const double gap = value_at(gaps.of[crossing.surface], crossing.at);
  double headroom = INFINITY;
  for (uint32_t s = 0; s < gaps.count; ++s) {
    const double above = gap - value_at(gaps.of[s], crossing.at);
    if (above > 0) headroom = std::min(headroom, above);
  }
  const Point inside = cell.inside(point);
  const WithoutAllowance exact_limit(cursor);
  uf_sample sample;
  query_general(cursor, cursor.scale.origin.x + inside.x * cursor.finest_spacing,
                cursor.scale.origin.y + inside.y * cursor.finest_spacing,
                point.z - gap + headroom / 2, sample);
  describe_surface(sample, out);

  if ((out.status & ~sample.status & UF_COARSE) != 0) cursor.record->coarse.add(1);
  out.status = (out.status & UF_COARSE) | (sample.status & ~uint32_t{UF_BELOW});
  if ((out.status & UF_COARSE) != 0) {
    const double off = out.wall != 0 ? 0 : std::abs(sample.z - point.z);
    out.error = std::max(out.error, rounded_up(sample.error + off));
  }
  if (out.wall != 0) {
    const double facing = crossing.step > 0 ? -1 : 1;
    sample.nx = static_cast<float>(facing * cell.entered_by.x);
    sample.ny = static_cast<float>(facing * cell.entered_by.y);
    sample.nz = 0;
  }
  cursor.frame.turn_back(sample.nx, sample.ny);
  Vector{sample.nx, sample.ny, sample.nz}.store(out.normal);
}

/// `out` must describe a miss when this is called.
template <SurfaceKind kSurface>
void search(Cursor& cursor, const RayLine& line, Stretch stretch, uint32_t cells,
            uf_ray_hit& out) noexcept {
  std::array<Gaps<kSurface>, 2> both;
  RayWalk walk(cursor, line, stretch);
  double resume = stretch.from;
  for (uint32_t done = 0; done < cells; ++done) {
    const RayCell& cell = walk.cell();
    Gaps<kSurface>& gaps = both[done % 2];
    read_gaps(cursor, line, cell, gaps);
    out.status |= (gaps.coarse ? UF_COARSE : 0) | (gaps.count == 0 ? UF_OUTSIDE : 0);
    out.error = std::max(out.error, gaps.error);
    auto crossing = cross_border(both[1 - done % 2], gaps);
    if (!crossing) crossing = cross_inside(gaps);
    if (crossing) return describe_hit(cursor, line, cell, gaps, *crossing, out);
    // Going on from inside a cell, not from its border, lets the next cast check that border.
    if (cell.stretch.to - cell.stretch.from > kRimTolerance) {
      resume = (cell.stretch.from + cell.stretch.to) / 2;
    }
    if (!walk.advance()) return;
  }
  out.status |= UF_UNFINISHED;
  out.distance = resume;
}

/// The header's range bounds neither an endless world nor a smooth surface, which at a rim or a
/// deck's edge reads posts that the range leaves out.
Stretch among_heights(const Cursor& cursor, const RayLine& line, Stretch stretch) noexcept {
  const bool bounded = cursor.view.recipe.empty() && cursor.surface == SurfaceKind::linear;
  const double low = bounded ? cursor.view.header->lowest : -kMaxHeight;
  const double high = bounded ? cursor.view.header->highest : kMaxHeight;
  return stretch.between(line.origin.z, line.step.z, low - kHeightMargin, high + kHeightMargin);
}

Stretch over_terrain(const Cursor& cursor, const RayLine& line, Stretch stretch) noexcept {
  const CellRect& extent = cursor.view.header->extent;
  const double rim = kRimTolerance * cursor.scale.cells_per_metre;
  return stretch.between(line.origin.x, line.step.x, extent.x0 - rim, extent.x1 + rim)
      .between(line.origin.y, line.step.y, extent.y0 - rim, extent.y1 + rim);
}

}  // namespace

uf_ray_hit cast_ray(Cursor& cursor, const uf_ray& ray) noexcept {
  const auto origin = placed_in_database(cursor.frame, Vector::of(ray.origin));
  const auto direction = direction_of(Vector::of(ray.direction));
  if (!origin || !direction || !(ray.length > 0 && ray.start >= 0 && ray.start <= ray.length)) {
    auto refusal = refuse_question<uf_ray_hit>(cursor);
    refusal.distance = NAN;
    return refusal;
  }
  const Point from = cursor.scale.cells(origin->x, origin->y);
  const Point heading = cursor.frame.turned(direction->x, direction->y);
  const double scale = cursor.scale.cells_per_metre;
  const RayLine line{{from.x, from.y, origin->z},
                     {heading.x * scale, heading.y * scale, direction->z}};
  // The loader follows the vehicle, not the places that it looks at.
  cursor.note_queries(PositionScale::position(from), 1);

  auto out = answer_without_point<uf_ray_hit>(0);
  out.distance = ray.length;
  const Stretch low_enough = among_heights(cursor, line, {ray.start, ray.length});
  if (low_enough.empty()) return out;
  const Stretch stretch = over_terrain(cursor, line, low_enough);
  if (stretch.empty() || stretch.from > low_enough.from) out.status = UF_OUTSIDE;
  if (!stretch.empty()) {
    const uint32_t cells = ray.max_cells == 0
                               ? uint32_t{UF_RAY_DEFAULT_CELLS}
                               : std::max<uint32_t>(ray.max_cells, UF_RAY_LEAST_CELLS);
    (cursor.surface == SurfaceKind::linear
         ? search<SurfaceKind::linear>
         : search<SurfaceKind::smooth>)(cursor, line, stretch, cells, out);
  }
  if (out.hit != 0) {
    (Vector::of(ray.origin) + *direction * out.distance).store(out.point);
    return out;
  }
  if (stretch.to < low_enough.to && (out.status & UF_UNFINISHED) == 0) out.status |= UF_OUTSIDE;
  if ((out.status & UF_COARSE) != 0) cursor.record->coarse.add(1);
  if ((out.status & UF_OUTSIDE) != 0) cursor.record->outside.add(1);
  return out;
}

}  // namespace underfoot
