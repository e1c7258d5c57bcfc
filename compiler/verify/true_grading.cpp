// The part of SourceTruth that writes out the rules of docs/guides/fitting.md a second time.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/verify/source_truth.hpp"
#include "format/convex.hpp"

namespace underfoot {
namespace {

/// The height in `range` that is nearest to one of the answer's.
double nearest_to_answer(Interval range, const Layers& answer) {
  double best = range.low, least = INFINITY;
  for (size_t k = 0; k < answer.count; ++k) {
    const double z = std::max(range.low, std::min(answer[k].z, range.high));
    if (std::abs(z - answer[k].z) < least) least = std::abs(z - answer[k].z), best = z;
  }
  return best;
}

}  // namespace

Interval SourceTruth::cut_down(const Part& part, Point p, Interval heights) const {
  const double from = heights.high;
  for (const Part& other : std::span(parts_.data(), &part + 1)) {
    if (!other.cuts) continue;
    const Interval cut = other.cuts->moved(p, from, *other.joint.fitting->earlier);
    heights = {std::min(heights.low, cut.low), std::min(heights.high, cut.high)};
  }
  return heights;
}

const TrueSurface* SourceTruth::road_at(const Part& part, Point p) {
  const SourcePtr& bare = part.joint.fitting->bare;
  if (own_.empty()) return nullptr;
  if (!bare) return own_.data();
  bare->sample({&p, 1}, sampled_);
  if (sampled_[0].empty()) return nullptr;
  const double z = sampled_[0].front().z;
  return &*std::ranges::min_element(own_, {},
                                    [&](const TrueSurface& own) { return std::abs(own.z - z); });
}

void SourceTruth::regrade(const Part& part, Point p, const Layers& answer, double slack) {
  std::vector<TrueSurface>& all = column_.surfaces;
  const auto found = std::ranges::find_if(all, &TrueSurface::is_ground);
  if (found == all.end() || !part.fills) return;
  const TrueSurface old = *found;
  const Fitting& fitting = *part.joint.fitting;
  const double clearance = fitting.rules.clearance + slack;
  const TrueSurface* road = road_at(part, p);
  const auto is_on = [&](Structure::Kind kind) {
    return fitting.structures.is_on(kind, {p.x, p.y, road->z});
  };

  // The ground lies in `range`, unless that leaves no clearance under a road at `ceiling`.
  Interval range{old.z, old.z};
  double ceiling = INFINITY;
  if (road != nullptr && old.z > road->z && is_on(Structure::Kind::tunnel)) return;
  if (old.is_fitted) {
    ceiling = old.z;
    if (road != nullptr && road->z < old.z - clearance) return void(found->is_ground = false);
  } else if (road == nullptr) {
    range = part.fills->moved(p, old.z, *fitting.earlier);
  } else {
    ceiling = road->z;
    const bool is_deck =
        is_on(Structure::Kind::bridge) || ceiling - old.z > fitting.rules.max_fill + slack;
    range =
        is_deck ? part.fills->moved(p, old.z, *fitting.earlier, true) : Interval{ceiling, ceiling};
  }
  range = cut_down(part, p, range);

  TrueSurface ground = old;
  ground.z = nearest_to_answer(range, answer);
  if (ground.z != old.z) {
    ground.slope = fitting.rules.gradient, ground.is_fitted = false;
    if (old.is_fitted) ground.material = kNoMaterial;
  }
  bool shows = ground.z < ceiling - clearance;
  if (old.is_fitted) {
    if (!shows) return;
    found->is_ground = false;
    return void(all.insert(found, ground));
  }
  if (shows && ground.z == old.z) return;
  all.erase(found);
  const double level = shows ? ground.z : ceiling;
  for (auto other = all.begin(); other != all.end();) {
    const bool is_passed =
        other->z > old.z ? other->z <= level + clearance : other->z >= level - clearance;
    if (is_passed && other->is_fitted) shows = false, other->is_ground = true;
    other = is_passed && !other->is_fitted ? all.erase(other) : other + 1;
  }
  if (shows) all.insert(std::ranges::upper_bound(all, ground.z, {}, &TrueSurface::z), ground);
}

std::string SourceTruth::check_rim(Point a, Point b) {
  // In metres. Nothing is asked this near to where a rule changes.
  constexpr double kDoubt = 0.02;
  const Layers none{};
  for (const Part& part : parts_) {
    if (!part.fills || !part.cuts) continue;
    const Fitting& fitting = *part.joint.fitting;
    const auto lowest_at = [&](Point p) {
      read(part, p, none, 0);
      const TrueSurface* road = road_at(part, p);
      return road != nullptr ? *road : TrueSurface{INFINITY, 0, 0, 0};
    };
    TrueSurface inner = lowest_at(a), outer = lowest_at(b);
    Point in = a, out = b;
    if (inner.z > outer.z) std::swap(inner, outer), std::swap(in, out);
    if (!(outer.z > inner.z + fitting.rules.clearance + kDoubt) || inner.slope > 1) continue;
    // The ground does not come up through a crack, whichever way that runs.
    const double apart = std::hypot(b.x - a.x, b.y - a.y);
    const Point beyond = along(in, out, 2 * kDoubt / apart);
    if (std::ranges::any_of(
            outline_of(Box{beyond.x, beyond.y, beyond.x, beyond.y}.grown(kDoubt)),
            [&](Point p) { return lowest_at(p).z < inner.z + fitting.rules.clearance; }))
      continue;

    const Vec3 rim{in.x, in.y, inner.z};
    fitting.earlier->sample({&in, 1}, sampled_);
    if (sampled_[0].size() != 1) continue;
    const double over = rim.z - sampled_[0][0].z - fitting.rules.max_fill;
    const auto is_wrong = [&](const TrueSlopes& slopes, bool is_owed) {
      return slopes.begins_near(rim, is_owed ? kDoubt : apart) != is_owed;
    };
    const auto is_on = [&](Structure::Kind kind, double ahead) {
      const double share = ahead / apart;
      return fitting.structures.is_on(
          kind, {rim.x + (a.y - b.y) * share, rim.y + (b.x - a.x) * share, rim.z});
    };
    const auto is_settled = [&](Structure::Kind kind) {
      return is_on(kind, -kDoubt) == is_on(kind, kDoubt);
    };
    using enum Structure::Kind;
    if ((std::abs(over) > kDoubt && is_settled(bridge) &&
         is_wrong(*part.fills, over < 0 && !is_on(bridge, 0))) ||
        (is_settled(tunnel) && is_wrong(*part.cuts, !is_on(tunnel, 0)))) {
      return fmt::format("at ({:.4f}, {:.4f}) the slopes do not begin as the rim of {} calls for",
                         rim.x, rim.y, part.source->name());
    }
  }
  return "";
}

}  // namespace underfoot
