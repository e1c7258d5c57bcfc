#include "compiler/readers/opendrive/span.hpp"

#include <array>
#include <string_view>

#include "base/text/strings.hpp"
#include "compiler/readers/opendrive/formula.hpp"

namespace underfoot::opendrive {
namespace {

/// In metres: how far past a patch its posts may lie and still follow the road's own formulas.
constexpr double kPostReach = 3;
/// In metres. A slope at a patch's border is measured over kSlopeStep, and followed for at most
/// kLongestRunOn.
constexpr double kSlopeStep = 0.01, kLongestRunOn = 200;
/// Keeps a place on its own side of a rib or of a lane's edge.
constexpr double kInside = 1e-7;

Interval mixed(const Interval& a, const Interval& b, double share) {
  return {a.low + (b.low - a.low) * share, a.high + (b.high - a.high) * share};
}

}  // namespace

bool is_carriageway(const Lane& lane) {
  constexpr std::array<std::string_view, 14> kTypes{
      "driving",       "entry",    "exit",     "onramp",  "offramp", "connectingramp",
      "bidirectional", "sliplane", "mwyentry", "mwyexit", "bus",     "taxi",
      "hov",           "roadworks"};
  return std::ranges::count(kTypes, lower_case(lane.type)) > 0;
}

Span::Span(uint32_t id, const Road& road, Interval along, Interval smooth)
    : id_(id), road_(road), along_(along) {
  double sharpest = 1e-9;
  for (int k = 0; k <= 64; ++k) {
    const double s = std::lerp(along.low - kPostReach, along.high + kPostReach, k / 64.0);
    sharpest = std::max(
        sharpest, std::abs(road.line.pose_at(std::clamp(s, smooth.low, smooth.high)).curvature));
  }
  const double margin = std::min(kPostReach, 0.5 / sharpest),
               step = std::clamp(0.1 / sharpest, 0.1, 1.0);
  const std::array marks{std::max(smooth.low, along.low - margin), along.low, along.high,
                         std::min(smooth.high, along.high + margin)};
  guides_.push_back(guide_at(marks[0]));
  for (size_t part = 0; part + 1 < marks.size(); ++part) {
    const int count = static_cast<int>(std::ceil((marks[part + 1] - marks[part]) / step));
    for (int k = 1; k <= count; ++k)
      guides_.push_back(guide_at(std::lerp(marks[part], marks[part + 1], 1.0 * k / count)));
  }
  for (const Guide& guide : guides_) {
    const Frame frame = road.frame_at(guide.s);
    if (frame.curvature > 0) centres_.high = std::min(centres_.high, 1 / frame.curvature);
    if (frame.curvature < 0) centres_.low = std::max(centres_.low, 1 / frame.curvature);
    for (const double left : {guide.lanes.low, guide.lanes.high}) {
      across_.widen(left / frame.cos_roll);
      box_ = box_.joined(box_around(std::array{guide.at + left_of(guide.ahead) * left}));
      is_tight_ |= frame.curvature * left + std::abs(frame.curvature) * kPostReach > 0.6;
    }
  }
}

Span::Guide Span::guide_at(double s) const {
  constexpr double kNarrowest = 0.01;
  const Frame frame = road_.frame_at(s);
  Guide guide{s, frame.at, frame.ahead, {}, {}};
  // A lane may begin anywhere between two guides, so each looks as far as its neighbours.
  for (const double away : {-1, 0, 1}) {
    const double there = std::clamp(s + away, road_.along.low, road_.along.high - kInside);
    for (const std::vector<LaneGroup>& side : road_.sides) {
      const LaneGroup* group = holding(side, there);
      for (size_t k = 0; group != nullptr && k < group->lanes.size(); ++k) {
        const std::array edges{road_.edge_at(*group, k, there),
                               road_.edge_at(*group, k + 1, there)};
        if (std::abs(edges[1] - edges[0]) < kNarrowest) continue;
        for (const double t : edges) guide.lanes.widen(t * frame.cos_roll);
        if (!is_carriageway(group->lanes[k])) continue;
        for (const double t : edges) guide.carriageway.widen(t * frame.cos_roll);
      }
    }
  }
  if (guide.lanes.empty()) guide.lanes.widen(value_at(road_.lane_offset, s));
  if (guide.carriageway.empty()) guide.carriageway = guide.lanes;
  return guide;
}

Span::Place Span::place_past(const Guide& end, Point p) {
  return {end.s + end.ahead_of(p), cross(end.ahead, p - end.at), end.carriageway, end.lanes};
}

Span::Place Span::place_between(size_t guide, Point p) const {
  const Guide &from = guides_[guide], &to = guides_[guide + 1];
  const double ahead = from.ahead_of(p), share = ahead / (ahead - to.ahead_of(p));
  const double left = cross(from.ahead, p - from.at);
  return {from.s + (to.s - from.s) * share, left + (cross(to.ahead, p - to.at) - left) * share,
          mixed(from.carriageway, to.carriageway, share), mixed(from.lanes, to.lanes, share)};
}

Span::Place Span::nearest_place(Point p) const {
  Place best = place_past(guides_.front(), p);
  double least = INFINITY;
  const auto consider = [&](const Place& place) {
    const double past = place.s - std::clamp(place.s, guides_.front().s, guides_.back().s);
    const double aside = place.left - std::clamp(place.left, place.lanes.low, place.lanes.high);
    const double cost = std::abs(past) + std::abs(aside) + 1e-3 * std::abs(place.left);
    if (cost < least) least = cost, best = place;
  };
  bool is_ahead = guides_.front().ahead_of(p) >= 0;
  if (!is_ahead) consider(best);
  for (size_t k = 1; k < guides_.size(); ++k) {
    if (std::exchange(is_ahead, guides_[k].ahead_of(p) >= 0) && !is_ahead)
      consider(place_between(k - 1, p));
  }
  if (is_ahead) consider(place_past(guides_.back(), p));
  return best;
}

Span::Place Span::place_of(Point p) const {
  const bool is_before = guides_.front().ahead_of(p) < 0,
             is_after = guides_.back().ahead_of(p) >= 0;
  if (is_tight_ || (is_before && is_after)) return nearest_place(p);
  if (is_before || is_after) return place_past(is_before ? guides_.front() : guides_.back(), p);
  size_t behind = 0, ahead = guides_.size() - 1;
  while (ahead - behind > 1) {
    const size_t middle = (behind + ahead) / 2;
    (guides_[middle].ahead_of(p) >= 0 ? behind : ahead) = middle;
  }
  return place_between(behind, p);
}

Patch::Patch(const Span& span, size_t band, const LanePart& lane) : Patch(span, band, 0) {
  lane_ = lane;
  along_.low = std::clamp(lane.along.low, along_.low, along_.high);
  along_.high = std::clamp(lane.along.high - kInside, along_.low, along_.high);
}

double Patch::profile_at(double s, double t) const {
  const Profile& profile = span_.road().profile;
  if (profile.is_flat()) return 0;
  double low = span_.across().low - kPostReach, high = span_.across().high + kPostReach;
  if (band_ && *band_ > 0) low = std::max(low, profile.rib_at(*band_ - 1, s) + kInside);
  if (band_ && *band_ < profile.ribs()) high = std::min(high, profile.rib_at(*band_, s) - kInside);
  const double on = std::max(low, std::min(t, high)), h = profile.height_at(s, on);
  if (on == t || high - low < kSlopeStep / 10) return h;
  const double inward = std::copysign(std::min(kSlopeStep, high - low), on - t);
  return h + (profile.height_at(s, on + inward) - h) / inward *
                 std::clamp(t - on, -kLongestRunOn, kLongestRunOn);
}

double Patch::raise_at(double s, double t) const {
  constexpr double kNarrowest = 0.01, kMostWidths = 100;
  if (lane_.height == nullptr) return raise_;
  const auto [start, inner, outer] = *lane_.height;
  if (inner == outer) return inner;
  const double from = span_.road().edge_at(*lane_.group, lane_.index, s),
               to = span_.road().edge_at(*lane_.group, lane_.index + 1, s);
  const double share =
      (lane_.lane().id > 0 ? t - from : from - t) / std::max(std::abs(to - from), kNarrowest);
  return inner + (outer - inner) * std::clamp(share, -kMostWidths, kMostWidths);
}

/// The height of the edge at which the road's level lanes begin.
double Patch::level_at(const Frame& frame, double s) const {
  size_t first = lane_.index;
  while (first > 0 && lane_.group->lanes[first - 1].is_level) --first;
  const Road& road = span_.road();
  const double t = road.edge_at(*lane_.group, first, s) - std::copysign(kInside, lane_.lane().id);
  return frame.point(t, road.profile.height_at(s, t)).z;
}

// Newton's method. Bank and grade lean the cross section, so s, t and h all depend on each other.
Patch::Foot Patch::foot_of(Point p, double near_s) const {
  constexpr int kMostSteps = 40;
  constexpr double kFurthestFromGuess = 2, kLongestStep = 0.25, kLeastSpread = 0.02;
  const double low = std::clamp(near_s - kFurthestFromGuess, along_.low, along_.high),
               high = std::clamp(near_s + kFurthestFromGuess, along_.low, along_.high);
  // The last step is taken along the grade, which is all that matters on a road that is level
  // across.
  const bool is_plain = span_.road().superelevation.empty() && span_.road().profile.is_flat() &&
                        lane_.group == nullptr;
  const double last_step = is_plain ? 1e-3 : 1e-5;
  double s = std::clamp(near_s, low, high), h = raise_;
  Interval bracket{low, high};
  for (int steps = 1;; ++steps) {
    const Frame frame = span_.road().frame_at(s);
    const double left = cross(frame.ahead, p - frame.at);
    const double t = (left + h * frame.sin_roll) / frame.cos_roll, raise = raise_at(s, t);
    const double before = std::exchange(h, profile_at(s, t) + raise);
    const double ahead = dot(frame.ahead, p - frame.at) + frame.sin_pitch * frame.upward(t, h);
    const double spread = frame.speed * std::max(1 - frame.curvature * left, kLeastSpread);
    const double wanted = s + ahead / spread, next = std::clamp(wanted, low, high);
    if (steps == kMostSteps ||
        (std::abs(next - s) < last_step && std::abs((h - before) * frame.sin_roll) < 1e-7)) {
      const bool is_level = lane_.group != nullptr && lane_.lane().is_level;
      const double z =
          is_level ? level_at(frame, s) + raise : frame.z + frame.cos_pitch * frame.upward(t, h);
      const bool is_past = next != wanted && (next == along_.low || next == along_.high);
      return {next,        t,      z + frame.grade * (next - s),          frame.ahead,
              frame.grade, spread, is_past ? (wanted - next) * spread : 0};
    }
    // Where the curvature jumps, Newton's steps may go to and fro for ever.
    if (steps > 2) (ahead > 0 ? bracket.low : bracket.high) = s;
    s = std::clamp(next, s - kLongestStep, s + kLongestStep);
    if (steps > 2 && (s <= bracket.low || s >= bracket.high) && s != low && s != high)
      s = (bracket.low + bracket.high) / 2;
  }
}

double Patch::height(Point p, double near_s) const {
  const Foot foot = foot_of(p, near_s);
  double z = foot.z;
  if (foot.beyond != 0) {
    const double back = std::copysign(kSlopeStep, foot.beyond);
    const Foot inner = foot_of(p - foot.ahead * (foot.beyond + back), foot.s - back);
    const double run = back + inner.beyond;
    // Near the centre of a curve the slope grows without limit, and the road's grade is followed.
    const double trust = std::abs(run) > kSlopeStep / 100 ? smooth_step(5 * foot.spread - 0.5) : 0;
    const double slope = trust > 0 ? std::lerp(foot.grade, (z - inner.z) / run, trust) : foot.grade;
    z += slope * std::clamp(foot.beyond, -kLongestRunOn, kLongestRunOn);
  }
  return std::isnan(z) ? 0 : std::clamp(z, -kMaxHeight, kMaxHeight);
}

Point Patch::station_of(Point p) const {
  const Foot foot = foot_of(p, span_.place_of(p).s);
  return {foot.s + foot.beyond, foot.t};
}

}  // namespace underfoot::opendrive
