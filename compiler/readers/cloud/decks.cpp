#include "compiler/readers/cloud/decks.hpp"

namespace underfoot::cloud {
namespace {

/// A deck's longest edge, in metres and in pitches, whichever is more. It is short, so that two
/// bridges side by side stay apart.
constexpr double kDeckEdge = 4, kDeckEdgePitches = 8;
/// How far a deck reaches for the ground at its ends, likewise.
constexpr double kAbutment = 0.5, kAbutmentPitches = 4;
/// Such ground is within this many metres of a point of the deck, plus this gradient's rise.
constexpr double kAbutmentStep = 0.15, kAbutmentGradient = 0.1;

/// A facet's plane, over steps from `origin`.
struct LocalPlane {
  double z;
  Point rise;

  LocalPlane(const Facet& facet, Spot origin) : z(facet.height_at(origin)), rise(facet.rise()) {}
  double height_at(Point p) const { return z + rise.x * p.x + rise.y * p.y; }
};

Outline outline_from(Spot origin, const Facet& facet) {
  Outline outline;
  for (const CloudPoint& corner : facet.corners)
    outline.push_back(Steps{1}.point({corner.at.x - origin.x, corner.at.y - origin.y}));
  return outline;
}

Outline shared_part(Outline outline, const Outline& other) {
  for (size_t k = 0; k < other.size(); ++k) {
    const Point a = other[k], b = other[(k + 1) % other.size()];
    outline = part_where(
        outline, [&](Point p) { return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x); });
  }
  return outline;
}

}  // namespace

std::optional<TinInput> deck_input(const SpotBox& box, int64_t margin, const SurfaceRules& rules,
                                   const PointStore& store, PointFinder& finder) {
  const Steps steps = rules.steps;
  const int64_t max_edge =
      steps.count(std::min(rules.max_edge, std::max(kDeckEdge, kDeckEdgePitches * rules.pitch)));
  const int64_t abutment =
      std::min(max_edge, steps.count(std::max(kAbutment, kAbutmentPitches * rules.pitch)));
  TinInput input{box, max_edge, kDeck, std::min(margin, max_edge), {}};
  // Every triangle of a deck is this near to one of its own points.
  const SpotBox near = box.grown(max_edge + abutment + 8);
  if (!finder.nearest(
          {box.x0, box.y0}, kDeck, [&](const SpotBox& b) { return b.touches(near); },
          [&](const CloudPoint& p) { return near.contains(p.at); }))
    return std::nullopt;

  std::vector<CloudPoint> ground;
  store.gather(input.reach(), rules.ground & ~kWater, ground);
  for (const CloudPoint& own : ground) {
    const SpotBox around = SpotBox::of(own.at).grown(abutment);
    const std::optional<CloudPoint> beside = finder.nearest(
        own.at, kDeck, [&](const SpotBox& b) { return b.touches(around); },
        [&](const CloudPoint& p) {
          const double distance = std::sqrt(squared_distance(p.at, own.at));
          return distance == 0 || (distance <= static_cast<double>(abutment) &&
                                   std::abs(p.z - own.z) * kHeightStep <=
                                       kAbutmentStep + kAbutmentGradient * distance * steps.step);
        });
    if (beside && beside->at != own.at) input.points.push_back(own);
  }
  store.gather(box.grown(input.margin), kDeck, input.points);
  return input;
}

void add_meeting_lines(const Tin& deck, const Tin& ground, const SpotBox& box,
                       const SurfaceRules& rules, std::vector<BreakLine>& out) {
  std::vector<Facet> upper, lower;
  deck.add_facets(box.grown(1), upper);
  for (const Facet& top : upper) {
    const Spot origin = top.corners[0].at;
    const LocalPlane above(top, origin);
    const Point start = rules.steps.point(origin);
    lower.clear();
    ground.add_facets(top.box(), lower);
    for (const Facet& bottom : lower) {
      const LocalPlane below(bottom, origin);
      const Outline both = shared_part(outline_from(origin, top), outline_from(origin, bottom));
      for (const double gap : {-kBuriedDeck, rules.clearance}) {
        std::vector<Point> ends;
        for (size_t k = 0; k < both.size(); ++k) {
          const Point a = both[k], b = both[(k + 1) % both.size()];
          const double at_a = above.height_at(a) - below.height_at(a) - gap,
                       at_b = above.height_at(b) - below.height_at(b) - gap;
          if ((at_a > 0) == (at_b > 0)) continue;
          const Point end = along(a, b, at_a / (at_a - at_b));
          ends.push_back({start.x + end.x * rules.steps.step, start.y + end.y * rules.steps.step});
        }
        if (ends.size() > 1) out.push_back({ends.front(), ends.back()});
      }
    }
  }
}

}  // namespace underfoot::cloud
