#include "compiler/readers/opendrive/misfits.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text/words.hpp"
#include "compiler/readers/opendrive/edges.hpp"

namespace underfoot::opendrive {
namespace {

/// In metres. Lower steps are an exporter's rounding, or the roughness of a measured surface.
constexpr double kLeastToldStep = 0.02, kLeastToldCrgStep = 0.25;

bool replaces_heights(const CrgRecord& record) {
  return !record.is_friction && record.mode != CrgRecord::Mode::attached;
}

/// The first or the last cross line of a run.
struct RunEnd {
  const Run* run;
  size_t line;

  const Road& road() const { return run->span->road(); }
  const Run::CrossLine& cross_line() const { return run->lines[line]; }
  double s() const { return cross_line().s; }
  /// Whether `p` lies before its lanes, within a gap that is paved.
  bool faces(Point p) const {
    const Run::CrossLine& own = cross_line();
    const double left = dot(p - own.at, own.left);
    return std::abs(own.ahead_of(p)) <= kWidestJoint && left >= run->offset(line, 0) &&
           left <= run->offset(line, run->lanes.size());
  }
};

RunEnd start_of(const Run& run) {
  return {&run, 0};
}

RunEnd end_of(const Run& run) {
  return {&run, run.lines.size() - 1};
}

/// The highest in the middle of a lane. Infinite if no lane of `from` faces `to`.
double step_between(RunEnd from, RunEnd to) {
  constexpr double kNarrowestLane = 0.2;
  std::optional<double> step;
  const Run& run = *from.run;
  for (size_t lane = 0; lane < run.lanes.size(); ++lane) {
    const Point p = along(run.corner(from.line, lane), run.corner(from.line, lane + 1), 0.5);
    if (run.width(from.line, lane) < kNarrowestLane || !to.faces(p)) continue;
    step = std::max(step.value_or(0),
                    std::abs(Patch(*run.span).height(p) - Patch(*to.run->span).height(p)));
  }
  return step.value_or(INFINITY);
}

class MisfitFinder {
 public:
  explicit MisfitFinder(const Pavement& pavement) : pavement_(pavement) {
    for (const Junction& junction : pavement.network().junctions) {
      if (junction.grid) gridded_.insert(junction.id);
    }
    for (const Run& run : pavement.lanes().runs()) {
      const auto ends =
          ends_.try_emplace(&run.span->road(), std::array{start_of(run), end_of(run)}).first;
      ends->second[1] = end_of(run);
      by_id_.emplace(run.span->road().id, &run.span->road());
    }
  }

  Doubts find() {
    find_jumps();
    for (const auto& [road, ends] : ends_) {
      for (const size_t end : {0, 1}) check_link(ends[end], road->linked_roads[end]);
    }
    check_crgs();
    return std::move(doubts_);
  }

 private:
  /// A blend smooths a low step, and a grid or a CRG takes the place of a road's own heights.
  bool is_felt(double step, RunEnd from, RunEnd to) const {
    const auto hides = [&](RunEnd end) {
      const auto is_here = [&](const CrgRecord& record) {
        return replaces_heights(record) && end.s() > record.along.low - 0.01 &&
               end.s() < record.along.high + 0.01;
      };
      return gridded_.contains(end.road().junction) ||
             std::ranges::any_of(end.road().crgs, is_here) ||
             (pavement_.blends().of_span[end.run->span->id()] != nullptr &&
              step <= std::min(pavement_.clearance(), kHighestBlend));
    };
    return step > kLeastToldStep && std::isfinite(step) && !hides(from) && !hides(to);
  }

  void find_jumps() {
    const std::vector<Run>& runs = pavement_.lanes().runs();
    for (size_t k = 1; k < runs.size(); ++k) {
      const RunEnd from = end_of(runs[k - 1]), to = start_of(runs[k]);
      if (&from.road() != &to.road() || from.run->span == to.run->span) continue;
      if (const double step = step_between(from, to); is_felt(step, from, to)) {
        doubts_.add(to.road().where, "a road's height jumps",
                    fmt::format(" by {:.3f} m at s = {:g}, which stays a step; check its "
                                "elevation and lateral profile",
                                step, to.s()),
                    step);
      }
    }
  }

  void check_link(RunEnd from, const std::string& id) {
    const auto other = by_id_.find(id);
    if (id.empty() || other == by_id_.end()) return;
    // Files often have the wrong contactPoint, so the end that fits better counts.
    const RunEnd to = std::ranges::min(ends_.at(other->second), {},
                                       [&](RunEnd end) { return step_between(from, end); });
    const double step = step_between(from, to);
    if (!is_felt(step, from, to)) return;
    if (!told_.insert(std::minmax({&from.cross_line(), &to.cross_line()})).second) return;
    doubts_.add(from.road().where, "linked roads differ in height",
                fmt::format(" by {:.3f} m, where road {} meets it at s = {:g}, which stays a step; "
                            "check their elevations",
                            step, excerpt(id), from.s()),
                step);
  }

  void check_crgs() {
    std::set<const CrgRecord*> laid;
    for (const Pavement::Area& area : pavement_.areas()) {
      if (!area.run) continue;
      const CrgRecord& record = area.relief->record;
      const std::vector<Point> posts =
          record.mode == CrgRecord::Mode::attached ? std::vector<Point>() : posts_in(area);
      if (is_attached(record) || !posts.empty()) laid.insert(&record);
      if (replaces_heights(record))
        check_rim(*area.relief, *pavement_.lanes().runs()[*area.run].span, posts);
    }
    for (const auto& [road, ends] : ends_) {
      for (const CrgRecord& record : road->crgs) {
        if (laid.contains(&record)) continue;
        doubts_.add(record.where,
                    "a CRG has no data on the lanes from sStart to sEnd, and is left out; its "
                    "offsets place it, and sStart does not");
      }
    }
  }

  static std::vector<Point> posts_in(const Pavement::Area& area) {
    constexpr size_t kPostsInRun = 4096;
    std::vector<Point> posts;
    area.relief->add_landmarks(area.box, kPostsInRun, posts);
    std::erase_if(posts, [&](Point p) {
      return !holds(area.outline, p, kTouch) || area.relief->field_at(p) == nullptr;
    });
    return posts;
  }

  /// A CRG may lie at any height, as long as the road's own does not show beside it.
  void check_rim(const Relief& relief, const Span& span, const std::vector<Point>& posts) {
    double worst = kLeastToldCrgStep;
    for (const Point p : posts) {
      const double rise = relief.field_at(p)->height_at(p) - Patch(span).height(p);
      if (std::abs(rise) <= worst || !is_beside_bare_road(p, span.road(), std::abs(rise) / 4))
        continue;
      worst = std::abs(rise);
      doubts_.add(relief.record.where, "a CRG's rim lies",
                  fmt::format(" {:.3f} m {} its road at s = {:.1f}, which stays a step; check its "
                              "zOffset, or use the mode attached",
                              worst, rise > 0 ? "above" : "below", span.place_of(p).s),
                  worst);
    }
  }

  /// Whether `road` shows within `tolerance` of its own height, half a metre from `p`.
  bool is_beside_bare_road(Point p, const Road& road, double tolerance) {
    for (const Point way : {Point{0.5, 0}, Point{0, 0.5}, Point{-0.5, 0}, Point{0, -0.5}}) {
      const Point beside = p + way;
      pavement_.find_column(beside, column_);
      for (const Layer& layer : column_) {
        if (layer.span != nullptr && &layer.span->road() == &road &&
            std::abs(layer.ground->height_at(beside) - Patch(*layer.span).height(beside)) <
                tolerance)
          return true;
      }
    }
    return false;
  }

  const Pavement& pavement_;
  std::set<std::string> gridded_;
  std::map<const Road*, std::array<RunEnd, 2>> ends_;  ///< In the order of the file.
  std::map<std::string, const Road*> by_id_;
  std::set<std::pair<const Run::CrossLine*, const Run::CrossLine*>> told_;
  std::vector<Layer> column_;
  Doubts doubts_;
};

}  // namespace

Doubts find_misfits(const Pavement& pavement) {
  return MisfitFinder(pavement).find();
}

}  // namespace underfoot::opendrive
