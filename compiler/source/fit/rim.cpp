#include "compiler/source/fit/rim.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <optional>

#include "compiler/geo/hull_index.hpp"
#include "format/convex.hpp"

namespace underfoot::fit {
namespace {

// All in metres.
/// How far to the side of an edge it is looked at, and how far from its ends.
constexpr double kAside = 1e-4, kFromEnds = 3e-4;
constexpr double kProbeStep = 0.5, kShortestBend = 0.002;
constexpr double kRimHeightSlack = 1.5e-4;
/// Ends that lie this close are one corner.
constexpr double kSameCorner = 5e-4;

/// The shares of a line of this length over which `holds` is true.
template <class Test>
std::vector<Interval> stretches_where(double length, Test&& holds) {
  std::vector<Interval> found;
  const int steps = 1 + static_cast<int>(length / kProbeStep);
  bool was = holds(0.0);
  if (was) found.push_back({0, 1});
  for (int k = 1; k <= steps; ++k) {
    double before = (k - 1.0) / steps, after = 1.0 * k / steps;
    if (holds(after) == was) continue;
    while ((after - before) * length > kAside / 2) {
      const double middle = (before + after) / 2;
      (holds(middle) == was ? before : after) = middle;
    }
    was = !was;
    if (was) {
      found.push_back({after, 1});
    } else {
      found.back().high = before;
    }
  }
  std::erase_if(found, [&](Interval part) { return (part.high - part.low) * length < kFromEnds; });
  return found;
}

/// Gathers what `work(k, out)` appends for each k, in order.
template <class Work>
Rim gather(size_t count, Work&& work) {
  constexpr size_t kRun = 64;
  std::vector<Rim> runs((count + kRun - 1) / kRun);
  tbb::parallel_for(size_t{0}, runs.size(), [&](size_t run) {
    for (size_t k = run * kRun; k < std::min(count, (run + 1) * kRun); ++k) work(k, runs[run]);
  });
  Rim all;
  for (const Rim& run : runs) all.insert(all.end(), run.begin(), run.end());
  return all;
}

class EdgeProbe {
 public:
  EdgeProbe(const Source& source, const BreakLine& edge, double clearance)
      : source_(source),
        edge_(edge),
        clearance_(clearance),
        length_(length_of(edge.to - edge.from)),
        inward_(left_of(edge.to - edge.from) * (kAside / length_)) {}

  /// `field_step` is how closely the heights of a field are followed.
  void add_rim(double field_step, Rim& out) {
    if (length_ < 3 * kFromEnds) return;
    for (const Interval part : stretches_where(length_, [&](double at) { return is_rim(at); })) {
      const std::optional<Surface> middle = inside((part.low + part.high) / 2);
      if (!middle) continue;
      const double step = middle->field != nullptr ? field_step : kProbeStep;
      const int steps = 1 + static_cast<int>((part.high - part.low) * length_ / step);
      std::vector<Vec3> line;
      double last = 0;
      for (int k = 0; k <= steps; ++k) {
        const double share = std::lerp(part.low, part.high, 1.0 * k / steps);
        const std::optional<Vec3> point = rim_at(share);
        if (!point) continue;
        if (!line.empty() && step == kProbeStep) add_bends({last, share}, *point, line);
        line.push_back(*point);
        last = share;
      }
      const std::vector<size_t> kept = corners_to_keep(line, kAside, kRimHeightSlack);
      for (size_t k = 1; k < kept.size(); ++k)
        out.push_back({line[kept[k - 1]], line[kept[k]], middle->field});
    }
  }

 private:
  Point on_edge(double share) const {
    const double margin = kFromEnds / length_;
    return along(edge_.from, edge_.to, std::clamp(share, margin, 1 - margin));
  }

  std::optional<Surface> lowest_at(Point p) {
    source_.sample({&p, 1}, columns_);
    return columns_[0].empty() ? std::nullopt : std::optional(columns_[0].front());
  }

  std::optional<Surface> inside(double share) { return lowest_at(on_edge(share) + inward_); }

  std::optional<Vec3> rim_at(double share) {
    const std::optional<Surface> own = inside(share);
    if (!own) return std::nullopt;
    const Point p = along(edge_.from, edge_.to, share), off = p - (on_edge(share) + inward_);
    return Vec3{p.x, p.y, own->z + own->dzdx * off.x + own->dzdy * off.y};
  }

  /// Appends what lies between the line's last point and `end`, more closely where it bends.
  void add_bends(Interval shares, const Vec3& end, std::vector<Vec3>& line) {
    const double middle = (shares.low + shares.high) / 2;
    if ((shares.high - shares.low) * length_ < kShortestBend) return;
    const std::optional<Vec3> point = rim_at(middle);
    if (!point || std::abs(point->z - (line.back().z + end.z) / 2) <= kRimHeightSlack) return;
    add_bends({shares.low, middle}, *point, line);
    line.push_back(*point);
    add_bends({middle, shares.high}, end, line);
  }

  bool is_rim(double share) {
    const std::optional<Surface> own = inside(share);
    if (!own) return false;
    const std::optional<Surface> beyond = lowest_at(on_edge(share) - inward_);
    return !beyond || beyond->z > own->z + clearance_;
  }

  const Source& source_;
  BreakLine edge_;
  double clearance_, length_;
  Point inward_;
  Columns columns_;
};

}  // namespace

Rim find_rim(const Source& source, double clearance, size_t most_edges) {
  std::vector<BreakLine> edges;
  source.add_break_lines(source.bounds().grown(kSameCorner), edges);
  std::erase_if(edges, [](const BreakLine& edge) { return !edge.is_rim; });
  double finest = kProbeStep;
  std::vector<Box> boxes;
  for (const Detail& detail : source.details()) {
    if (detail.spacing == 0 || detail.spacing >= kProbeStep) continue;
    finest = std::min(finest, detail.spacing);
    boxes.push_back(detail.box.grown(kSameCorner));
  }
  const BoxSet fine(std::move(boxes));
  const size_t count = std::min(edges.size(), most_edges);
  return gather(count, [&](size_t k, Rim& out) {
    const BreakLine& edge = edges[k * edges.size() / count];
    const bool is_fine = fine.touches(edge.hull().box());
    EdgeProbe(source, edge, clearance).add_rim(is_fine ? finest : kProbeStep, out);
  });
}

Rim parts_where(const Rim& rim, const std::function<bool(const Vec3&)>& holds) {
  return gather(rim.size(), [&](size_t k, Rim& out) {
    const RimSegment& whole = rim[k];
    const auto at = [&](double share) { return along(whole.from, whole.to, share); };
    for (const Interval part :
         stretches_where(whole.length(), [&](double share) { return holds(at(share)); })) {
      out.push_back({at(part.low), at(part.high), whole.field});
    }
  });
}

std::vector<Rim> chains_of(const Rim& rim) {
  if (rim.empty()) return {};
  constexpr uint32_t kNone = UINT32_MAX;
  const HullIndex starts(
      rim.size(),
      [&](uint32_t id) {
        return Hull{{rim[id].from.plan(), rim[id].from.plan()}, 2};
      },
      kSameCorner);
  std::vector<uint32_t> next(rim.size(), kNone);
  std::vector<bool> follows(rim.size()), taken(rim.size());
  for (uint32_t id = 0; id < rim.size(); ++id) {
    for (const uint32_t other : starts.at(rim[id].to.plan())) {
      const Vec3 gap = rim[other].from - rim[id].to;
      if (other == id || follows[other] || dot(gap, gap) > kSameCorner * kSameCorner) continue;
      next[id] = other, follows[other] = true;
      break;
    }
  }
  std::vector<Rim> chains;
  for (const bool closed : {false, true}) {
    for (uint32_t first = 0; first < rim.size(); ++first) {
      if (taken[first] || follows[first] != closed) continue;
      Rim& chain = chains.emplace_back();
      for (uint32_t id = first; id != kNone && !taken[id]; id = next[id]) {
        taken[id] = true;
        chain.push_back(rim[id]);
        if (next[id] != kNone) chain.back().to = rim[next[id]].from;
      }
    }
  }
  return chains;
}

// By the Douglas-Peucker algorithm.
std::vector<size_t> corners_to_keep(std::span<const Vec3> line, double in_plan, double in_height) {
  if (line.size() < 2) return {};
  std::vector<size_t> kept{0}, ends{line.size() - 1};
  while (!ends.empty()) {
    const Vec3 &first = line[kept.back()], &last = line[ends.back()];
    const Point way = last.plan() - first.plan();
    const double squared = dot(way, way);
    size_t furthest = 0;
    double most = 1;
    for (size_t k = kept.back() + 1; k < ends.back(); ++k) {
      const double share = squared > 0 ? dot(line[k].plan() - first.plan(), way) / squared : 0;
      const Vec3 off = line[k] - along(first, last, std::clamp(share, 0.0, 1.0));
      const double stray = std::max(length_of(off.plan()) / in_plan, std::abs(off.z) / in_height);
      if (stray > most) most = stray, furthest = k;
    }
    if (furthest > 0) {
      ends.push_back(furthest);
    } else {
      kept.push_back(ends.back());
      ends.pop_back();
    }
  }
  return kept;
}

}  // namespace underfoot::fit
