#include "compiler/fit_source.hpp"

#include <fmt/core.h>

#include <numbers>

#include "base/error.hpp"
#include "compiler/misplaced.hpp"
#include "compiler/source/fit/fitted.hpp"
#include "compiler/source/fit/furniture.hpp"
#include "compiler/source/fit/lifted.hpp"
#include "compiler/source/fit/verge.hpp"
#include "compiler/source/fit/volumes.hpp"
#include "format/kerb.hpp"

namespace underfoot {
namespace {

constexpr double kUsualSideSlope = 27, kUsualMaxFill = 12, kUsualSmoothing = 50;

template <class Move>
void move_structures(std::vector<Structure>& structures, Move&& move) {
  for (Structure& structure : structures) {
    for (auto& [right, left] : structure.sections) right = move(right), left = move(left);
  }
}

Alignment placed_alignment(Alignment alignment, const Placement& at) {
  for (std::vector<Point>& line : alignment.lines) {
    for (Point& p : line) p = placed_point({p.x, p.y, 0}, at).plan();
  }
  move_structures(alignment.structures, [&](const Vec3& p) { return placed_point(p, at); });
  return alignment;
}

/// A source on its way into the ground.
struct Candidate {
  SourcePtr road;  ///< Without its furniture.
  fit::Rim rim;
  std::vector<Structure> structures;

  Candidate raised(double rise) const {
    const auto up = [&](const Vec3& p) { return Vec3{p.x, p.y, p.z + rise}; };
    Candidate higher{place(road, {0, 0, rise}), rim, structures};
    for (fit::RimSegment& one : higher.rim) one.from = up(one.from), one.to = up(one.to);
    move_structures(higher.structures, up);
    return higher;
  }

  fit::Grading grading(const SourcePtr& earlier, const GradeRules& rules) const {
    return {earlier, road, rim, structures, rules};
  }
};

std::shared_ptr<const fit::Profile> profile_under(const SourceSpec& spec, const Source& road,
                                                  const Alignment& alignment, const Source& ground,
                                                  double clearance) {
  const double smoothing = spec.smoothing.value_or(kUsualSmoothing);
  const double step = std::min(2.0, smoothing / 8);
  std::vector<fit::Station> stations =
      fit::smoothed_stations(alignment, road, ground, step, smoothing);
  if (stations.empty()) {
    const Box own = road.bounds(), others = ground.bounds();
    throw Error(fmt::format(
        "{}: {} lies at ({:.0f}, {:.0f}), where it has no ground to follow; the sources before it "
        "span [{:.0f}, {:.0f}, {:.0f}, {:.0f}], so check its place, crs and units",
        spec.where, name_of(spec), own.xmin, own.ymin, others.xmin, others.ymin, others.xmax,
        others.ymax));
  }
  std::vector<fit::Join> joins;
  if (fit::has_fitted_near(ground, road.bounds())) {
    // Where the road's own heights or its file take it over or under another, the two do not meet.
    const fit::StructureMap structures(alignment.structures);
    const auto is_on_ground = [&](const Vec3& p) {
      return std::abs(p.z) <= clearance && !structures.covers(p.plan());
    };
    joins = fit::find_joins(fit::parts_where(fit::find_rim(road, clearance), is_on_ground), ground);
  }
  return std::make_shared<fit::Profile>(std::move(stations), step, road.details(), std::move(joins),
                                        smoothing);
}

double length_of_rim(const fit::Rim& rim) {
  double length = 0;
  for (const fit::RimSegment& one : rim) length += one.length();
  return length;
}

void warn_of_steps_at_joins(const std::string& name, const fit::Rim& rim, const Fitting& fitting,
                            Reporter& reporter) {
  constexpr double kLeastStep = 0.005;
  std::vector<fit::Join> joins = fit::find_joins(rim, *fitting.earlier);
  std::erase_if(joins, [&](const fit::Join& join) {
    const bool is_overpass = join.overlaps && std::abs(join.step) > fitting.rules.clearance;
    return is_overpass || std::abs(join.step) <= kLeastStep;
  });
  if (joins.empty()) return;
  const fit::Join worst =
      std::ranges::max(joins, {}, [](const fit::Join& join) { return std::abs(join.step); });
  reporter.warn(fmt::format(
      "{}: has a step where it meets a source that was fitted before it, and lies up to {:.3f} m "
      "{} "
      "that, at ({:.1f}, {:.1f}); give the two the same heights there, or leave a gap for a slope",
      name, std::abs(worst.step), worst.step > 0 ? "above" : "below", worst.at.x, worst.at.y));
}

/// Tells of every part of the rim that the ground does not meet.
void report_open_rims(const std::string& name, const fit::Rim& rim, const fit::Grading& grading,
                      Reporter& reporter) {
  const Fitting& fitting = grading.fitting();
  const fit::Rim high = fit::parts_where(rim, [&](const Vec3& p) {
    return grading.is_over_max_fill(p) && !fitting.structures.is_on(Structure::Kind::bridge, p);
  });
  if (!high.empty()) {
    reporter.note(fmt::format(
        "{}: {:.0f} m of its rim lie more than max_fill = {:g} m above the ground, as at ({:.1f}, "
        "{:.1f}), so it is a deck there",
        name, std::ceil(length_of_rim(high)), fitting.rules.max_fill, high.front().from.x,
        high.front().from.y));
  }
  const auto wall_at = [&](const Vec3& p) {
    const Plane* cut = grading.cuts().at(p.plan());
    return cut != nullptr ? p.z - cut->height_at(p.plan()) : 0;
  };
  // A wall no higher than a kerb is not reported, because any kerb leaves one at a road's end.
  const fit::Rim walls =
      fit::parts_where(fitting.filled_rim, [&](const Vec3& p) { return wall_at(p) > kKerbHeight; });
  if (!walls.empty()) {
    Vec3 worst = walls.front().from;
    for (const fit::RimSegment& one : walls) {
      const int count = 1 + static_cast<int>(one.length() / 0.25);
      for (int k = 0; k <= count; ++k)
        worst = std::ranges::max(worst, along(one.from, one.to, 1.0 * k / count), {}, wall_at);
    }
    reporter.note(fmt::format(
        "{}: {:.0f} m of its rim are too near a lower road for a slope, and stand up to {:.2f} m "
        "above the ground, at ({:.1f}, {:.1f}); a steeper side_slope shortens that",
        name, std::ceil(length_of_rim(walls)), wall_at(worst), worst.x, worst.y));
  }
  if (const std::optional<Point> end = grading.loose_end()) {
    reporter.warn(fmt::format(
        "{}: a slope has not met the ground {:g} m from the rim, and ends in a step at ({:.1f}, "
        "{:.1f}); give a steeper side_slope, or check the source's height",
        name, kLongestSlope, end->x, end->y));
  }
}

}  // namespace

void add_fitted_source(const SourceSpec& spec, Combine how, OpenedSource opened,
                       const std::function<SourcePtr(SourcePtr)>& label, Scene& scene,
                       const Opening& opening) {
  Reporter& reporter = opening.reporter;
  const bool checks = !is_recalled(opening.findings.get());
  const SourcePtr earlier = scene.surfaces;
  const GradeRules rules{
      std::tan(spec.side_slope.value_or(kUsualSideSlope) * std::numbers::pi / 180),
      spec.max_fill.value_or(kUsualMaxFill), spec.clearance.value_or(scene.layout.clearance)};
  FittedSource report{name_of(spec)};
  const Alignment alignment = placed_alignment(std::move(opened.alignment), spec.placement());
  const SourcePtr placed = place(std::move(opened.source), spec.placement());
  const auto furniture = std::make_shared<const fit::Furniture>(*placed, rules.clearance);
  const bool has_furniture = !furniture->places().empty();
  if (has_furniture) {
    reporter.note(fmt::format(
        "{}: the ground is not fitted to {} of its parts that stand on walls or float above its "
        "road, as at ({:.1f}, {:.1f}); if one is a road, make it a source of its own",
        report.name, furniture->places().size(), furniture->places().front().x,
        furniture->places().front().y));
  }
  SourcePtr whole = fit::with_verge(placed, earlier, rules);
  Candidate candidate{
      has_furniture ? fit::without(whole, furniture) : whole, {}, alignment.structures};

  std::shared_ptr<const fit::Profile> lift;
  if (how == Combine::follow) {
    lift = profile_under(spec, *candidate.road, alignment, *earlier, rules.clearance);
    whole = fit::lifted(label(whole), lift);
    candidate.road = has_furniture ? fit::lifted(candidate.road, lift) : whole;
    move_structures(candidate.structures, [&](const Vec3& p) {
      return Vec3{p.x, p.y, p.z + lift->height_at(p.plan())};
    });
  }
  candidate.rim = fit::find_rim(*candidate.road, rules.clearance);

  const bool has_level = opened.is_georeferenced || opened.lattice || spec.z_offset ||
                         (spec.place && spec.place->has_z);
  if (how == Combine::grade && !has_level) {
    const double z = found_once(opening.findings.get(), [&] {
      const auto volumes_at = [&](double rise) {
        reporter.progress("Balancing cut and fill", 0, 0);
        return fit::measure_volumes(candidate.raised(rise).grading(earlier, rules));
      };
      return fit::balancing_rise(*earlier, *candidate.road, volumes_at).value_or(NAN);
    });
    if (!std::isnan(z)) report.z = z;
  }
  if (report.z) {
    candidate = candidate.raised(*report.z);
    whole = place(whole, {0, 0, *report.z});
    reporter.note(
        fmt::format("{}: nothing says how high it lies here, so it was given z = {:.3f} m, which "
                    "balances cut and "
                    "fill; to keep the file's heights, give z = 0 in `place`",
                    report.name, *report.z));
  }
  if (how == Combine::grade) whole = label(whole);
  if (!has_furniture) candidate.road = whole;
  if (checks)
    warn_if_misplaced(spec, how == Combine::follow ? *placed : *whole, *earlier, how, reporter);

  const auto grading = std::make_shared<const fit::Grading>(candidate.grading(earlier, rules));
  const fit::Volumes volumes =
      found_once(opening.findings.get(), [&] { return fit::measure_volumes(*grading); });
  report.cut = volumes.cut, report.fill = volumes.fill;
  reporter.note(fmt::format("{}: cut {:.1f} m3 and filled {:.1f} m3 to meet it", report.name,
                            report.cut, report.fill));
  if (checks) report_open_rims(report.name, candidate.rim, *grading, reporter);
  if (checks && fit::has_fitted_near(*earlier, whole->bounds()))
    warn_of_steps_at_joins(report.name, candidate.rim, grading->fitting(), reporter);
  scene.surfaces = fit::combine_fitted(grading, whole, lift);
  scene.fitted.push_back(std::move(report));
}

}  // namespace underfoot
