#include "compiler/source/fit/grading.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>

#include "compiler/geo/footprint.hpp"
#include "format/page.hpp"

namespace underfoot::fit {
namespace {

using enum Structure::Kind;

// In metres.
/// A slope is compared with the ground at least kMarchStep apart. It goes on while it is within
/// kNearlyShows of showing, because the ground may have a bump or a hollow between those places.
constexpr double kMarchStep = 0.5, kNearlyShows = 0.15;
constexpr double kFirstStep = 1e-3;
constexpr double kAreaCell = 4;

/// As is_above(). A comparison that is too one-sided to change in the area that is asked about is
/// noted as settled, so that the page builder need not search every cell for its line.
bool exceeds(const Surface& a, const Surface& b, double by, Neighbourhood* around) {
  const bool result = is_above(a, b, by, around);
  if (around == nullptr) return result;
  constexpr double kHiddenGradient = 1.5, kLeast = 0.01;
  Threshold& noted = around->thresholds.back();
  const double most = (kHiddenGradient + length_of(noted.gradient)) *
                      length_of({around->box.width(), around->box.height()});
  if (std::abs(noted.difference) > most + kLeast) noted.gradient = {}, noted.curved = false;
  return result;
}

/// A slope has the material of the ground that it is made in.
Surface surface_on(const Plane& plane, Point p, const Surface& like) {
  return {plane.height_at(p),
          static_cast<float>(plane.dzdx),
          static_cast<float>(plane.dzdy),
          like.material,
          0,
          like.source,
          nullptr,
          plane};
}

/// A cutting ends upright at a portal, for a cone there would dig away the hill beside the tunnel.
std::vector<Facet> facets_of_cuttings(const Fitting& fitting) {
  std::vector<Facet> facets = facets_along(fitting.cut_rim, SlopeKind::cut, fitting.rules.gradient);
  std::erase_if(facets, [&](const Facet& facet) {
    return facet.beyond_end && fitting.structures.is_on(tunnel, *facet.beyond_end);
  });
  return facets;
}

}  // namespace

const Surface* ground_of(std::span<const Surface> column) {
  for (const Surface& surface : column) {
    if ((surface.flags & kOffGround) == 0) return &surface;
  }
  return nullptr;
}

Grading::Grading(SourcePtr earlier, SourcePtr road, const Rim& rim,
                 const std::vector<Structure>& structures, const GradeRules& rules)
    : road_(std::move(road)) {
  fitting_.rules = rules;
  fitting_.earlier = std::move(earlier);
  fitting_.structures = StructureMap(structures);
  const auto is_deck = [&](const Vec3& p) {
    return fitting_.structures.is_on(bridge, p) || is_over_max_fill(p);
  };
  fitting_.filled_rim = parts_where(rim, std::not_fn(is_deck));
  fitting_.cut_rim =
      parts_where(rim, [&](const Vec3& p) { return !fitting_.structures.is_on(tunnel, p); });

  std::vector<Facet> facets = facets_along(fitting_.filled_rim, SlopeKind::fill, rules.gradient);
  find_reaches(facets, SlopeKind::fill, Against::ground);
  const auto cones = std::stable_partition(facets.begin(), facets.end(), [&](const Facet& facet) {
    return !facet.beyond_end || !is_deck(*facet.beyond_end);
  });
  fills_ = Slopes({facets.begin(), cones}, SlopeKind::fill);
  abutments_ = Slopes({cones, facets.end()}, SlopeKind::fill);

  const Box filled = road_->bounds().grown(2 * fitting_.reach + kSlopeHorizon / rules.gradient);
  facets = facets_of_cuttings(fitting_);
  find_reaches(facets, SlopeKind::cut, Against::both);
  for (const Joint& joint : fitting_.earlier->joints()) {
    is_fitted_.push_back(joint.fitting != nullptr);
    if (!joint.fitting) continue;
    std::vector<Facet> more = facets_of_cuttings(*joint.fitting);
    std::erase_if(more, [&](const Facet& facet) {
      return !filled.touches(Hull{{facet.from, facet.to}, 2}.box());
    });
    find_reaches(more, SlopeKind::cut, Against::fill);
    facets.insert(facets.end(), more.begin(), more.end());
  }
  cuts_ = Slopes(facets, SlopeKind::cut);
}

bool Grading::is_over_max_fill(const Vec3& point) const {
  thread_local Columns columns;
  const Point p = point.plan();
  fitting_.earlier->sample({&p, 1}, columns);
  const Surface* ground = ground_of(columns[0]);
  return ground != nullptr && point.z - ground->z > fitting_.rules.max_fill;
}

void Grading::find_reaches(std::vector<Facet>& facets, SlopeKind kind, Against against) {
  tbb::parallel_for(size_t{0}, facets.size(),
                    [&](size_t k) { facets[k].reach = reach_of(facets[k], kind, against); });
  for (const Facet& facet : facets) {
    fitting_.reach = std::max(fitting_.reach, facet.reach);
    if (facet.reach >= kLongestSlope) loose_end_ = facet.place(0.5, facet.reach);
  }
}

double Grading::reach_of(const Facet& facet, SlopeKind kind, Against against) const {
  std::vector<Point> points;
  Columns earlier, own;
  double reach = 0, step = kMarchStep;
  for (double out = kFirstStep; out < kLongestSlope; out += step) {
    const int gaps =
        1 + static_cast<int>(length_of(facet.place(1, out) - facet.place(0, out)) / step);
    points.clear();
    for (int k = 0; k <= gaps; ++k) points.push_back(facet.place(1.0 * k / gaps, out));
    fitting_.earlier->sample(points, earlier);
    if (against != Against::ground) road_->sample(points, own);

    // How far the facet stands out from what it would change. At the rim it begins level with the
    // road and its fill, which is no reason to go on.
    double most = -INFINITY;
    const double allowance = out == kFirstStep ? kNearlyShows : 0;
    for (size_t k = 0; k < points.size(); ++k) {
      const Surface* ground = ground_of(earlier[k]);
      if (ground == nullptr) continue;
      const double z = facet.plane.height_at(points[k]);
      if (against != Against::fill) most = std::max(most, sign_of(kind) * (z - ground->z));
      if (against == Against::ground) continue;
      for (const Plane* fill : {fills_.at(points[k]), abutments_.at(points[k])}) {
        if (fill != nullptr) most = std::max(most, fill->height_at(points[k]) - z - allowance);
      }
      if (!own[k].empty()) most = std::max(most, own[k].front().z - z - allowance);
      // A fill may begin further out, for as long as this is near the ground.
      most = std::max(most, std::min(ground->z - z, -2 * kNearlyShows));
    }
    if (most < -kSlopeHorizon) break;
    step = std::max(kMarchStep, std::abs(most) / (2 + fitting_.rules.gradient));
    if (most > -kNearlyShows) reach = std::min(out + step, kLongestSlope);
  }
  return reach;
}

std::optional<Surface> Grading::cut_under(const Surface& road, Point p, const Surface& like,
                                          Neighbourhood* around) const {
  const Plane* plane = cuts_.at(p);
  if (plane == nullptr) return std::nullopt;
  const Surface cut = surface_on(*plane, p, like);
  return exceeds(road, cut, fitting_.rules.clearance, around) ? std::optional(cut) : std::nullopt;
}

double Grading::regrade(Point p, std::span<const Surface> own, std::vector<Surface>& column,
                        Neighbourhood* around) const {
  const Surface* found = ground_of(column);
  if (found == nullptr) return 0;
  const size_t place = found - column.data();
  const Surface old = *found;
  const GradeRules& rules = fitting_.rules;

  if (is_kept(old)) {
    // A road that passes under an earlier one makes a deck of it.
    std::optional<Surface> under;
    if (own.empty() || exceeds(own.front(), old, -rules.clearance, around)) {
      under = cut_under(old, p, Surface{}, around);
      if (!under) return 0;
    } else if (fitting_.structures.is_on(tunnel, {p.x, p.y, own.front().z})) {
      return 0;
    }
    column[place].flags |= cell::kDeck;
    if (under) column.insert(column.begin() + static_cast<ptrdiff_t>(place), *under);
    return (under ? under->z : own.front().z) - old.z;
  }

  Surface ground = old;
  const auto take = [&](const Slopes& slopes, SlopeKind kind) {
    const Plane* plane = slopes.at(p);
    if (plane == nullptr) return;
    const Surface slope = surface_on(*plane, p, old);
    const Surface met =
        around != nullptr && around->as_stored ? around->as_stored(ground, p) : ground;
    if (kind == SlopeKind::fill ? exceeds(slope, met, 0, around) : exceeds(met, slope, 0, around))
      ground = slope;
  };
  if (own.empty()) {
    take(fills_, SlopeKind::fill);
    take(abutments_, SlopeKind::fill);
    take(cuts_, SlopeKind::cut);
    if (!ground.has_shape_of(old)) replace_ground(column, place, ground, true, around);
    return ground.z - old.z;
  }

  const Surface& road = own.front();
  const Vec3 on_road{p.x, p.y, road.z};
  if (fitting_.structures.is_on(tunnel, on_road) && exceeds(old, road, 0, around)) return 0;
  if (fitting_.structures.is_on(bridge, on_road) || exceeds(road, old, rules.max_fill, around)) {
    take(fills_, SlopeKind::fill);
    take(cuts_, SlopeKind::cut);
    const bool shows = exceeds(road, ground, rules.clearance, around);
    replace_ground(column, place, shows ? ground : road, shows, around);
    return std::min(ground.z, road.z) - old.z;
  }
  const std::optional<Surface> under = cut_under(road, p, old, around);
  replace_ground(column, place, under.value_or(road), under.has_value(), around);
  return under.value_or(road).z - old.z;
}

// A deck that the fill reaches, or a tunnel that the cut does, is gone, unless it was fitted.
void Grading::replace_ground(std::vector<Surface>& column, size_t place, const Surface& ground,
                             bool shows, Neighbourhood* around) const {
  const double clearance = fitting_.rules.clearance;
  size_t count = 0, below = 0;
  for (size_t k = 0; k < column.size(); ++k) {
    if (k == place) continue;
    if (!(k > place ? exceeds(column[k], ground, clearance, around)
                    : exceeds(ground, column[k], clearance, around))) {
      if (!is_kept(column[k])) continue;
      shows = false;
      column[k].flags &= static_cast<uint16_t>(~kOffGround);
    }
    below += k < place ? 1 : 0;
    column[count++] = column[k];
  }
  column.resize(count);
  if (shows) column.insert(column.begin() + static_cast<ptrdiff_t>(below), ground);
}

std::vector<Box> Grading::area() const {
  Box all = road_->bounds();
  for (const Slopes* some : slopes()) {
    for (const Hull& outline : some->outlines()) all = all.joined(outline.box());
  }
  const double longest = std::max(all.width(), all.height());
  Footprint footprint(all, std::clamp(longest / 64, kAreaCell / 64, kAreaCell));
  for (const Detail& detail : road_->details()) footprint.add(Hull::of(detail.box));
  for (const Slopes* some : slopes()) {
    for (const Hull& outline : some->outlines()) footprint.add(outline);
  }
  return footprint.boxes();
}

}  // namespace underfoot::fit
