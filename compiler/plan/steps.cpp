#include "compiler/plan/steps.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "compiler/source/landmarks.hpp"
#include "format/page.hpp"

namespace underfoot {
namespace {

/// The most by which a surface fails to continue from one column to the other along its gradient.
/// Over a crease that shrinks with the distance; over a step it does not.
double mismatch(std::span<const Surface> a, std::span<const Surface> b, Point from, Point to) {
  double most = 0;
  for (size_t k = 0; k < a.size(); ++k) {
    const double rise =
        (a[k].dzdx + b[k].dzdx) * (to.x - from.x) + (a[k].dzdy + b[k].dzdy) * (to.y - from.y);
    most = std::max(most, std::abs(b[k].z - a[k].z - rise / 2));
  }
  return most;
}

void absorb(StepCluster& into, const StepCluster& other) {
  const auto rank = [](const Step& s) { return std::tuple(s.height, -s.at.y, -s.at.x); };
  if (rank(other.highest) > rank(into.highest)) into.highest = other.highest;
  into.bounds = into.bounds.joined(other.bounds);
  into.area += other.area;
}

}  // namespace

std::string_view name_of(StepKind kind) {
  constexpr std::array<std::string_view, 4> kNames{"kerb", "deck edge", "rim", "rough"};
  return kNames[static_cast<size_t>(kind)];
}

Step edge_between(std::span<const Surface> a, std::span<const Surface> b, Point at) {
  if (a.size() < b.size()) std::swap(a, b);
  if (b.empty()) return {StepKind::rim, at, 0};
  double height = 0;
  for (const Surface& ending : a) {
    double nearest = INFINITY;
    for (const Surface& other : b) nearest = std::min(nearest, std::abs(ending.z - other.z));
    height = std::max(height, nearest);
  }
  return {StepKind::edge, at, height};
}

Box support_of(const Lattice& lattice, SurfaceKind surface, int level, Point p) {
  const double spacing = lattice.spacing(level);
  const double i = std::floor((p.x - lattice.origin.x) / spacing);
  const double j = std::floor((p.y - lattice.origin.y) / spacing);
  const int apron = apron_of(surface);
  const Point low = lattice.post(level, i - apron, j - apron);
  const Point high = lattice.post(level, i + 1 + apron, j + 1 + apron);
  return {low.x, low.y, high.x, high.y};
}

std::optional<Step> StepFinder::find(Point from, const Box& around) {
  lay_grid(from, around);
  return search();
}

std::optional<Step> StepFinder::find_narrow(Point from, const Box& around) {
  lay_grid(from, around);
  const size_t first = points_.size();
  std::vector<Point> landmarks;
  source_.add_landmarks(around, 256, landmarks);
  for (const Point landmark : landmarks) points_.insert(points_.end(), 4, landmark);
  nudge_off_edges(std::span(points_).subspan(first), kNudge);
  if (const auto step = search()) return step;
  // Over a long stretch the creases near a low step mask it.
  for (size_t a = first; a + 1 < points_.size(); ++a) {
    if ((a - first) % 4 == 3) continue;
    if (mismatch(seen_[a], seen_[a + 1], points_[a], points_[a + 1]) < least_height_) continue;
    if (const auto step = close_in(points_[a], points_[a + 1])) return step;
  }
  return std::nullopt;
}

void StepFinder::lay_grid(Point from, const Box& around) {
  points_.assign({from, {(around.xmin + around.xmax) / 2, (around.ymin + around.ymax) / 2}});
  for (int j = 0; j <= 3; ++j) {
    for (int i = 0; i <= 3; ++i) {
      points_.push_back({std::lerp(around.xmin, around.xmax, i / 3.0),
                         std::lerp(around.ymin, around.ymax, j / 3.0)});
    }
  }
}

/// From the first of the points to each of the others.
std::optional<Step> StepFinder::search() {
  const Point from = points_[0];
  source_.sample(points_, seen_);
  suspects_.clear();
  for (size_t k = 1; k < points_.size(); ++k) {
    if (seen_[k].size() != seen_[0].size()) return edge_between(seen_[0], seen_[k], from);
    suspects_.emplace_back(mismatch(seen_[0], seen_[k], from, points_[k]), k);
  }
  const size_t tries = 3 + suspects_.size() / 16;
  std::sort(suspects_.begin(), suspects_.end(), std::greater{});
  for (size_t k = 0; k < tries && suspects_[k].first >= least_height_; ++k) {
    if (const auto step = close_in(from, points_[suspects_[k].second])) return step;
  }
  return std::nullopt;
}

std::optional<Step> StepFinder::close_in(Point a, Point b) {
  constexpr int kParts = 8;
  // The way is so short that even a cliff rises by less than the least height of a step.
  const double shortest = std::max(least_height_ / 16, 1e-6);
  std::array<Point, kParts + 1> line;
  for (;;) {
    for (int k = 0; k <= kParts; ++k) {
      const double t = static_cast<double>(k) / kParts;
      line[k] = {std::lerp(a.x, b.x, t), std::lerp(a.y, b.y, t)};
    }
    source_.sample(line, along_);
    double height = 0;
    for (int k = 0; k < kParts; ++k) {
      if (along_[k].size() != along_[k + 1].size()) {
        return edge_between(along_[k], along_[k + 1], line[k]);
      }
      const double here = mismatch(along_[k], along_[k + 1], line[k], line[k + 1]);
      if (here > height) std::tie(height, a, b) = std::tuple(here, line[k], line[k + 1]);
    }
    if (height == 0 || height < least_height_) return std::nullopt;
    if (std::hypot(b.x - a.x, b.y - a.y) <= shortest) return Step{StepKind::jump, a, height};
  }
}

void StepMap::add(const Step& step, double area) {
  add({step.kind, static_cast<int64_t>(std::floor(step.at.x / gap_)),
       static_cast<int64_t>(std::floor(step.at.y / gap_))},
      {step, {step.at.x, step.at.y, step.at.x, step.at.y}, area});
}

void StepMap::add(const Square& square, const StepCluster& cluster) {
  const auto [place, added] = squares_.try_emplace(square, cluster);
  if (!added) absorb(place->second, cluster);
}

void StepMap::merge(const StepMap& other) {
  for (const auto& [square, cluster] : other.squares_) add(square, cluster);
}

std::vector<StepCluster> StepMap::clusters() const {
  std::vector<StepCluster> found;
  auto left = squares_;
  while (!left.empty()) {
    std::vector<Square> front{left.begin()->first};
    found.push_back(left.extract(left.begin()).mapped());
    while (!front.empty()) {
      const auto [kind, x, y] = front.back();
      front.pop_back();
      for (int around = 0; around < 9; ++around) {
        const auto next = left.extract({kind, x + around % 3 - 1, y + around / 3 - 1});
        if (!next) continue;
        absorb(found.back(), next.mapped());
        front.push_back(next.key());
      }
    }
  }
  std::stable_sort(found.begin(), found.end(), [](const StepCluster& a, const StepCluster& b) {
    return std::pair(a.highest.kind, -a.area) < std::pair(b.highest.kind, -b.area);
  });
  return found;
}

Json steps_json(std::span<const StepCluster> steps) {
  Json list = Json::array();
  for (const auto& [step, bounds, area] : steps) {
    list.push(Json::object({{"kind", std::string(name_of(step.kind))},
                            {"x", step.at.x},
                            {"y", step.at.y},
                            {"height", step.height},
                            {"bounds", bounds},
                            {"area", area}}));
  }
  return list;
}

}  // namespace underfoot
