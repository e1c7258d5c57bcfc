#include "compiler/readers/opendrive/edges.hpp"

#include <tbb/parallel_for.h>

#include "compiler/source/cracks.hpp"
#include "format/convex.hpp"
#include "format/kerb.hpp"

namespace underfoot::opendrive {
namespace {

/// In metres. The two sides of a border are looked at just clear of what touches it.
constexpr double kBeside = 1.2 * kTouch;
/// A border is split where another ends this near to it.
constexpr double kNearEnd = 10 * kTouch;

/// Roads that are linked only through a junction are joined across no more than this.
constexpr double kWidestLooseJoint = 0.25;

struct Edge {
  BreakLine line;
  Layer layer;  ///< That ends at it, if it is a rim.
  bool is_joint;
};

Hull hull_of(const Border& border) {
  return {{border.from, border.to}, 2};
}

/// Splits the borders where they meet, and keeps the parts whose two sides differ.
class EdgeFinder {
 public:
  explicit EdgeFinder(const Pavement& pavement)
      : pavement_(pavement),
        borders_(pavement.borders()),
        index_(
            borders_.size(), [&](uint32_t id) { return hull_of(borders_[id]); }, kNearEnd) {}

  std::vector<Edge> find() const {
    constexpr size_t kBatch = 1024;
    std::vector<std::vector<Edge>> batches((borders_.size() + kBatch - 1) / kBatch);
    tbb::parallel_for(size_t{0}, batches.size(), [&](size_t batch) {
      for (size_t k = batch * kBatch; k < std::min((batch + 1) * kBatch, borders_.size()); ++k)
        add_edges(borders_[k], batches[batch]);
    });
    std::vector<Edge> edges;
    for (const std::vector<Edge>& batch : batches)
      edges.insert(edges.end(), batch.begin(), batch.end());
    return edges;
  }

 private:
  /// The distances along it at which others cross it or end on it, in order, with its own length.
  std::vector<double> splits_of(const Border& border, Point way, double length) const {
    std::vector<double> splits{length};
    for (const uint32_t id : index_.in(hull_of(border), 0)) {
      const auto seen = [&](Point p) {
        return Point{dot(way, p - border.from), cross(way, p - border.from)};
      };
      const Point a = seen(borders_[id].from), b = seen(borders_[id].to);
      const auto add = [&](double at) {
        if (at > kTouch && at < length - kTouch) splits.push_back(at);
      };
      if (std::abs(a.y) < kNearEnd) add(a.x);
      if (std::abs(b.y) < kNearEnd) add(b.x);
      if (a.y * b.y < 0 && std::abs(a.y - b.y) > kTouch) add(a.x + (b.x - a.x) * a.y / (a.y - b.y));
    }
    std::ranges::sort(splits);
    return splits;
  }

  void add_edges(const Border& border, std::vector<Edge>& out) const {
    thread_local std::array<std::vector<Layer>, 2> sides;
    const double length = length_of(border.to - border.from);
    const Point way = (border.to - border.from) * (1 / length);
    const size_t first = out.size();
    double done = 0;
    for (const double split : splits_of(border, way, length)) {
      if (split - done < kTouch / 2) continue;
      const Point from = along(border.from, border.to, std::exchange(done, split) / length),
                  to = split == length ? border.to : along(border.from, border.to, split / length);
      const Point middle = along(from, to, 0.5), aside = left_of(way) * kBeside;
      bool is_edge = pavement_.find_column(middle + aside, sides[kLeft]);
      is_edge |= pavement_.find_column(middle - aside, sides[kRight]);
      const auto is_alike = [](const Layer& a, const Layer& b) { return a.looks_like(b); };
      if (!is_edge && std::ranges::is_permutation(sides[kLeft], sides[kRight], is_alike)) continue;
      bool is_rim = false;
      for (const size_t side : {kRight, kLeft}) {
        for (Layer& layer : sides[side]) {
          const auto goes_on = [&](Layer& other) {
            return layer.field == other.field ||
                   std::abs(layer.height_at(middle) - other.height_at(middle)) <=
                       pavement_.clearance();
          };
          if (std::ranges::any_of(sides[1 - side], goes_on)) continue;
          is_rim = true;
          append({side == kLeft ? BreakLine{from, to, true} : BreakLine{to, from, true}, layer,
                  border.is_joint},
                 first, out);
        }
      }
      if (!is_rim) append({{from, to}, {}, false}, first, out);
    }
  }

  /// Joins it to the last of those from `first` on, if it continues that.
  static void append(const Edge& edge, size_t first, std::vector<Edge>& out) {
    if (out.size() > first && out.back().line.is_rim == edge.line.is_rim &&
        out.back().layer.looks_like(edge.layer)) {
      BreakLine& last = out.back().line;
      if (length_of(last.to - edge.line.from) == 0) return void(last.to = edge.line.to);
      if (length_of(last.from - edge.line.to) == 0) return void(last.from = edge.line.from);
    }
    out.push_back(edge);
  }

  const Pavement& pavement_;
  std::vector<Border> borders_;
  HullIndex index_;
};

/// Grown a little, so that it leaves no specks between itself and its neighbours.
Polygon polygon_over(const Crack& crack) {
  constexpr double kOverlap = 3e-4;
  const Point out = crack.across * kOverlap, on = left_of(out);
  const auto& [a, b, c, d] = crack.outline.corners;
  return {a - out - on, b + out - on, c + out + on, d - out + on};
}

bool are_linked(const Layer& a, const Layer& b) {
  if (a.span == nullptr || b.span == nullptr) return false;
  const Road &first = a.span->road(), &second = b.span->road();
  return &first == &second || std::ranges::count(first.linked_roads, second.id) > 0 ||
         std::ranges::count(second.linked_roads, first.id) > 0;
}

bool is_paved(const Pavement& pavement, Point p, double z) {
  std::vector<Layer> column;
  pavement.find_column(p, column);
  return std::ranges::any_of(
      column, [&](Layer& layer) { return std::abs(layer.height_at(p) - z) <= kKerbHeight; });
}

/// Each surface runs on across the gaps that face it.
void add_gaps(const Pavement& pavement, const std::vector<Edge>& edges, bool at_joints,
              std::vector<std::pair<Polygon, Layer>>& gaps, Edges& found) {
  std::vector<BreakLine> rims;
  std::vector<const Layer*> layers;
  for (const Edge& edge : edges) {
    if (edge.line.is_rim && (edge.is_joint || !at_joints))
      rims.push_back(edge.line), layers.push_back(&edge.layer);
  }
  for (const Crack& crack : find_cracks(rims, rims, at_joints ? kWidestJoint : kCrackWidth)) {
    if (crack.width <= 2 * kTouch || (at_joints && crack.width <= kCrackWidth)) continue;
    const Layer &own = *layers[crack.rim], &other = *layers[crack.opposite];
    if (crack.width > kWidestLooseJoint && !are_linked(own, other)) continue;
    const Point at = middle_of(polygon_over(crack));
    if (std::abs(own.field->height_at(at) - other.field->height_at(at)) > kKerbHeight) continue;
    // The rims of two hairlines may face each other across a short piece of road.
    if (at_joints && is_paved(pavement, at, own.field->height_at(at))) continue;
    gaps.emplace_back(polygon_over(crack), own);
    if (crack.width > found.widest_gap && own.span != nullptr)
      found.widest_gap = crack.width, found.gap_at = at, found.gap_road = &own.span->road();
  }
}

}  // namespace

Edges close_gaps(Pavement& pavement) {
  Edges found;
  std::vector<Edge> edges = EdgeFinder(pavement).find();
  std::vector<std::pair<Polygon, Layer>> gaps;
  for (const bool at_joints : {false, true}) add_gaps(pavement, edges, at_joints, gaps, found);
  if (!gaps.empty()) {
    pavement.fill(gaps);
    edges = EdgeFinder(pavement).find();
  }
  found.lines.reserve(edges.size());
  for (const Edge& edge : edges) found.lines.push_back(edge.line);
  return found;
}

}  // namespace underfoot::opendrive
