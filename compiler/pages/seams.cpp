#include "compiler/pages/seams.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/pages/limits.hpp"
#include "compiler/plan/zoning.hpp"

namespace underfoot {
namespace {

/// Coarser levels are built in blocks of 8 x 8 cells.
constexpr int kBlockShift = 3;
constexpr size_t kRememberedBlocks = 1024;
/// Coarser cells that are joined give a post the same height, up to this rounding error.
constexpr double kSameHeight = 1e-8;

/// What a cell's posts, from -apron on, add to a finer post that lies at `t` across the cell.
/// `ratio` is the finer spacing over the cell's. A B-spline's coefficient is f - f'' h^2 / 6, which
/// is what repeated subdivision gives.
std::array<double, 4> weights(int apron, double t, double ratio) {
  const double s = 1 - t;
  if (apron == 0) return {s, t, 0, 0};
  const double bend = ratio * ratio;
  return {(s * s * s - bend * s) / 6, (4 - 6 * t * t + 3 * t * t * t - bend * (3 * t - 2)) / 6,
          (4 - 6 * s * s + 3 * s * s * s - bend * (3 * s - 2)) / 6, (t * t * t - bend * t) / 6};
}

double refine(const NodeGraph& graph, uint32_t facet, Point within, double ratio) {
  const auto across = weights(graph.apron, within.x, ratio);
  const auto along = weights(graph.apron, within.y, ratio);
  double z = 0;
  for_each_in(graph.reach(), [&](int x, int y) {
    z += across[x + graph.apron] * along[y + graph.apron] *
         graph.nodes[graph.node_of(facet, x, y)].z;
  });
  return z;
}

}  // namespace

NodeGraph Seams::settled_graph(const Surroundings& around, const Mask& wanted) {
  NodeGraph graph = make_node_graph(input_, around, wanted);
  const int level = around.level();
  const Grid<Tie> ties = around.ties(widened(wanted.rect(), graph.apron, 1 + graph.apron));
  const Grid<int8_t> levels = around.coarser_levels(graph.cells.grid.rect());
  const Rounding rounding(plan_.lattice.spacing(level));
  const auto count = static_cast<uint32_t>(graph.nodes.size());
  for (uint32_t k = 0; k < count; ++k) {
    Node& node = graph.nodes[k];
    check_height(input_, node.anchor.at, node.z);
    const Tie tie = ties(node.i, node.j);
    if (tie.level == Tie::kFree) {
      node.z = rounding.units(node.z) * kHeightUnit;
    } else if (const std::optional<double> z = tied_height(level, node, tie, levels)) {
      node.z = *z;
    } else {
      split(graph, k, level, levels);
    }
  }
  return graph;
}

std::optional<double> Seams::tied_height(int level, const Node& node, Tie tie,
                                         const Grid<int8_t>& levels) {
  std::optional<double> tied;
  if (tie.distance > 0) {
    tied = feathered(level, node, tie);
  } else {
    const std::vector<double> needed = needed_heights(node, neighbours(level, node, levels));
    if (needed.size() > 1) return std::nullopt;
    if (!needed.empty()) tied = needed.front();
  }
  if (!tied) return Rounding(plan_.lattice.spacing(level)).units(node.z) * kHeightUnit;
  // Tied heights stay exact until they are stored, so errors do not add up from level to level.
  check_height(input_, node.anchor.at, *tied);
  return tied;
}

std::vector<Seams::Neighbour> Seams::neighbours(int level, const Node& node,
                                                const Grid<int8_t>& levels) {
  std::vector<Neighbour> found;
  for_each_in(readers_of(node.i, node.j, apron_of(plan_.surface)), [&](int32_t i, int32_t j) {
    if (levels(i, j) == Tie::kFree) return;
    const int shift = levels(i, j) - level;
    Neighbour next{level + shift, i >> shift, j >> shift, {}};
    const auto same = [&](const Neighbour& known) {
      return known.level == next.level && known.i == next.i && known.j == next.j;
    };
    if (std::any_of(found.begin(), found.end(), same)) return;
    add_candidates(level, node, next.level, next.i, next.j, next.facets);
    found.push_back(std::move(next));
  });
  return found;
}

std::vector<double> Seams::needed_heights(const Node& node,
                                          std::span<const Neighbour> around) const {
  std::vector<double> heights;
  const auto nearer = [&](double a, double b) {
    return std::abs(a - node.z) < std::abs(b - node.z);
  };
  const auto add = [&](double z) {
    const auto same = [&](double known) { return std::abs(known - z) <= kSameHeight; };
    if (std::none_of(heights.begin(), heights.end(), same)) heights.push_back(z);
  };
  for (const Neighbour& neighbour : around) {
    const std::optional<double> z = continuation(node, neighbour.facets, neighbour.level);
    if (!z) continue;
    add(*z);
    // Near the foot of a ramp, a coarse cell has both the ramp and the ground under it. Height
    // alone cannot tell which of them this node continues, so both are kept.
    for (const Candidate& other : neighbour.facets) {
      if (nearer(*z, other.z) && std::abs(other.z - *z) < input_.settings.clearance) add(other.z);
    }
  }
  std::sort(heights.begin(), heights.end(), nearer);
  return heights;
}

void Seams::split(NodeGraph& graph, uint32_t node, int level, const Grid<int8_t>& levels) {
  const Node whole = graph.nodes[node];
  const std::vector<Neighbour> around = neighbours(level, whole, levels);
  std::vector<Candidate> all;
  for (const Neighbour& one : around) all.insert(all.end(), one.facets.begin(), one.facets.end());
  std::stable_sort(all.begin(), all.end(), [&](const Candidate& a, const Candidate& b) {
    return std::abs(a.z - whole.z) < std::abs(b.z - whole.z);
  });
  graph.nodes[node].z = needed_heights(whole, around).front();
  check_height(input_, whole.anchor.at, graph.nodes[node].z);

  for_each_in(readers_of(whole.i, whole.j, graph.apron), [&](int32_t i, int32_t j) {
    const SampledColumn& sampled = graph.cells.grid(i, j);
    for (uint32_t facet = sampled.first; facet < sampled.first + sampled.count; ++facet) {
      uint32_t& read = graph.facet_nodes[graph.slot(facet, whole.i - i, whole.j - j)];
      if (read != node) continue;
      const SurfacePoint spot{sampled.at, graph.cells.surfaces[facet]};
      const auto own = std::find_if(all.begin(), all.end(), [&](const Candidate& candidate) {
        return is_unbroken(input_.source, spot, candidate.spot());
      });
      if (own == all.end() || std::abs(own->z - graph.nodes[node].z) <= kSameHeight) continue;
      check_height(input_, spot.at, own->z);
      read = static_cast<uint32_t>(graph.nodes.size());
      graph.nodes.push_back({whole.i, whole.j, own->z, spot});
    }
  });
}

std::optional<double> Seams::feathered(int level, const Node& node, Tie tie) {
  const int shift = tie.level - level;
  std::vector<Candidate> found;
  const auto gather = [&](int further, bool shown) {
    bool any = false;
    const CellRect near = readers_of(node.i, node.j, apron_of(plan_.surface) + further);
    for_each_in(near.coarsened(shift), [&](int32_t i, int32_t j) {
      if (shown && block_at(tie.level, i, j).cells.grid(i, j).shown == Shown::none) return;
      any = true;
      add_candidates(level, node, tie.level, i, j, found);
    });
    return any;
  };
  // Shown cells decide, since a hidden one may lie on another surface. They are carried across the
  // feather where that is a small part of a cell.
  if (!gather(0, true) && !((1 << shift) > 2 * kFeatherCells && gather(kFeatherCells, true))) {
    gather(0, false);
  }
  const std::optional<double> z = continuation(node, std::move(found), tie.level);
  if (!z) return std::nullopt;
  return *z + (node.z - *z) * tie.distance / kFeatherCells;
}

void Seams::trim() {
  if (blocks_.size() > kRememberedBlocks) blocks_.clear();
}

const NodeGraph& Seams::block_at(int level, int32_t i, int32_t j) {
  const uint64_t key = PageKey{level, i >> kBlockShift, j >> kBlockShift}.packed();
  if (const auto known = blocks_.find(key); known != blocks_.end()) return known->second;
  constexpr int kLast = (1 << kBlockShift) - 1;
  const CellRect cells = widened(only(i & ~kLast, j & ~kLast), 0, kLast);
  NodeGraph graph = settled_graph(Surroundings(plan_, index_, level, cells), Mask(cells, 1));
  return blocks_.emplace(key, std::move(graph)).first->second;
}

void Seams::add_candidates(int level, const Node& node, int coarser, int32_t i, int32_t j,
                           std::vector<Candidate>& found) {
  const double ratio = std::ldexp(1.0, level - coarser);
  const NodeGraph& graph = block_at(coarser, i, j);
  const SampledColumn& sampled = graph.cells.grid(i, j);
  const Point within{node.i * ratio - i, node.j * ratio - j};
  for (uint32_t facet = sampled.first; facet < sampled.first + sampled.count; ++facet) {
    found.push_back({&graph, &sampled, facet, refine(graph, facet, within, ratio)});
  }
}

std::optional<double> Seams::continuation(const Node& node, std::vector<Candidate> found,
                                          int coarser) const {
  while (!found.empty()) {
    const auto nearest =
        std::min_element(found.begin(), found.end(), [&](const Candidate& a, const Candidate& b) {
          return std::abs(a.z - node.z) < std::abs(b.z - node.z);
        });
    if (continues_in(node, *nearest, coarser)) return nearest->z;
    found.erase(nearest);
  }
  return std::nullopt;
}

bool Seams::continues_in(const Node& node, const Candidate& candidate, int coarser) const {
  const double bridged = highest_bridged_step(input_, coarser);
  if (std::abs(candidate.z - node.z) <= bridged) return true;
  const NodeGraph& graph = *candidate.graph;
  const auto reaches = [&](const SurfacePoint& spot) {
    return is_continuous(input_.source, node.anchor, spot, bridged);
  };
  // A boulder on the way would hide that the surface continues, so several ways are tried.
  bool reached = reaches(candidate.spot());
  for (int corner = 0; corner < 4 && !reached; ++corner) {
    reached = reaches(graph.nodes[graph.node_of(candidate.facet, corner % 2, corner / 2)].anchor);
  }
  return reached;
}

}  // namespace underfoot
