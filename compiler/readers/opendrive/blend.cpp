#include "compiler/readers/opendrive/blend.hpp"

#include "compiler/readers/opendrive/formula.hpp"

namespace underfoot::opendrive {
namespace {

/// In metres: about the width over which a road's weight sets in at its edge.
constexpr double kSoftEdge = 0.3;
/// In metres. One span hands over to the next within kHandOver of their joint, and an arm bends the
/// blend within kArmReach of itself.
constexpr double kHandOver = 1, kArmReach = 2;
constexpr double kMemberReach = 15;
/// Shoulders and sidewalks count this much against a carriageway.
constexpr double kShareOfMargins = 0.02;
/// This share of the greatest weight is taken off every weight, so that most become 0 without a
/// jump.
constexpr double kIgnoredShare = 1e-3;
/// A member that is kClearOfMember metres away weighs less than kMostClearWeight.
constexpr double kClearOfMember = 2.5, kMostClearWeight = 5e-5;

/// 1 / depth well inside an edge. Outside, it grows with the distance.
double shallowness(double depth) {
  constexpr double kSquared = kSoftEdge * kSoftEdge;
  return (std::sqrt(depth * depth + 4 * kSquared) - depth) * (0.5 / kSquared);
}

/// From 1 on the lanes to 0 at the centre of a curve, past which a road's heights jump.
double share_short_of_centre(const Span& span, const Span::Place& place) {
  constexpr double kLeastRoom = 0.15;
  const bool is_left = place.left > place.lanes.high;
  const double out = is_left ? place.left - place.lanes.high : place.lanes.low - place.left;
  if (out <= 0) return 1;
  const double room =
      is_left ? span.centres().high - place.lanes.high : place.lanes.low - span.centres().low;
  const double share = 1 - smooth_step(out / std::max(room, kLeastRoom));
  return share * share;
}

/// It grows with the square of the depth inside the lanes, and falls with the fourth power of the
/// distance outside. It is never 0, so holes get heights too.
double weight_of(const Span& span, const Span::Place& place) {
  constexpr double kPastEnds = 0.5, kLeast = 1e-30;
  const Interval road = span.road().along, own = span.along();
  const auto past = [&](double s) { return smooth_step((place.s - s) / (2 * kHandOver) + 0.5); };
  const double share = ((own.low - road.low < 0.01 ? 1 : past(own.low)) -
                        (road.high - own.high < 0.01 ? 0 : past(own.high))) *
                       share_short_of_centre(span, place);
  if (share <= 0) return kLeast;
  const double at_ends =
      shallowness(place.s - road.low + kPastEnds) + shallowness(road.high - place.s + kPastEnds);
  const auto within = [&](const Interval& across) {
    const double shallow =
        at_ends + shallowness(place.left - across.low) + shallowness(across.high - place.left);
    const double root = 1 / (shallow * (1 + kSoftEdge * shallow));
    return root * root;
  };
  const double main = within(place.carriageway);
  const bool has_margins =
      place.lanes.low != place.carriageway.low || place.lanes.high != place.carriageway.high;
  return share * (main + kShareOfMargins * (has_margins ? within(place.lanes) : main)) + kLeast;
}

}  // namespace

Blend::Blend(std::vector<const Span*> members, std::vector<Arm> arms, const Junction* gridded,
             double level)
    : members_(std::move(members)),
      arms_(std::move(arms)),
      end_pulls_(2 * arms_.size()),
      gridded_(gridded),
      level_(level),
      member_index_(
          members_.size(), [&](uint32_t k) { return Hull::of(members_[k]->box()); }, kMemberReach),
      arm_index_(
          arms_.size(),
          [&](uint32_t k) { return Hull::of(arms_[k].span->box().grown(arms_[k].transition)); },
          kArmReach + 1),
      is_layered_(gridded == nullptr && has_levels()) {}

/// Whether a member has a say at the edge of another that lies at another level.
bool Blend::has_levels() const {
  const auto is_torn_at = [&](const Span& span, Point p) {
    const double z = Patch(span).height(p),
                 least = kIgnoredShare * weight_of(span, span.place_of(p));
    return std::ranges::any_of(member_index_.at(p), [&](uint32_t k) {
      const Span& other = *members_[k];
      const Span::Place place = other.place_of(p);
      return weight_of(other, place) > least &&
             std::abs(Patch(other).height(p, place.s) - z) > level_;
    });
  };
  for (const Span* span : members_) {
    const Interval along = span->along();
    const int steps = static_cast<int>(std::ceil((along.high - along.low) / 2));
    for (int k = 0; k <= steps; ++k) {
      const Pose pose =
          span->road().line.pose_at(std::lerp(along.low, along.high, 1.0 * k / steps));
      const Interval across = span->place_of(pose.at).carriageway;
      for (const double left : {across.low, across.high}) {
        if (is_torn_at(*span, pose.at + left_of(pose.ahead) * left)) return true;
      }
    }
  }
  return false;
}

double Blend::share_of_level(double difference) const {
  return 1 - smooth_step(2 * (std::abs(difference) / level_ - 1));
}

void Blend::find_votes(Point p, const Span* anchor, std::vector<Vote>& votes) const {
  votes.clear();
  if (gridded_ != nullptr) return;
  double most = 0;
  const auto add = [&](const Span* span, const Span::Place& place) {
    votes.push_back({span, place.s, weight_of(*span, place)});
    if (anchor == nullptr || anchor == span) most = std::max(most, votes.back().weight);
  };
  // On a road, those that lie well clear need not be weighed.
  for (const uint32_t k : member_index_.at(p)) {
    if (members_[k]->box().grown(kClearOfMember).contains(p))
      add(members_[k], members_[k]->place_of(p));
  }
  if (most * kIgnoredShare < kMostClearWeight) {
    votes.clear();
    for (const uint32_t k : member_index_.at(p)) add(members_[k], members_[k]->place_of(p));
  }
  std::erase_if(votes, [&](const Vote& vote) { return vote.weight < most * kIgnoredShare / 2; });
}

double Blend::mean_of(const std::vector<Vote>& votes, Point p, const Span* anchor) const {
  if (gridded_ != nullptr && gridded_->grid) {
    const Point away = p - gridded_->origin;
    return std::clamp(
        gridded_->grid->height_at(dot(gridded_->ahead, away), cross(gridded_->ahead, away)),
        -kMaxHeight, kMaxHeight);
  }
  double most = 0;
  for (const Vote& vote : votes) {
    if (anchor == nullptr || anchor == vote.span) most = std::max(most, vote.weight);
  }
  const double level = anchor != nullptr ? Patch(*anchor).height(p) : 0;
  double sum = 0, weights = 0;
  for (const Vote& vote : votes) {
    double weight = vote.weight - kIgnoredShare * most;
    if (weight <= 0) continue;
    const double z = Patch(*vote.span).height(p, vote.s);
    if (anchor != nullptr) weight *= share_of_level(z - level);
    sum += weight * z, weights += weight;
  }
  return weights > 0 ? sum / weights : Patch(anchor != nullptr ? *anchor : *members_[0]).height(p);
}

double Blend::mean_at(Point p, const Span* anchor) const {
  thread_local std::vector<Vote> votes;
  find_votes(p, anchor, votes);
  return mean_of(votes, p, anchor);
}

/// Hermite's cubic, from the arm's height and slope at `end` to the grid's where the transition
/// ends.
double Blend::transition_at(const Arm& arm, Point p, Point end, double beyond) const {
  constexpr double kStep = 0.01;
  const Road& road = arm.span->road();
  const double sign = arm.s - road.along.low < road.along.high - arm.s ? -1 : 1;
  const Point way = road.line.pose_at(arm.s).ahead * sign;
  const Point far = p + way * (arm.transition - beyond);
  const Patch patch(*arm.span);
  const double first = patch.height(end), last = mean_at(far, nullptr), x = beyond / arm.transition;
  const double first_rise = (first - patch.height(end - way * kStep)) / kStep * arm.transition,
               last_rise = (mean_at(far + way * kStep, nullptr) - last) / kStep * arm.transition;
  return first + (last - first) * smooth_step(x) +
         x * (1 - x) * (first_rise * (1 - x) - last_rise * x);
}

double Blend::pull_at(const Span& arm, double s, double left, const Span* anchor) const {
  const Pose pose = arm.road().line.pose_at(s);
  const Point p = pose.at + left_of(pose.ahead) * left;
  return Patch(arm).height(p, s) - mean_at(p, anchor);
}

double Blend::pull_at_end(size_t arm, size_t end, Interval left) const {
  constexpr double kStep = 0.04;
  EndPulls& own = end_pulls_[2 * arm + end];
  std::call_once(own.is_known, [&] {
    const Span& span = *arms_[arm].span;
    const double s = end == 0 ? span.along().low : span.along().high;
    const Interval across = span.place_of(span.road().line.pose_at(s).at).carriageway;
    own.first = across.low;
    for (int k = 0; k < (across.high - across.low) / kStep + 2; ++k)
      own.pulls.push_back(pull_at(span, s, own.first + k * kStep, nullptr));
    own.integrals.push_back(0);
    for (size_t k = 1; k < own.pulls.size(); ++k)
      own.integrals.push_back(own.integrals.back() + (own.pulls[k - 1] + own.pulls[k]) / 2);
  });
  const auto last = static_cast<double>(own.pulls.size() - 1);
  const auto integral_to = [&](double place) {
    const double on = std::clamp(place, 0.0, last);
    const auto k = static_cast<size_t>(std::min(on, last - 1));
    const double share = on - static_cast<double>(k),
                 pull = std::lerp(own.pulls[k], own.pulls[k + 1], share);
    return own.integrals[k] + (own.pulls[k] + pull) / 2 * share + pull * (place - on);
  };
  const double from = (left.low - own.first) / kStep, to = (left.high - own.first) / kStep;
  return (integral_to(to) - integral_to(from)) / (to - from);
}

std::pair<double, double> Blend::pull_of(size_t index, Point p, const Span* anchor) const {
  const Arm& arm = arms_[index];
  const Span& span = *arm.span;
  const Span::Place place = span.place_of(p);
  const double s = std::clamp(place.s, span.along().low, span.along().high),
               left = std::clamp(place.left, place.carriageway.low, place.carriageway.high);
  const double beyond = std::abs(place.s - s), aside = std::abs(place.left - left);
  const bool in_transition = arm.transition > 0 && std::abs(s - arm.s) < 0.01;
  const double distance = in_transition ? aside : length_of({beyond, aside});
  if (distance >= kArmReach || (in_transition && beyond >= arm.transition)) return {0, 0};
  const double say = 1 - smooth_step(distance / kArmReach);
  if (in_transition) {
    const Pose pose = span.road().line.pose_at(s);
    const Point end = pose.at + left_of(pose.ahead) * left;
    const Point abreast = p - left_of(pose.ahead) * (place.left - left);
    return {transition_at(arm, abreast, end, beyond) - mean_at(abreast, nullptr), say};
  }
  // The further from the end, the more of it counts, so that a narrow fault leaves no long ridge.
  const double spread = beyond / 2 + 1e-4;
  const double pull = beyond > 0 && anchor == nullptr
                          ? pull_at_end(index, place.s < s ? 0 : 1, {left - spread, left + spread})
                          : pull_at(span, s, left, anchor);
  return {pull, gridded_ != nullptr ? say : say * share_of_level(pull)};
}

void Blend::sample_heights(std::span<const Point> points, std::span<double> heights,
                           const Span* anchor) const {
  thread_local std::vector<Vote> votes;
  for (size_t k = 0, first = 0; k < points.size(); ++k) {
    const Point p = points[k];
    if (k > 0 && length_of(p - points[first]) < 1.01 * kSlopeReach) {
      for (Vote& vote : votes) {
        const Span::Place place = vote.span->place_of(p);
        vote = {vote.span, place.s, weight_of(*vote.span, place)};
      }
    } else {
      find_votes(points[first = k], anchor, votes);
    }
    double sum = 0, weights = 0, unsaid = 1;
    for (const uint32_t arm : arm_index_.at(p)) {
      const auto [pull, say] = pull_of(arm, p, anchor);
      // The nearest arm outweighs the others, except within a hand's width of where two arms touch.
      const double root = say / (1.02 - say);
      sum += root * root * pull, weights += root * root, unsaid *= 1 - say;
    }
    heights[k] = mean_of(votes, p, anchor) + (weights > 0 ? (1 - unsaid) * sum / weights : 0);
  }
}

}  // namespace underfoot::opendrive
